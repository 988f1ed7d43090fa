//! Finding the objects that words of unknown type point at.

use std::ops::Range;

use super::Collector;
use crate::os::{StackWords, read_word};
use crate::space::{Address, WORD};
use crate::trace::Tracer;

/// The roots that exist only while the program is inside `run`.
pub(crate) struct Transient<'t> {
    pub(crate) stack: &'t StackWords<'t>,
    /// Readable ranges, such as the chunks of scratch arenas.
    pub(crate) ranges: &'t [Range<usize>],
    /// The value that is being allocated, which may keep pointers outside the stack.
    pub(crate) pending: &'t dyn Fn(&mut Tracer<'_>),
}

impl Collector {
    /// Lists the objects that the transient roots point at, for the next collection to start from.
    pub(crate) fn pin(&mut self, transient: Option<&Transient<'_>>) {
        let (space, pinned) = (&self.space, &mut self.pinned);
        pinned.clear();
        let Some(transient) = transient else { return };
        let (mask, touched) = (self.config.pointer_mask, space.touched());
        transient.stack.for_each(|word| {
            let before = Address((word & mask).wrapping_sub(1));
            if !touched.contains(before) && word & mask != touched.start.0 {
                return;
            }
            // Optimised loops keep only a pointer to the end of what they walk. In the heap such
            // pointers do not count, or each object would keep its neighbour.
            let (inside, ending) = (space.object_at(before + 1), space.object_at(before));
            pinned.extend(inside);
            pinned.extend(ending.filter(|_| ending != inside));
        });
        for range in transient.ranges {
            let words = (range.start.next_multiple_of(WORD)..range.end.saturating_sub(WORD - 1))
                .step_by(WORD);
            // SAFETY: the range is readable.
            let words = words.map(|word| unsafe { read_word(word) });
            pinned.extend(words.filter_map(|word| space.object_at(Address(word & mask))));
        }
        let mut keep = |edges: &[Address]| pinned.extend_from_slice(edges);
        Tracer::collect(&mut self.marker.edges, &mut keep, transient.pending);
    }
}
