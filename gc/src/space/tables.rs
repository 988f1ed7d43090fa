//! The division of a heap's one address reservation into pages and side tables.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::address::{Address, Extent, GRANULE, PAGE_SIZE, WORD};
use super::bitmap::{CellBitmap, SlotBitmap};
use super::links::Annex;
use super::page::{Page, PageTable};
use crate::os::Reservation;

/// Heap sizes are multiples of this, and tables are aligned to it, whatever the OS page size.
const STEP: usize = 1 << 20;
const LARGEST_DEFAULT: usize = 256 << 30;
/// The n-th live heap gets an n-th of this. With side tables, a hundred thousand heaps then take
/// about 35 TiB of the 128 TiB that a process has.
const SHARED_ADDRESS_SPACE: usize = 2 << 40;
/// Page numbers are 32 bits.
pub(crate) const LARGEST_CAPACITY: usize = 16 << 40;

static LIVE_HEAPS: AtomicUsize = AtomicUsize::new(0);

/// Views of the reservation. They are valid as long as the [`Memory`] that they came from.
#[derive(Clone, Copy)]
pub(crate) struct Tables {
    pub(crate) extent: Extent,
    pub(crate) pages: PageTable,
    /// Cells that have survived a young collection.
    pub(crate) old: CellBitmap,
    /// Old cells that the current or next major mark has yet to reach.
    pub(crate) white: CellBitmap,
    /// Dead cells whose `Drop` has yet to run. While one is still old, it has been reaped but not
    /// yet freed.
    pub(crate) doomed: CellBitmap,
    /// Words of old objects that the barrier has not logged. All others are quiet.
    pub(crate) armed: SlotBitmap,
    /// Cells that may be the key of a link.
    pub(crate) keyed: CellBitmap,
    /// Cells that are watched, for each kind of watch.
    pub(crate) watched: [CellBitmap; 2],
    /// An annex for each page.
    pub(crate) annexes: Address,
    /// A byte for each granule, for reference counting.
    pub(crate) counts: Address,
    /// Room for one grey-stack entry for each possible object, so that marking cannot run out.
    pub(crate) grey_stack: Address,
}

pub(crate) struct Memory {
    pub(crate) tables: Tables,
    _reservation: Reservation,
}

impl Memory {
    /// Reserves room for `capacity` bytes of objects or, by default, for as many as is reasonable.
    pub(crate) fn new(capacity: Option<usize>) -> io::Result<Self> {
        if let Some(capacity) = capacity {
            return Self::reserve(capacity.next_multiple_of(STEP));
        }
        let mut capacity =
            LARGEST_DEFAULT.min(SHARED_ADDRESS_SPACE / (LIVE_HEAPS.load(Relaxed) + 1));
        loop {
            match Self::reserve(capacity.next_multiple_of(STEP)) {
                Err(_) if capacity > STEP => capacity -= capacity / 8,
                result => return result,
            }
        }
    }

    fn reserve(capacity: usize) -> io::Result<Self> {
        let mut len = 0;
        let offsets = [
            1,
            PAGE_SIZE / size_of::<Page>(),
            CellBitmap::RATIO,
            CellBitmap::RATIO,
            CellBitmap::RATIO,
            SlotBitmap::RATIO,
            CellBitmap::RATIO,
            CellBitmap::RATIO,
            CellBitmap::RATIO,
            PAGE_SIZE / size_of::<Annex>(),
            GRANULE,
            GRANULE / WORD,
        ]
        .map(|ratio| {
            let offset = len;
            len += (capacity / ratio).next_multiple_of(STEP / 16);
            offset
        });
        let reservation = Reservation::new(len, STEP)?;
        let [
            start,
            pages,
            old,
            white,
            doomed,
            armed,
            keyed,
            finalize,
            report,
            annexes,
            counts,
            grey_stack,
        ] = offsets.map(|offset| Address(reservation.start() + offset));
        let extent = Extent { start, len: capacity };
        // SAFETY: each table has its own zeroed part of the reservation, of the size it needs.
        let tables = unsafe {
            Tables {
                extent,
                pages: PageTable::new(pages),
                old: CellBitmap::new(old, extent),
                white: CellBitmap::new(white, extent),
                doomed: CellBitmap::new(doomed, extent),
                armed: SlotBitmap::new(armed, extent),
                keyed: CellBitmap::new(keyed, extent),
                watched: [finalize, report].map(|table| CellBitmap::new(table, extent)),
                annexes,
                counts,
                grey_stack,
            }
        };
        LIVE_HEAPS.fetch_add(1, Relaxed);
        Ok(Self { tables, _reservation: reservation })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        LIVE_HEAPS.fetch_sub(1, Relaxed);
    }
}

impl Tables {
    /// The record of the page that holds `address`, which is inside the heap.
    #[inline(always)]
    pub(crate) fn page_of(&self, address: Address) -> &Page {
        &self.pages[self.extent.page_of(address)]
    }
}
