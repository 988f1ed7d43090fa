//! One huge array of pointers, overwritten at random: every store puts a young object in an old slot.

use super::program::Plan;
use super::random::Random;
use super::{Program, Roots, Size};
use crate::Probe;
use crate::memory::{Memory, Ptr};

const OBJECT_BYTES: u64 = 16;
/// An object and its slot.
const ENTRY_BYTES: u64 = OBJECT_BYTES + 8;
const USUAL_SLOTS: u64 = 50_000_000;

pub(crate) struct Scatter(Random);

impl Program for Scatter {
    /// The churn equals the live data, so that a major cycle falls among the random stores.
    const USUAL: Size =
        Size { live_bytes: USUAL_SLOTS * ENTRY_BYTES, churn_bytes: USUAL_SLOTS * ENTRY_BYTES };

    type Kept<'h, M: Memory<'h>> = Ptr<'h, M, [u64; 2]>;

    fn new(size: Size) -> (Self, Plan) {
        let (slots, rounds) = (size.live_count(ENTRY_BYTES), size.churn_count(OBJECT_BYTES));
        (Self(Random::new()), Plan { slots, fills: slots, rounds })
    }

    fn fill<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        step: usize,
        _: impl Probe,
    ) {
        table[step].set(memory, Some(Ptr::new(memory, [step as u64, 0])));
    }

    fn round<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        _: impl Probe,
    ) -> u64 {
        let (index, stamp) = (self.0.below(table.len()), self.0.next());
        // SAFETY: only its slot points at an object.
        unsafe { table[index].evict(memory, Ptr::new(memory, [index as u64, stamp])) };
        stamp
    }

    fn digest<'h, M: Memory<'h>>(&self, object: Self::Kept<'h, M>, _: impl Probe) -> u64 {
        object[0] ^ object[1]
    }
}
