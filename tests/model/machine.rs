//! Runs a program on a heap and on the graph together, checking them between its steps.

use std::collections::BTreeSet;
use std::time::Duration;

use mmgc::{Config, Heap, Weak};

use crate::counts::Counts;
use crate::entry::{Model, enter, weigh};
use crate::finalizers::lend;
use crate::graph::{Graph, Watch};
use crate::holders::Holders;
use crate::program::{Operation, Step, Work};

pub struct Machine {
    heap: Heap,
    holders: Holders,
    model: Model,
    is_counting: bool,
    /// The space that the holders take, apart from their handles.
    fixed_bytes: usize,
    /// The space that the cell behind a weak reference or an ephemeron takes.
    pair_bytes: usize,
}

impl Machine {
    pub fn new(config: Config, is_counting: bool) -> Self {
        let mut heap = Heap::with_config(config.counting(is_counting));
        let counts = Counts::new(&mut heap);
        let holders = heap.mutate(Holders::new);
        let fixed_bytes = heap.stats().object_bytes - holders.handle_bytes();
        let mut model = Model { graph: Graph::new(), counts, scales: Heap::new() };
        let pair_bytes = model.scales.mutate(|mu| {
            let key = mu.alloc(());
            weigh(mu, || Weak::new(mu, key)).1
        });
        Self { heap, holders, model, is_counting, fixed_bytes, pair_bytes }
    }

    /// The heap is dropped in whatever state the program leaves it.
    pub fn run(mut self, program: &[Step]) {
        program.iter().for_each(|step| self.step(step));
        self.step(&Step::Mutate(vec![Operation::Compare]));
        let graph = &mut self.model.graph;
        lend(graph, || drop(self.heap));
        let missed = graph.watches.iter().find(|(_, watch)| *watch == Watch::Finalize);
        assert_eq!(missed, None, "a finalizer has not run, though its heap has gone");
        graph.free_all_but(Graph::HOLDERS.collect());
        graph.check_drops(&graph.present);
    }

    fn step(&mut self, step: &Step) {
        let Self { heap, holders, model, .. } = self;
        match *step {
            Step::Mutate(ref operations) => heap.mutate(|mu| enter(mu, holders, model, operations)),
            // SAFETY: an entry keeps its pointers in local variables while it allocates.
            Step::Run(ref operations) => unsafe {
                heap.run(|mu| enter(mu, holders, model, operations))
            },
            Step::Work(Work::Young) => heap.collect_young(),
            Step::Work(Work::StartCycle) => heap.start_cycle(),
            Step::Work(Work::Steps(count)) => {
                (0..count).for_each(|_| _ = heap.step(Duration::ZERO))
            }
            Step::Work(Work::Idle(time)) => _ = heap.idle(time),
            Step::Work(Work::Reap) => {
                heap.reap();
                if self.is_counting {
                    model.counts.check_reap(&mut model.graph, heap.stats().queued_objects);
                }
            }
            Step::Work(Work::Full) => {
                heap.collect();
                self.check_exact();
            }
        }
        self.model.graph.check_drops(&self.model.graph.kept());
    }

    /// Checks that only what has to be kept is left.
    fn check_exact(&mut self) {
        let (Model { graph, counts, .. }, stats) = (&mut self.model, self.heap.stats());
        counts.note_sweeps(graph);
        graph.free_all_but(graph.kept());

        let kept = || graph.present.iter().map(|&id| &graph.vertices[id]);
        let cells =
            BTreeSet::from_iter(kept().flat_map(|vertex| vertex.pair).map(|pair| pair.cell));
        let objects =
            kept().map(|vertex| vertex.bytes).sum::<usize>() + cells.len() * self.pair_bytes;
        let expected = objects + self.fixed_bytes + self.holders.handle_bytes();
        assert_eq!(stats.object_bytes, expected, "bytes after a full collection");

        // One that is queued may keep the others from the queue until it has been delivered.
        let reachable = graph.reachable();
        let has_died = graph.watched().any(|id| !reachable.contains(&id));
        assert!(stats.queued_objects >= usize::from(has_died), "no dead object has been queued");
    }
}
