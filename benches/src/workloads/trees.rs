//! binary-trees: short-lived trees of two-pointer nodes, built bottom-up, beside a long-lived one.

use super::forest::{Forest, nodes, tick_at};
use super::program::Plan;
use super::{Program, Roots, Size};
use crate::Probe;
use crate::memory::{Memory, Ptr, object};
use std::hint::black_box;

pub(super) const NODE_BYTES: u64 = 16;
const DEPTH: u32 = 18;

object! {
    pub(crate) struct Node<'h, M> {
        left: Option<Tree<'h, M>>,
        right: Option<Tree<'h, M>>,
    }
}

type Tree<'h, M> = Ptr<'h, M, Node<'h, M>>;

fn build<'h, M: Memory<'h>>(memory: M, depth: u32, probe: impl Probe) -> Tree<'h, M> {
    tick_at(depth, probe);
    let child = || (depth > 0).then(|| build(memory, depth - 1, probe));
    Ptr::new(memory, Node { left: child(), right: child() })
}

fn count<'h, M: Memory<'h>>(tree: Tree<'h, M>, depth: u32, probe: impl Probe) -> u64 {
    tick_at(depth, probe);
    match (tree.left, tree.right) {
        (Some(left), Some(right)) => {
            1 + count(left, depth - 1, probe) + count(right, depth - 1, probe)
        }
        _ => 1,
    }
}

/// Builds a tree, counts its nodes and discards it.
///
/// # Safety
///
/// Nothing else that was made since set-up is used again.
#[inline]
pub(super) unsafe fn temporary<'h, M: Memory<'h>>(memory: M, depth: u32, probe: impl Probe) -> u64 {
    let tree = black_box(build(memory, depth, probe));
    let nodes = count(tree, depth, probe);
    // SAFETY: the tree shares no nodes and ends here; the rest is the caller's promise.
    unsafe { memory.discard(tree) };
    nodes
}

pub(crate) struct Trees(Forest);

impl Program for Trees {
    const USUAL: Size = Size { live_bytes: NODE_BYTES * nodes(DEPTH), churn_bytes: 4 << 30 };

    type Kept<'h, M: Memory<'h>> = Tree<'h, M>;

    fn new(size: Size) -> (Self, Plan) {
        let (forest, plan) = Forest::new(size, NODE_BYTES, DEPTH);
        (Self(forest), plan)
    }

    fn fill<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        step: usize,
        probe: impl Probe,
    ) {
        table[step].set(memory, Some(build(memory, self.0.depth, probe)));
    }

    fn round<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        _: Roots<'h, M, Self>,
        probe: impl Probe,
    ) -> u64 {
        // SAFETY: a round makes nothing else.
        unsafe { temporary(memory, self.0.next_depth(), probe) }
    }

    fn digest<'h, M: Memory<'h>>(&self, tree: Tree<'h, M>, probe: impl Probe) -> u64 {
        count(tree, self.0.depth, probe)
    }
}
