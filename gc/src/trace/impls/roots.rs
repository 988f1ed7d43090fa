//! What a registered root may hold: any traced value, bare or in a cell that has no barrier.

use std::cell::{Cell, RefCell};

use crate::{GcRoot, Rebrand, Trace, Tracer};

#[diagnostic::do_not_recommend]
// SAFETY: `Trace` has the same obligations, and skips nothing.
unsafe impl<T: Trace + ?Sized> GcRoot for T {
    #[inline]
    fn trace_root(&self, tracer: &mut Tracer<'_>) {
        const { T::SHAPE.refuse_finalized() };
        self.trace(tracer);
    }
}

// SAFETY: a copy has the same pointers, and the value is never borrowed through a shared cell.
unsafe impl<T: Trace + Copy> GcRoot for Cell<T> {
    #[inline]
    fn trace_root(&self, tracer: &mut Tracer<'_>) {
        self.get().trace_root(tracer);
    }
}
rebrand!([T] Cell<T> => Cell<T::Branded>);

// SAFETY: the value is skipped exactly when `is_borrowed` is true. Once a mutable borrow is leaked,
// no shared reference to the cell can reach the value again.
unsafe impl<T: Trace + ?Sized> GcRoot for RefCell<T> {
    #[inline]
    fn trace_root(&self, tracer: &mut Tracer<'_>) {
        if let Ok(value) = self.try_borrow() {
            T::trace_root(&value, tracer);
        }
    }

    #[inline]
    fn is_borrowed(&self) -> bool {
        self.try_borrow().is_err()
    }
}

// SAFETY: the only parameter is rebranded.
unsafe impl<'h, T: Rebrand<'h> + ?Sized> Rebrand<'h> for RefCell<T> {
    type Branded = RefCell<T::Branded>;
}
