//! The major cycle: a snapshot, then marking and sweeping in slices.

use std::time::Instant;

use super::marker::Shade;
use super::{Collector, State};
use crate::budget::Budget;
use crate::phase::{Phase, PhaseEvent};

/// How many roots are scanned before the objects that they hold.
const ROOT_CHUNK: usize = 256;

impl Collector {
    #[inline(always)]
    pub(super) fn is_marking(&self) -> bool {
        self.state == State::Marking
    }

    /// Starts a cycle. The nursery has just been emptied, and the pinned objects are current.
    pub(super) fn take_snapshot(&mut self) {
        debug_assert_eq!(self.state, State::Idle);
        self.announce(PhaseEvent::Start(Phase::Mark));
        self.state = State::Marking;
        self.scanned = 0;
        self.pacer.start_cycle(self.counters());
        self.roots.borrow_mut().start_scan();
        self.guard_mark(|this| {
            let tables = this.space.tables;
            this.marker.reach(Shade::new(&tables), &this.pinned);
            this.marker.reach_from(Shade::new(&tables), |tracer| {
                for root in &this.open {
                    // Its handle may have gone, but the list points at it until it is closed.
                    tracer.push(root.object);
                    root.trace_contents(&tables, tracer);
                }
            });
            if this.config.verify {
                this.verify_snapshot();
            }
        });
    }

    /// Does pending work of any kind that needs no roots, until the budget is spent.
    pub(super) fn advance(&mut self, budget: &mut Budget) {
        if self.space.has_doomed() {
            self.space.drop_doomed(budget, &mut self.panic);
        }
        if self.is_marking() && !budget.is_spent() {
            self.mark(budget);
        }
        if self.state == State::Sweeping && !budget.is_spent() {
            self.sweep(budget);
        }
        if self.space.has_doomed() && !budget.is_spent() {
            self.space.drop_doomed(budget, &mut self.panic);
        }
    }

    /// Marks until the budget is spent or the mark is complete. It frees nothing.
    pub(super) fn mark(&mut self, budget: &mut Budget) {
        let start = Instant::now();
        self.guard_mark(|this| {
            let shade = Shade::new(&this.space.tables);
            loop {
                this.scanned += this.marker.drain(&this.space, shade, 0, budget);
                if budget.is_spent() {
                    return;
                }
                let mut roots = this.roots.borrow_mut();
                if roots.is_scanned() {
                    break;
                }
                let chunk = ROOT_CHUNK.min(budget.quantum());
                this.marker.reach_from(shade, |tracer| roots.scan(chunk, tracer));
                if !budget.spend(chunk) {
                    return;
                }
            }
            if this.config.verify {
                this.verify_mark();
            }
            this.start_sweep();
        });
        self.major_time += start.elapsed();
    }

    /// Runs part of a mark. If it panics, some object has been missed, so all must be kept.
    fn guard_mark(&mut self, part: impl FnOnce(&mut Self)) {
        if self.guard(part).is_none() {
            self.abandon_mark();
        }
    }

    /// Ends a mark early, keeping every object.
    pub(super) fn abandon_mark(&mut self) {
        let shade = Shade::new(&self.space.tables);
        self.marker.reach_from(shade, |tracer| self.roots.borrow_mut().scan(usize::MAX, tracer));
        self.marker.truncate(0);
        self.space.blacken_all();
        self.start_sweep();
    }

    fn start_sweep(&mut self) {
        self.announce(PhaseEvent::End(Phase::Mark));
        self.announce(PhaseEvent::Start(Phase::Sweep));
        self.space.start_sweep();
        self.state = State::Sweeping;
    }

    fn sweep(&mut self, budget: &mut Budget) {
        let start = Instant::now();
        let finished = self.space.sweep(budget);
        self.major_time += start.elapsed();
        if finished {
            self.state = State::Idle;
            self.pacer.end_cycle(self.counters());
            self.recorder.count_major();
            self.announce(PhaseEvent::End(Phase::Sweep));
        }
    }
}
