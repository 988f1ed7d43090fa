//! bumpalo, as the limit: one arena for set-up, and one that is reset after each temporary tree.

use super::raw::{Allocator, Raw};
use crate::backends::Finish;
use crate::workloads::{Execution, Program};
use crate::{Outcome, Probe};
use bumpalo::Bump;
use std::alloc::Layout;
use std::cell::UnsafeCell;
use std::ptr::NonNull;

/// Every object in the workloads that this runs is a whole number of words.
type Arena = UnsafeCell<Bump<8>>;

/// The program's garbage must be [scoped](crate::Workload::has_scoped_garbage).
pub(in crate::backends) fn run<P: Program>(
    execution: Execution<P>,
    probe: impl Probe,
    finish: impl Finish,
) -> Outcome {
    let (temporary, lasting) = (Arena::default(), Arena::default());
    finish(execution.complete(Raw(Arenas { current: &temporary, lasting: &lasting }), probe), &"")
}

#[derive(Clone, Copy)]
struct Arenas<'a> {
    current: &'a Arena,
    lasting: &'a Arena,
}

// SAFETY: a block lasts until its arena is reset, by when a workload with scoped garbage is done with it.
unsafe impl Allocator for Arenas<'_> {
    #[inline(always)]
    fn allocate(self, layout: Layout, _: bool) -> NonNull<u8> {
        // SAFETY: no borrow of an arena outlasts the method that takes it.
        unsafe { &*self.current.get() }.alloc_layout(layout)
    }

    #[inline(always)]
    unsafe fn discarded(self) {
        // SAFETY: no borrow of an arena outlasts the method that takes it.
        unsafe { &mut *self.current.get() }.reset();
    }

    #[inline(always)]
    fn lasting(self) -> Self {
        Self { current: self.lasting, ..self }
    }
}
