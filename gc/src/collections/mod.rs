//! Growable containers whose storage is in the heap.

#[allow(dead_code)]
mod buffer;
mod value_stack;

pub use value_stack::{StackOverflow, ValueStack};
