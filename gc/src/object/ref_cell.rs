//! The borrowable cell, for values that are not `Copy`.

use std::cell::{Ref, RefCell, RefMut};
use std::fmt;
use std::mem::needs_drop;
use std::ops::{Deref, DerefMut};

use super::owned::KeepAlive;
use crate::mutator::{Deferral, may_be_in_a_heap};
use crate::space::Address;
use crate::trace::Gauge;
use crate::{Meter, Mutator, Rebrand, Shape, Trace, Tracer};

/// A `RefCell` for the heap. It can hold any `Trace` value, including a `String`, `Vec` or `HashMap`.
///
/// Its guards keep the enclosing object alive. A mutable borrow runs the write barrier for the
/// whole value, and defers collection while it lasts, so keep it short.
///
/// The next young collection traces the whole of a value that was borrowed mutably. For a large
/// table of pointers, [`GcVec`](crate::GcVec) and [`GcMap`](crate::GcMap) do less work.
///
/// What the value [owns outside the heap](Trace::measure) is charged to the heap, when the cell is
/// allocated and whenever a mutable borrow ends. A container's own capacity is seen at once. What
/// its `n` elements own in turn is measured again within `n / 8` borrows, so that a borrow takes
/// amortised constant time.
///
/// ```
/// use mmgc::GcRefCell;
///
/// mmgc::Heap::new().mutate(|mu| {
///     let list = mu.alloc(GcRefCell::new(Vec::new()));
///     list.update(mu, |list| list.push(mu.alloc(1)));
///     assert_eq!(*list.borrow()[0], 1);
/// });
/// ```
#[derive(Default)]
#[repr(C)]
pub struct GcRefCell<T> {
    /// Also gives the cell a first word, and so a barrier bit, that no cell inside it shares.
    gauge: Gauge,
    value: RefCell<T>,
}

impl<T> GcRefCell<T> {
    /// Makes a cell that holds `value`.
    pub const fn new(value: T) -> Self {
        Self { gauge: Gauge::new(), value: RefCell::new(value) }
    }

    /// Lends the value for reading.
    ///
    /// # Panics
    ///
    /// If it is mutably borrowed.
    #[inline]
    #[track_caller]
    pub fn borrow(&self) -> GcRef<'_, T> {
        GcRef { value: self.value.borrow(), _owner: KeepAlive::new(self) }
    }

    /// Lends the value for reading, unless it is mutably borrowed.
    #[inline]
    pub fn try_borrow(&self) -> Option<GcRef<'_, T>> {
        Some(GcRef { value: self.value.try_borrow().ok()?, _owner: KeepAlive::new(self) })
    }

    /// Takes the value out of a cell that is not in the heap.
    ///
    /// # Panics
    ///
    /// If a mutable borrow was leaked, since the value has not been traced since.
    #[track_caller]
    pub fn into_inner(self) -> T {
        drop(self.borrow());
        self.value.into_inner()
    }
}

impl<'h, T: Trace + 'h> GcRefCell<T> {
    /// Lends the value for writing. Collection is deferred until the guard is dropped.
    ///
    /// # Panics
    ///
    /// If it is already borrowed.
    #[inline]
    #[track_caller]
    pub fn borrow_mut<'b>(&'b self, mu: &'b Mutator<'h>) -> GcRefMut<'b, 'h, T> {
        self.try_borrow_mut(mu).expect("the `GcRefCell` is already borrowed")
    }

    /// Like [`borrow_mut`](Self::borrow_mut), but returns `None` if it is already borrowed.
    #[inline]
    pub fn try_borrow_mut<'b>(&'b self, mu: &'b Mutator<'h>) -> Option<GcRefMut<'b, 'h, T>> {
        // The barrier traces the value, which has to be unborrowed for that.
        drop(self.value.try_borrow_mut().ok()?);
        let by_value = !mu.is_quiet(self) && self.log(mu);
        Some(GcRefMut {
            value: self.value.borrow_mut(),
            gauge: &self.gauge,
            mu,
            by_value,
            _deferral: mu.defer_for_borrow(),
        })
    }

    /// Calls `change` with a mutable borrow of the value.
    ///
    /// # Panics
    ///
    /// If it is already borrowed.
    #[inline]
    #[track_caller]
    pub fn update<R>(&self, mu: &Mutator<'h>, change: impl FnOnce(&mut T) -> R) -> R {
        change(&mut self.borrow_mut(mu))
    }

    /// Stores `value`, and returns the value that was there.
    ///
    /// # Panics
    ///
    /// If it is borrowed.
    #[track_caller]
    pub fn replace(&self, mu: &Mutator<'h>, value: T) -> T {
        self.update(mu, |old| std::mem::replace(old, value))
    }

    /// Runs the barrier. Returns whether the new value has to be logged when the borrow ends.
    #[cold]
    fn log(&self, mu: &Mutator<'h>) -> bool {
        if mu.has_bits(self) {
            // SAFETY: a cell inside the heap is a traced part of an object.
            unsafe { mu.log_slot(self) };
        } else {
            let is_foreign = T::SHAPE.has_cells() && may_be_in_a_heap(Address::of(self));
            assert!(!is_foreign, "this `GcRefCell` belongs to another heap");
            mu.log_by_value(Address::of(self), &|tracer| self.trace(tracer), &|_| ());
        }
        !mu.has_bits(self)
    }
}

// SAFETY: the value changes only behind the barrier, and is lent only through guards. A mutably
// borrowed value is skipped. That is enough for a mark, because the barrier has shaded it, and a
// young collection runs only if the borrow was leaked, which makes the value unreadable for good.
unsafe impl<T: Trace> Trace for GcRefCell<T> {
    const SHAPE: Shape = T::SHAPE.guarded().in_cell();

    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        // SAFETY: tracing has no effects, so the value is not borrowed mutably meanwhile.
        if let Ok(value) = unsafe { self.value.try_borrow_unguarded() } {
            value.trace(tracer);
        }
    }

    #[inline]
    fn measure(&self, meter: &mut Meter<'_>) {
        if let Ok(value) = self.value.try_borrow() {
            meter.gauged(&self.gauge, &*value);
        }
    }
}

// SAFETY: only the brands differ.
unsafe impl<'h, T: Rebrand<'h, Branded: Sized>> Rebrand<'h> for GcRefCell<T> {
    type Branded = GcRefCell<T::Branded>;
}

impl<T: fmt::Debug> fmt::Debug for GcRefCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GcRefCell").field(&self.try_borrow().as_deref()).finish()
    }
}

/// A shared borrow of a [`GcRefCell`].
pub struct GcRef<'b, T> {
    value: Ref<'b, T>,
    _owner: KeepAlive<'b>,
}

impl<T> Deref for GcRef<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

/// A mutable borrow of a [`GcRefCell`]. Collection is deferred while it exists.
pub struct GcRefMut<'b, 'h, T: Trace> {
    value: RefMut<'b, T>,
    gauge: &'b Gauge,
    mu: &'b Mutator<'h>,
    /// Set for a cell outside the heap, whose new contents are logged by value.
    by_value: bool,
    _deferral: Deferral<'b>,
}

impl<T: Trace> Deref for GcRefMut<'_, '_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Trace> DerefMut for GcRefMut<'_, '_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl<T: Trace> Drop for GcRefMut<'_, '_, T> {
    #[inline]
    fn drop(&mut self) {
        if self.by_value {
            self.mu.log_by_value(Address::of(&raw const *self.value), &|_| (), &|tracer| {
                self.value.trace(tracer)
            });
        }
        // After the barrier, which a panic here must not skip.
        if needs_drop::<T>() {
            self.mu.change_charges(|ledger| self.gauge.update(&*self.value, ledger));
        }
    }
}
