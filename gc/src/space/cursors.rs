//! The allocation fast path: a cache of one hole for each class in use.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::Space;
use super::address::Address;
use super::allocate::Window;
use super::class::Request;

const SLOTS: usize = 256;
/// How many slots past its own a class may settle in, before it evicts another.
const PROBES: usize = 4;

/// What is left of a [`Window`]: the rest of one hole, and the holes after it.
#[repr(align(64))]
pub(crate) struct Cursor {
    key: Cell<usize>,
    next: Cell<Address>,
    end: Cell<Address>,
    /// Bit `n` says that the `n`th cell from `end` is free.
    free: Cell<u64>,
    class: Cell<u32>,
    /// Whether the cursor is in the list of those that have held a window since the last flush.
    listed: Cell<bool>,
}

impl Cursor {
    #[inline(always)]
    fn bump(&self, size: usize) -> Option<Address> {
        let cell = self.next.get();
        (cell != self.end.get()).then(|| {
            self.next.set(cell + size);
            cell
        })
    }

    /// Takes a cell from the current hole, or else from the next.
    #[inline(always)]
    fn take(&self, size: usize) -> Option<Address> {
        self.bump(size).or_else(|| {
            let mut rest = Window { start: self.end.get(), free: self.free.get() };
            let hole = rest.next_hole(size)?;
            self.load(hole.start + size..hole.end, rest.free);
            Some(hole.start)
        })
    }

    #[inline(always)]
    fn load(&self, hole: Range<Address>, free: u64) {
        self.next.set(hole.start);
        self.end.set(hole.end);
        self.free.set(free);
    }

    fn flush(&self, space: &mut Space) {
        let (hole, free) = (self.next.get()..self.end.get(), self.free.get());
        if !hole.is_empty() || free != 0 {
            space.return_cells(hole, free);
        }
        self.load(Address::NULL..Address::NULL, 0);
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
            free: Cell::new(0),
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

    /// Takes a cell if its class has a cursor with one left.
    #[inline(always)]
    pub(crate) fn take(&self, request: Request) -> Option<Address> {
        self.slots[self.find(request)?].take(request.size)
    }

    #[inline(always)]
    fn find(&self, request: Request) -> Option<usize> {
        probes(request).find(|&index| self.slots[index].key.get() == request.key())
    }

    /// Takes a small cell from the page that its class is working through, or from a further page
    /// if `may_grow`.
    pub(crate) fn refill(
        &self,
        space: &mut Space,
        request: Request,
        may_grow: bool,
    ) -> Option<Address> {
        let index = self.find(request).unwrap_or_else(|| self.claim(space, request));
        let cursor = &self.slots[index];
        cursor.take(request.size).or_else(|| {
            let (hole, free) = space.take_cells(cursor.class.get(), may_grow)?;
            cursor.load(hole, free);
            if !cursor.listed.replace(true) {
                self.active.borrow_mut().push(index as u16);
            }
            cursor.bump(request.size)
        })
    }

    /// Gives the class a slot: its own unless another class is allocating there.
    #[cold]
    fn claim(&self, space: &mut Space, request: Request) -> usize {
        let idle = probes(request).find(|&index| !self.slots[index].listed.get());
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

#[inline(always)]
fn probes(request: Request) -> impl Iterator<Item = usize> {
    (0..PROBES).map(move |probe| (request.hash() + probe) % SLOTS)
}
