//! The log of pauses and phases, as the collector keeps it and as the program reads it.

use std::ops::Range;
use std::time::Duration;

use super::{PauseKind, Stats, Utilisation};
use crate::chunked::Chunked;
use crate::phase::{Phase, PhaseEvent};

/// The size of the heap at one moment, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeapSize {
    /// The objects that exist, reachable or not.
    pub objects: usize,
    /// The pages that hold them.
    pub pages: usize,
    /// What the last major cycle found reachable. It is 0 before the first.
    pub live: usize,
    /// The size of the old generation by which the next major mark should have ended.
    pub goal: usize,
}

/// Something that the collector did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What it was.
    pub kind: EventKind,
    /// When, counted from the making of the heap.
    pub span: Range<Duration>,
}

impl Event {
    /// How long it took.
    pub fn length(&self) -> Duration {
        self.span.end.saturating_sub(self.span.start)
    }
}

/// What an [`Event`] was.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// A pause, and the size of the heap at its end.
    Pause(PauseKind, HeapSize),
    /// A phase, from its start to its end.
    Phase(Phase),
}

/// A copy of a heap's newest events, from [`Heap::event_log`](crate::Heap::event_log).
///
/// With the `report` feature it can also write a Chrome trace and an HTML report.
#[derive(Clone, Debug)]
pub struct EventLog {
    events: Vec<Event>,
    dropped: u64,
    stats: Stats,
}

// The documentation promises 72 MiB.
static_assertions::const_assert!(size_of::<Event>() * EventLog::CAPACITY <= 72 << 20);

impl EventLog {
    /// How many events a heap keeps, in at most 72 MiB. Each further one replaces the oldest.
    pub const CAPACITY: usize = 1 << 20;

    /// The events, in the order in which they ended. A phase that was still running when the copy
    /// was made ends at that moment.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The pauses among the events, offered time included, each with its kind and heap size.
    pub fn pauses(&self) -> impl Iterator<Item = (&Event, PauseKind, HeapSize)> {
        self.events.iter().filter_map(|event| match event.kind {
            EventKind::Pause(kind, size) => Some((event, kind, size)),
            EventKind::Phase(_) => None,
        })
    }

    /// How many older events were dropped to make room.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// The time in which no pause is missing: the heap's whole life, unless events were dropped.
    pub fn span(&self) -> Range<Duration> {
        let end = self.stats.elapsed;
        match self.dropped {
            0 => Duration::ZERO..end,
            _ => self.pauses().next().map_or(end, |(pause, ..)| pause.span.start)..end,
        }
    }

    /// The heap's statistics when the copy was made. They count dropped events too.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The program's share of [`span`](Self::span), for any window. Time that it
    /// [offered](PauseKind::is_offered) counts as its own.
    pub fn utilisation(&self) -> Utilisation {
        let imposed = self.pauses().filter(|(_, kind, _)| !kind.is_offered());
        Utilisation::new(self.span(), imposed.map(|(pause, ..)| pause.span.clone()))
    }
}

/// A ring of events, which grows by chunks until it is full.
pub(super) struct EventRing {
    events: Chunked<Event>,
    oldest: usize,
    dropped: u64,
    /// Phases enter the ring whole, when they end, so that dropping never splits one.
    running: Vec<(Phase, Duration)>,
}

impl EventRing {
    pub(super) fn new() -> Self {
        // With room for every phase at once, so that starting one needs no memory.
        Self { events: Chunked::default(), oldest: 0, dropped: 0, running: Vec::with_capacity(8) }
    }

    pub(super) fn push(&mut self, event: Event) {
        let len = self.events.len();
        // If memory runs out, the ring goes round at the size that it has.
        let may_grow = self.oldest == 0 && len < EventLog::CAPACITY;
        if may_grow && self.events.try_push(event.clone()).is_ok() {
            return;
        }
        self.dropped += 1;
        if len > 0 {
            self.events[self.oldest] = event;
            self.oldest = (self.oldest + 1) % len;
        }
    }

    pub(super) fn follow(&mut self, event: PhaseEvent, now: Duration) {
        match event {
            PhaseEvent::Queued => {}
            PhaseEvent::Start(phase) => self.running.push((phase, now)),
            PhaseEvent::End(phase) => {
                if let Some(index) = self.running.iter().rposition(|(other, _)| *other == phase) {
                    let running = self.running.remove(index);
                    self.push(ended(running, now));
                }
            }
        }
    }

    pub(super) fn copy(&self, stats: Stats) -> EventLog {
        let mut events = Vec::with_capacity(self.events.len() + self.running.len());
        events.extend(self.events.iter().cloned());
        events.rotate_left(self.oldest);
        events.extend(self.running.iter().map(|running| ended(*running, stats.elapsed)));
        EventLog { events, dropped: self.dropped, stats }
    }
}

fn ended((phase, start): (Phase, Duration), end: Duration) -> Event {
    Event { kind: EventKind::Phase(phase), span: start..end }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// A log of `count` pauses of mixed kinds and lengths, one each millisecond.
    pub(in crate::metrics) fn synthetic(count: usize) -> EventLog {
        let mut ring = EventRing::new();
        for n in 0..count {
            let kind = [PauseKind::Young, PauseKind::Mark, PauseKind::Sweep][n % 3];
            let size = HeapSize { objects: (n % 997) << 16, pages: 1 << 26, live: n, goal: 2 * n };
            let start = Duration::from_millis(n as u64);
            let span = start..start + Duration::from_micros(n as u64 * 7919 % 900);
            ring.push(Event { kind: EventKind::Pause(kind, size), span });
        }
        ring.copy(Stats { elapsed: Duration::from_millis(count as u64), ..Stats::default() })
    }

    #[test]
    fn a_full_log_drops_its_oldest_events() {
        let log = synthetic(EventLog::CAPACITY + 5);
        assert_eq!((log.events().len(), log.dropped()), (EventLog::CAPACITY, 5));
        assert_eq!(log.span().start, Duration::from_millis(5));
        assert!(log.events().is_sorted_by_key(|event| event.span.end));
    }
}
