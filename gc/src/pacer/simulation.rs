//! The pacer's tests: it drives a model of a program and a collector, on a simulated clock.

use std::ops::Range;
use std::time::Duration;

use super::{Counters, MIB, Pacer, YoungOutcome};
use crate::Config;

const PAGE: usize = 16 << 10;
/// Speeds in bytes per microsecond, near those measured for 32-byte objects.
const MARK_SPEED: f64 = 6000.0;
const SWEEP_SPEED: f64 = 300_000.0;

#[derive(Clone, Copy)]
struct Load {
    /// The program keeps this much alive, once it has promoted that much.
    live: usize,
    /// Bytes allocated per microsecond of the program's own time.
    rate: f64,
    survival: f64,
}

enum State {
    Idle,
    Marking { live: usize, garbage: usize },
    Sweeping { left: usize, garbage: usize },
}

/// How one mark ended.
#[derive(Debug)]
struct Cycle {
    old: usize,
    goal: usize,
    is_warm: bool,
}

struct Simulation {
    pacer: Pacer,
    now: Counters,
    state: State,
    young: usize,
    live: usize,
    /// Whether start-up is over: the program has once held all that its load calls for.
    is_warm: bool,
    cycles: Vec<Cycle>,
    pauses: Vec<Range<Duration>>,
}

fn time(bytes: usize, speed: f64) -> Duration {
    Duration::from_secs_f64(bytes as f64 / speed / 1e6)
}

impl Simulation {
    /// Allocates 24 GiB, under the load that each second of the clock calls for.
    fn run(load: impl Fn(f64) -> Load) -> Self {
        let mut this = Self {
            pacer: Pacer::new(&Config::new()),
            now: Counters::default(),
            state: State::Idle,
            young: 0,
            live: 0,
            is_warm: false,
            cycles: Vec::new(),
            pauses: Vec::new(),
        };
        while this.now.allocated < 24 << 30 {
            let load = load(this.now.clock.as_secs_f64());
            this.now.clock += time(PAGE, load.rate);
            this.now.allocated += PAGE as u64;
            this.young += PAGE;
            let start = this.now.clock;
            if this.young >= this.pacer.nursery() {
                this.collect_young(load);
            } else {
                this.slice();
            }
            if this.now.clock > start {
                this.pacer.paused(start..this.now.clock);
                this.pauses.push(start..this.now.clock);
            }
        }
        this
    }

    fn collect_young(&mut self, load: Load) {
        let young = std::mem::take(&mut self.young);
        let reachable = (young as f64 * load.survival) as usize;
        let mut survived = young;
        if self.pacer.should_trace() {
            let (needed, limit) = (time(reachable, MARK_SPEED), self.pacer.young_time().unwrap());
            let (overran, time) = (needed > limit, needed.min(limit));
            survived = if overran { young } else { reachable };
            self.now.clock += time;
            self.pacer.young_traced(YoungOutcome { young, survived, overran, time });
        }
        self.now.clock += time(young, SWEEP_SPEED);
        self.now.promoted += survived as u64;
        self.now.old += survived;
        self.live = load.live.min(self.live + reachable);
        self.is_warm |= self.live == load.live;
        self.pacer.young_ended(self.now);
        if matches!(self.state, State::Idle) && self.pacer.should_start_cycle(self.now) {
            self.now.scanned = 0;
            self.pacer.start_cycle(self.now);
            self.state = State::Marking { live: self.live, garbage: self.now.old - self.live };
        }
    }

    fn slice(&mut self) {
        let budget = self.pacer.slice_time().unwrap().as_secs_f64() * 1e6;
        let spent = match self.state {
            _ if !self.pacer.may_pause(self.now) => return,
            State::Marking { live, garbage } if self.pacer.is_mark_behind(self.now) => {
                let work = (live - self.now.scanned).min((budget * MARK_SPEED) as usize);
                self.now.scanned += work;
                if self.now.scanned == live {
                    let (old, goal) = (self.now.old, self.pacer.goal());
                    self.cycles.push(Cycle { old, goal, is_warm: self.is_warm });

                    self.state = State::Sweeping { left: self.now.old, garbage };
                }
                time(work, MARK_SPEED)
            }
            State::Sweeping { left, garbage } => {
                let work = left.min((budget * SWEEP_SPEED) as usize);
                let freed = (garbage as f64 * (work as f64 / left as f64)) as usize;
                self.now.old -= freed;
                self.now.swept += freed as u64;
                self.state = State::Sweeping { left: left - work, garbage: garbage - freed };
                if work == left {
                    self.pacer.end_cycle(self.now);
                    self.state = State::Idle;
                }
                time(work, SWEEP_SPEED)
            }
            _ => return,
        };
        self.now.clock += spent;
        self.now.major_time += spent;
    }

    /// The marks that ended past their goal, after start-up, in which a program can outgrow any goal.
    fn late_cycles(&self) -> Vec<&Cycle> {
        assert!(self.cycles.len() >= 10, "only {} cycles ran", self.cycles.len());
        self.cycles.iter().filter(|cycle| cycle.is_warm && cycle.old > cycle.goal).collect()
    }

    fn peak(&self) -> usize {
        self.cycles.iter().map(|cycle| cycle.old).max().unwrap()
    }

    /// The program's least share of the 10 ms from the start of any pause.
    fn least_share(&self) -> f64 {
        let window = Duration::from_millis(10);
        let share = |first: usize| {
            let end = self.pauses[first].start + window;
            let inside = self.pauses[first..].iter().take_while(|pause| pause.start < end);
            let stopped: Duration = inside.map(|pause| pause.end.min(end) - pause.start).sum();
            1.0 - stopped.div_duration_f64(window)
        };
        (0..self.pauses.len()).map(share).fold(1.0, f64::min)
    }

    fn assert_keeps_its_promises(&self, most_live: usize) {
        assert!(self.late_cycles().is_empty(), "{:?}", self.late_cycles());
        assert!(self.peak() <= most_live / 4 * 7, "the heap reached {} MiB", self.peak() / MIB);
        assert!(self.least_share() >= 0.3, "the program's share fell to {}", self.least_share());
        let longest = self.pauses.iter().map(|pause| pause.end - pause.start).max().unwrap();
        assert!(longest <= Duration::from_micros(500), "a pause took {longest:?}");
    }
}

const STEADY: Load = Load { live: 512 * MIB, rate: 2000.0, survival: 0.1 };

#[test]
fn steady_loads() {
    for survival in [0.1, 0.5, 1.0] {
        Simulation::run(|_| Load { survival, ..STEADY }).assert_keeps_its_promises(STEADY.live);
    }
}

#[test]
fn a_step_in_live_data() {
    let live = |second| if second < 4.0 { 128 * MIB } else { 1024 * MIB };
    Simulation::run(|second| Load { live: live(second), survival: 0.5, ..STEADY })
        .assert_keeps_its_promises(1024 * MIB);
}

#[test]
fn a_step_in_promotion() {
    let survival = |second| if second < 8.0 { 0.1 } else { 1.0 };
    Simulation::run(|second| Load { survival: survival(second), ..STEADY })
        .assert_keeps_its_promises(STEADY.live);
}

#[test]
fn an_oscillating_load() {
    let wave = |second: f64, period: f64| (second / period * std::f64::consts::TAU).sin();
    let load = |second| Load {
        live: (STEADY.live as f64 * (0.75 + 0.25 * wave(second, 5.0))) as usize,
        rate: STEADY.rate * (1.0 + 0.5 * wave(second, 0.7)),
        survival: 0.5 + 0.4 * wave(second, 3.0),
    };
    Simulation::run(load).assert_keeps_its_promises(STEADY.live);
}

#[test]
fn under_overload_the_goal_yields_before_the_programs_share() {
    let simulation = Simulation::run(|_| Load { rate: 8000.0, survival: 1.0, ..STEADY });
    assert!(!simulation.late_cycles().is_empty());
    assert!(simulation.least_share() >= 0.3, "{}", simulation.least_share());
}

#[test]
fn under_gross_overload_the_share_yields_and_the_heap_stays_bounded() {
    let load = Load { live: 128 * MIB, rate: 100_000.0, survival: 1.0 };
    let simulation = Simulation::run(|_| load);
    assert!(simulation.least_share() < 0.3);
    assert!(simulation.peak() < 6 * load.live, "the heap reached {} MiB", simulation.peak() / MIB);
}
