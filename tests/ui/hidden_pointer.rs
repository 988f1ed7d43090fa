//! A pointer cannot be kept where `Trace` would miss it.

use std::collections::HashMap;
use std::rc::Rc;

use mmgc::{Gc, GcRoot, Mutator, Owned, Trace};

#[derive(Trace)]
struct Skipped<'h>(#[trace(skip)] Gc<'h, u8>);

#[derive(GcRoot)]
struct SkippedInRoot<'h>(#[trace(skip)] Gc<'h, u8>);

trait Alias {
    type Hidden;
}

impl<'h> Alias for &'h () {
    type Hidden = Gc<'h, u8>;
}

#[derive(Trace)]
struct SkippedAlias<'h>(#[trace(skip)] <&'h () as Alias>::Hidden);

#[derive(Trace)]
struct SkippedParameter<T: Copy>(#[trace(skip)] T);

fn skipped_parameter<'h>(mu: &Mutator<'h>) {
    mu.alloc(SkippedParameter(mu.alloc(1_u8)));
}

#[derive(Trace)]
struct SkippedUnderFalseBound<'h>(#[trace(skip)] Gc<'h, u8>)
where
    Gc<'h, u8>: 'static;

fn skipped_under_false_bound<'h>(mu: &Mutator<'h>) {
    mu.alloc(SkippedUnderFalseBound(mu.alloc(1_u8)));
}

#[derive(Trace)]
#[trace(owning)]
struct InHasher<'h>(HashMap<u8, u8, Gc<'h, u8>>);

#[derive(Trace)]
struct InRc<'h>(Rc<Gc<'h, u8>>);

fn in_owned<'h>(mu: &Mutator<'h>) {
    mu.alloc(Owned::new(mu.alloc(1_u8)));
}

fn leaked<'h>(mu: &Mutator<'h>) {
    mu.alloc(&*Box::leak(Box::new(mu.alloc(1_u8))));
}

fn main() {}
