//! Address space from the operating system.

use std::io;
use std::ptr;

/// A range of zeroed address space, whose pages become resident when they are first written.
pub(crate) struct Reservation {
    start: usize,
    len: usize,
}

impl Reservation {
    /// Reserves `len` bytes aligned to `align`, provided that as much again would still fit under
    /// the process's limit. `align` is at most `len`, and both are multiples of the OS page size.
    pub(crate) fn new(len: usize, align: usize) -> io::Result<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: an anonymous mapping at an address of the kernel's choice replaces nothing.
        let mapped = unsafe { libc::mmap(ptr::null_mut(), 2 * len, protection, flags, -1, 0) };
        if mapped == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let mapped = mapped.expose_provenance();
        let start = mapped.next_multiple_of(align);
        drop(Self { start: mapped, len: start - mapped });
        drop(Self { start: start + len, len: mapped + len - start });
        // Where huge pages are always on, a small heap would otherwise take 2 MiB for each side
        // table, and the first touch of each would stall. Kernels without them refuse, harmlessly.
        // SAFETY: the range was just mapped, and the advice leaves its contents alone.
        unsafe { libc::madvise(start as *mut _, len, libc::MADV_NOHUGEPAGE) };
        Ok(Self { start, len })
    }

    pub(crate) fn start(&self) -> usize {
        self.start
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.len > 0 {
            // SAFETY: the range is ours, and its owner is done with it.
            unsafe { libc::munmap(self.start as *mut _, self.len) };
        }
    }
}
