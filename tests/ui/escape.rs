//! A pointer cannot leave the entry that made it.

use std::cell::Cell;

use mmgc::{Gc, Heap};

thread_local!(static STASH: Cell<Option<Gc<'static, u8>>> = const { Cell::new(None) });

fn returned(heap: &mut Heap) {
    heap.mutate(|mu| mu.alloc(1_u8));
}

fn reference_returned(heap: &mut Heap) {
    heap.mutate(|mu| mu.alloc(1_u8).as_ref());
}

fn captured(heap: &mut Heap) {
    let mut outside = None;
    heap.mutate(|mu| outside = Some(mu.alloc(1_u8)));
}

fn in_a_thread_local(heap: &mut Heap) {
    heap.mutate(|mu| STASH.set(Some(mu.alloc(1))));
}

fn read_from_a_root(heap: &mut Heap) {
    let root = heap.mutate(|mu| mu.root(mu.alloc(1_u8)));
    heap.mutate(|mu| *root.get(mu));
}

fn shortened<'long: 'short, 'short>(pointer: Gc<'long, u8>) -> Gc<'short, u8> {
    pointer
}

fn main() {}
