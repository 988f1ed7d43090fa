//! Times and sizes as people read them.

use std::time::Duration;

pub(super) fn time(time: Duration) -> String {
    scaled(time.as_nanos() as f64, 1000.0, &["ns", "µs", "ms", "s"])
}

pub(super) fn bytes(bytes: u64) -> String {
    scaled(bytes as f64, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"])
}

/// Three significant digits, in the first unit that needs no more.
fn scaled(mut amount: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while amount >= 999.5 && unit + 1 < units.len() {
        amount /= step;
        unit += 1;
    }
    let decimals =
        if unit == 0 { 0 } else { [9.995, 99.95].iter().filter(|n| amount < **n).count() };
    format!("{amount:.decimals$} {}", units[unit])
}
