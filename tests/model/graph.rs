//! The model: a plain graph, in which holders of roots and objects alike are tables of edges.

use std::collections::BTreeSet;

use crate::holders::Holder;
use crate::objects::{DropCount, Species};

/// Ids are issued in order, so the next one also serves as the time.
pub type Id = usize;
pub type Ids = BTreeSet<Id>;

/// A way of hearing of an object's death.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Watch {
    Finalize,
    Report,
}

/// A weak reference, or with a value an ephemeron.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub key: Id,
    pub value: Option<Id>,
    /// The address of the cell behind it, which weak references may share.
    pub cell: usize,
    pub must_be_empty: bool,
}

#[derive(Default)]
pub struct Vertex {
    /// `None` for a holder.
    pub species: Option<Species>,
    pub address: usize,
    /// The space that it takes in the heap.
    pub bytes: usize,
    pub edges: Vec<Option<Id>>,
    pub pair: Option<Pair>,
    /// For an object that has `Drop`.
    pub drops: Option<DropCount>,
    /// The first and the last time that it was seen to be unreachable.
    pub unreachable: Option<(Id, Id)>,
}

#[derive(Default)]
pub struct Graph {
    /// The holders come first, in the order of [`Holder::ALL`].
    pub vertices: Vec<Vertex>,
    /// The vertices that the heap may not have freed yet.
    pub present: Ids,
    /// Those that have yet to be delivered.
    pub watches: BTreeSet<(Id, Watch)>,
}

impl Vertex {
    pub fn drop_count(&self) -> Option<u32> {
        self.drops.as_ref().map(|drops| drops.get())
    }
}

impl Graph {
    pub const HOLDERS: std::ops::Range<Id> = 0..Holder::ALL.len();

    pub fn new() -> Self {
        let mut graph = Self::default();
        for _ in Self::HOLDERS {
            graph.add(Vertex { edges: vec![None; Holder::FIRST_LEN], ..Vertex::default() });
        }
        graph
    }

    pub fn next_id(&self) -> Id {
        self.vertices.len()
    }

    pub fn add(&mut self, vertex: Vertex) {
        self.present.insert(self.next_id());
        self.vertices.push(vertex);
    }

    /// What a vertex points at, which includes its ephemeron's value if `has_key`.
    pub fn children(&self, id: Id, has_key: impl Fn(Id) -> bool) -> impl Iterator<Item = Id> {
        let vertex = &self.vertices[id];
        let value = vertex.pair.filter(|pair| has_key(pair.key)).and_then(|pair| pair.value);
        vertex.edges.iter().flatten().copied().chain(value)
    }

    pub fn watched(&self) -> impl Iterator<Item = Id> {
        self.watches.iter().map(|&(id, _)| id)
    }

    pub fn reachable(&self) -> Ids {
        self.reach(Self::HOLDERS.collect())
    }

    /// What the heap has to keep: the reachable, and what a finalizer will be able to reach.
    pub fn kept(&self) -> Ids {
        self.reach(Self::HOLDERS.chain(self.watched()).collect())
    }

    fn reach(&self, mut pending: Vec<Id>) -> Ids {
        let mut reached = vec![false; self.next_id()];
        let mut pairs = Vec::new();
        while !pending.is_empty() {
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut reached[id], true) {
                    pending.extend(self.children(id, |_| false));
                    pairs.extend(self.vertices[id].pair);
                }
            }
            pending.extend(pairs.extract_if(.., |pair| reached[pair.key]).flat_map(|p| p.value));
        }
        (0..reached.len()).filter(|&id| reached[id]).collect()
    }

    /// Records what is unreachable. It is called before anything that could make that reachable.
    pub fn note_deaths(&mut self) {
        let now = self.next_id();
        for &id in self.present.difference(&self.reachable()) {
            self.vertices[id].unreachable.get_or_insert((now, now)).1 = now;
        }
    }

    /// Checks that all but the `survivors` have been dropped, and forgets them.
    pub fn free_all_but(&mut self, survivors: Ids) {
        self.note_deaths();
        for &id in self.present.difference(&survivors) {
            assert_ne!(self.vertices[id].drop_count(), Some(0), "object {id} should have gone");
        }
        self.present = survivors;
    }

    /// Checks that nothing has been dropped twice, and none of the `survivors` at all.
    pub fn check_drops(&self, survivors: &Ids) {
        for (id, vertex) in self.vertices.iter().enumerate() {
            let (drops, allowed) = (vertex.drop_count(), u32::from(!survivors.contains(&id)));
            assert!(drops <= Some(allowed), "object {id}: {drops:?} drops, not {allowed}");
        }
    }

    /// Ends the watch on the object at `address`, which the heap has delivered, and returns its id.
    pub fn end_watch(&mut self, address: usize, watch: Watch) -> Id {
        let id = self.watched().find(|&id| self.vertices[id].address == address);
        let id = id.filter(|&id| self.watches.remove(&(id, watch)));
        id.unwrap_or_else(|| panic!("{watch:?} of {address:#x}, which had no such watch"))
    }

    /// Checks that a delivered object had died, and empties the weak references from before that.
    pub fn mourn(&mut self, id: Id) {
        let (died, _) =
            self.vertices[id].unreachable.unwrap_or_else(|| panic!("object {id} has never died"));
        for pair in self.vertices[..died].iter_mut().flat_map(|vertex| &mut vertex.pair) {
            pair.must_be_empty |= pair.key == id && pair.value.is_none();
        }
    }

    /// Checks whether the pair of vertex `id` could be found empty, or full.
    pub fn check_pair(&mut self, id: Id, is_empty: bool) {
        let pair = self.vertices[id].pair.expect("it has a pair");
        let is_weak = pair.value.is_none();
        if is_empty {
            // An ephemeron may read as empty for as long as its key is being revived.
            let died = self.vertices[pair.key].unreachable;
            let may_be_empty = died.is_some_and(|(_, last)| last > id || !is_weak);
            assert!(may_be_empty, "{id} has lost a live key: {pair:?}");
        } else {
            let may_be_full = !pair.must_be_empty && self.present.contains(&pair.key);
            assert!(may_be_full, "{id} should be empty: {pair:?}");
        }
        self.vertices[id].pair = Some(Pair { must_be_empty: is_empty && is_weak, ..pair });
    }
}
