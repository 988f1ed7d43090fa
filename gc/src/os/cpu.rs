//! The few instructions that Rust has no portable spelling for.

pub(crate) use arch::{prefetch, read_word, spill_registers};

#[cfg(target_arch = "x86_64")]
mod arch {
    use std::arch::asm;
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    /// Starts loading the cache line at `address`, which need not be valid.
    #[inline(always)]
    pub(crate) fn prefetch(address: usize) {
        // SAFETY: SSE is part of x86-64, and a prefetch never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(address as *const i8) }
    }

    /// Reads a word that may be uninitialised or mutably borrowed, which a Rust load must not.
    ///
    /// # Safety
    ///
    /// The word is mapped and readable.
    #[inline(always)]
    pub(crate) unsafe fn read_word(address: usize) -> usize {
        let word;
        // SAFETY: the caller's promise.
        unsafe {
            asm!("mov {}, [{}]", lateout(reg) word, in(reg) address,
                options(nostack, readonly, preserves_flags));
        }
        word
    }

    /// Returns the callee-saved registers of the System V ABI, and the stack pointer.
    #[inline(always)]
    pub(crate) fn spill_registers() -> ([usize; 6], usize) {
        let mut saved = [0; 6];
        let stack_pointer;
        // SAFETY: writes six words to `saved`. The operands are in caller-saved registers, so that
        // they displace nothing that is being saved.
        unsafe {
            asm!(
                "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
                "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
                "mov rax, rsp",
                inout("rax") saved.as_mut_ptr() as usize => stack_pointer,
                options(nostack, preserves_flags),
            );
        }
        (saved, stack_pointer)
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    use std::arch::asm;

    /// Starts loading the cache line at `address`, which need not be valid.
    #[inline(always)]
    pub(crate) fn prefetch(address: usize) {
        // SAFETY: a prefetch never faults.
        unsafe {
            asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        }
    }

    /// Reads a word that may be uninitialised or mutably borrowed, which a Rust load must not.
    ///
    /// # Safety
    ///
    /// The word is mapped and readable.
    #[inline(always)]
    pub(crate) unsafe fn read_word(address: usize) -> usize {
        let word;
        // SAFETY: the caller's promise.
        unsafe {
            asm!("ldr {}, [{}]", lateout(reg) word, in(reg) address,
                options(nostack, readonly, preserves_flags));
        }
        word
    }

    /// Returns the callee-saved registers of AAPCS64, and the stack pointer.
    #[inline(always)]
    pub(crate) fn spill_registers() -> ([usize; 19], usize) {
        let mut saved = [0; 19];
        let stack_pointer;
        // SAFETY: writes nineteen words to `saved`. The operands are in caller-saved registers, so
        // that they displace nothing that is being saved.
        unsafe {
            asm!(
                "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
                "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "stp d8, d9, [x0, 80]",
                "stp d10, d11, [x0, 96]", "stp d12, d13, [x0, 112]", "stp d14, d15, [x0, 128]",
                "str x29, [x0, 144]",
                "mov x0, sp",
                inout("x0") saved.as_mut_ptr() as usize => stack_pointer,
                options(nostack, preserves_flags),
            );
        }
        (saved, stack_pointer)
    }
}
