//! Measures the stalls that each workload sees on each backend, beside those of the machine itself.

use mmgc_bench::harness::{Suite, measure_pauses};
use mmgc_bench::{Backend, Workload};

fn main() -> std::process::ExitCode {
    measure_pauses(&Suite {
        name: "pauses",
        about: "Measures the stalls of each workload on each backend, as the best of its runs",
        workloads: Workload::STRONG,
        backends: Backend::FOR_PAUSES,
    })
}
