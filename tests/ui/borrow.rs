//! The heap cannot hold a borrow that is not `'static`.

use mmgc::{Heap, Mutator, Trace};

#[derive(Trace)]
struct Borrowing<'a>(&'a str);

fn of_a_local(heap: &mut Heap) {
    let local = 1_u8;
    heap.mutate(|mu| _ = mu.alloc(&local));
}

fn of_an_object<'h>(mu: &Mutator<'h>) {
    mu.alloc(mu.alloc(1_u8).as_ref());
}

fn main() {}
