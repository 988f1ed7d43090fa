//! The set of pages that hold nothing.

use bitvec::vec::BitVec;

use super::address::PageId;

/// How many too-short runs a search passes before it prefers fresh pages, which bounds its time.
const PATIENCE: usize = 256;

/// Hands out the lowest pages first, so that the nursery keeps reusing memory that is in cache.
pub(crate) struct FreePages {
    /// One bit for each page that has ever been used, set if it is free now.
    free: BitVec,
    /// No page below this is free.
    lowest: usize,
    /// Where the last search for a run gave up, or found one.
    rover: usize,
    capacity: usize,
    used: usize,
}

impl FreePages {
    pub(crate) fn new(capacity: usize) -> Self {
        Self { free: BitVec::new(), lowest: 0, rover: 0, capacity, used: 0 }
    }

    /// The number of pages that have ever been used. They are the lowest ones.
    pub(crate) fn touched(&self) -> usize {
        self.free.len()
    }

    pub(crate) fn used(&self) -> usize {
        self.used
    }

    /// Takes `len` adjacent pages.
    pub(crate) fn take(&mut self, len: usize) -> Option<PageId> {
        self.lowest = self.next_free(self.lowest);
        if len == 1 && self.lowest < self.touched() {
            self.free.set(self.lowest, false);
            self.used += 1;
            return Some(PageId::new(self.lowest));
        }
        let start = self.find_run(len)?;
        self.free.resize(self.touched().max(start + len), false);
        self.free[start..start + len].fill(false);
        self.used += len;
        Some(PageId::new(start))
    }

    pub(crate) fn give(&mut self, start: PageId, len: usize) {
        let start = start.index();
        if len == 1 {
            self.free.set(start, true);
        } else {
            self.free[start..start + len].fill(true);
            self.rover = self.rover.min(start);
        }
        self.lowest = self.lowest.min(start);
        self.used -= len;
    }

    fn find_run(&mut self, len: usize) -> Option<usize> {
        let has_fresh = len <= self.capacity - self.touched();
        let (mut start, patience) = match has_fresh {
            true => (self.rover.max(self.lowest), PATIENCE),
            false => (self.lowest, usize::MAX),
        };
        for _ in 0..patience {
            start = self.next_free(start);
            let wanted = &self.free[start..self.touched().min(start + len)];
            match wanted.first_zero() {
                Some(taken) => start += taken,
                None => {
                    // A run at the very end goes on into fresh pages, and the search starts over.
                    self.rover = if wanted.len() < len { 0 } else { start };
                    return (len <= self.capacity - start).then_some(start);
                }
            }
        }
        self.rover = start;
        Some(self.touched())
    }

    /// The first free page at or after `from`, which may be the first fresh one.
    fn next_free(&self, from: usize) -> usize {
        const BITS: usize = usize::BITS as usize;
        let mut mask = usize::MAX << (from % BITS);
        for (index, word) in self.free.as_raw_slice().iter().enumerate().skip(from / BITS) {
            if word & mask != 0 {
                return self.touched().min(index * BITS + (word & mask).trailing_zeros() as usize);
            }
            mask = usize::MAX;
        }
        self.touched()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_reuse_gaps_and_respect_the_capacity() {
        let mut pages = FreePages::new(10);
        let taken: Vec<_> = (0..4).map(|_| pages.take(2).unwrap().0).collect();
        assert_eq!(taken, [0, 2, 4, 6]);
        pages.give(PageId(0), 2);
        pages.give(PageId(6), 2);
        assert_eq!(pages.take(5), None);
        assert_eq!(pages.take(4), Some(PageId(6)));
        assert_eq!(pages.take(1), Some(PageId(0)));
        assert_eq!(pages.take(2), None);
        assert_eq!(pages.used(), 9);
    }
}
