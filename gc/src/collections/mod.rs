//! Growable containers whose storage is in the heap.

mod buffer;
mod map;
mod string;
mod value_stack;
mod vec;
mod weak;

pub use map::{GcMap, MapIter};
pub use string::{GcStr, GcStrRef};
pub use value_stack::{StackOverflow, ValueStack};
pub use vec::{GcVec, VecIter};
pub use weak::{WeakKeyMap, WeakSet, WeakValueMap};
