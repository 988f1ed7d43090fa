//! A cell whose type names no brand accepts any heap's mutator, which must do no harm.

use mmgc::{Gc, GcCell, GcRefCell, Heap, Trace};

#[derive(Trace)]
#[repr(u64)]
enum Shifty {
    Cell(GcCell<Option<Gc<'static, u64>>>),
    Number(usize),
}

#[test]
#[should_panic = "belongs to another heap"]
fn another_heap_cannot_overwrite_a_logged_cell() {
    let (mut heap, mut other) = (Heap::new(), Heap::new());
    let root = heap.mutate(|mu| mu.root(GcRefCell::new(Shifty::Cell(GcCell::new(None)))));
    heap.collect();
    heap.mutate(|mu| {
        let outer = root.get(mu);
        if let Shifty::Cell(cell) = &*outer.borrow() {
            cell.set(mu, None);
        }
        other.mutate(|other| _ = outer.replace(other, Shifty::Number(0x1234_5678)));
    });
}
