//! A pointer's type stays the type that was allocated, or a downcast could change a lifetime in it.

use mmgc::Gc;

fn widen<'h>(general: Gc<'h, for<'x> fn(&'x str)>) -> Gc<'h, fn(&'static str)> {
    general
}

fn main() {}
