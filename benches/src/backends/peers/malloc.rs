//! mimalloc, called as `Box` would call it.
//!
//! `Box` itself can use only the global allocator, which would then serve the other backends too.

use super::raw::{Allocator, Raw};
use crate::backends::Finish;
use crate::workloads::{Execution, Program};
use crate::{Outcome, Probe};
use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout, handle_alloc_error};
use std::ptr::NonNull;

/// What is live at the end is leaked.
pub(in crate::backends) fn run<P: Program>(
    execution: Execution<P>,
    probe: impl Probe,
    finish: impl Finish,
) -> Outcome {
    finish(execution.complete(Raw(MiMalloc), probe), &"")
}

// SAFETY: a block lasts until it is freed.
unsafe impl Allocator for MiMalloc {
    const FREES: bool = true;

    #[inline(always)]
    fn allocate(self, layout: Layout, _: bool) -> NonNull<u8> {
        // SAFETY: mimalloc accepts any size, even zero.
        NonNull::new(unsafe { self.alloc(layout) }).unwrap_or_else(|| handle_alloc_error(layout))
    }

    #[inline(always)]
    unsafe fn free(self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { self.dealloc(block.as_ptr(), layout) }
    }
}
