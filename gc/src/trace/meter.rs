//! Measuring the memory that a value owns outside the heap.

use std::cell::Cell;
use std::fmt;
use std::mem::needs_drop;
use std::rc::Rc;

use crate::Trace;
use crate::dependent::{Charge, Ledger};

/// How many elements one change to a value pays to have visited.
const VISITS_PER_CHANGE: usize = 8;

/// Adds up what a value owns outside the heap: see [`Trace::measure`].
pub struct Meter<'m> {
    /// Where the wrappers that it meets enter their charges. With none, they add to `bytes`.
    ledger: Option<&'m Rc<Ledger>>,
    bytes: usize,
    visits: usize,
    visit_limit: usize,
    /// Whether some elements were passed over, to keep within the limit.
    is_partial: bool,
}

impl<'m> Meter<'m> {
    /// Counts `bytes` that the value owns outside the heap.
    #[inline]
    pub fn add(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes);
    }

    /// Measures what each of a container's `elements` owns, not counting the room that they take.
    ///
    /// Prefer it to a loop. It skips elements that need no `Drop`, and lets a long container be
    /// measured less often than it changes.
    #[inline]
    pub fn elements<'a, T: Trace + ?Sized + 'a>(
        &mut self,
        elements: impl IntoIterator<Item = &'a T, IntoIter: ExactSizeIterator>,
    ) {
        let elements = elements.into_iter();
        self.elements_among(elements.len(), elements);
    }

    /// Like `elements`, for an iterator that has to look through this many `places`.
    #[inline]
    pub(super) fn elements_among<'a, T: Trace + ?Sized + 'a>(
        &mut self,
        places: usize,
        elements: impl Iterator<Item = &'a T>,
    ) {
        if !needs_drop::<T>() {
            return;
        }
        if places > self.visit_limit - self.visits {
            self.is_partial = true;
        } else {
            self.visits += places;
            elements.for_each(|element| element.measure(self));
        }
    }

    #[inline]
    fn read<T: Trace>(value: &T, ledger: Option<&'m Rc<Ledger>>, visit_limit: usize) -> Self {
        let mut meter = Self { ledger, bytes: 0, visits: 0, visit_limit, is_partial: false };
        value.measure(&mut meter);
        meter
    }

    /// All that `value` owns, whether through wrappers or not.
    #[inline]
    pub(crate) fn total<T: Trace>(value: &T) -> usize {
        Self::read(value, None, usize::MAX).bytes
    }

    /// Enters the charges of the wrappers in `value`. Returns how much that added to the ledger.
    #[inline]
    pub(crate) fn enter<T: Trace>(value: &T, ledger: &'m Rc<Ledger>) -> usize {
        ledger.growth_during(|| _ = Self::read(value, Some(ledger), usize::MAX))
    }

    /// Meets a wrapper whose amount is already known.
    #[inline]
    pub(crate) fn wrapper(&mut self, charge: &Charge) {
        match self.ledger {
            Some(ledger) => charge.set(ledger, charge.bytes()),
            None => self.add(charge.bytes()),
        }
    }

    /// Meets a wrapper that keeps `gauge` for `value`.
    #[inline]
    pub(crate) fn gauged<T: Trace>(&mut self, gauge: &Gauge, value: &T) {
        match self.ledger {
            _ if !needs_drop::<T>() => {}
            // Once it has been measured, the wrapper keeps it up to date.
            Some(ledger) if gauge.wait.get() == Gauge::UNMEASURED => gauge.update(value, ledger),
            Some(_) => {}
            None => value.measure(self),
        }
    }
}

impl fmt::Debug for Meter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Meter").field("bytes", &self.bytes).finish_non_exhaustive()
    }
}

/// A charge that follows a changing value, in amortised constant time for each change.
#[derive(Default)]
pub(crate) struct Gauge {
    charge: Charge,
    /// Counts down to one the changes that pay for the last full measurement.
    wait: Cell<usize>,
}

impl Gauge {
    const UNMEASURED: usize = 0;

    pub(crate) const fn new() -> Self {
        Self { charge: Charge::new(0), wait: Cell::new(Self::UNMEASURED) }
    }

    /// Measures all of `value` if that is paid for, and otherwise as much as one change pays for.
    /// That takes in the capacity of the outermost containers, and the whole of a small value.
    #[inline]
    pub(crate) fn update<T: Trace>(&self, value: &T, ledger: &Rc<Ledger>) {
        let wait = self.wait.get();
        let is_paid_for = wait <= 1;
        let limit = if is_paid_for { usize::MAX } else { VISITS_PER_CHANGE };
        let meter = Meter::read(value, Some(ledger), limit);
        self.wait.set(if is_paid_for { 1 + meter.visits / VISITS_PER_CHANGE } else { wait - 1 });
        // A part can show that the value has grown, but not that it has shrunk.
        let floor = if meter.is_partial { self.charge.bytes() } else { 0 };
        self.charge.set(ledger, meter.bytes.max(floor));
    }
}
