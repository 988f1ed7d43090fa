//! The time and memory that this process has used.

use serde::{Deserialize, Serialize};
use std::time::Instant;

/// A number of bytes in MiB.
pub fn mib(bytes: u64) -> f64 {
    bytes as f64 / f64::from(1 << 20)
}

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

impl Usage {
    /// The most memory that the process has had resident so far.
    pub fn peak_bytes() -> u64 {
        // Linux's `ru_maxrss` starts from the parent's, which hides a peak smaller than cargo's.
        let own = std::fs::read_to_string("/proc/self/status").ok().and_then(|status| {
            let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
            line.trim_end_matches("kB").trim().parse().ok()
        });
        let unit = if cfg!(target_os = "macos") { 1 } else { 1 << 10 };
        own.unwrap_or_else(|| resources().ru_maxrss as u64) * unit
    }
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
        let resources = resources();
        Usage {
            wall_seconds: self.wall.elapsed().as_secs_f64(),
            cpu_seconds: cpu_seconds(&resources) - self.cpu_seconds,
            peak_mib: mib(Usage::peak_bytes()),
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
