//! Minimum mutator utilisation: the least share of any window of time that the program kept.

use std::ops::Range;
use std::time::Duration;

use super::nanoseconds;

/// The pauses of one run, from any source, ready to give its minimum mutator utilisation.
///
/// ```
/// use std::time::Duration;
///
/// let ms = Duration::from_millis;
/// let utilisation = mmgc::Utilisation::new(ms(0)..ms(100), [ms(10)..ms(12), ms(15)..ms(18)]);
/// assert_eq!(utilisation.minimum(ms(3)), 0.0);
/// assert_eq!(utilisation.minimum(ms(10)), 0.5);
/// ```
#[derive(Clone, Debug)]
pub struct Utilisation {
    /// In order and apart, in nanoseconds from the start of the run.
    pauses: Vec<Range<u64>>,
    length: u64,
}

impl Utilisation {
    /// Takes pauses in any order, and in linear time if they are sorted. Time that several of them
    /// cover counts once, and time outside `run` not at all.
    pub fn new(run: Range<Duration>, pauses: impl IntoIterator<Item = Range<Duration>>) -> Self {
        let offset = |time: Duration| nanoseconds(time.min(run.end).saturating_sub(run.start));
        let pauses = pauses.into_iter().map(|pause| offset(pause.start)..offset(pause.end));
        let mut pauses: Vec<_> = pauses.filter(|pause| !pause.is_empty()).collect();
        pauses.sort_by_key(|pause| pause.start);
        pauses.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        Self { pauses, length: offset(run.end) }
    }

    /// The least share, from 0 to 1, that the program had of any `window` within the run. It is
    /// exact, and takes time linear in the number of pauses.
    ///
    /// A window longer than the run counts as the whole run, and an empty one as a nanosecond.
    pub fn minimum(&self, window: Duration) -> f64 {
        if self.pauses.is_empty() {
            return 1.0;
        }
        let window = nanoseconds(window).clamp(1, self.length);
        let (mut before_start, mut before_end) = (self.paused_before(), self.paused_before());
        // A window gets no better by sliding back to the start of the pause that it begins in, or
        // else on to the next pause or the end of the run. So only those places need a look.
        let starts = self.pauses.iter().map(|pause| pause.start.min(self.length - window));
        let worst = starts.map(|start| before_end(start + window) - before_start(start)).max();
        (window - worst.unwrap_or(0)) as f64 / window as f64
    }

    /// Gives the time spent paused before each of a rising series of moments.
    fn paused_before(&self) -> impl FnMut(u64) -> u64 {
        let (mut rest, mut total) = (self.pauses.as_slice(), 0);
        move |moment| {
            while let [pause, later @ ..] = rest
                && pause.end <= moment
            {
                total += pause.end - pause.start;
                rest = later;
            }
            total + rest.first().map_or(0, |pause| moment.saturating_sub(pause.start))
        }
    }
}
