//! The mutable slot for `Copy` values.

use std::cell::Cell;
use std::fmt;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use crate::collector::Slots;
use crate::mutator::trace_slots;
use crate::space::Address;
use crate::{Mutator, Rebrand, Shape, Trace, Tracer};

/// A mutable slot for a `Copy` value, whose `set` runs the write barrier. It adds no space.
///
/// ```
/// use mmgc::{Gc, GcCell, Trace};
///
/// #[derive(Trace)]
/// struct Node<'h> {
///     next: GcCell<Option<Gc<'h, Node<'h>>>>,
/// }
///
/// mmgc::Heap::new().mutate(|mu| {
///     let node = mu.alloc(Node { next: GcCell::new(None) });
///     node.next.set(mu, Some(node));
///     assert!(Gc::ptr_eq(node.next.get().unwrap(), node));
/// });
/// ```
#[derive(Default)]
#[repr(transparent)]
pub struct GcCell<T>(Cell<T>);

impl<T: Copy> GcCell<T> {
    /// Makes a cell that holds `value`.
    #[inline(always)]
    pub const fn new(value: T) -> Self {
        Self(Cell::new(value))
    }

    /// Copies the value out.
    #[inline(always)]
    pub fn get(&self) -> T {
        self.0.get()
    }
}

impl<'h, T: Trace + Copy + 'h> GcCell<T> {
    /// Stores `value`.
    #[inline(always)]
    pub fn set(&self, mu: &Mutator<'h>, value: T) {
        if !mu.is_quiet(self.0.as_ptr()) {
            self.log(mu, value);
        }
        // SAFETY: the barrier has run.
        unsafe { self.set_unlogged(value) };
    }

    /// Stores `value`, and returns the value that was there.
    #[inline(always)]
    pub fn replace(&self, mu: &Mutator<'h>, value: T) -> T {
        let old = self.get();
        self.set(mu, value);
        old
    }

    /// Stores `value` in each of `cells`, with one barrier for them all.
    pub fn fill(mu: &Mutator<'h>, cells: &[Self], value: T) {
        Self::log_all(mu, cells, &|tracer| cells.iter().for_each(|_| value.trace(tracer)));
        // SAFETY: the barrier has run.
        cells.iter().for_each(|cell| unsafe { cell.set_unlogged(value) });
    }

    /// Stores `values` in `cells`, with one barrier for them all.
    ///
    /// # Panics
    ///
    /// If their lengths differ.
    pub fn write(mu: &Mutator<'h>, cells: &[Self], values: &[T]) {
        // SAFETY: both types have the layout of `T`, and `copy` only reads its source.
        unsafe { Self::copy_raw(mu, cells, values) }
    }

    /// Copies the values of `source` to `cells`, with one barrier for them all. They may overlap.
    ///
    /// # Panics
    ///
    /// If their lengths differ.
    pub fn copy(mu: &Mutator<'h>, cells: &[Self], source: &[Self]) {
        // SAFETY: a cell has the layout of its value.
        unsafe { Self::copy_raw(mu, cells, std::ptr::from_ref(source) as *const [T]) }
    }

    unsafe fn copy_raw(mu: &Mutator<'h>, cells: &[Self], source: *const [T]) {
        assert_eq!(cells.len(), source.len(), "the source and the cells differ in length");
        // SAFETY: the source is readable, and is not written during the barrier.
        Self::log_all(mu, cells, &|tracer| unsafe { &*source }.trace(tracer));
        // SAFETY: cells can be written through a shared reference, and the barrier has run.
        unsafe { source.cast::<T>().copy_to(cells.as_ptr().cast_mut().cast(), cells.len()) };
    }

    /// Stores `value` with no barrier.
    ///
    /// # Safety
    ///
    /// The barrier has run for this cell since the last call into the heap, or the store changes
    /// no pointer.
    #[inline(always)]
    pub(crate) unsafe fn set_unlogged(&self, value: T) {
        if T::SHAPE.is_pointer_word::<T>() && align_of::<T>() == align_of::<AtomicPtr<()>>() {
            // A plain store on every supported processor. Being atomic, it may be read from another
            // thread, as marking plain-layout objects concurrently would.
            // SAFETY: the value is exactly one pointer.
            unsafe {
                AtomicPtr::<()>::from_ptr(self.0.as_ptr().cast())
                    .store(std::mem::transmute_copy(&value), Relaxed)
            };
        } else {
            self.0.set(value);
        }
    }

    #[cold]
    #[inline(never)]
    fn log(&self, mu: &Mutator<'h>, value: T) {
        if mu.has_bits(self) {
            // SAFETY: a cell inside the heap is a traced part of an object.
            unsafe { mu.log_slot(self) }
        } else {
            mu.log_by_value(Address::of(self), &|tracer| self.trace(tracer), &|tracer| {
                value.trace(tracer)
            });
        }
    }

    fn log_all(mu: &Mutator<'h>, cells: &[Self], new: &dyn Fn(&mut Tracer<'_>)) {
        let start = Address::of(cells);
        if !Mutator::is_watched::<T>() || cells.is_empty() {
        } else if mu.has_bits(cells.as_ptr()) {
            let slots =
                Slots { start, len: size_of_val(cells), behind: 0, trace: trace_slots::<T> };
            // SAFETY: cells inside the heap are a traced part of an object.
            unsafe { mu.log_range(slots, size_of::<T>()) };
        } else {
            mu.log_by_value(start, &|tracer| cells.trace(tracer), new);
        }
    }
}

// SAFETY: the value changes only behind the barrier.
unsafe impl<T: Trace + Copy> Trace for GcCell<T> {
    const SHAPE: Shape = T::SHAPE.in_cell();

    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        // SAFETY: tracing has no effects, so the cell is not set while it is borrowed.
        unsafe { &*self.0.as_ptr() }.trace(tracer);
    }
}

// SAFETY: only the brands differ.
unsafe impl<'h, T: Rebrand<'h, Branded: Sized>> Rebrand<'h> for GcCell<T> {
    type Branded = GcCell<T::Branded>;
}

impl<T: Copy> Clone for GcCell<T> {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}

impl<T: Copy> From<T> for GcCell<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for GcCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GcCell").field(&self.get()).finish()
    }
}
