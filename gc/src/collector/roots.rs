//! The table behind `Root` and `Registered` handles.
//!
//! Each handle's value lives in a heap object, and the table holds one pointer to it. A young
//! collection reads only the entries that are new. A major mark reads all of them, a chunk at a
//! time, and an entry that is released before its turn stays until then.

use std::ops::Range;

use crate::chunked::Chunked;
use crate::space::Address;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    Free {
        next: Option<u32>,
    },
    /// Made since the last young collection.
    Fresh(Address),
    Held(Address),
    /// Released, but part of the running mark's snapshot.
    Released(Address),
}

#[derive(Default)]
pub(crate) struct RootTable {
    entries: Chunked<Entry>,
    free: Option<u32>,
    /// Includes every fresh entry.
    fresh: Chunked<u32>,
    unscanned: Range<usize>,
    held: usize,
    /// With counting on, the objects of the old entries that have been removed.
    pub(super) released: Option<Chunked<Address>>,
}

impl RootTable {
    pub(crate) fn insert(&mut self, object: Address) -> u32 {
        let index = self.free.unwrap_or_else(|| {
            let index = u32::try_from(self.entries.len()).expect("a heap has at most 2^32 roots");
            self.entries.push(Entry::Free { next: None });
            self.free = Some(index);
            index
        });
        self.fresh.push(index);
        if let Entry::Free { next } =
            std::mem::replace(&mut self.entries[index as usize], Entry::Fresh(object))
        {
            self.free = next;
        }
        self.held += 1;
        index
    }

    pub(crate) fn remove(&mut self, index: u32) {
        self.held -= 1;
        if let (Some(released), Entry::Held(object)) =
            (&mut self.released, self.entries[index as usize])
        {
            _ = released.try_push(object);
        }
        match self.entries[index as usize] {
            Entry::Held(object) if self.unscanned.contains(&(index as usize)) => {
                self.entries[index as usize] = Entry::Released(object);
            }
            _ => self.free(index),
        }
    }

    fn free(&mut self, index: u32) {
        self.entries[index as usize] = Entry::Free { next: self.free.replace(index) };
    }

    pub(super) fn len(&self) -> usize {
        self.held
    }

    pub(super) fn fresh_len(&self) -> usize {
        self.fresh.len()
    }

    pub(super) fn holds(&self, index: u32, object: Address) -> bool {
        [Entry::Fresh(object), Entry::Held(object)].contains(&self.entries[index as usize])
    }

    /// Ages the fresh entries, passing each one's object to `visit`.
    pub(super) fn take_fresh(&mut self, mut visit: impl FnMut(Address)) {
        while let Some(index) = self.fresh.pop() {
            if let Entry::Fresh(object) = self.entries[index as usize] {
                self.entries[index as usize] = Entry::Held(object);
                visit(object);
            }
        }
    }

    pub(super) fn start_scan(&mut self) {
        self.unscanned = 0..self.entries.len();
    }

    /// The object of the snapshot's next entry, which is null if it has none.
    pub(super) fn scan(&mut self) -> Option<Address> {
        let index = self.unscanned.next()?;
        Some(match self.entries[index] {
            Entry::Held(object) => object,
            Entry::Released(object) => {
                self.free(index as u32);
                object
            }
            Entry::Free { .. } | Entry::Fresh(_) => Address::NULL,
        })
    }

    /// The object of every handle.
    pub(super) fn objects(&self) -> impl Iterator<Item = Address> {
        self.entries.iter().filter_map(|entry| match *entry {
            Entry::Fresh(object) | Entry::Held(object) => Some(object),
            Entry::Free { .. } | Entry::Released(_) => None,
        })
    }
}
