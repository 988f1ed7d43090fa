//! Accounting for memory that objects own outside the heap.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

/// The most that one owner is charged, so that absurd amounts do not overflow the sums.
const MAX_CHARGE: usize = 1 << 40;

/// A heap's dependent memory, in bytes. Charges share it, so they may outlive the heap.
#[derive(Default)]
pub(crate) struct Ledger {
    outstanding: Cell<usize>,
    /// What has been charged since the last young collection, whether released since or not.
    young: Cell<usize>,
    /// What has been charged where no collector work could be done, and is still to be paid for.
    arrears: Cell<usize>,
}

impl Ledger {
    pub(crate) fn outstanding(&self) -> usize {
        self.outstanding.get()
    }

    #[inline]
    pub(crate) fn young(&self) -> usize {
        self.young.get()
    }

    pub(crate) fn age(&self) {
        self.young.set(0);
    }

    #[inline]
    pub(crate) fn add_arrears(&self, bytes: usize) {
        self.arrears.update(|arrears| arrears.saturating_add(bytes).min(self.outstanding()));
    }

    #[inline]
    pub(crate) fn take_arrears(&self) -> usize {
        self.arrears.take()
    }

    /// How much `work`, which does not collect, adds to the charges.
    #[inline]
    pub(crate) fn growth_during(&self, work: impl FnOnce()) -> usize {
        let before = self.young();
        work();
        self.young().saturating_sub(before)
    }

    #[inline]
    fn replace(&self, before: usize, after: usize) {
        self.outstanding.update(|bytes| bytes.saturating_sub(before).saturating_add(after));
        self.young.update(|bytes| bytes.saturating_add(after.saturating_sub(before)));
    }
}

/// One owner's bytes. They count from when it is entered in a ledger until it is dropped.
#[derive(Default)]
pub(crate) struct Charge {
    bytes: Cell<usize>,
    ledger: OnceCell<Rc<Ledger>>,
}

impl Charge {
    pub(crate) const fn new(bytes: usize) -> Self {
        Self { bytes: Cell::new(bytes), ledger: OnceCell::new() }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes.get()
    }

    /// Changes the amount. The first ledger that it is given is the one that it stays in.
    #[inline]
    pub(crate) fn set(&self, ledger: &Rc<Ledger>, bytes: usize) {
        let bytes = bytes.min(MAX_CHARGE);
        let before = self.bytes.replace(bytes);
        match self.ledger.get() {
            Some(ledger) => ledger.replace(before, bytes),
            None if bytes > 0 => self.ledger.get_or_init(|| ledger.clone()).replace(0, bytes),
            None => {}
        }
    }
}

impl Drop for Charge {
    #[inline]
    fn drop(&mut self) {
        if let Some(ledger) = self.ledger.get() {
            ledger.replace(self.bytes.get(), 0);
        }
    }
}
