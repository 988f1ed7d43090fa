//! The time and memory that this process has used.

use serde::{Deserialize, Serialize};
use std::time::Instant;

/// What one run cost.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Usage {
    /// Elapsed time.
    pub wall_seconds: f64,
    /// User and system time, on all threads.
    pub cpu_seconds: f64,
    /// The most memory that the process has ever had resident.
    pub peak_mib: f64,
}

/// The clocks as they stood when a run began.
pub(crate) struct Stopwatch {
    wall: Instant,
    cpu_seconds: f64,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { cpu_seconds: cpu_seconds(&resources()), wall: Instant::now() }
    }

    pub fn read(&self) -> Usage {
        const RESIDENT_UNITS_PER_MIB: u32 =
            if cfg!(target_os = "macos") { 1 << 20 } else { 1 << 10 };
        let resources = resources();
        Usage {
            wall_seconds: self.wall.elapsed().as_secs_f64(),
            cpu_seconds: cpu_seconds(&resources) - self.cpu_seconds,
            peak_mib: resources.ru_maxrss as f64 / f64::from(RESIDENT_UNITS_PER_MIB),
        }
    }
}

fn resources() -> libc::rusage {
    // SAFETY: `rusage` is all integers, and the call writes only to it.
    unsafe {
        let mut resources = std::mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_SELF, &mut resources), 0);
        resources
    }
}

fn cpu_seconds(resources: &libc::rusage) -> f64 {
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    seconds(resources.ru_utime) + seconds(resources.ru_stime)
}
