//! Loops with no collector, whose stalls are the machine's own.

use super::LOG_CAPACITY;
use crate::harness::{Result, run_child};
use crate::{Probe, StallLog, Stalls, Usage};
use serde::{Deserialize, Serialize};
use std::hint::black_box;

/// The smallest size of a page on any supported system.
const PAGE_BYTES: usize = 4096;

/// What the machine does to a program that runs as long as one run did, or grows as large.
#[derive(Deserialize, Serialize)]
pub struct NoiseFloor {
    pub idle: Stalls,
    pub fresh_memory: Stalls,
}

impl NoiseFloor {
    /// Runs each loop in a child process, given the cost of a run and the arguments that it had.
    pub fn measure(usage: &Usage, arguments: &[String]) -> Result<Self> {
        let run = |control: Control| {
            let control = format!("--control={}", serde_json::to_string(&control)?);
            run_child(&[arguments, &[control]].concat())
        };
        Ok(Self {
            idle: run(Control::Idle { seconds: usage.wall_seconds })?,
            fresh_memory: run(Control::FreshMemory { mib: usage.peak_mib.ceil() as usize })?,
        })
    }
}

#[derive(Deserialize, Serialize)]
pub enum Control {
    /// Only reads the clock.
    Idle { seconds: f64 },
    /// Writes once to each new page. On a virtual machine, the host may have to find one first.
    FreshMemory { mib: usize },
}

impl Control {
    pub fn run(self) -> Stalls {
        let log = StallLog::start(LOG_CAPACITY);
        let mut memory = Vec::<u8>::new();
        match self {
            Self::Idle { seconds } => {
                while log.elapsed().as_secs_f64() < seconds {
                    log.tick();
                }
            }
            Self::FreshMemory { mib } => {
                memory.reserve_exact(mib << 20);
                for page in memory.spare_capacity_mut().chunks_mut(PAGE_BYTES) {
                    black_box(page[0].write(1));
                    log.tick();
                }
            }
        }
        log.finish();
        log.summary()
    }
}
