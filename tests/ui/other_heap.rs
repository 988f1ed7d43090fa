//! One heap's pointers and barrier cannot be used with another heap.

use mmgc::{Gc, GcCell, GcRefCell, Heap};

fn outer_pointer_in_inner_object(outer: &mut Heap, inner: &mut Heap) {
    outer.mutate(|a| {
        let pointer = a.alloc(1_u8);
        inner.mutate(|b| _ = b.alloc(pointer));
    });
}

fn inner_pointer_in_outer_object(outer: &mut Heap, inner: &mut Heap) {
    outer.mutate(|a| inner.mutate(|b| _ = a.alloc(b.alloc(1_u8))));
}

fn inner_barrier_on_outer_cell(outer: &mut Heap, inner: &mut Heap) {
    outer.mutate(|a| {
        let cell = a.alloc(GcCell::new(Some(a.alloc(1_u8))));
        inner.mutate(|b| cell.set(b, None));
    });
}

fn outer_barrier_on_inner_cell(outer: &mut Heap, inner: &mut Heap) {
    outer.mutate(|a| inner.mutate(|b| b.alloc(GcCell::new(Some(b.alloc(1_u8)))).set(a, None)));
}

fn inner_barrier_on_outer_borrowable_cell(outer: &mut Heap, inner: &mut Heap) {
    outer.mutate(|a| {
        let cell = a.alloc(GcRefCell::<Vec<Gc<u8>>>::new(vec![a.alloc(1)]));
        inner.mutate(|b| cell.update(b, Vec::clear));
    });
}

fn main() {}
