//! The heaps that this thread is inside.
//!
//! A cell whose type names no brand accepts any heap's mutator. It holds no pointers, so that is
//! harmless, unless the wrong barrier lets it move a cell that its own heap has logged by address.

use std::cell::RefCell;

use crate::space::{Address, Extent};

thread_local! {
    static ENTERED: RefCell<Vec<Extent>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub(super) fn add(heap: Extent) {
    let _ = ENTERED.try_with(|heaps| heaps.borrow_mut().push(heap));
}

#[inline]
pub(super) fn remove(heap: Extent) {
    let _ = ENTERED.try_with(|heaps| heaps.borrow_mut().retain(|other| other.start != heap.start));
}

/// Whether `address` may be in one of them. While the thread exits, that is no longer known.
pub(crate) fn may_be_in_a_heap(address: Address) -> bool {
    ENTERED
        .try_with(|heaps| heaps.borrow().iter().any(|heap| heap.contains(address)))
        .unwrap_or(true)
}
