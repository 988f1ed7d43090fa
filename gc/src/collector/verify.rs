//! Verify mode: a second, naive trace that checks the collector's invariants.
//!
//! It shares only the objects' own `Trace` code with the real one: no log, no grey stack, and no
//! mark bits. A failure panics with the invariant's name, and the collection frees nothing.

use std::collections::HashMap;

use bitvec::vec::BitVec;

use super::Collector;
use super::counts::{Counts, SATURATED};
use crate::space::{Address, GRANULE};
use crate::trace::{EdgeBuffer, Tracer};

/// An object, and the one that it was first reached from, if it is not a root.
#[derive(Clone, Copy)]
pub(super) struct Reached {
    object: Address,
    parent: Option<Address>,
}

const BARRIER_HINT: &str =
    "a store skipped the write barrier, or a `Trace` changed what it reports";

impl Collector {
    /// Checks **Remembered** and **Counted**, once a young trace has finished.
    pub(super) fn verify_young_trace(&self) {
        let (tables, reachable) = (self.space.tables, self.reachable());
        for &reached in &reachable {
            if !tables.old.get(reached.object) {
                self.fail("Remembered", reached, "was missed by a young collection", BARRIER_HINT);
            }
        }
        if let Some(counts) = &self.counts {
            self.verify_counts(counts, &reachable);
        }
    }

    fn verify_counts(&self, counts: &Counts, reachable: &[Reached]) {
        let (mut needed, mut buffer) = (HashMap::<Address, usize>::new(), EdgeBuffer::new());
        let mut count = |edges: &[Address]| {
            edges.iter().for_each(|&edge| *needed.entry(edge).or_default() += 1)
        };
        let roots = self.roots.borrow();
        Tracer::collect(&mut buffer, &mut count, |tracer| {
            let released = roots.released.iter().flat_map(|released| released.iter().copied());
            let outside = roots.objects().chain(released).chain(self.finalization.queued());
            outside.chain(counts.decrements()).for_each(|object| tracer.push(object));
            for &Reached { object, .. } in reachable {
                // A dead key's links are about to be cleared, and their values may have gone.
                if self.space.link_at(object).is_none_or(|link| {
                    link.is_weak_reference()
                        || self.space.tables.old.get(link.key())
                            && !self.space.is_condemned(link.key())
                }) {
                    // SAFETY: the object is allocated.
                    unsafe {
                        self.space.tables.page_of(object).descriptor().scan_all(object, tracer)
                    };
                }
            }
        });
        for &reached in reachable {
            let (stored, needed) =
                (counts.table.count(reached.object), needed.get(&reached.object).map_or(0, |&n| n));
            if stored != SATURATED && usize::from(stored) < needed {
                self.fail(
                    "Counted",
                    reached,
                    &format!("has a count of {stored} for {needed} pointers"),
                    BARRIER_HINT,
                );
            }
        }
    }

    /// Records what the mark that is starting has to reach, and checks **Armed** and the accounts.
    pub(super) fn verify_snapshot(&mut self) {
        self.snapshot = self.reachable();
        let tables = self.space.tables;
        for &reached in &self.snapshot {
            let object = reached.object;
            let is_open = || self.open.iter().any(|root| root.object == object);
            if tables.page_of(object).descriptor().has_cells
                && !tables.armed.get(object)
                && !is_open()
            {
                self.fail("Armed", reached, "is old but quiet", "this is a fault in the collector");
            }
        }
        assert_eq!(
            self.space.recount_old_bytes(),
            self.space.usage.old,
            "verify: old bytes are miscounted"
        );
    }

    /// Checks **Snapshot**, once a mark has finished.
    pub(super) fn verify_mark(&mut self) {
        for reached in std::mem::take(&mut self.snapshot) {
            if self.space.tables.white.get(reached.object) {
                self.fail("Snapshot", reached, "was missed by a major mark", BARRIER_HINT);
            }
        }
    }

    /// Everything that the roots lead to, parents first. Checks **Frontier** on the way.
    fn reachable(&self) -> Vec<Reached> {
        let (heap, mut buffer) = (self.space.touched(), EdgeBuffer::new());
        let mut seen = BitVec::<usize>::repeat(false, heap.len / GRANULE);
        let (mut found, bit) = (Vec::new(), |object: Address| (object - heap.start) / GRANULE);
        let mut add = |found: &mut Vec<Reached>, reached: Reached| {
            if self.space.object_at(reached.object) != Some(reached.object) {
                let hint = "it was held across an allocation where the collector could not see it";
                self.fail("Frontier", reached, "is not allocated", hint);
            }
            if !seen.replace(bit(reached.object), true) {
                found.push(reached);
            }
        };
        let open = self.open.iter().map(|root| root.object);
        let transient = open.chain(self.pinned.iter().copied()).chain(self.finalization.queued());
        for object in self.roots.borrow().objects().chain(transient) {
            add(&mut found, Reached { object, parent: None });
        }
        // The values of links, by the key that they wait for.
        let mut waiting = HashMap::<Address, Vec<Reached>>::new();
        let (mut next, mut scanned) = (0, BitVec::<usize>::repeat(false, heap.len / GRANULE));
        while let Some(&Reached { object: parent, .. }) = found.get(next) {
            next += 1;
            scanned.set(bit(parent), true);
            if !waiting.is_empty() {
                waiting
                    .remove(&parent)
                    .into_iter()
                    .flatten()
                    .for_each(|value| add(&mut found, value));
            }
            if let Some(link) = self.space.link_at(parent).filter(|link| !link.is_weak_reference())
            {
                let value = Reached { object: link.value(), parent: Some(parent) };
                match scanned[bit(link.key())] {
                    true => add(&mut found, value),
                    false => waiting.entry(link.key()).or_default().push(value),
                }
                continue;
            }
            let mut children = |edges: &[Address]| {
                edges
                    .iter()
                    .for_each(|&object| add(&mut found, Reached { object, parent: Some(parent) }));
            };
            let descriptor = self.space.tables.page_of(parent).descriptor();
            Tracer::collect(&mut buffer, &mut children, |tracer| {
                // SAFETY: `add` checked that the object is allocated.
                unsafe { descriptor.scan_all(parent, tracer) }
            });
        }
        found
    }

    #[cold]
    fn fail(&self, invariant: &str, reached: Reached, fault: &str, hint: &str) -> ! {
        let describe = |object| match self.space.cell_at(object) {
            Some(cell) => format!(
                "`{}` at {object:?}",
                (self.space.tables.page_of(cell).descriptor().type_name)()
            ),
            None => format!("object at {object:?}"),
        };
        let parent =
            reached.parent.map_or("a root".into(), |parent| format!("the {}", describe(parent)));
        panic!(
            "verify: {invariant}: the {}, held by {parent}, {fault}: {hint}",
            describe(reached.object)
        );
    }
}
