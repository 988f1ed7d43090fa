//! Performs the operations of one entry into the heap, on the heap and on the graph together.

use std::collections::BTreeMap;
use std::time::Duration;

use mmgc::{AnyGc, Heap, Mutator, ValueStack};

use crate::compare::{Slot, Value, address};
use crate::counts::Counts;
use crate::finalizers::lend;
use crate::graph::{Graph, Id, Pair, Vertex, Watch};
use crate::holders::{Holder, Holders, Locals};
use crate::objects::{DropCount, Species};
use crate::probe::Probe;
use crate::program::{Change, Operation, Place, Work};
use crate::table::{Edit, Link, Table};

/// The least by which the old generation grows between major cycles.
const BALLAST: usize = 8 << 20;

pub struct Model {
    pub graph: Graph,
    pub counts: Counts,
    /// Objects are weighed in a heap of their own, since reading statistics disturbs allocation.
    pub scales: Heap,
}

/// What `make` returns, and the bytes that it allocates.
pub fn weigh<R>(mu: &Mutator<'_>, make: impl FnOnce() -> R) -> (R, usize) {
    let before = mu.stats().allocated_bytes;
    (make(), (mu.stats().allocated_bytes - before) as usize)
}

pub fn enter<'h>(mu: &Mutator<'h>, holders: &Holders, model: &mut Model, operations: &[Operation]) {
    let locals = Locals::default();
    let Model { graph, counts, scales } = model;
    let mut entry = Entry { mu, holders, locals: &locals, graph, counts, scales };
    operations.iter().for_each(|operation| entry.perform(operation));
    graph.vertices[Holder::Locals as Id].edges.fill(None);
}

struct Entry<'e, 'h> {
    mu: &'e Mutator<'h>,
    holders: &'e Holders,
    locals: &'e Locals<'h>,
    graph: &'e mut Graph,
    counts: &'e mut Counts,
    scales: &'e mut Heap,
}

impl<'e, 'h> Entry<'e, 'h> {
    fn perform(&mut self, operation: &Operation) {
        let mu = self.mu;
        match *operation {
            Operation::Alloc { species, len, links, watch, ref at } => {
                let slot = self.find(at);
                let (edge, link) = if links { self.read(slot) } else { (None, None) };
                let drops = DropCount::default();
                let object = species.alloc(mu, self.graph.next_id(), &drops, len, link);
                let vertex = Vertex {
                    drops: species.has_drop.then_some(drops),
                    ..self.measure(species, len, edge)
                };
                let value = self.add(vertex, object);
                watch.into_iter().for_each(|watch| self.watch(value, watch));
                self.change(slot, Change::Set, value);
            }
            Operation::Change { change, ref at, ref from } => {
                self.change(self.find(at), change, self.read(self.find(from)));
            }
            Operation::Move { ref from, ref to, ref meanwhile } => {
                let from = self.find(from);
                let value = self.read(from);
                self.change(from, Change::Clear, value);
                self.perform(meanwhile);
                self.change(self.find(to), Change::Set, value);
            }
            Operation::Pair { ref key, ref value, drops_key, ref at } => {
                let value = value.as_ref().map_or((None, None), |value| self.object_near(value).1);
                let (slot, key) = self.object_near(key);
                let probe = self.pair(key, value);
                if drops_key {
                    self.change(slot, Change::Clear, key);
                }
                self.change(self.find(at), Change::Set, probe);
            }
            Operation::Follow { choice, ref to } => {
                let (key, value) = self.follow(choice);
                for (place, value) in to.iter().zip([value, key]).filter(|(_, v)| v.0.is_some()) {
                    self.change(self.find(place), Change::Set, value);
                }
            }
            Operation::Watch { watch, ref at } => self.watch(self.object_near(at).1, watch),
            Operation::Deliver { watch, ref to } => {
                let value = self.deliver(watch);
                if let (Some(to), (Some(_), _)) = (to, value) {
                    self.change(self.find(to), Change::Set, value);
                }
            }
            Operation::Churn(count) => (0..count).for_each(|_| _ = mu.alloc([0_u8; 6000])),
            // An unused stack is a large object that takes no time to fill. Opening it makes it
            // survive the next young collection.
            Operation::Ballast => _ = mu.register(ValueStack::<u8>::new(mu, BALLAST)).get(mu),
            Operation::Work(Work::Young) => _ = mu.collect_young(),
            Operation::Work(Work::Reap) => _ = mu.reap(),
            Operation::Work(Work::Full) => _ = mu.collect(),
            Operation::Work(Work::StartCycle) => _ = mu.start_cycle(),
            Operation::Work(Work::Steps(count)) => {
                (0..count).for_each(|_| _ = mu.step(Duration::ZERO));
            }
            Operation::Work(Work::Idle(time)) => _ = mu.idle(time),
            Operation::Compare => _ = self.compare(),
        }
    }

    fn edges(&self, id: Id) -> &[Option<Id>] {
        &self.graph.vertices[id].edges
    }

    fn holder(&self, holder: Holder) -> &'e dyn Table<'h> {
        self.holders.table(holder).unwrap_or(self.locals)
    }

    fn read(&self, slot: Slot<'e, 'h>) -> Value<'h> {
        self.graph.read(self.mu, slot)
    }

    fn compare(&self) -> BTreeMap<Id, Link<'h>> {
        let holders = Holder::ALL.iter().map(|&holder| (holder as Id, self.holder(holder)));
        self.graph.compare(self.mu, holders.collect())
    }

    fn find(&self, place: &Place) -> Slot<'e, 'h> {
        self.walk(place.holder, &place.indices)
    }

    fn walk(&self, holder: Holder, indices: &[usize]) -> Slot<'e, 'h> {
        let at = |id, table, index: usize| Slot {
            id,
            table,
            index: index % self.edges(id).len().max(1),
        };
        let mut slot = at(holder as Id, self.holder(holder), indices[0]);
        for &index in &indices[1..] {
            let Some((id, table)) = self.graph.open(self.mu, self.read(slot)) else { break };
            slot = at(id, table, index);
        }
        slot
    }

    /// The last slot on the way to `place` that holds an object, if any does, and its value.
    fn object_near(&self, place: &Place) -> (Slot<'e, 'h>, Value<'h>) {
        (1..=place.indices.len())
            .map(|len| self.walk(place.holder, &place.indices[..len]))
            .map(|slot| (slot, self.read(slot)))
            .max_by_key(|(_, (edge, _))| edge.is_some())
            .expect("a place has an index")
    }

    /// The vertex for a new object, found by making its twin.
    fn measure(&mut self, species: Species, len: usize, edge: Option<Id>) -> Vertex {
        self.scales.mutate(|mu| {
            let (twin, bytes) =
                weigh(mu, || species.alloc(mu, 0, &DropCount::default(), len, None));
            let (_, twin) = species.open(mu, twin);
            let edges = (0..).map_while(|index| twin.read(mu, index)).map(|_| edge).collect();
            Vertex { species: Some(species), bytes, edges, ..Vertex::default() }
        })
    }

    fn add(&mut self, vertex: Vertex, object: AnyGc<'h>) -> Value<'h> {
        let id = self.graph.next_id();
        self.graph.add(Vertex { address: address(Some(object)), ..vertex });
        self.counts.add(self.graph.children(id, |_| true), 1);
        (Some(id), Some(object))
    }

    fn change(
        &mut self,
        Slot { id, table, index }: Slot<'e, 'h>,
        change: Change,
        value: Value<'h>,
    ) {
        let room = self.edges(id).len() - index;
        let edit = match change {
            Change::Resize { len } => Edit::Resize(len, value),
            Change::Reverse => Edit::Reverse,
            Change::Fill { len } => Edit::Fill(index..index + len.min(room), value),
            Change::CopyWithin { len, to } => {
                let len = len.min(room);
                Edit::CopyWithin(index..index + len, to % (index + room - len + 1))
            }
            _ if room == 0 => return,
            Change::Write if room >= 2 => Edit::Write(index, [(None, None), value]),
            Change::Set | Change::Write => Edit::Set(index, value),
            Change::Clear => Edit::Set(index, (None, None)),
        };
        if table.edit(self.mu, edit.clone().map(|(_, link)| link)) {
            self.counts.touch(self.graph, id);
            edit.map(|(edge, _)| edge).apply(&mut self.graph.vertices[id].edges);
            self.counts.touch(self.graph, id);
        }
    }

    /// Makes an object that holds an ephemeron, or a weak reference if `value` is null.
    fn pair(&mut self, key: Value<'h>, (value, value_link): Value<'h>) -> Value<'h> {
        let (Some(key), Some(key_link)) = key else { return (None, None) };
        let probe = Probe::new(self.mu, key_link, value_link);
        let object = Species::alloc_probe(self.mu, self.graph.next_id(), probe);
        let pair = Some(Pair { key, value, cell: probe.cell(), must_be_empty: false });
        let vertex = Vertex { pair, ..self.measure(Species::PROBE, 0, None) };
        self.add(vertex, object)
    }

    /// Reads one of the reachable pairs. A weak reference gives its target as the value.
    fn follow(&mut self, choice: usize) -> (Value<'h>, Value<'h>) {
        let mut probes = self.compare();
        probes.retain(|&id, _| self.graph.vertices[id].pair.is_some());
        let found = probes.iter().nth(choice % probes.len().max(1)).and_then(|(&id, &link)| {
            let (pair, probe) =
                (self.graph.vertices[id].pair?, Species::open_probe(self.mu, link?));
            self.graph.note_deaths();
            assert!(probe.is_cleared() || self.graph.present.contains(&pair.key), "{id}: {pair:?}");
            let found = probe.get(self.mu);
            self.graph.check_pair(id, found.is_none());
            let (key, value) = found?;
            let key = (Some(pair.key), Some(key));
            Some(if pair.value.is_some() {
                (key, (pair.value, value))
            } else {
                ((None, None), key)
            })
        });
        let (key, value) = found.unwrap_or_default();
        let tables = [key, value].into_iter().flat_map(|value| self.graph.open(self.mu, value));
        self.graph.compare(self.mu, tables.collect());
        (key, value)
    }

    fn watch(&mut self, value: Value<'h>, watch: Watch) {
        let (Some(id), Some(object)) = value else { return };
        // Whether a second watch counts depends on whether the first has been queued.
        let vertex = &self.graph.vertices[id];
        let may_be_queued =
            vertex.unreachable.is_some() && self.graph.watches.contains(&(id, watch));
        let is_watched = match watch {
            _ if may_be_queued => false,
            Watch::Finalize => vertex.species.is_some_and(|s| s.finalize_later(self.mu, object)),
            Watch::Report => {
                self.mu.report_when_dead(object);
                true
            }
        };
        if is_watched {
            self.graph.watches.insert((id, watch));
            // Its queue will count, and so will the handle that its finalizer makes.
            self.counts.add([id], 2);
        }
    }

    /// Takes an object from one of the queues.
    fn deliver(&mut self, watch: Watch) -> Value<'h> {
        let mu = self.mu;
        self.graph.note_deaths();
        let value = match watch {
            Watch::Finalize => {
                let (pending, mut ran) = (mu.pending_finalizers(), false);
                let finalized = lend(self.graph, || ran = mu.run_finalizer());
                assert_eq!((ran, finalized.len()), (pending > 0, pending.min(1)));
                finalized.first().map(|(id, root)| (Some(*id), *root.get(mu)))
            }
            Watch::Report => mu.next_dead().map(|object| {
                (Some(self.graph.end_watch(address(Some(object)), watch)), Some(object))
            }),
        };
        let value = value.unwrap_or_default();
        if let Some((id, table)) = self.graph.open(mu, value) {
            self.graph.mourn(id);
            self.graph.compare(mu, vec![(id, table)]);
        }
        value
    }
}
