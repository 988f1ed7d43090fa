//! Measures the time and stalls of weak references, ephemerons, finalizers and counting.

use mmgc_bench::harness::{Suite, measure_pauses};
use mmgc_bench::{Backend, Workload};

fn main() -> std::process::ExitCode {
    measure_pauses(&Suite {
        name: "lifetimes",
        about: "Measures the time and stalls of watching objects die, as the best of several runs",
        workloads: Workload::LIFETIMES,
        backends: Backend::FOR_LIFETIMES,
    })
}
