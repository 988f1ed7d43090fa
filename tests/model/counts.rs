//! What a reap with no stack has to free, and what it has to leave to tracing.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use mmgc::{Heap, Phase, PhaseEvent};

use crate::graph::{Graph, Id, Ids};
use crate::holders::Holder;

const SATURATED: usize = 63;

#[derive(Default)]
pub struct Counts {
    /// The most that each count can have reached, since increments come before decrements.
    peaks: BTreeMap<Id, usize>,
    /// The objects whose counts may stay too high.
    inexact: Ids,
    /// The objects that were certainly old at the last check.
    old: Ids,
    /// Young collections that have yet to be accounted for.
    young_collections: Rc<Cell<usize>>,
    /// Whether there has been any sweeping since the last check.
    has_swept: Rc<Cell<bool>>,
}

impl Counts {
    pub fn new(heap: &mut Heap) -> Self {
        let counts = Self::default();
        let (young, has_swept) = (counts.young_collections.clone(), counts.has_swept.clone());
        heap.on_phase(move |event| match event {
            PhaseEvent::End(Phase::Young) => young.update(|count| count + 1),
            PhaseEvent::End(Phase::Sweep) => has_swept.set(true),
            _ => (),
        });
        counts
    }

    pub fn add(&mut self, targets: impl IntoIterator<Item = Id>, times: usize) {
        targets.into_iter().for_each(|id| *self.peaks.entry(id).or_default() += times);
    }

    /// Each young collection counts the contents of the open roots again.
    pub fn catch_up(&mut self, graph: &Graph) {
        let times = self.young_collections.take();
        for holder in Holder::OPENED.iter().filter(|_| times > 0) {
            self.add(graph.children(*holder as Id, |_| true), times);
        }
    }

    /// Accounts for a table just before or just after an edit, which may have logged all of it.
    pub fn touch(&mut self, graph: &Graph, id: Id) {
        self.catch_up(graph);
        let children = || graph.children(id, |_| true);
        match graph.vertices[id].species {
            Some(species) if !species.kind.is_counted_exactly() => self.inexact.extend(children()),
            _ => self.add(children(), 1),
        }
    }

    /// Garbage that is swept does not give up its counts.
    pub fn note_sweeps(&mut self, graph: &Graph) {
        if !self.has_swept.take() {
            return;
        }
        self.old.clear();
        let reachable = graph.reachable();
        for &id in &graph.present {
            let vertex = &graph.vertices[id];
            let has_lost_key = vertex.pair.is_some_and(|pair| !reachable.contains(&pair.key));
            if has_lost_key || !reachable.contains(&id) {
                self.inexact.extend(graph.children(id, |_| true));
            }
        }
    }

    /// Checks the outcome of a reap, after which `queued` objects are waiting to be delivered.
    pub fn check_reap(&mut self, graph: &mut Graph, queued: usize) {
        self.catch_up(graph);
        self.note_sweeps(graph);
        self.inexact.extend(self.peaks.iter().filter(|(_, peak)| **peak >= SATURATED).map(|p| p.0));

        let kept = graph.kept();
        self.old.extend(&kept);
        graph.check_drops(&survivors(graph, self.old.clone(), |id| kept.contains(&id)).0);

        let is_held = |id| kept.contains(&id) || self.inexact.contains(&id);
        let (survivors, counts) = survivors(graph, graph.present.clone(), is_held);
        let due = graph.watched().filter(|id| counts[*id] == 0 && !self.inexact.contains(id));
        assert!(queued >= due.count(), "the reap has not queued every object at zero");
        graph.free_all_but(survivors);

        // A queue or a handle to a finalized object adds a few more.
        self.peaks = graph.present.iter().map(|&id| (id, counts[id] + 4)).collect();
        self.old = kept;
    }
}

/// Removes from `objects` those with no count that are not held, and so on down. Also returns the
/// counts that are left.
fn survivors(graph: &Graph, mut objects: Ids, is_held: impl Fn(Id) -> bool) -> (Ids, Vec<usize>) {
    loop {
        let mut counts = vec![0; graph.next_id()];
        for &id in &objects {
            graph.children(id, |key| objects.contains(&key)).for_each(|child| counts[child] += 1);
        }
        let before = objects.len();
        objects.retain(|&id| counts[id] > 0 || is_held(id));
        if objects.len() == before {
            return (objects, counts);
        }
    }
}
