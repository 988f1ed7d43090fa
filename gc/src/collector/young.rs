//! Young collections, which trace in place from the roots and the log.

use super::Collector;
use super::marker::Promote;
use crate::budget::Budget;
use crate::phase::{Phase, PhaseEvent};
use crate::space::Survival;

/// How many log entries are read between checks of the budget.
const LOG_BATCH: usize = 64;

impl Collector {
    /// Collects the nursery from the pinned objects, unless that takes more than the budget.
    pub(super) fn collect_nursery(&mut self, budget: &mut Budget) -> Survival {
        self.announce(PhaseEvent::Start(Phase::Young));
        let depth = self.marker.depth();
        let traced =
            !self.log.overflowed && self.guard(|this| this.trace_nursery(budget)) == Some(true);
        self.marker.truncate(depth);
        let survival = if traced { Survival::Traced } else { Survival::All };
        self.empty_nursery(survival);
        survival
    }

    /// Makes every young object old. That needs no trace, and so no roots.
    pub(super) fn promote_nursery(&mut self) {
        self.announce(PhaseEvent::Start(Phase::Young));
        self.empty_nursery(Survival::All);
    }

    fn empty_nursery(&mut self, survival: Survival) {
        self.log.clear(self.space.tables.armed);
        self.roots.borrow_mut().take_fresh(|_| ());
        self.space.retire_nursery(survival, self.is_marking());
        self.close_roots();
        self.pacer.young_ended(self.counters());
        self.recorder.count_young(survival == Survival::Traced);
        self.announce(PhaseEvent::End(Phase::Young));
    }

    /// Marks the reachable young objects old. Returns whether it finished.
    fn trace_nursery(&mut self, budget: &mut Budget) -> bool {
        let (tables, depth) = (self.space.tables, self.marker.depth());
        let promote = Promote::new(&tables);
        self.marker.reach_from(promote, |tracer| {
            for root in &self.open {
                // A young one is scanned when it is promoted, like any other object.
                match tables.old.get(root.object) {
                    true => root.trace_contents(&tables, tracer),
                    false => tracer.push(root.object),
                }
            }
            self.roots.borrow_mut().take_fresh(|object| tracer.push(object));
        });
        self.marker.reach(promote, &self.pinned);
        let (batch, mut read) = (LOG_BATCH.min(budget.quantum()), 0);
        loop {
            let edges = self
                .marker
                .reach_from(promote, |tracer| read = self.log.read(batch, tables.armed, tracer));
            if read == 0 {
                break;
            }
            if !budget.spend(read + edges) {
                return false;
            }
        }
        self.marker.drain(&self.space, promote, depth, budget);
        let finished = self.marker.depth() == depth;
        if finished && self.config.verify {
            self.verify_young_trace();
        }
        finished
    }
}
