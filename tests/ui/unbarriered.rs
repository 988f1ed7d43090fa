//! An object cannot change its pointers, or move its cells, without the barrier.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Mutex;

use mmgc::{Gc, GcCell, GcRoot, Trace};

#[derive(Trace)]
struct Object<'h> {
    cell: Cell<Gc<'h, u8>>,
    ref_cell: RefCell<Gc<'h, u8>>,
    once_cell: OnceCell<Gc<'h, u8>>,
    mutex: Mutex<Gc<'h, u8>>,
}

#[derive(Trace)]
struct MovableCell(#[trace(skip)] RefCell<Result<GcCell<Option<Gc<'static, u8>>>, usize>>);

#[derive(GcRoot)]
struct State<'h>(Cell<Gc<'h, u8>>);

#[derive(Trace)]
struct RootInObject<'h>(State<'h>);

fn main() {}
