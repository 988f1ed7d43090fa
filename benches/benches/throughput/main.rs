//! Measures each workload on each backend: wall time, CPU time and peak resident memory.

mod report;

use mmgc_bench::harness::{self, JsonFile, Options, Result, Runs, Suite, run_child};
use mmgc_bench::{Backend, Job, Outcome, Workload};
use report::Report;
use std::process::ExitCode;

const SUITE: Suite = Suite {
    name: "throughput",
    about: "Measures the time and memory of each workload on each backend, as the median of its runs",
    workloads: Workload::TYPICAL,
    backends: Backend::FOR_THROUGHPUT,
};

fn main() -> ExitCode {
    harness::main(SUITE.name, || {
        let options = Options::for_suite(&SUITE);
        if options.in_process { run_here(&options) } else { compare(&options) }
    })
}

fn run_here(options: &Options) -> Result<()> {
    let job @ Job { workload, backend, .. } = options.job()?;
    let outcome = job.run(());
    if options.child {
        println!("{}", serde_json::to_string(&outcome)?);
    } else {
        let Outcome { checksum, usage, statistics, .. } = outcome;
        println!(
            "{workload} on {backend}: {:.3} s wall, {:.3} s CPU, {:.0} MiB peak, checksum {checksum:016x}\n{statistics}",
            usage.wall_seconds, usage.cpu_seconds, usage.peak_mib,
        );
    }
    Ok(())
}

fn compare(options: &Options) -> Result<()> {
    let json = JsonFile::create(options)?;
    let runs = Runs::measure(options, |workload, backend| {
        run_child(&options.child_arguments(workload, backend))
    })?;
    let report = Report::new(options, runs);
    print!("{report}");
    json.write(&report.to_json())
}
