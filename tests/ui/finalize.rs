//! A type that has to be finalized has a finalizer, and is never part of another.

use mmgc::{Finalize, Gc, GcRefCell, GcRoot, Mutator, Trace};

#[derive(Trace)]
#[trace(finalize)]
struct Forgetful<'h>(Gc<'h, u8>);

#[derive(Trace)]
#[trace(finalize)]
struct File(i32);

impl<'h> Finalize<'h> for File {
    fn finalize(_: Gc<'h, Self>, _: &Mutator<'h>) {}
}

#[derive(Trace)]
struct Streams<'h> {
    held: Gc<'h, File>,
    embedded: File,
    nested: GcRefCell<Option<[File; 2]>>,
}

#[derive(GcRoot)]
#[trace(finalize)]
struct State(u8);

fn main() {}
