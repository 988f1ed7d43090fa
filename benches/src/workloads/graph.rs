//! A random graph, held by one array and rewired at random while small temporaries churn.

use super::program::{Plan, mix};
use super::random::Random;
use super::{Program, Roots, Size, forest, trees};
use crate::Probe;
use crate::memory::{Memory, Ptr, Slot, object};

const EDGES: usize = 3;
/// The edges, the id and the slot.
const VERTEX_BYTES: u64 = (EDGES as u64 + 2) * 8;
const TEMPORARY_DEPTH: u32 = 3;
const ROUND_BYTES: u64 = trees::NODE_BYTES * forest::nodes(TEMPORARY_DEPTH);

object! {
    pub(crate) struct Vertex<'h, M> {
        id: u64,
        edges: [Slot<'h, M, Ptr<'h, M, Vertex<'h, M>>>; EDGES],
    }
}

pub(crate) struct Graph(Random);

impl Graph {
    #[inline(always)]
    fn pick<'h, M: Memory<'h>>(&mut self, table: Roots<'h, M, Self>) -> Ptr<'h, M, Vertex<'h, M>> {
        table[self.0.below(table.len())].get().expect("the table is full")
    }
}

impl Program for Graph {
    const USUAL: Size =
        Size { live_bytes: 2_000_000 * VERTEX_BYTES, churn_bytes: 3_000_000 * ROUND_BYTES };

    type Kept<'h, M: Memory<'h>> = Ptr<'h, M, Vertex<'h, M>>;

    fn new(size: Size) -> (Self, Plan) {
        let (slots, rounds) = (size.live_count(VERTEX_BYTES), size.churn_count(ROUND_BYTES));
        (Self(Random::new()), Plan { slots, fills: 2 * slots, rounds })
    }

    /// Makes every vertex, and then gives each its edges.
    fn fill<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        step: usize,
        _: impl Probe,
    ) {
        if let Some(slot) = table.get(step) {
            let edges = std::array::from_fn(|_| Slot::empty());
            slot.set(memory, Some(Ptr::new(memory, Vertex { id: step as u64, edges })));
        } else if let Some(vertex) = table[step - table.len()].get() {
            vertex.edges.iter().for_each(|edge| edge.set(memory, Some(self.pick(table))));
        }
    }

    fn round<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        probe: impl Probe,
    ) -> u64 {
        let (from, to) = (self.pick(table), self.pick(table));
        from.edges[self.0.below(EDGES)].set(memory, Some(to));
        // SAFETY: a round makes nothing else.
        unsafe { trees::temporary(memory, TEMPORARY_DEPTH, probe) }
    }

    /// Follows one edge, because each is a cache miss that has nothing to do with the backend.
    fn digest<'h, M: Memory<'h>>(&self, vertex: Self::Kept<'h, M>, _: impl Probe) -> u64 {
        let target = vertex.edges[vertex.id as usize % EDGES].get().expect("every edge is set");
        mix(vertex.id, target.id)
    }
}
