//! A game loop that gives the collector its spare time, and writes a report and a trace of the run.
//!
//! `cargo run --release -p mmgc --features report --example report [DIRECTORY]`

use std::error::Error;
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, thread};

use mmgc::{Config, Gc, GcVec, Heap, Mutator, Trace};

const FRAMES: usize = 360;
const FRAME_TIME: Duration = Duration::from_micros(8_333);
/// The most of a frame that the collector is offered.
const SPARE_TIME: Duration = Duration::from_millis(1);

#[derive(Trace)]
struct Particle<'h> {
    position: [f32; 6],
    next: Option<Gc<'h, Particle<'h>>>,
}

fn trail<'h>(mu: &Mutator<'h>, length: usize) -> Option<Gc<'h, Particle<'h>>> {
    (0..length).fold(None, |next, n| Some(mu.alloc(Particle { position: [n as f32; 6], next })))
}

/// Replaces some of the world's trails, amid sparks that die at once. The world grows at first.
fn play<'h>(mu: &Mutator<'h>, world: &GcVec<'h, Option<Gc<'h, Particle<'h>>>>, frame: usize) {
    let is_battle = frame % 120 >= 80;
    for n in 0..if is_battle { 900 } else { 300 } {
        trail(mu, 100);
        if frame < FRAMES / 2 && n % 3 == 0 {
            world.push(mu, trail(mu, 24));
        } else {
            world.set(mu, (frame * 900 + n) * 7919 % world.len(), trail(mu, 24));
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let directory = env::args_os().nth(1).map_or_else(env::temp_dir, PathBuf::from);
    let mut heap = Heap::with_config(Config::new().log_events(true));
    // SAFETY: every pointer is in a local variable or a heap object.
    unsafe {
        heap.run(|mu| {
            let world = mu.alloc(GcVec::new());
            for frame in 0..FRAMES {
                let deadline = Instant::now() + FRAME_TIME;
                let left = || deadline.saturating_duration_since(Instant::now());
                play(mu, &world, frame);
                mu.idle(left().min(SPARE_TIME));
                thread::sleep(left());
            }
        });
    }

    let log = heap.event_log().ok_or("the heap keeps no log")?;
    let (report, trace) = (directory.join("mmgc-report.html"), directory.join("mmgc-trace.json"));
    fs::create_dir_all(&directory)?;
    log.write_report("A game loop at 120 frames a second", File::create(&report)?)?;
    log.write_trace(File::create(&trace)?)?;
    println!("{}\n\nwrote {} and {}", log.stats(), report.display(), trace.display());
    Ok(())
}
