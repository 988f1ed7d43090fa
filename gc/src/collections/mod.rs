//! Growable containers whose storage is in the heap.

mod buffer;
mod string;
mod value_stack;
mod vec;

pub use string::{GcStr, GcStrRef};
pub use value_stack::{StackOverflow, ValueStack};
pub use vec::{GcVec, VecIter};
