//! The tracing loop that young collections and major marking share.
//!
//! Objects leave the grey stack in batches. A batch is prefetched, then scanned into a buffer of
//! edges, which is then filtered against a bitmap without branches. Each of the three passes keeps
//! many cache misses in flight at once.

use std::cell::Cell;

use crate::budget::Budget;
use crate::os::prefetch;
use crate::space::{Address, CellBitmap, Page, SCAN_STEP, Space, Tables};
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

    /// Removes the top entries, which stay readable until the next push.
    #[inline(always)]
    fn pop(&self, count: usize) -> &[Address] {
        self.len.set(self.len.get() - count);
        // SAFETY: the entries were below the top of the stack.
        unsafe { std::slice::from_raw_parts(self.entries.add(self.len.get()), count) }
    }

    /// Sets each edge's bit to `REACHED`, and pushes the edges whose bit changed.
    #[inline(always)]
    fn reach<const REACHED: bool>(&self, bits: CellBitmap, edges: &[Address]) {
        let (entries, mut len) = (self.entries, self.len.get());
        for edges in edges.chunks(u64::BITS as usize) {
            // Pushing in this loop would make each store's address wait for the load before it.
            let mut changed = 0_u64;
            for &edge in edges.iter().rev() {
                let (word, bit) = bits.locate(edge);
                let before = word.get();
                word.set(if REACHED { before | 1 << bit } else { before & !(1 << bit) });
                changed = 2 * changed + u64::from((before & 1 << bit != 0) != REACHED);
            }
            while changed != 0 {
                // SAFETY: each bit stands for an edge, and the table has room for every object.
                unsafe {
                    entries.add(len).write(*edges.get_unchecked(changed.trailing_zeros() as usize))
                };
                len += 1;
                changed &= changed - 1;
            }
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
        grey.reach::<true>(self.0, edges);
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
        grey.reach::<false>(self.0, edges);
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
    batches: Box<[Batch; 2]>,
}

impl Marker {
    pub(super) fn new(tables: &Tables) -> Self {
        let grey = GreyStack { entries: tables.grey_stack.pointer(), len: Cell::new(0) };
        Self { grey, edges: EdgeBuffer::new(), batches: Box::new([Batch::EMPTY; 2]) }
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
        let (tables, grey) = (&space.tables, &self.grey);
        let [current, next] = &mut *self.batches;
        let (mut current, mut next) = (current, next);
        let (mut size, mut scanned) = (BATCH.min(budget.quantum()), 0);
        current.len = 0;
        loop {
            // The next batch is on its way from memory while the current one is scanned.
            let taken = size.min(grey.len.get() - depth);
            scanned += next.fill(tables, grey.pop(taken));
            if current.len == 0 {
                if taken == 0 {
                    return scanned;
                }
                std::mem::swap(&mut current, &mut next);
            }
            let mut filter = Filter { visit, grey, edges: 0 };
            let steps = Tracer::collect(&mut self.edges, &mut filter, |tracer| {
                current.scan(space, grey, tracer)
            });
            std::mem::swap(&mut current, &mut next);
            // A step of a long object takes time even if all its slots are empty.
            if size > 0 && !budget.spend(taken + filter.edges + steps * BATCH) {
                size = 0;
            }
        }
    }
}

/// Grey objects that have pointers, and have been prefetched.
struct Batch {
    entries: [(Address, *const Page); BATCH],
    len: usize,
}

impl Batch {
    const EMPTY: Self = Self { entries: [(Address::NULL, std::ptr::null()); BATCH], len: 0 };

    /// Takes up to `BATCH` grey entries, and returns the bytes that they stand for.
    #[inline(always)]
    fn fill(&mut self, tables: &Tables, entries: &[Address]) -> usize {
        let (mut len, mut bytes) = (0, 0);
        for &entry in entries {
            let page = tables.page_of(entry);
            if page.has_pointers.get() {
                prefetch(entry.0);
                self.entries[len % BATCH] = (entry, page);
                len += 1;
                // A long object is credited a step at a time, so that pacing follows its progress.
                bytes += page.object_size().min(SCAN_STEP);
            } else {
                bytes += page.object_size();
            }
        }
        self.len = len;
        bytes
    }

    /// Scans a step of each object, and leaves the batch empty. Returns how many have more to scan.
    #[inline(always)]
    fn scan(&mut self, space: &Space, grey: &GreyStack, tracer: &mut Tracer<'_>) -> usize {
        let mut unfinished = 0;
        for &(entry, page) in &self.entries[..std::mem::take(&mut self.len)] {
            let (object, from, page) = match entry.0 & RESUME {
                // SAFETY: it is the record of the entry's page.
                0 => (entry, 0, unsafe { &*page }),
                _ => resume_point(space, entry),
            };
            // SAFETY: only allocated objects are grey.
            let next = unsafe { page.descriptor().scan(object, from, tracer) };
            if next != 0 {
                grey.push(object + next + RESUME);
                unfinished += 1;
            }
        }
        unfinished
    }
}

#[cold]
fn resume_point(space: &Space, entry: Address) -> (Address, usize, &Page) {
    let object = space.cell_at(entry).expect("a grey entry points into an object");
    (object, entry - object - RESUME, space.tables.page_of(object))
}
