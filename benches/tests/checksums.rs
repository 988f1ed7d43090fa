//! Every backend computes the same checksum for every workload.

mod common;

use common::assert_agree;
use mmgc::Config;
use mmgc_bench::{Backend, Job, Probe, Size, Workload};
use std::cell::Cell;

/// The only test that uses Boehm's collector, which stays with the thread that starts it.
#[test]
fn backends_agree() {
    // A process has Boehm's collector in one mode; `incremental.rs` tests the other.
    let backends = cfg_select! {
        feature = "peers" => [Backend::FOR_THROUGHPUT, &[Backend::GcArenaIncremental]].concat(),
        _ => Backend::FOR_THROUGHPUT.to_vec(),
    };
    for (live_bytes, churn_bytes) in [(0, 0), (0, 1 << 14), (1 << 18, 1 << 23)] {
        assert_agree(&backends, Size { live_bytes, churn_bytes }, &Config::default());
    }
}

#[test]
fn stress_changes_no_checksum() {
    let size = Size { live_bytes: 1 << 13, churn_bytes: 1 << 14 };
    assert_agree(&[Backend::Mmgc, Backend::MmgcSafe], size, &"stress,verify".parse().unwrap());
}

#[derive(Clone, Copy)]
struct Counter<'a>(&'a Cell<u64>);

impl Probe for Counter<'_> {
    fn tick(self) {
        self.0.update(|ticks| ticks + 1);
    }
}

#[test]
fn set_up_ticks_for_every_few_kilobytes() {
    for &workload in Workload::STRONG {
        let size = Size { live_bytes: 1 << 21, churn_bytes: 0 };
        let ticks = Cell::new(0);
        Job { workload, backend: Backend::Mmgc, size, config: Config::default() }
            .run(Counter(&ticks));
        assert!(ticks.get() >= size.live_bytes >> 13, "{workload} ticked {} times", ticks.get());
    }
}

#[test]
fn lifetime_workloads_find_the_released_objects_dead() {
    let size = Size { live_bytes: 1 << 16, churn_bytes: 1 << 26 };
    for &workload in Workload::LIFETIMES {
        let config: Config = "throughput".parse().unwrap();
        let [conservative, safe] = [Backend::Mmgc, Backend::MmgcSafe]
            .map(|backend| Job { workload, backend, size, config: config.clone() }.run(()));
        assert_eq!(conservative.checksum, safe.checksum, "{workload}");
        assert_eq!(safe.found_dead, (workload != Workload::Chain).then_some(1.0), "{workload}");
    }
}
