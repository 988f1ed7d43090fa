//! The best of the runs, as a table and as JSON.

use crate::Run;
use mmgc_bench::harness::{Options, Runs, Table};
use mmgc_bench::{Backend, Job, Size, StallLog, Stalls, Workload, mib};
use serde_json::{Value, json};
use std::fmt;

pub struct Report<'a> {
    pub options: &'a Options,
    pub runs: Runs<Run>,
}

impl Report<'_> {
    /// One whole run, so that its figures can be read against each other.
    fn best(&self, workload: Workload, backend: Backend) -> Option<&Run> {
        let runs = self.runs.of(workload, backend);
        runs.min_by(|a, b| a.stalls.worst_ms.total_cmp(&b.stalls.worst_ms))
    }

    /// The best run of each control loop, with its name.
    fn noise_floor(&self, workload: Workload) -> impl Iterator<Item = (&str, Stalls)> {
        let floors = || {
            let runs = self.runs.of(workload, self.options.backends[0]);
            runs.filter_map(|run| run.noise_floor.as_ref())
        };
        let by_worst = |a: &Stalls, b: &Stalls| a.worst_ms.total_cmp(&b.worst_ms);
        [
            ("idle loop", floors().map(|floor| floor.idle).min_by(by_worst)),
            ("fresh memory", floors().map(|floor| floor.fresh_memory).min_by(by_worst)),
        ]
        .into_iter()
        .filter_map(|(name, stalls)| Some((name, stalls?)))
    }

    pub fn to_json(&self) -> Value {
        let results = self.options.pairs().into_iter().flatten().map(|(workload, backend)| {
            json!({
                "workload": workload.to_string(),
                "backend": backend.to_string(),
                "size": self.options.size(workload),
                "best": self.best(workload, backend),
                "runs": self.runs.of(workload, backend).collect::<Vec<_>>(),
            })
        });
        json!({
            "scale": self.options.scale,
            "gc": self.options.gc,
            "threshold_us": StallLog::THRESHOLD.as_micros(),
            "window_ms": StallLog::WINDOW.as_millis(),
            "results": results.collect::<Value>(),
        })
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Options { workloads, backends, runs, .. } = self.options;
        let mut table = headed_table();
        for &workload in workloads {
            table.row([], []);
            let mut name = workload.to_string();
            for &backend in backends {
                if let Some(run) = self.best(workload, backend) {
                    let figures = run_figures(run, self.options.size(workload));
                    table.row([&std::mem::take(&mut name), &backend.to_string()], figures);
                }
            }
            for (control, stalls) in self.noise_floor(workload) {
                table.row(["", &format!("({control})")], stall_figures(&stalls, None));
            }
        }
        let (threshold, window, first) = (StallLog::THRESHOLD, StallLog::WINDOW, backends[0]);
        writeln!(f, "\nStalls, from the run with the shortest worst stall of {runs}\n{table}")?;
        writeln!(
            f,
            "A stall is a gap of over {threshold:?} between the program's clock readings, set-up included.\n\
             own: the longest pause by the collector's timers.\n\
             share: the least part of any {window:?} that the program spent outside stalls.\n\
             The loops in brackets are the machine's noise floor. One reads the clock for as long as\n\
             {first} ran; the other touches as much new memory as {first} had at its peak."
        )
    }
}

/// A table of one run.
pub fn single(job: &Job, run: &Run) -> Table {
    let mut table = headed_table();
    table.row([&job.workload.to_string(), &job.backend.to_string()], run_figures(run, job.size));
    table
}

fn headed_table() -> Table {
    let mut table = Table::new(2);
    table.row(
        ["", "", "worst ms", "own ms", "p99 ms", "stalls", "share", "wall s", "peak MiB", "× live"],
        [],
    );
    table
}

fn stall_figures(stalls: &Stalls, own_ms: Option<f64>) -> [Option<String>; 6] {
    let time = |time: f64| format!("{time:.3}");
    [
        Some(time(stalls.worst_ms)),
        own_ms.map(time),
        stalls.p99_ms.map(time),
        Some(stalls.count.to_string()),
        stalls.minimum_share.map(|share| format!("{:.0}%", (share * 100.0).floor())),
        Some(time(stalls.wall_seconds)),
    ]
}

fn run_figures(run: &Run, size: Size) -> impl Iterator<Item = Option<String>> {
    let peak = run.outcome.usage.peak_mib;
    let memory = [format!("{peak:.0}"), format!("{:.2}", peak / mib(size.live_bytes))];
    stall_figures(&run.stalls, run.outcome.max_pause_ms).into_iter().chain(memory.map(Some))
}
