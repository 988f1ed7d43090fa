//! The tracing loop that young collections and major marking share.
//!
//! Objects leave the grey stack in batches. A batch is prefetched, then scanned into a buffer of
//! edges, which is then filtered against a bitmap without branches. Each of the three passes keeps
//! many cache misses in flight at once.

use std::cell::Cell;

use crate::budget::Budget;
use crate::os::prefetch;
use crate::space::{Address, CellBitmap, SCAN_STEP, Space, Tables};
use crate::trace::{EdgeBuffer, Sink, Tracer};

const BATCH: usize = 64;
/// Tags a grey entry that points into a long object, where its scan is to go on.
const RESUME: usize = 1;

/// Reached objects that have yet to be scanned. A young collection works on top of the major
/// mark's entries. No object is on it twice, so it fits the table that is reserved for it.
pub(super) struct GreyStack {
    entries: *mut Address,
    len: Cell<usize>,
}

impl GreyStack {
    #[inline(always)]
    fn push(&self, entry: Address) {
        // SAFETY: the table has room for an entry per object.
        unsafe { self.entries.add(self.len.get()).write(entry) };
        self.len.set(self.len.get() + 1);
    }

    /// Flips each edge's bit if it is `UNREACHED`, and pushes those edges.
    #[inline(always)]
    fn reach<const UNREACHED: u64>(&self, bits: CellBitmap, edges: &[Address]) {
        let mut len = self.len.get();
        for &edge in edges {
            let (word, bit) = bits.locate(edge);
            let is_new = (word.get() >> bit ^ !UNREACHED) & 1;
            word.set(word.get() ^ is_new << bit);
            // SAFETY: the table has room for an entry per object, and one more.
            unsafe { self.entries.add(len).write(edge) };
            len += is_new as usize;
        }
        self.len.set(len);
    }
}

/// What it means for a trace to reach an object.
pub(super) trait Visit: Copy {
    fn visit(self, grey: &GreyStack, edges: &[Address]);
}

/// A young collection makes young objects old.
#[derive(Clone, Copy)]
pub(super) struct Promote(CellBitmap);

impl Promote {
    pub(super) fn new(tables: &Tables) -> Self {
        Self(tables.old)
    }
}

impl Visit for Promote {
    #[inline(always)]
    fn visit(self, grey: &GreyStack, edges: &[Address]) {
        grey.reach::<0>(self.0, edges);
    }
}

/// A major mark makes white objects grey. Young objects are never white.
#[derive(Clone, Copy)]
pub(super) struct Shade(CellBitmap);

impl Shade {
    pub(super) fn new(tables: &Tables) -> Self {
        Self(tables.white)
    }
}

impl Visit for Shade {
    #[inline(always)]
    fn visit(self, grey: &GreyStack, edges: &[Address]) {
        grey.reach::<1>(self.0, edges);
    }
}

struct Filter<'m, V> {
    visit: V,
    grey: &'m GreyStack,
    edges: usize,
}

impl<V: Visit> Sink for Filter<'_, V> {
    #[inline(always)]
    fn accept(&mut self, edges: &[Address]) {
        self.edges += edges.len();
        self.visit.visit(self.grey, edges);
    }
}

pub(super) struct Marker {
    grey: GreyStack,
    pub(super) edges: Box<EdgeBuffer>,
    batch: Box<[Address; BATCH]>,
}

impl Marker {
    pub(super) fn new(tables: &Tables) -> Self {
        let grey = GreyStack { entries: tables.grey_stack.pointer(), len: Cell::new(0) };
        Self { grey, edges: EdgeBuffer::new(), batch: Box::new([Address::NULL; BATCH]) }
    }

    pub(super) fn depth(&self) -> usize {
        self.grey.len.get()
    }

    /// Abandons the grey objects above `depth`.
    pub(super) fn truncate(&mut self, depth: usize) {
        self.grey.len.set(depth);
    }

    /// Visits `objects`, without scanning them yet.
    pub(super) fn reach(&mut self, visit: impl Visit, objects: &[Address]) {
        visit.visit(&self.grey, objects);
    }

    /// Visits what `source` reports, and returns how many pointers that was.
    #[inline]
    pub(super) fn reach_from(
        &mut self,
        visit: impl Visit,
        source: impl FnOnce(&mut Tracer<'_>),
    ) -> usize {
        let mut filter = Filter { visit, grey: &self.grey, edges: 0 };
        Tracer::collect(&mut self.edges, &mut filter, source);
        filter.edges
    }

    /// Scans grey objects until only `depth` are left or the budget is spent. Returns the bytes of
    /// the objects scanned.
    pub(super) fn drain(
        &mut self,
        space: &Space,
        visit: impl Visit,
        depth: usize,
        budget: &mut Budget,
    ) -> usize {
        let (tables, grey) = (space.tables, &self.grey);
        let batch_size = BATCH.min(budget.quantum());
        let mut scanned = 0;
        while grey.len.get() > depth {
            let taken = batch_size.min(grey.len.get() - depth);
            grey.len.set(grey.len.get() - taken);
            let mut kept = 0;
            for index in grey.len.get()..grey.len.get() + taken {
                // SAFETY: the entry was below the top of the stack.
                let entry = unsafe { grey.entries.add(index).read() };
                let page = tables.page_of(entry);
                // A long object is credited a step at a time, so that pacing follows its progress.
                let has_pointers = page.has_pointers.get();
                scanned += if has_pointers {
                    page.object_size().min(SCAN_STEP)
                } else {
                    page.object_size()
                };
                self.batch[kept % BATCH] = entry;
                kept += usize::from(has_pointers);
                prefetch(if has_pointers { entry.0 } else { grey.entries.addr() });
            }
            let mut filter = Filter { visit, grey, edges: 0 };
            let mut steps = 0;
            Tracer::collect(&mut self.edges, &mut filter, |tracer| {
                for &entry in &self.batch[..kept] {
                    let (object, from) = match entry.0 & RESUME {
                        0 => (entry, 0),
                        _ => resume_point(space, entry),
                    };
                    // SAFETY: only allocated objects are grey.
                    let next =
                        unsafe { tables.page_of(object).descriptor().scan(object, from, tracer) };
                    if next != 0 {
                        grey.push(object + next + RESUME);
                        steps += 1;
                    }
                }
            });
            // A step of a long object takes time even if all its slots are empty.
            if !budget.spend(taken + filter.edges + steps * BATCH) {
                break;
            }
        }
        scanned
    }
}

#[cold]
fn resume_point(space: &Space, entry: Address) -> (Address, usize) {
    let object = space.cell_at(entry).expect("a grey entry points into an object");
    (object, entry - object - RESUME)
}
