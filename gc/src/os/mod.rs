//! Everything that depends on the operating system or the processor.

mod cpu;
mod memory;
mod stack;

pub(crate) use cpu::{prefetch, read_word};
pub(crate) use memory::Reservation;
pub(crate) use stack::{StackWords, is_on_thread_stack, scan_stack};
