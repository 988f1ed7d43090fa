//! Pages and cells: allocating them, finding them from an address, and freeing them.
//!
//! The space knows nothing of roots or of when to collect. It keeps two invariants:
//!
//! - **Frontier.** A cell is allocated if it is old, or lies on a nursery page between the floor
//!   and the frontier. A page is therefore swept and has no doomed cells when it joins the nursery,
//!   and nothing on it is freed while it is there.
//! - **Armed.** After a young collection, every word of an old object that has cells is armed.

mod address;
mod allocate;
mod bitmap;
mod class;
mod cursors;
mod descriptor;
mod free_pages;
mod links;
mod page;
mod poison;
mod reclaim;
mod tables;
mod watch;

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::io;

pub(crate) use address::{Address, Extent, GRANULE, PAGE_SIZE, PageId, WORD};
pub(crate) use bitmap::{CellBitmap, SlotBitmap};
pub(crate) use class::Request;
use class::{Class, Grid};
pub(crate) use cursors::Cursors;
pub(crate) use descriptor::{Descriptor, SCAN_STEP};
use free_pages::FreePages;
pub(crate) use links::Link;
pub(crate) use page::Flags;
use page::{Kind, Page, Place};
pub(crate) use poison::{check_not_freed, unpoison};
pub(crate) use reclaim::Survival;
use tables::Memory;
pub(crate) use tables::{LARGEST_CAPACITY, Tables};
pub(crate) use watch::Watch;

use crate::chunked::Chunked;

/// Running totals, in bytes of whole cells.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    /// Handed out since the last young collection.
    pub(crate) young: usize,
    pub(crate) old: usize,
    /// Dead, and waiting for `Drop`.
    pub(crate) doomed: usize,
    /// Ever handed out, up to the last young collection.
    pub(crate) retired: u64,
    pub(crate) promoted: u64,
    /// Ever freed by sweeping.
    pub(crate) swept: u64,
    /// Ever freed by counting.
    pub(crate) reaped: u64,
}

impl Usage {
    pub(crate) fn allocated(&self) -> u64 {
        self.retired + self.young as u64
    }
}

pub(crate) struct Space {
    pub(crate) tables: Tables,
    pub(crate) usage: Usage,
    free: FreePages,
    classes: Vec<Class>,
    class_by_key: HashMap<usize, u32, BuildHasherDefault<DefaultHasher>>,
    nursery: Vec<PageId>,
    dropping: VecDeque<PageId>,
    /// Objects that are to be freed when their pages leave the nursery.
    reaped_in_nursery: Chunked<Address>,
    /// The parity of swept pages: see [`Page::parity`].
    parity: bool,
    /// The pages that the sweep has yet to visit.
    unswept: std::ops::Range<usize>,
    /// The number of watches.
    watched: usize,
    /// Whether a huge object is armed when it is made. Counting needs every young slot quiet.
    arms_at_birth: bool,
    /// Hand out one cell at a time, and delay the reuse of freed ones.
    stress: bool,
    /// Whether cells are handed out one at a time, so that every allocation polls the collector.
    pub(crate) single_cells: bool,
    _memory: Memory,
}

impl Space {
    pub(crate) fn new(capacity: Option<usize>, stress: bool, counting: bool) -> io::Result<Self> {
        let memory = Memory::new(capacity)?;
        Ok(Self {
            tables: memory.tables,
            usage: Usage::default(),
            free: FreePages::new(memory.tables.extent.len / PAGE_SIZE),
            classes: Vec::new(),
            class_by_key: HashMap::default(),
            nursery: Vec::new(),
            dropping: VecDeque::new(),
            reaped_in_nursery: Chunked::default(),
            parity: false,
            unswept: 0..0,
            watched: 0,
            arms_at_birth: !counting,
            stress,
            single_cells: stress,
            _memory: memory,
        })
    }

    /// The bytes of the pages that hold objects.
    pub(crate) fn occupied_bytes(&self) -> usize {
        self.free.used() * PAGE_SIZE
    }

    /// The part of the heap that has ever held an object.
    pub(crate) fn touched(&self) -> Extent {
        Extent { start: self.tables.extent.start, len: self.free.touched() * PAGE_SIZE }
    }

    /// The start of the cell that holds `address`, whether it is allocated or not.
    #[inline]
    pub(crate) fn cell_at(&self, address: Address) -> Option<Address> {
        if !self.touched().contains(address) {
            return None;
        }
        let page = self.tables.page_of(address);
        let offset = address.page_offset() as u32;
        let behind = match page.kind.get() {
            Kind::Free => return None,
            Kind::Small => (offset % u32::from(page.cell_size.get())) as usize,
            Kind::Large => offset as usize,
            Kind::Tail => offset as usize + page.link.get() as usize * PAGE_SIZE,
        };
        Some(Address(address.0 - behind))
    }

    /// The object that holds `address`, unless its cell is free or dead. Needs exact frontiers.
    #[inline]
    pub(crate) fn object_at(&self, address: Address) -> Option<Address> {
        let cell = self.cell_at(address)?;
        let page = self.tables.page_of(cell);
        let offset = cell.page_offset();
        let allocated = if self.tables.old.get(cell) {
            !(self.is_condemned(cell) || page.has(Flags::REAPED) && self.tables.doomed.get(cell))
        } else {
            page.place.get() == Place::Nursery
                && (usize::from(page.floor.get())..page.frontier.get().into()).contains(&offset)
        };
        allocated.then_some(cell)
    }

    /// Whether the last mark has found `object` dead, though it has yet to be swept.
    #[inline]
    pub(crate) fn is_condemned(&self, object: Address) -> bool {
        !self.is_swept(self.tables.page_of(object)) && self.tables.white.get(object)
    }

    #[inline(always)]
    fn is_swept(&self, page: &Page) -> bool {
        page.parity.get() == self.parity
    }

    #[inline(always)]
    fn class_of(&self, page: &Page) -> Option<&Class> {
        (page.kind.get() == Kind::Small).then(|| &self.classes[page.link.get() as usize])
    }

    #[inline(always)]
    fn grid(&self, page: &Page) -> &Grid {
        self.class_of(page).map_or(&Grid::LARGE, |class| &class.grid)
    }

    /// The pages that are small or head a large object.
    fn pages_in_use(&self) -> impl Iterator<Item = PageId> + use<> {
        let pages = self.tables.pages;
        let ids = (0..self.free.touched()).map(PageId::new);
        ids.filter(move |&id| matches!(pages[id].kind.get(), Kind::Small | Kind::Large))
    }

    /// The bytes of all old cells, counted afresh from the bitmap.
    pub(crate) fn recount_old_bytes(&self) -> usize {
        let bytes = |id| {
            let old = self.tables.old.page(self.tables.extent.page_start(id)).get();
            bitmap::count(&old) * self.tables.pages[id].object_size()
        };
        self.pages_in_use().map(bytes).sum()
    }
}
