//! The allocation fast path: a cache of one hole for each class in use.

use std::cell::{Cell, RefCell};

use super::Space;
use super::address::Address;
use super::class::Request;

const SLOTS: usize = 256;
/// How many slots past its own a class may settle in, before it evicts another.
const PROBES: usize = 4;

/// The unallocated rest of a hole.
#[repr(align(32))]
pub(crate) struct Cursor {
    key: Cell<usize>,
    next: Cell<Address>,
    end: Cell<Address>,
    class: Cell<u32>,
    /// Whether the cursor is in the list of those that have held a hole since the last flush.
    listed: Cell<bool>,
}

impl Cursor {
    #[inline(always)]
    pub(crate) fn bump(&self, size: usize) -> Option<Address> {
        let cell = self.next.get();
        (cell != self.end.get()).then(|| {
            self.next.set(cell + size);
            cell
        })
    }

    fn flush(&self, space: &mut Space) {
        let (next, end) = (self.next.replace(Address::NULL), self.end.replace(Address::NULL));
        if next != end {
            space.return_hole(next, end);
        }
    }
}

pub(crate) struct Cursors {
    slots: [Cursor; SLOTS],
    active: RefCell<Vec<u16>>,
}

impl Cursors {
    pub(crate) fn new() -> Self {
        let empty = || Cursor {
            key: Cell::new(0),
            next: Cell::new(Address::NULL),
            end: Cell::new(Address::NULL),
            class: Cell::new(0),
            listed: Cell::new(false),
        };
        Self { slots: std::array::from_fn(|_| empty()), active: RefCell::default() }
    }

    /// Takes a cell if that needs only a bump.
    #[inline(always)]
    pub(crate) fn bump(&self, request: Request) -> Option<Address> {
        let cursor = &self.slots[request.hash() % SLOTS];
        if cursor.key.get() == request.key() { cursor.bump(request.size) } else { None }
    }

    /// Takes a small cell from the page that its class is working through, or from a further page
    /// if `may_grow`.
    #[inline(always)]
    pub(crate) fn refill(
        &self,
        space: &mut Space,
        request: Request,
        may_grow: bool,
    ) -> Option<Address> {
        let probes = (0..PROBES).map(|probe| (request.hash() + probe) % SLOTS);
        let found = probes.clone().find(|&index| self.slots[index].key.get() == request.key());
        let index = found.unwrap_or_else(|| self.claim(space, request));
        let cursor = &self.slots[index];
        cursor.bump(request.size).or_else(|| {
            let (start, end) = space.take_hole(cursor.class.get(), may_grow)?;
            cursor.next.set(start + request.size);
            cursor.end.set(end);
            if !cursor.listed.replace(true) {
                self.active.borrow_mut().push(index as u16);
            }
            Some(start)
        })
    }

    /// Gives the class a slot: its own unless another class is allocating there.
    #[cold]
    fn claim(&self, space: &mut Space, request: Request) -> usize {
        let mut probes = (0..PROBES).map(|probe| (request.hash() + probe) % SLOTS);
        let idle = probes.find(|&index| !self.slots[index].listed.get());
        let index = idle.unwrap_or(request.hash() % SLOTS);
        let cursor = &self.slots[index];
        cursor.flush(space);
        cursor.key.set(request.key());
        cursor.class.set(space.class_for(request));
        index
    }

    /// Returns every hole to the space, so that each page's frontier is exact.
    pub(crate) fn flush(&self, space: &mut Space) {
        for index in self.active.borrow_mut().drain(..) {
            let cursor = &self.slots[usize::from(index)];
            cursor.flush(space);
            cursor.listed.set(false);
        }
    }
}
