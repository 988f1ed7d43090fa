//! Memory outside the heap is owned only through a wrapper that guards it.

use mmgc::{Gc, Trace};

#[derive(Trace)]
struct Object<'h, T> {
    name: String,
    children: Vec<Gc<'h, u8>>,
    generic: T,
}

#[derive(Trace)]
enum List {
    End,
    Link(Option<Box<Self>>),
}

#[derive(Trace)]
#[trace(owning)]
struct Inner(String);

#[derive(Trace)]
struct Outer(Inner);

#[derive(Trace)]
struct Skipped(#[trace(skip)] String);

fn main() {}
