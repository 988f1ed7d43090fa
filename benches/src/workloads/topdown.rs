//! The top-down half of GCBench: trees filled parent first, so that every edge is a barriered store.

use super::forest::{Forest, nodes, tick_at};
use super::program::{Plan, mix};
use super::random::Random;
use super::{Program, Roots, Size};
use crate::Probe;
use crate::memory::{Memory, Ptr, Slot, object};
use std::hint::black_box;

const NODE_BYTES: u64 = 24;
const DEPTH: u32 = 16;

object! {
    pub(crate) struct Node<'h, M> {
        children: [Slot<'h, M, Tree<'h, M>>; 2],
        label: u64,
    }
}

type Tree<'h, M> = Ptr<'h, M, Node<'h, M>>;

#[inline(always)]
fn leaf<'h, M: Memory<'h>>(memory: M, label: u64) -> Tree<'h, M> {
    Ptr::new(memory, Node { children: [Slot::empty(), Slot::empty()], label })
}

fn populate<'h, M: Memory<'h>>(memory: M, parent: Tree<'h, M>, depth: u32, probe: impl Probe) {
    tick_at(depth, probe);
    let adopt = |side: usize| {
        let child = leaf(memory, parent.label << 1 | side as u64);
        parent.children[side].set(memory, Some(child));
        child
    };
    let (left, right) = (adopt(0), adopt(1));
    if depth > 1 {
        populate(memory, left, depth - 1, probe);
        populate(memory, right, depth - 1, probe);
    }
}

fn build<'h, M: Memory<'h>>(memory: M, depth: u32, probe: impl Probe) -> Tree<'h, M> {
    let tree = leaf(memory, 1);
    populate(memory, tree, depth, probe);
    black_box(tree)
}

fn digest<'h, M: Memory<'h>>(tree: Tree<'h, M>, depth: u32, probe: impl Probe) -> u64 {
    tick_at(depth, probe);
    let children = tree.children.iter().filter_map(Slot::get);
    children.map(|child| digest(child, depth - 1, probe)).fold(tree.label, mix)
}

pub(crate) struct TopDown {
    forest: Forest,
    random: Random,
}

impl Program for TopDown {
    const USUAL: Size = Size { live_bytes: NODE_BYTES * nodes(DEPTH), churn_bytes: 6 << 30 };

    type Kept<'h, M: Memory<'h>> = Tree<'h, M>;

    fn new(size: Size) -> (Self, Plan) {
        let (forest, plan) = Forest::new(size, NODE_BYTES, DEPTH);
        (Self { forest, random: Random::new() }, plan)
    }

    fn fill<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        step: usize,
        probe: impl Probe,
    ) {
        table[step].set(memory, Some(build(memory, self.forest.depth, probe)));
    }

    /// GCBench never reads its temporary trees, so this reads only one path, to a random leaf.
    fn round<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        _: Roots<'h, M, Self>,
        probe: impl Probe,
    ) -> u64 {
        let tree = build(memory, self.forest.next_depth(), probe);
        let (mut node, mut path) = (tree, self.random.next());
        while let Some(child) = node.children[path as usize & 1].get() {
            (node, path) = (child, path >> 1);
        }
        let label = node.label;
        // SAFETY: the tree shares no nodes and ends here, and a round makes nothing else.
        unsafe { memory.discard(tree) };
        label
    }

    fn digest<'h, M: Memory<'h>>(&self, tree: Tree<'h, M>, probe: impl Probe) -> u64 {
        digest(tree, self.forest.depth, probe)
    }
}
