//! Records of 2–13 strings of 4–260 bytes, one in sixteen of which replaces an entry in a table.

use super::program::{Plan, digest_bytes, mix};
use super::random::Random;
use super::{Program, Roots, Size};
use crate::Probe;
use crate::memory::{Array, Memory};
use std::hint::black_box;

/// On average 7.5 strings of 132 bytes, each with a length and a pointer, and the record's own two.
const RECORD_BYTES: u64 = 15 * (132 + 16) / 2 + 16;

type Record<'h, M> = Array<'h, M, Array<'h, M, u8>>;

pub(crate) struct Cache(Random);

impl Cache {
    #[inline]
    fn record<'h, M: Memory<'h>>(&mut self, memory: M) -> Record<'h, M> {
        let strings = 2 + self.0.below(12);
        black_box(Array::from_fn(memory, strings, |_| {
            let len = 4 + self.0.below(257);
            Array::filled(memory, len, len as u8)
        }))
    }
}

impl Program for Cache {
    const USUAL: Size =
        Size { live_bytes: 100_000 * RECORD_BYTES, churn_bytes: 2_000_000 * RECORD_BYTES };

    type Kept<'h, M: Memory<'h>> = Record<'h, M>;

    fn new(size: Size) -> (Self, Plan) {
        let (slots, rounds) = (size.live_count(RECORD_BYTES), size.churn_count(RECORD_BYTES));
        (Self(Random::new()), Plan { slots, fills: slots, rounds })
    }

    fn fill<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        step: usize,
        _: impl Probe,
    ) {
        table[step].set(memory, Some(self.record(memory)));
    }

    fn round<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        _: impl Probe,
    ) -> u64 {
        let record = self.record(memory);
        let digest = digest_bytes(&record[0]);
        if self.0.below(16) == 0 {
            // SAFETY: only its slot points at a record, and records share no strings.
            unsafe { table[self.0.below(table.len())].evict(memory, record) };
        } else {
            // SAFETY: the record was never stored.
            unsafe { memory.discard(record) };
        }
        digest
    }

    fn digest<'h, M: Memory<'h>>(&self, record: Record<'h, M>, _: impl Probe) -> u64 {
        record.iter().map(|string| digest_bytes(string)).fold(0, mix)
    }
}
