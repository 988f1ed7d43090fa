//! One long linked list that all survives: no young object dies, and marking has one pointer to follow.

use super::program::{Plan, mix};
use super::{Program, Roots, Size, forest, trees};
use crate::Probe;
use crate::memory::{Memory, Ptr, object};

const LINK_BYTES: u64 = 16;
const USUAL_BYTES: u64 = 10_000_000 * LINK_BYTES;
const TEMPORARY_DEPTH: u32 = 3;
const ROUND_BYTES: u64 = trees::NODE_BYTES * forest::nodes(TEMPORARY_DEPTH);

object! {
    pub(crate) struct Link<'h, M> {
        id: u64,
        next: Option<Ptr<'h, M, Link<'h, M>>>,
    }
}

pub(crate) struct List;

impl Program for List {
    const USUAL: Size = Size { live_bytes: USUAL_BYTES, churn_bytes: 4 * USUAL_BYTES };

    type Kept<'h, M: Memory<'h>> = Ptr<'h, M, Link<'h, M>>;

    fn new(size: Size) -> (Self, Plan) {
        let (fills, rounds) = (size.live_count(LINK_BYTES), size.churn_count(ROUND_BYTES));
        (Self, Plan { slots: 1, fills, rounds })
    }

    fn fill<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        step: usize,
        _: impl Probe,
    ) {
        let head = Ptr::new(memory, Link { id: step as u64, next: table[0].get() });
        table[0].set(memory, Some(head));
    }

    /// Makes garbage beside the finished list, so that a cycle under way can end.
    fn round<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        _: Roots<'h, M, Self>,
        probe: impl Probe,
    ) -> u64 {
        // SAFETY: a round makes nothing else.
        unsafe { trees::temporary(memory, TEMPORARY_DEPTH, probe) }
    }

    fn digest<'h, M: Memory<'h>>(&self, head: Self::Kept<'h, M>, probe: impl Probe) -> u64 {
        std::iter::successors(Some(head), |link| link.next).fold(0, |checksum, link| {
            probe.tick();
            mix(checksum, link.id)
        })
    }
}
