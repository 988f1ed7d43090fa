//! Declarations that the derives refuse.

use mmgc::{Gc, Rebrand, Trace};

#[derive(Trace)]
#[repr(C, packed(2))]
struct Packed<'h>(u8, Gc<'h, u8>);

#[derive(Trace)]
union Union<'h> {
    pointer: Gc<'h, u8>,
    number: usize,
}

#[derive(Trace)]
enum SkippedVariant<'h> {
    #[trace(skip)]
    Hidden(Gc<'h, u8>),
}

#[derive(Trace)]
#[trace(skip)]
struct SkippedType<'h>(Gc<'h, u8>);

#[derive(Trace)]
struct Misspelled(#[trace(skipped)] u8);

#[derive(Rebrand)]
struct TwoBrands<'a, 'b>(Gc<'a, u8>, Gc<'b, u8>);

fn main() {}
