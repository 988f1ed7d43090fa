//! A probe that finds stalls as the program sees them: as gaps between its readings of the clock.

use crate::Probe;
use mmgc::Utilisation;
use serde::{Deserialize, Serialize};
use std::cell::{Cell, RefCell};
use std::hint::black_box;
use std::ops::Range;
use std::time::{Duration, Instant};

/// A reading can cost more than a workload's step, and a slower program is an easier one to keep up
/// with. So while readings come closer than this, more ticks are let pass between them.
const SHORT_GAP: Duration = Duration::from_micros(1);
/// A longer gap than this has every tick read the clock again.
const LONG_GAP: Duration = Duration::from_micros(4);
const MOST_TICKS_PER_READING: u32 = 16;
/// It goes on doing so for this many readings. Page faults come in runs, a few ticks apart, and two
/// of them between readings can pass for a stall. The extra readings take a microsecond or two.
const WARY_READINGS: u32 = 4 * MOST_TICKS_PER_READING;

/// The stalls of one run.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Stalls {
    /// The longest gap between readings, even if it is under the threshold.
    pub worst_ms: f64,
    /// The 99th percentile of the stalls. None if there were none, or too many to log.
    pub p99_ms: Option<f64>,
    /// The number of gaps above [`StallLog::THRESHOLD`].
    pub count: u64,
    /// The least part of any [`StallLog::WINDOW`] outside stalls. None if there were too many to log.
    pub minimum_share: Option<f64>,
    /// The longest call that allocated a huge object. The other figures take it for program time.
    pub huge_allocation_ms: Option<f64>,
    /// The time from the first reading to the last.
    pub wall_seconds: f64,
}

/// Logs stalls, in memory that is resident before the first reading. `&StallLog` is the [`Probe`].
pub struct StallLog {
    start: Instant,
    last: Cell<Instant>,
    ticks_per_reading: Cell<u32>,
    ticks_left: Cell<u32>,
    wary_readings_left: Cell<u32>,
    worst: Cell<Duration>,
    huge_allocation: Cell<Option<Duration>>,
    count: Cell<u64>,
    stalls: RefCell<Vec<Range<Duration>>>,
}

impl StallLog {
    /// A gap longer than this is a stall.
    pub const THRESHOLD: Duration = Duration::from_micros(20);
    /// The span over which the program's share of time is taken.
    pub const WINDOW: Duration = Duration::from_millis(10);

    /// Makes room for `capacity` stalls, and then starts the clock.
    pub fn start(capacity: usize) -> Self {
        // Not zeros, which the allocator could supply without touching a page.
        let mut stalls = black_box(vec![Duration::MAX..Duration::MAX; capacity]);
        stalls.clear();
        let start = Instant::now();
        Self {
            start,
            last: Cell::new(start),
            ticks_per_reading: Cell::new(1),
            ticks_left: Cell::new(1),
            wary_readings_left: Cell::new(0),
            worst: Cell::default(),
            huge_allocation: Cell::new(None),
            count: Cell::new(0),
            stalls: RefCell::new(stalls),
        }
    }

    /// The memory that the log keeps resident.
    pub fn bytes(&self) -> u64 {
        (self.stalls.borrow().capacity() * size_of::<Range<Duration>>()) as u64
    }

    /// The time from the start to the latest reading.
    pub fn elapsed(&self) -> Duration {
        self.last.get() - self.start
    }

    #[inline(never)]
    fn read_clock(&self) {
        let now = Instant::now();
        let last = self.last.replace(now);
        let gap = now - last;
        self.worst.update(|worst| worst.max(gap));
        self.plan_next_reading(gap);
        if gap > Self::THRESHOLD {
            self.count.update(|count| count + 1);
            let mut stalls = self.stalls.borrow_mut();
            if stalls.len() < stalls.capacity() {
                stalls.push(last - self.start..now - self.start);
            }
        }
    }

    fn plan_next_reading(&self, gap: Duration) {
        if gap > LONG_GAP {
            self.ticks_per_reading.set(1);
            self.wary_readings_left.set(WARY_READINGS);
        } else if self.wary_readings_left.get() > 0 {
            self.wary_readings_left.update(|readings| readings - 1);
        } else if gap < SHORT_GAP {
            self.ticks_per_reading.update(|ticks| (2 * ticks).min(MOST_TICKS_PER_READING));
        }
        self.ticks_left.set(self.ticks_per_reading.get());
    }

    /// Sums up the log.
    pub fn summary(&self) -> Stalls {
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        let stalls = self.stalls.borrow();
        let complete = (stalls.len() as u64 == self.count.get()).then_some(&stalls[..]);
        Stalls {
            worst_ms: milliseconds(self.worst.get()),
            p99_ms: complete.and_then(percentile_99).map(milliseconds),
            count: self.count.get(),
            minimum_share: complete.map(|stalls| {
                Utilisation::new(Duration::ZERO..self.elapsed(), stalls.iter().cloned())
                    .minimum(Self::WINDOW)
            }),
            huge_allocation_ms: self.huge_allocation.get().map(milliseconds),
            wall_seconds: self.elapsed().as_secs_f64(),
        }
    }
}

/// By nearest rank.
fn percentile_99(stalls: &[Range<Duration>]) -> Option<Duration> {
    let mut lengths: Vec<_> = stalls.iter().map(|stall| stall.end - stall.start).collect();
    let rank = (lengths.len() * 99).div_ceil(100).checked_sub(1)?;
    Some(*lengths.select_nth_unstable(rank).1)
}

impl Probe for &StallLog {
    #[inline(always)]
    fn tick(self) {
        self.ticks_left.update(|ticks| ticks - 1);
        if self.ticks_left.get() == 0 {
            self.read_clock();
        }
    }

    fn before_huge_allocation(self) {
        self.read_clock();
    }

    fn after_huge_allocation(self) {
        let now = Instant::now();
        let gap = now - self.last.replace(now);
        self.huge_allocation.update(|longest| longest.max(Some(gap)));
    }

    fn finish(self) {
        self.read_clock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_of_page_faults_is_read_one_at_a_time() {
        for ticks_per_fault in 1..=MOST_TICKS_PER_READING {
            let log = StallLog::start(0);
            for tick in 0..1000 {
                let is_fault = tick % ticks_per_fault == 0;
                log.plan_next_reading(if is_fault { 3 * LONG_GAP } else { Duration::ZERO });
                assert_eq!(log.ticks_left.get(), 1);
            }
            (0..2 * WARY_READINGS).for_each(|_| log.plan_next_reading(Duration::ZERO));
            assert_eq!(log.ticks_left.get(), MOST_TICKS_PER_READING);
        }
    }
}
