//! Runs a program on a heap and on the graph together, comparing them as it goes.

use std::collections::BTreeMap;

use mmgc::{Config, Heap, Mutator, ValueStack};

use crate::graph::{Graph, Id, Vertex};
use crate::holders::{Holder, Holders, Locals};
use crate::objects::{DropCount, Species};
use crate::program::{Change, Collection, Operation, Place, Step};
use crate::table::{Edit, Link, Table};

/// The least by which the old generation grows between major cycles.
const BALLAST: usize = 8 << 20;

pub struct Machine {
    heap: Heap,
    holders: Holders,
    model: Model,
    /// The space that the holders take, apart from their handles.
    fixed_bytes: usize,
}

struct Model {
    graph: Graph,
    /// For the objects that have `Drop`.
    drops: BTreeMap<Id, DropCount>,
    /// Objects are weighed in a heap of their own, since reading statistics disturbs allocation.
    scales: Heap,
}

impl Machine {
    pub fn new(config: Config) -> Self {
        let mut heap = Heap::with_config(config);
        let holders = heap.mutate(Holders::new);
        let fixed_bytes = heap.stats().object_bytes - holders.handle_bytes();
        let model = Model { graph: Graph::new(), drops: BTreeMap::new(), scales: Heap::new() };
        Self { heap, holders, model, fixed_bytes }
    }

    pub fn run(mut self, program: &[Step]) {
        program.iter().for_each(|step| self.step(step));
        self.step(&Step::Mutate(vec![Operation::Compare]));
        self.step(&Step::Collect(Collection::Full));
        drop(self.heap);
        for (id, drops) in self.model.drops {
            assert_eq!(drops.get(), 1, "drops of object {id}, once its heap has gone");
        }
    }

    fn step(&mut self, step: &Step) {
        let Self { heap, holders, model, .. } = self;
        match step {
            Step::Mutate(operations) => heap.mutate(|mu| enter(mu, holders, model, operations)),
            // SAFETY: an entry keeps its pointers in local variables while it allocates.
            Step::Run(operations) => unsafe {
                heap.run(|mu| enter(mu, holders, model, operations))
            },
            Step::Collect(Collection::Young) => heap.collect_young(),
            Step::Collect(Collection::Full) => {
                heap.collect();
                self.check_exact();
            }
        }
        self.model.check_drops(false);
    }

    /// Checks that only the reachable objects are left.
    fn check_exact(&self) {
        self.model.check_drops(true);
        let graph = &self.model.graph;
        let reachable: usize = graph.reachable().iter().map(|&id| graph.0[id].bytes).sum();
        let expected = reachable + self.fixed_bytes + self.holders.handle_bytes();
        assert_eq!(self.heap.stats().object_bytes, expected, "bytes after a full collection");
    }
}

impl Model {
    fn check_drops(&self, is_exact: bool) {
        let reachable = self.graph.reachable();
        for (id, drops) in &self.drops {
            let allowed = if reachable.contains(id) { 0..=0 } else { u32::from(is_exact)..=1 };
            assert!(
                allowed.contains(&drops.get()),
                "object {id}: {drops:?} drops, not {allowed:?}"
            );
        }
    }

    /// The vertex for a new object, found by making its twin.
    fn measure(&mut self, species: Species, len: usize, edge: Option<Id>) -> Vertex {
        self.scales.mutate(|mu| {
            let before = mu.stats().allocated_bytes;
            let (_, twin) =
                species.open(mu, species.alloc(mu, 0, &DropCount::default(), len, None));
            let edges = (0..).map_while(|index| twin.read(mu, index)).map(|_| edge).collect();
            let bytes = (mu.stats().allocated_bytes - before) as usize;
            Vertex { species: Some(species), bytes, edges }
        })
    }
}

fn enter<'h>(mu: &Mutator<'h>, holders: &Holders, model: &mut Model, operations: &[Operation]) {
    let locals = Locals::default();
    let mut entry = Entry { mu, holders, locals: &locals, model };
    operations.iter().for_each(|operation| entry.perform(operation));
    model.graph.0[Holder::Locals as Id].edges.fill(None);
}

/// One value, as the model and the heap have it.
type Value<'h> = (Option<Id>, Link<'h>);

/// A place in both. The index is zero if the table is empty.
#[derive(Clone, Copy)]
struct Slot<'e, 'h> {
    id: Id,
    table: &'e dyn Table<'h>,
    index: usize,
}

struct Entry<'e, 'h> {
    mu: &'e Mutator<'h>,
    holders: &'e Holders,
    locals: &'e Locals<'h>,
    model: &'e mut Model,
}

impl<'e, 'h> Entry<'e, 'h> {
    fn perform(&mut self, operation: &Operation) {
        let mu = self.mu;
        match *operation {
            Operation::Alloc { species, len, links, ref at } => {
                let slot = self.find(at);
                let (edge, link) = if links { self.read(slot) } else { (None, None) };
                let (id, drops) = (self.model.graph.0.len(), DropCount::default());
                let object = species.alloc(mu, id, &drops, len, link);
                let vertex = self.model.measure(species, len, edge);
                self.model.graph.0.push(vertex);
                self.model.drops.extend(species.has_drop.then_some((id, drops)));
                self.change(slot, Change::Set, (Some(id), Some(object)));
            }
            Operation::Change { change, ref at, ref from } => {
                self.change(self.find(at), change, self.read(self.find(from)));
            }
            Operation::Move { ref from, ref to, churn } => {
                let from = self.find(from);
                let value = self.read(from);
                self.change(from, Change::Clear, value);
                self.perform(&Operation::Churn(churn));
                self.change(self.find(to), Change::Set, value);
            }
            Operation::Churn(count) => (0..count).for_each(|_| _ = mu.alloc([0_u8; 6000])),
            // An unused stack is a large object that takes no time to fill. Opening it makes it
            // survive the next young collection.
            Operation::Ballast => _ = mu.register(ValueStack::<u8>::new(mu, BALLAST)).get(mu),
            Operation::Collect(Collection::Young) => _ = mu.collect_young(),
            Operation::Collect(Collection::Full) => _ = mu.collect(),
            Operation::Compare => self.compare(),
        }
    }

    fn edges(&self, id: Id) -> &[Option<Id>] {
        &self.model.graph.0[id].edges
    }

    fn holder(&self, holder: Holder) -> &'e dyn Table<'h> {
        self.holders.table(holder).unwrap_or(self.locals)
    }

    /// The object that a value points at, after checking that it is the one the model expects.
    fn open(&self, (edge, link): Value<'h>) -> Option<(Id, &'e dyn Table<'h>)> {
        assert_eq!(edge.is_some(), link.is_some(), "{link:?} should be object {edge:?}");
        let id = edge?;
        assert_eq!(self.model.drops.get(&id).map_or(0, |drops| drops.get()), 0, "drops of {id}");
        let (found, table) = self.model.graph.0[id].species?.open(self.mu, link?);
        assert_eq!(found, id, "an object has changed its id");
        Some((id, table))
    }

    fn find(&self, place: &Place) -> Slot<'e, 'h> {
        let at = |id, table, index: usize| Slot {
            id,
            table,
            index: index % self.edges(id).len().max(1),
        };
        let mut slot = at(place.holder as Id, self.holder(place.holder), place.indices[0]);
        for &index in &place.indices[1..] {
            let Some((id, table)) = self.open(self.read(slot)) else { break };
            slot = at(id, table, index);
        }
        slot
    }

    fn read(&self, Slot { id, table, index }: Slot<'e, 'h>) -> Value<'h> {
        let (edge, link) = (self.edges(id).get(index), table.read(self.mu, index));
        assert_eq!(edge.is_some(), link.is_some(), "table {id} has changed its length");
        (edge.copied().flatten(), link.flatten())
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
            edit.map(|(edge, _)| edge).apply(&mut self.model.graph.0[id].edges);
        }
    }

    /// Checks that everything reachable is as the model has it. It does not allocate in the heap.
    fn compare(&self) {
        let holders = Holder::ALL.iter().map(|&holder| (holder as Id, self.holder(holder)));
        let mut pending = Vec::from_iter(holders);
        let mut seen = vec![None; self.model.graph.0.len()];
        while let Some((id, table)) = pending.pop() {
            for index in 0..=self.edges(id).len() {
                let (edge, link) = self.read(Slot { id, table, index });
                match edge.and_then(|edge| std::mem::replace(&mut seen[edge], link)) {
                    Some(first) => assert_eq!(link, Some(first), "slot {index} of table {id}"),
                    None => pending.extend(self.open((edge, link))),
                }
            }
        }
    }
}
