//! Verify mode: a second, naive trace that checks the collector's invariants.
//!
//! It shares only the objects' own `Trace` code with the real one: no log, no grey stack, and no
//! mark bits. A failure panics with the invariant's name, and the collection frees nothing.

use bitvec::vec::BitVec;

use super::Collector;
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
    /// Checks **Remembered**, once a young trace has finished.
    pub(super) fn verify_young_trace(&self) {
        let tables = self.space.tables;
        for reached in self.reachable() {
            if !tables.old.get(reached.object) {
                self.fail("Remembered", reached, "was missed by a young collection", BARRIER_HINT);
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
        let mut found = Vec::new();
        let mut add = |found: &mut Vec<Reached>, reached: Reached| {
            if self.space.object_at(reached.object) != Some(reached.object) {
                let hint = "it was held across an allocation where the collector could not see it";
                self.fail("Frontier", reached, "is not allocated", hint);
            }
            if !seen.replace((reached.object - heap.start) / GRANULE, true) {
                found.push(reached);
            }
        };
        let open = self.open.iter().map(|root| root.object);
        for object in self.roots.borrow().objects().chain(open).chain(self.pinned.iter().copied()) {
            add(&mut found, Reached { object, parent: None });
        }
        let mut next = 0;
        while let Some(&Reached { object: parent, .. }) = found.get(next) {
            let mut children = |edges: &[Address]| {
                edges
                    .iter()
                    .for_each(|&object| add(&mut found, Reached { object, parent: Some(parent) }));
            };
            let descriptor = self.space.tables.page_of(parent).descriptor();
            // SAFETY: `add` checked that the object is allocated.
            Tracer::collect(&mut buffer, &mut children, |tracer| unsafe {
                descriptor.scan_all(parent, tracer)
            });
            next += 1;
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
