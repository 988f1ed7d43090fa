//! What the report plots, thinned so that its size does not depend on the number of pauses.

use std::collections::BTreeMap;
use std::time::Duration;

use super::chart::{Axis, Chart, Point, Series, Style};
use crate::metrics::{EventLog, HeapSize, PauseKind, units};

pub(super) const WIDTH: u32 = 960;
/// How many columns the time axis is thinned to: about one for every two pixels.
const COLUMNS: f64 = 430.0;
/// How many steps a curve takes.
const STEPS: u32 = 80;

pub(super) fn charts(log: &EventLog) -> [Chart; 4] {
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for (pause, kind, _) in log.pauses() {
        by_kind
            .entry(kind)
            .or_default()
            .push((pause.span.end.as_secs_f64(), decade(pause.length())));
    }
    [pauses(log, &by_kind), heap_size(log), distribution(&by_kind), utilisation(log)]
}

/// For each pause, the second at which it ended and the [`decade`] of its length.
type ByKind = BTreeMap<PauseKind, Vec<Point>>;

fn pauses(log: &EventLog, by_kind: &ByKind) -> Chart {
    let x = time_axis(log);
    let series =
        for_each_kind(by_kind, |points| extremes(&x, points).map(|[_, high]| high).collect());
    Chart {
        title: "Pauses over time",
        caption: "Where pauses of one kind crowd together, the longest is drawn.",
        width: WIDTH,
        style: Style::Dots,
        y: length_axis(&series),
        x,
        series,
    }
}

fn heap_size(log: &EventLog) -> Chart {
    let x = time_axis(log);
    let line = |name: &str, colour, bytes: fn(HeapSize) -> Option<usize>| {
        let points = log.pauses().filter_map(|(pause, _, size)| {
            Some((pause.span.end.as_secs_f64(), bytes(size)? as f64 / f64::from(1 << 20)))
        });
        let mut points: Vec<_> = extremes(&x, &Vec::from_iter(points)).flatten().collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.dedup();
        Series { name: name.into(), colour, points }
    };
    let mut series = vec![
        line("goal", 6, |size| Some(size.goal)),
        line("pages", 4, |size| Some(size.pages)),
        line("objects", 0, |size| Some(size.objects)),
        line("live", 3, |size| (size.live > 0).then_some(size.live)),
    ];
    series.retain(|series| !series.points.is_empty());
    let top = heights(&series).fold(1.0, f64::max);
    Chart {
        title: "Heap size",
        caption: "At the end of each pause. Live is what the last major cycle found reachable.",
        width: WIDTH,
        style: Style::Lines,
        x,
        y: Axis { range: 0.0..top * 1.05, ticks: 6, label: |mib| format!("{} MiB", plain(mib)) },
        series,
    }
}

fn distribution(by_kind: &ByKind) -> Chart {
    // The horizontal axis counts nines: 1 is the 90th percentile, 2 the 99th.
    let series = for_each_kind(by_kind, |points| {
        let mut lengths: Vec<_> = points.iter().map(|point| point.1).collect();
        lengths.sort_unstable_by(|a, b| b.total_cmp(a));
        let count = lengths.len() as f64;
        let mut ranks: Vec<_> = steps(count.log10(), 0.0).map(|n| 10_f64.powf(n).round()).collect();
        ranks.dedup();
        ranks.iter().map(|rank| ((count / rank).log10(), lengths[*rank as usize - 1])).collect()
    });
    let nines = series.iter().flat_map(|series| &series.points).map(|point| point.0);
    Chart {
        title: "Pause distribution",
        caption: "Length by percentile, with kinds coloured as in the first plot.",
        width: WIDTH / 2,
        style: Style::Lines,
        x: Axis::decades(nines, |nines| format!("{}%", plain(100.0 - 10_f64.powf(2.0 - nines)))),
        y: length_axis(&series),
        series,
    }
}

fn utilisation(log: &EventLog) -> Chart {
    let (span, utilisation) = (log.span(), log.utilisation());
    let longest = decade(span.end - span.start);
    let shortest = (longest.floor() - 1.0).clamp(0.0, decade(Duration::from_micros(100)));
    let points = steps(shortest, longest).map(|x| (x, utilisation.minimum(from_decade(x))));
    Chart {
        title: "Minimum mutator utilisation",
        caption: "The program's least share of any window, by window length.",
        width: WIDTH / 2,
        style: Style::Lines,
        x: Axis::decades([shortest, longest].into_iter(), decade_label),
        y: Axis { range: 0.0..1.0, ticks: 6, label: |share| format!("{:.0}%", share * 100.0) },
        series: vec![Series { name: "utilisation".into(), colour: 5, points: points.collect() }],
    }
}

fn for_each_kind(by_kind: &ByKind, plot: impl Fn(&[Point]) -> Vec<Point>) -> Vec<Series> {
    let series = by_kind.iter().map(|(kind, points)| Series {
        name: kind.label(),
        colour: *kind as usize,
        points: plot(points),
    });
    series.collect()
}

/// The lowest and the highest point in each column, of points that are in order along `x`.
fn extremes(x: &Axis, points: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    let (start, width) = (x.range.start, (x.range.end - x.range.start) / COLUMNS);
    let column = move |point: &Point| ((point.0 - start) / width) as usize;
    points.chunk_by(move |a, b| column(a) == column(b)).map(|points| {
        points.iter().fold([points[0]; 2], |[low, high], &point| {
            [if point.1 < low.1 { point } else { low }, if point.1 > high.1 { point } else { high }]
        })
    })
}

fn steps(from: f64, to: f64) -> impl Iterator<Item = f64> {
    (0..=STEPS).map(move |step| from + (to - from) * f64::from(step) / f64::from(STEPS))
}

fn heights(series: &[Series]) -> impl Iterator<Item = f64> {
    series.iter().flat_map(|series| &series.points).map(|point| point.1)
}

fn time_axis(log: &EventLog) -> Axis {
    let span = log.span();
    let end = span.end.max(span.start + Duration::from_micros(10));
    let range = span.start.as_secs_f64()..end.as_secs_f64();
    Axis { range, ticks: 12, label: |seconds| format!("{} s", plain(seconds)) }
}

fn length_axis(series: &[Series]) -> Axis {
    Axis::decades(heights(series), decade_label)
}

/// The base-10 logarithm of a time in nanoseconds.
fn decade(time: Duration) -> f64 {
    (time.as_nanos().max(1) as f64).log10()
}

fn from_decade(decade: f64) -> Duration {
    Duration::from_nanos(10_f64.powf(decade).round() as u64)
}

fn decade_label(decade: f64) -> String {
    units::time(from_decade(decade)).replace(".00 ", " ").replace(".0 ", " ")
}

/// Rounds away the error that a tick's arithmetic leaves.
fn plain(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}
