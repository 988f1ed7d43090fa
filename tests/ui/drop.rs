//! A type that could hold a pointer cannot implement `Drop`.

use mmgc::{Gc, GcRoot, Trace};

#[derive(Trace)]
struct Object<'h>(Gc<'h, u8>);

impl Drop for Object<'_> {
    fn drop(&mut self) {}
}

#[derive(Trace)]
struct Generic<T>(T);

impl<T> Drop for Generic<T> {
    fn drop(&mut self) {}
}

#[derive(GcRoot)]
struct State<'h>(Gc<'h, u8>);

impl Drop for State<'_> {
    fn drop(&mut self) {}
}

fn main() {}
