//! The depths of the trees that `trees` and `topdown` build.

use super::Size;
use super::program::Plan;
use crate::Probe;

const SHALLOWEST: u32 = 4;

/// The nodes in a full tree whose leaves are `depth` edges from its root.
pub(super) const fn nodes(depth: u32) -> u64 {
    (2 << depth) - 1
}

/// Ticks once in every 256 nodes, when called at each node of a recursion.
#[inline(always)]
pub(super) fn tick_at(depth: u32, probe: impl Probe) {
    if depth == 7 {
        probe.tick();
    }
}

/// Long-lived trees of one depth, and temporary ones of every second depth up to it. Each depth in
/// turn gets an equal share of the churn.
pub(super) struct Forest {
    /// The depth of the long-lived trees.
    pub depth: u32,
    /// The depths still to come, last first, and how many trees of each.
    batches: Vec<(u32, usize)>,
}

impl Forest {
    /// More live data than one tree of depth `deepest` means more trees, so that steps stay short.
    pub fn new(size: Size, node_bytes: u64, deepest: u32) -> (Self, Plan) {
        let depth = ((size.live_count(node_bytes) + 1).ilog2() - 1).clamp(SHALLOWEST, deepest);
        let slots = size.live_count(node_bytes * nodes(depth));
        let depths = (SHALLOWEST..depth + 1).step_by(2).rev();
        let shares = depths.len() as u64;
        let batches: Vec<_> = depths
            .map(|depth| (depth, size.churn_count(shares * node_bytes * nodes(depth)).max(1)))
            .collect();
        let rounds = batches.iter().map(|(_, trees)| trees).sum();
        (Self { depth, batches }, Plan { slots, fills: slots, rounds })
    }

    /// The depth of the next temporary tree.
    #[inline]
    pub fn next_depth(&mut self) -> u32 {
        self.batches.pop_if(|(_, trees)| *trees == 0);
        let (depth, trees) = self.batches.last_mut().expect("one tree for each round");
        *trees -= 1;
        *depth
    }
}
