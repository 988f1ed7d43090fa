//! Allocating objects.

use std::mem::needs_drop;
use std::rc::Rc;

use super::Mutator;
use crate::collector::Collection;
use crate::dependent::Ledger;
use crate::space::{Address, Descriptor, PAGE_SIZE, Request, unpoison};
use crate::{Gc, Meter, Trace, Tracer};

/// Traces a value on its way into the heap, for a collection that its own allocation starts.
pub(crate) type Pending<'p> = &'p dyn Fn(&mut Tracer<'_>);

pub(crate) const NOTHING_PENDING: Pending<'static> = &|_| ();

impl<'h> Mutator<'h> {
    /// Moves `value` into the heap.
    ///
    /// A type that lends out memory of its own, such as `String` or `Vec`, is refused at compile
    /// time: wrap it in an [`Owned`](crate::Owned) or a [`GcRefCell`](crate::GcRefCell). So is a
    /// type marked `#[trace(finalize)]`, which needs [`alloc_finalized`](Self::alloc_finalized).
    ///
    /// # Panics
    ///
    /// If the heap is out of memory.
    ///
    /// # Examples
    ///
    /// ```
    /// mmgc::Heap::new().mutate(|mu| drop(mu.alloc(mmgc::Owned::new(String::new()))));
    /// ```
    ///
    /// ```compile_fail,E0080
    /// mmgc::Heap::new().mutate(|mu| drop(mu.alloc(String::new())));
    /// ```
    #[inline(always)]
    pub fn alloc<T: Trace + 'h>(&self, value: T) -> Gc<'h, T> {
        const { T::SHAPE.refuse_finalized() };
        self.alloc_unchecked(value)
    }

    /// Allocates a value even if its type has to be finalized.
    #[inline(always)]
    pub(crate) fn alloc_unchecked<T: Trace + 'h>(&self, value: T) -> Gc<'h, T> {
        const { T::SHAPE.refuse_finalized_parts() };
        let cell = self.take_cell_for(Request::fixed::<T>(Descriptor::of::<T>()), &value);
        // SAFETY: the cell is new, fits a `T`, and is on a page with `T`'s descriptor.
        unsafe {
            cell.pointer::<T>().write(value);
            Gc::from_raw(cell.pointer())
        }
    }

    /// Charges for what `value` owns outside the heap, just before a cell is taken for it.
    #[inline(always)]
    pub(crate) fn charge_for<T: Trace>(&self, value: &T) {
        if needs_drop::<T>() {
            self.pay_arrears();
            let bytes = Meter::enter(value, &self.ledger);
            if bytes > 0 {
                self.pay_for_charge(bytes, &|tracer| value.trace(tracer));
            }
        }
    }

    /// Runs `change` on the charges, at a point where collecting is not allowed.
    #[inline(always)]
    pub(crate) fn change_charges(&self, change: impl FnOnce(&Rc<Ledger>)) {
        let bytes = self.ledger.growth_during(|| change(&self.ledger));
        if bytes > 0 {
            self.ledger.add_arrears(bytes);
            self.note_charge();
        }
    }

    /// Pays for earlier changes to charges, before another owner is allocated. Otherwise owners that
    /// grow after allocation would outrun the major cycle. It needs no roots.
    #[inline]
    pub(crate) fn pay_arrears(&self) {
        let bytes = self.ledger.take_arrears();
        if bytes >= PAGE_SIZE {
            self.with_collector(|collector| collector.pay_for_large(bytes));
        }
    }

    /// Charges for `value`, and takes a cell that it will be moved into.
    #[inline(always)]
    pub(crate) fn take_cell_for<T: Trace>(&self, request: Request, value: &T) -> Address {
        self.charge_for(value);
        // Only a value with `Drop` can keep pointers where the scan of the stack would miss them.
        // Any other is left free to stay in registers.
        if needs_drop::<T>() && T::SHAPE.has_pointers() {
            self.take_cell(request, &|tracer| value.trace(tracer))
        } else {
            self.take_cell(request, NOTHING_PENDING)
        }
    }

    /// Takes a cell, which must be made a valid object before any other call into the heap.
    #[inline(always)]
    pub(crate) fn take_cell(&self, request: Request, pending: Pending<'_>) -> Address {
        let cell = match self.cursors.bump(request) {
            Some(cell) => cell,
            None => self.take_cell_from_next_hole(request, pending),
        };
        // SAFETY: the cell was just allocated.
        unsafe { unpoison(cell) };
        cell
    }

    #[cold]
    #[inline(never)]
    fn take_cell_from_next_hole(&self, request: Request, pending: Pending<'_>) -> Address {
        self.cursors.take(request).unwrap_or_else(|| self.take_cell_from_space(request, pending))
    }

    #[inline(never)]
    fn take_cell_from_space(&self, request: Request, pending: Pending<'_>) -> Address {
        let mut collector = self.collector.borrow_mut();
        if !(request.is_large() || collector.config.stress || self.overdue.get())
            && let Some(cell) = self.cursors.refill(&mut collector.space, request, false)
        {
            return cell;
        }
        drop(collector);
        self.poll(pending);
        if request.is_large() {
            self.with_collector(|collector| collector.pay_for_large(request.size));
        }
        if let Some(cell) = self.grow(request) {
            return cell;
        }
        if request.size <= self.tables.extent.len {
            self.try_collect(Collection::Full, pending);
        }
        self.grow(request).unwrap_or_else(|| {
            let (size, capacity) = (request.size, self.tables.extent.len);
            panic!("out of memory: no room for {size} more bytes in a heap of {capacity} bytes")
        })
    }

    #[inline(never)]
    fn grow(&self, request: Request) -> Option<Address> {
        let space = &mut self.collector.borrow_mut().space;
        if request.is_large() {
            space.take_large(request)
        } else {
            self.cursors.refill(space, request, true)
        }
    }
}
