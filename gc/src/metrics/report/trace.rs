//! The event log in Chrome's trace event format.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::time::Duration;

use serde_json::{Value, json};

use crate::metrics::{EventKind, EventLog};

impl EventLog {
    /// Writes a Chrome trace file, which Perfetto and `chrome://tracing` open. It has a track for
    /// pauses, one for offered time, one for each phase, and counters for the size of the heap.
    ///
    /// Needs the `report` feature. It buffers its output.
    pub fn write_trace(&self, out: impl Write) -> io::Result<()> {
        let mut out = BufWriter::new(out);
        let process =
            json!({"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "mmgc"}});
        write!(out, "{{\"traceEvents\":[\n{process}")?;
        let mut emit = |record: Value| write!(out, ",\n{record}");
        let mut named = BTreeSet::new();
        for event in self.events() {
            let (track, category, name) = match event.kind {
                EventKind::Pause(kind, _) if kind.is_offered() => {
                    (2, "offered", format!("{kind:?}"))
                }
                EventKind::Pause(kind, _) => (1, "pause", format!("{kind:?}")),
                EventKind::Phase(phase) => (3 + phase as u32, "phase", format!("{phase:?}")),
            };
            if named.insert(track) {
                let title = match event.kind {
                    EventKind::Pause(..) => format!("{category} time"),
                    EventKind::Phase(_) => format!("{name} phase").to_lowercase(),
                };
                emit(json!({
                    "ph": "M", "pid": 1, "tid": track, "name": "thread_name", "args": {"name": title}
                }))?;
            }
            emit(json!({
                "ph": "X", "pid": 1, "tid": track, "cat": category, "name": name,
                "ts": microseconds(event.span.start), "dur": microseconds(event.length())
            }))?;
            if let EventKind::Pause(_, size) = event.kind {
                emit(json!({
                    "ph": "C", "pid": 1, "name": "heap bytes", "ts": microseconds(event.span.end),
                    "args": {
                        "objects": size.objects, "pages": size.pages,
                        "live": size.live, "goal": size.goal
                    }
                }))?;
            }
        }
        writeln!(out, "\n],\"otherData\":{}}}", json!({"droppedEvents": self.dropped()}))?;
        out.flush()
    }
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}
