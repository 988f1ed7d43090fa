//! Runs each workload on each backend in child processes, and keeps what they report.

use super::{Options, Result};
use crate::{Backend, Outcome, Workload};
use indicatif::{ProgressBar, ProgressStyle};
use serde::de::DeserializeOwned;
use std::fs::File;
use std::io::IsTerminal;
use std::process::{Command, Stdio};
use std::time::Duration;

/// The result of every run.
pub struct Runs<T>(Vec<(Workload, Backend, T)>);

impl<T: AsRef<Outcome>> Runs<T> {
    /// Runs every pair once before any runs again, so that a noisy spell falls on all of them alike.
    pub fn measure(
        options: &Options,
        mut run: impl FnMut(Workload, Backend) -> Result<T>,
    ) -> Result<Self> {
        let pairs = options.pairs()?;
        let total = u64::from(options.runs) * pairs.len() as u64;
        let progress = ProgressBar::new(total)
            .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {msg}")?);
        progress.enable_steady_tick(Duration::from_secs(1));
        let mut runs = Self(Vec::new());
        for &(workload, backend) in (0..options.runs).flat_map(|_| &pairs) {
            let name = format!("{workload} on {backend}");
            if !std::io::stderr().is_terminal() {
                eprintln!("{}/{total} {name}", progress.position() + 1);
            }
            progress.set_message(name.clone());
            let result = run(workload, backend).map_err(|error| format!("{name}: {error}"))?;
            runs.add(workload, backend, result)?;
            progress.inc(1);
        }
        progress.finish_and_clear();
        Ok(runs)
    }

    /// Fails if the checksum is not that of the workload's earlier runs.
    fn add(&mut self, workload: Workload, backend: Backend, result: T) -> Result<()> {
        if let Some((_, other, first)) = self.0.iter().find(|run| run.0 == workload) {
            let (expected, found) = (first.as_ref().checksum, result.as_ref().checksum);
            if expected != found {
                return Err(format!(
                    "{workload} has checksum {found:016x} on {backend}, but {expected:016x} on {other}"
                )
                .into());
            }
        }
        self.0.push((workload, backend, result));
        Ok(())
    }

    /// The results of one pair, in the order of their runs.
    pub fn of(&self, workload: Workload, backend: Backend) -> impl Iterator<Item = &T> {
        self.0.iter().filter(move |run| (run.0, run.1) == (workload, backend)).map(|run| &run.2)
    }
}

/// Runs this program again and reads the JSON that it prints.
///
/// A process of its own gives each run a fresh allocator and its own peak of memory.
pub fn run_child<T: DeserializeOwned>(arguments: &[String]) -> Result<T> {
    let output =
        Command::new(std::env::current_exe()?).args(arguments).stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(output.status.to_string().into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The file of `--json`, if any. Made first, so that a bad path does not cost a whole measurement.
pub struct JsonFile(Option<File>);

impl JsonFile {
    /// Creates the file.
    pub fn create(options: &Options) -> Result<Self> {
        let file = options.json.as_ref().map(|path| {
            File::create(path).map_err(|error| format!("cannot write {}: {error}", path.display()))
        });
        Ok(Self(file.transpose()?))
    }

    /// Writes the results.
    pub fn write(self, results: &serde_json::Value) -> Result<()> {
        Ok(self.0.map_or(Ok(()), |file| serde_json::to_writer_pretty(file, results))?)
    }
}
