//! Measures each workload on each backend: wall time, CPU time and peak resident memory.

mod options;
mod report;

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use mmgc_bench::{Backend, Outcome, Workload};
use options::Options;
use report::Report;
use std::error::Error;
use std::fs::File;
use std::io::IsTerminal;
use std::process::{Command, ExitCode, Stdio};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    // `cargo test --all-targets` runs this too, but only `cargo bench` passes `--bench`.
    if !std::env::args().any(|arg| ["--bench", "--in-process", "--help", "-h"].contains(&&*arg)) {
        eprintln!("throughput: nothing is measured without --bench or --in-process");
        return ExitCode::SUCCESS;
    }
    let options = Options::parse();
    let result = if options.in_process { run_here(&options) } else { compare(&options) };
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run_here(options: &Options) -> Result<()> {
    let [(workload, backend)] = options.pairs()?[..] else {
        return Err(
            "--in-process needs one workload and one backend, such as `-w splay -b mmgc`".into()
        );
    };
    let outcome = options.job(workload, backend)?.run(());
    if options.child {
        println!("{}", serde_json::to_string(&outcome)?);
    } else {
        let Outcome { checksum, usage, statistics } = outcome;
        println!(
            "{workload} on {backend}: {:.3} s wall, {:.3} s CPU, {:.0} MiB peak, checksum {checksum:016x}\n{statistics}",
            usage.wall_seconds, usage.cpu_seconds, usage.peak_mib,
        );
    }
    Ok(())
}

/// Runs every pair once before any runs again, so that a noisy spell falls on all of them alike.
fn compare(options: &Options) -> Result<()> {
    let pairs = options.pairs()?;
    // Opened first, so that a bad path does not cost a whole measurement.
    let json = options.json.as_ref().map(|path| {
        File::create(path).map_err(|error| format!("cannot write {}: {error}", path.display()))
    });
    let json = json.transpose()?;

    let total = u64::from(options.runs) * pairs.len() as u64;
    let progress = ProgressBar::new(total)
        .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {msg}")?);
    let mut report = Report::new(options);
    for &(workload, backend) in (0..options.runs).flat_map(|_| &pairs) {
        let name = format!("{workload} on {backend}");
        if !std::io::stderr().is_terminal() {
            eprintln!("{}/{total} {name}", progress.position() + 1);
        }
        progress.set_message(name.clone());
        let outcome =
            run_child(options, workload, backend).map_err(|error| format!("{name}: {error}"))?;
        report.add(workload, backend, outcome)?;
        progress.inc(1);
    }
    progress.finish_and_clear();

    print!("{report}");
    if let Some(file) = json {
        serde_json::to_writer_pretty(file, &report.to_json())?;
    }
    Ok(())
}

/// A process of its own gives each run a fresh allocator and its own peak of memory.
fn run_child(options: &Options, workload: Workload, backend: Backend) -> Result<Outcome> {
    let output = Command::new(std::env::current_exe()?)
        .args(options.child_arguments(workload, backend))
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err(output.status.to_string().into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}
