//! The stall log sees a stall wherever it falls, and says when it could not keep them all.

use mmgc_bench::{Probe, StallLog, Stalls};

fn stall_after(ticks: u32, capacity: usize) -> Stalls {
    let log = StallLog::start(capacity);
    (0..ticks).for_each(|_| log.tick());
    std::thread::sleep(StallLog::WINDOW);
    log.finish();
    log.summary()
}

#[test]
fn a_stall_is_seen_after_any_tick() {
    for ticks in [0, 1, 1000, 1007] {
        let stalls = stall_after(ticks, 2000);
        assert!(stalls.worst_ms >= 10.0 && stalls.p99_ms.is_some(), "{stalls:?}");
        assert_eq!(stalls.minimum_share, Some(0.0));
    }
}

#[test]
fn a_full_log_keeps_the_worst_and_the_count() {
    let stalls = stall_after(0, 0);
    assert!(stalls.worst_ms >= 10.0);
    assert_eq!((stalls.count, stalls.p99_ms, stalls.minimum_share), (1, None, None));
}

#[test]
fn a_huge_allocation_is_set_apart_from_the_stall_before_it() {
    let log = StallLog::start(10);
    std::thread::sleep(StallLog::WINDOW);
    log.before_huge_allocation();
    let before = log.summary();
    std::thread::sleep(2 * StallLog::WINDOW);
    log.after_huge_allocation();
    let after = log.summary();
    assert!(after.worst_ms >= 10.0 && after.huge_allocation_ms >= Some(20.0), "{after:?}");
    assert_eq!((after.worst_ms, after.count), (before.worst_ms, 1));
}
