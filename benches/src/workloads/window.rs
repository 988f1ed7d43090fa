//! A stream of 1 KiB messages, of which the newest stay alive in one array.

use super::program::{Plan, digest_bytes};
use super::{Program, Roots, Size};
use crate::Probe;
use crate::memory::{Array, Memory};

const MESSAGE_LEN: usize = 1024;
/// The text, its length and its slot.
const MESSAGE_BYTES: u64 = MESSAGE_LEN as u64 + 16;

pub(crate) struct Window {
    oldest: usize,
    sent: u64,
}

impl Program for Window {
    const USUAL: Size =
        Size { live_bytes: 200_000 * MESSAGE_BYTES, churn_bytes: 4_000_000 * MESSAGE_BYTES };

    type Kept<'h, M: Memory<'h>> = Array<'h, M, u8>;

    fn new(size: Size) -> (Self, Plan) {
        let (slots, rounds) = (size.live_count(MESSAGE_BYTES), size.churn_count(MESSAGE_BYTES));
        (Self { oldest: 0, sent: 0 }, Plan { slots, fills: slots, rounds })
    }

    fn fill<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        _: usize,
        probe: impl Probe,
    ) {
        self.round(memory, table, probe);
    }

    #[inline]
    fn round<'h, M: Memory<'h>>(
        &mut self,
        memory: M,
        table: Roots<'h, M, Self>,
        _: impl Probe,
    ) -> u64 {
        let message = Array::filled(memory, MESSAGE_LEN, (self.sent % 251) as u8);
        // SAFETY: only its slot points at a message.
        unsafe { table[self.oldest].evict(memory, message) };
        self.oldest = if self.oldest + 1 == table.len() { 0 } else { self.oldest + 1 };
        self.sent += 1;
        digest_bytes(&message)
    }

    fn digest<'h, M: Memory<'h>>(&self, message: Array<'h, M, u8>, _: impl Probe) -> u64 {
        digest_bytes(&message)
    }
}
