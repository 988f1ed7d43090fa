//! Reading the native stack and registers.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use super::cpu::{read_word, spill_registers};

/// Under `ulimit -s unlimited` the C library reports a main stack that reaches down to the next
/// mapping, a gap that later mappings may fill from below.
const LARGEST_STACK: usize = 64 << 30;

thread_local! {
    static THREAD_STACK: Range<usize> = thread_stack();
}

fn thread_stack() -> Range<usize> {
    let mut attributes = MaybeUninit::uninit();
    let (mut lowest, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only if they were initialised.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            // Without /proc the main stack's extent is unknown. No other mapping is placed within
            // its size limit of it, so that range around any address on it holds nothing else.
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            libc::getrlimit(libc::RLIMIT_STACK, &mut limit);
            let near_top = libc::getauxval(libc::AT_RANDOM) as usize;
            return near_top - (limit.rlim_cur as usize).min(LARGEST_STACK)..near_top;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    let top = lowest.addr() + size;
    top - size.min(LARGEST_STACK)..top
}

/// Whether `address` is on the stack that this thread started with.
pub(crate) fn is_on_thread_stack(address: usize) -> bool {
    THREAD_STACK.with(|stack| stack.contains(&address))
}

/// The registers and the stack of a program that has just called into the collector.
pub(crate) struct StackWords<'s> {
    registers: &'s [usize],
    frames: Range<usize>,
}

impl StackWords<'_> {
    pub(crate) fn for_each(&self, mut visit: impl FnMut(usize)) {
        self.registers.iter().for_each(|&word| visit(word));
        for address in self.frames.clone().step_by(size_of::<usize>()) {
            // SAFETY: the range lies between two live frames of this thread's stack.
            visit(unsafe { read_word(address) });
        }
    }
}

/// Calls `body` with the registers and the frames from here up to `base`, or with `None` unless
/// both are on the thread's own stack. The frames of `body` are left out.
#[inline(never)]
pub(crate) fn scan_stack(base: usize, body: &mut dyn FnMut(Option<&StackWords<'_>>)) {
    // Any register that this function has already reused was saved in its frame, which is scanned.
    let (registers, stack_pointer) = spill_registers();
    let known = is_on_thread_stack(stack_pointer) && is_on_thread_stack(base);
    body(known.then_some(&StackWords { registers: &registers, frames: stack_pointer..base }));
}
