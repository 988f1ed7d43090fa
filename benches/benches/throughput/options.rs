//! The command line.

use crate::Result;
use clap::{Parser, ValueEnum, value_parser};
use mmgc::Config;
use mmgc_bench::{Backend, Job, Size, Workload};
use std::path::PathBuf;

/// Measures each workload on each backend. Build with `--features peers` for those other than mmgc.
#[derive(Parser)]
#[command(name = "throughput")]
pub struct Options {
    /// The workloads to run, separated by commas [default: all]
    #[arg(short, long, value_delimiter = ',')]
    workloads: Vec<Workload>,

    /// The backends to run them on, separated by commas [default: all]
    #[arg(short, long, value_delimiter = ',')]
    backends: Vec<Backend>,

    /// How many runs to take the median of
    #[arg(short, long, default_value_t = 3, value_parser = value_parser!(u32).range(1..))]
    pub runs: u32,

    /// Multiplies the live data and the work; with --live, only the work
    #[arg(short, long, default_value_t = 1.0, value_parser = parse_scale)]
    pub scale: f64,

    /// Sizes each workload's live data to about this many MiB
    #[arg(short, long, value_name = "MIB", value_parser = value_parser!(u32).range(1..))]
    live: Option<u32>,

    /// mmgc's settings, such as "stress,verify"
    #[arg(long, value_name = "SETTINGS", value_parser = check_settings)]
    pub gc: Option<String>,

    /// Also writes the results, with every run, to this file (cargo starts from `benches/`)
    #[arg(long, value_name = "FILE", conflicts_with = "in_process")]
    pub json: Option<PathBuf>,

    /// Runs one workload on one backend once, in this process, and prints the heap's statistics
    #[arg(long)]
    pub in_process: bool,

    /// Prints the outcome as JSON, for the parent process.
    #[arg(long, hide = true)]
    pub child: bool,

    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    pub fn workloads(&self) -> Vec<Workload> {
        chosen(&self.workloads)
    }

    pub fn backends(&self) -> Vec<Backend> {
        chosen(&self.backends)
    }

    /// Each chosen workload with each chosen backend that supports it.
    pub fn pairs(&self) -> Result<Vec<(Workload, Backend)>> {
        let mut pairs = Vec::new();
        for workload in self.workloads() {
            let backends = self.backends().into_iter().filter(|backend| backend.supports(workload));
            pairs.extend(backends.map(|backend| (workload, backend)));
        }
        if pairs.is_empty() {
            return Err("none of these backends can run any of these workloads".into());
        }
        Ok(pairs)
    }

    pub fn size(&self, workload: Workload) -> Size {
        workload.size(self.scale, self.live.map(|mib| u64::from(mib) << 20))
    }

    pub fn job(&self, workload: Workload, backend: Backend) -> Result<Job> {
        let config = self.gc.as_deref().map(parse_settings).transpose()?.unwrap_or_default();
        Ok(Job { workload, backend, size: self.size(workload), config })
    }

    /// The arguments that make a child process run one pair with these options.
    pub fn child_arguments(&self, workload: Workload, backend: Backend) -> Vec<String> {
        let mut arguments = vec![
            "--in-process".to_owned(),
            "--child".to_owned(),
            format!("--workloads={workload}"),
            format!("--backends={backend}"),
            format!("--scale={}", self.scale),
        ];
        arguments.extend(self.live.map(|mib| format!("--live={mib}")));
        arguments.extend(self.gc.as_ref().map(|settings| format!("--gc={settings}")));
        arguments
    }
}

/// Those named, once each and in the usual order; or all, if none is named.
fn chosen<T: ValueEnum + PartialEq>(named: &[T]) -> Vec<T> {
    T::value_variants()
        .iter()
        .filter(|value| named.is_empty() || named.contains(value))
        .cloned()
        .collect()
}

fn parse_scale(text: &str) -> std::result::Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|scale: &f64| scale.is_finite() && *scale > 0.0)
        .ok_or("expected a positive number")
}

fn parse_settings(text: &str) -> std::result::Result<Config, String> {
    text.parse::<Config>().map_err(|error| error.to_string())
}

fn check_settings(text: &str) -> std::result::Result<String, String> {
    parse_settings(text).map(|_| text.to_owned())
}
