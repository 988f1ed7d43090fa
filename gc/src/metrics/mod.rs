//! What the collector has done so far.

use std::fmt;
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::config::Config;
use crate::phase::PhaseEvent;

/// What the program was stopped for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PauseKind {
    /// A young collection, with any snapshot or major work that shared its pause.
    Young,
    /// Making the whole nursery old, because it could not be collected in time.
    Promotion,
    /// A slice of major marking.
    Mark,
    /// A slice of sweeping.
    Sweep,
    /// A slice of running `Drop`.
    Drop,
    /// A full collection, on request or because memory ran out.
    Full,
    /// Work in time that the program offered, through `step` or `idle`.
    Step,
}

/// A heap's statistics. Sizes count whole cells, including the padding of each object.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// All that was ever allocated.
    pub allocated_bytes: u64,
    /// All that ever became old.
    pub promoted_bytes: u64,
    /// The objects that exist now, reachable or not.
    pub object_bytes: usize,
    /// What the last major cycle found reachable.
    pub live_bytes: usize,
    /// The pages that hold objects now.
    pub heap_bytes: usize,
    /// The size of the old generation by which the next major mark should have ended.
    pub goal_bytes: usize,
    /// The number of `Root` and `Registered` handles.
    pub roots: usize,
    /// Young collections that traced to the end.
    pub young_collections: u64,
    /// Young collections that kept every object.
    pub untraced_promotions: u64,
    /// Major cycles completed.
    pub major_collections: u64,
    /// Collections that fell due inside `run` and had to wait: for `no_collect`, for a mutable
    /// borrow, or for a return from a stack that the heap does not know.
    pub deferred_collections: u64,
    /// The number of pauses.
    pub pauses: u64,
    /// Their total length.
    pub total_pause: Duration,
    /// The longest of them.
    pub max_pause: Duration,
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mib = |bytes: u64| bytes as f64 / f64::from(1 << 20);
        writeln!(
            f,
            "allocated    {:.1} MiB, of which {:.1} MiB promoted",
            mib(self.allocated_bytes),
            mib(self.promoted_bytes)
        )?;
        writeln!(
            f,
            "heap         {:.1} MiB, {:.1} MiB live at the last major cycle",
            mib(self.heap_bytes as u64),
            mib(self.live_bytes as u64)
        )?;
        writeln!(
            f,
            "collections  {} young, {} untraced, {} major, {} deferred",
            self.young_collections,
            self.untraced_promotions,
            self.major_collections,
            self.deferred_collections
        )?;
        write!(
            f,
            "pauses       {}, {:.2?} in all, {:.2?} at most",
            self.pauses, self.total_pause, self.max_pause
        )
    }
}

/// The size of the heap at one moment, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct HeapSize {
    pub(crate) objects: usize,
    pub(crate) pages: usize,
    pub(crate) live: usize,
    pub(crate) goal: usize,
}

pub(crate) struct Recorder {
    birth: Instant,
    stats: Stats,
}

impl Recorder {
    pub(crate) fn new(_config: &Config) -> Self {
        Self { birth: Instant::now(), stats: Stats::default() }
    }

    /// The time since the heap was made.
    pub(crate) fn now(&self) -> Duration {
        self.birth.elapsed()
    }

    /// Records a pause that ends now, and returns its span.
    pub(crate) fn record_pause(
        &mut self,
        _kind: PauseKind,
        start: Instant,
        _size: HeapSize,
    ) -> Range<Duration> {
        let span = start - self.birth..self.now();
        self.stats.pauses += 1;
        self.stats.total_pause += span.end - span.start;
        self.stats.max_pause = self.stats.max_pause.max(span.end - span.start);
        span
    }

    pub(crate) fn record_phase(&mut self, _event: PhaseEvent) {}

    pub(crate) fn count_young(&mut self, traced: bool) {
        self.stats.young_collections += u64::from(traced);
        self.stats.untraced_promotions += u64::from(!traced);
    }

    pub(crate) fn count_major(&mut self) {
        self.stats.major_collections += 1;
    }

    pub(crate) fn count_deferral(&mut self) {
        self.stats.deferred_collections += 1;
    }

    pub(crate) fn stats(&self) -> Stats {
        self.stats.clone()
    }
}
