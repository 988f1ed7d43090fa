//! Measures what a heap with one object costs: the time to make and drop it, and its resident memory.

use clap::Parser;
use mmgc::Heap;
use mmgc_bench::Usage;
use mmgc_bench::harness::{self, Table, median};
use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

const HEAPS: usize = 1000;

/// Measures the time to make and drop a heap with one object, and its resident memory.
#[derive(Parser)]
#[command(name = "startup")]
struct Options {
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    harness::main("startup", || {
        Options::parse();
        let resident = resident_kib();
        let (make, drop): (Vec<_>, Vec<_>) = (0..HEAPS).map(|_| lifetime_microseconds()).unzip();

        let figure = |value: Option<f64>, unit| [value.map(|value| format!("{value:.1} {unit}"))];
        let mut table = Table::new(1);
        table.row(["make a heap and one object, median"], figure(median(make), "µs"));
        table.row(["drop it, median"], figure(median(drop), "µs"));
        table.row([&format!("resident memory, each of {HEAPS}")], figure(Some(resident), "KiB"));
        print!("{table}");
        Ok(())
    })
}

fn heap_with_one_object() -> Heap {
    let mut heap = Heap::new();
    heap.mutate(|mu| {
        black_box(mu.alloc(0u64));
    });
    black_box(heap)
}

/// The time to make one heap, and the time to drop it.
fn lifetime_microseconds() -> (f64, f64) {
    let start = Instant::now();
    let heap = heap_with_one_object();
    let made = Instant::now();
    drop(heap);
    let dropped = Instant::now();
    ((made - start).as_secs_f64() * 1e6, (dropped - made).as_secs_f64() * 1e6)
}

/// Reads the growth of the process's peak, so it has to run first. Page tables are not counted.
fn resident_kib() -> f64 {
    let before = Usage::peak_bytes();
    let _heaps: Vec<_> = (0..HEAPS).map(|_| heap_with_one_object()).collect();
    (Usage::peak_bytes() - before) as f64 / 1024.0 / HEAPS as f64
}
