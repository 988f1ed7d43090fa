//! Measures the stalls that each workload sees on each backend, beside those of the machine itself.

mod control;
mod report;

use super::{JsonFile, Options, Result, Runs, Suite, run_child};
use crate::{Job, Outcome, StallLog, Stalls, mib};
use control::{Control, NoiseFloor};
use report::Report;
use serde::{Deserialize, Serialize};
use std::process::ExitCode;

/// At least 40 s of stalls, in 64 MiB.
const LOG_CAPACITY: usize = 1 << 21;

/// One run of a workload.
#[derive(Deserialize, Serialize)]
struct Run {
    outcome: Outcome,
    stalls: Stalls,
    /// Measured after each run of the first backend.
    noise_floor: Option<NoiseFloor>,
}

impl AsRef<Outcome> for Run {
    fn as_ref(&self) -> &Outcome {
        &self.outcome
    }
}

/// Runs a bench that measures the stalls of a suite's workloads.
pub fn measure_pauses(suite: &Suite) -> ExitCode {
    super::main(suite.name, || {
        let options = Options::for_suite(suite);
        if options.in_process { run_here(&options) } else { compare(&options) }
    })
}

fn run_here(options: &Options) -> Result<()> {
    if let Some(control) = &options.control {
        let stalls = serde_json::from_str::<Control>(control)?.run();
        println!("{}", serde_json::to_string(&stalls)?);
        return Ok(());
    }
    let job = options.job()?;
    let run = measure(&job);
    if options.child {
        println!("{}", serde_json::to_string(&run)?);
    } else {
        println!("{}\n{}", report::single(&job, &run), run.outcome.statistics);
    }
    Ok(())
}

fn measure(job: &Job) -> Run {
    let log = StallLog::start(LOG_CAPACITY);
    let mut outcome = job.run(&log);
    outcome.usage.peak_mib -= mib(log.bytes());
    Run { outcome, stalls: log.summary(), noise_floor: None }
}

fn compare(options: &Options) -> Result<()> {
    let json = JsonFile::create(options)?;
    let runs = Runs::measure(options, |workload, backend| {
        let arguments = options.child_arguments(workload, backend);
        let mut run: Run = run_child(&arguments)?;
        if backend == options.backends[0] {
            run.noise_floor = Some(NoiseFloor::measure(&run.outcome.usage, &arguments)?);
        }
        Ok(run)
    })?;
    let report = Report { options, runs };
    print!("{report}");
    json.write(&report.to_json())
}
