//! Marking freed cells, so that following a stale pointer is caught.

use super::address::{Address, PAGE_SIZE, WORD};
use crate::os::read_word;

/// Combined with each word's own address, so that no copied value can look like poison. The result
/// is never a valid address.
const PATTERN: usize = 0xDEAD_F4EE_DEAD_F4EE;

/// # Safety
///
/// The `size` bytes at `cell` are dead.
pub(super) unsafe fn poison(cell: Address, size: usize) {
    for word in (cell.0..cell.0 + size.min(PAGE_SIZE)).step_by(WORD) {
        // SAFETY: the caller's promise.
        unsafe { Address(word).pointer::<usize>().write(word ^ PATTERN) };
    }
}

/// Clears the poison of a newly allocated cell, since its value may leave padding unwritten.
///
/// # Safety
///
/// `cell` was just allocated.
#[inline(always)]
pub(crate) unsafe fn unpoison(cell: Address) {
    if cfg!(debug_assertions) {
        // SAFETY: the caller's promise.
        unsafe { cell.pointer::<usize>().write(0) };
    }
}

/// In a debug build, panics if the object has been freed and its cell not yet reused.
///
/// # Safety
///
/// `object` was allocated in a heap that still exists.
#[inline(always)]
#[track_caller]
pub(crate) unsafe fn check_not_freed(object: Address) {
    // SAFETY: every cell has two words, and stays mapped as long as its heap.
    let is_poison = |word: Address| unsafe { read_word(word.0) } ^ word.0 == PATTERN;
    debug_assert!(
        !(is_poison(object) && is_poison(object + WORD)),
        "followed a pointer to the freed object at {object:?}. The rule of `Heap::run`: a pointer \
         or reference into the heap that is held across an allocation is on a registered stack, \
         in a heap object, or in a root"
    );
}
