//! The script of the workloads that watch objects die: make, release, churn, and read back.

use super::program::mix;
use super::{Size, Workload};
use crate::Probe;

/// An object, its slot, and the slot of what watches it.
const ENTRY_BYTES: u64 = 32;
const NODE_BYTES: u64 = 16;
/// The churn's messages have no pointers, so that making them takes little of the time.
pub(crate) const MESSAGE_WORDS: usize = 128;
/// The newest 16 MiB of them stay alive. They outlive a nursery, and so bring on major cycles.
pub(crate) const MESSAGES_KEPT: usize = 16 << 10;
/// How many of a tree's nodes are watched, to tell how much of it has gone.
const TREE_SAMPLES: usize = 100;

pub(super) const MILLION: Size =
    Size { live_bytes: 1_000_000 * ENTRY_BYTES, churn_bytes: 256 << 20 };
/// Reaping keeps to its share of the time, so the churn has to be long for the whole tree to go.
pub(super) const TREE: Size =
    Size { live_bytes: 10_000_000 * NODE_BYTES, churn_bytes: 100_000_000 * NODE_BYTES };

/// What a backend does at each step of a [`Script`].
pub(crate) trait Subject {
    /// Makes the object numbered `id`, and holds it.
    fn make(&self, id: usize);
    /// Empties a slot that holds an object.
    fn release(&self, slot: usize);
    /// Replaces one of the kept messages.
    fn churn(&self, slot: usize);
    /// The number that a watcher leads to, or none if its object was found dead.
    fn read(&self, watcher: usize) -> Option<u64>;
}

/// The length of each of a script's phases.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub workload: Workload,
    pub objects: usize,
    /// The slots that hold objects.
    pub slots: usize,
    pub rounds: usize,
    /// The weak references, ephemerons or finalizers.
    pub watchers: usize,
}

impl Layout {
    /// Whether the object of a slot, or of a watcher, stays reachable to the end.
    fn is_kept(self, index: usize) -> bool {
        match self.workload {
            Workload::Weak | Workload::Ephemerons => index.is_multiple_of(2),
            workload => workload == Workload::Chain,
        }
    }
}

/// A run part-way through. It holds no pointers, so a backend can collect between steps.
pub(crate) struct Script {
    pub layout: Layout,
    steps_done: usize,
    /// Covers only the kept objects, since a conservative collector may keep any other.
    checksum: u64,
    released: usize,
    found_dead: usize,
}

impl Script {
    pub fn new(workload: Workload, size: Size) -> Self {
        let (entries, nodes) = (size.live_count(ENTRY_BYTES), size.live_count(NODE_BYTES));
        let (objects, slots, watchers) = match workload {
            Workload::Chain => (entries, 1, entries),
            Workload::Reap => (nodes, usize::BITS as usize, nodes.min(TREE_SAMPLES)),
            _ => (entries, entries, entries),
        };
        let rounds = size.churn_count(size_of::<[u64; MESSAGE_WORDS]>() as u64);
        let layout = Layout { workload, objects, slots, rounds, watchers };
        Self { layout, steps_done: 0, checksum: 0, released: 0, found_dead: 0 }
    }

    /// Takes steps until `should_yield` says to stop, or until the end, when it returns the checksum.
    pub fn resume(
        &mut self,
        subject: &impl Subject,
        probe: impl Probe,
        should_yield: impl Fn() -> bool,
    ) -> Option<u64> {
        let layout = self.layout;
        let releases = layout.objects;
        let rounds = releases + layout.slots;
        let reads = rounds + layout.rounds;
        while self.steps_done < reads + layout.watchers {
            match self.steps_done {
                step if step < releases => subject.make(step),
                step if step < rounds && layout.is_kept(step - releases) => {}
                step if step < rounds => subject.release(step - releases),
                step if step < reads => subject.churn((step - rounds) % MESSAGES_KEPT),
                step => self.note(step - reads, subject.read(step - reads)),
            }
            self.steps_done += 1;
            probe.tick();
            if should_yield() {
                return None;
            }
        }
        Some(self.checksum)
    }

    fn note(&mut self, watcher: usize, found: Option<u64>) {
        if self.layout.is_kept(watcher) {
            self.checksum = mix(self.checksum, found.expect("a reachable object was found dead"));
        } else {
            self.released += 1;
            self.found_dead += usize::from(found.is_none());
        }
    }

    /// The part of the released objects that the collector found dead, if any were released.
    pub fn found_dead(&self) -> Option<f64> {
        (self.released > 0).then(|| self.found_dead as f64 / self.released as f64)
    }
}
