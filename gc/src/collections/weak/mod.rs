//! Tables that do not keep their contents alive.

mod key_map;
mod set;
mod table;
mod value_map;

pub use key_map::WeakKeyMap;
pub use set::WeakSet;
pub use value_map::WeakValueMap;
