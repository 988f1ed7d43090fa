//! What a page knows about the type of its objects, which have no header of their own.

use std::any::{TypeId, type_name};
use std::mem::needs_drop;

use super::address::{Address, PAGE_SIZE};
use crate::trace::{Shape, Trace, Tracer};

/// How many bytes of a long object are traced at a time.
pub(crate) const SCAN_STEP: usize = 2048;

/// Traces part of an object, from a byte offset that is zero or was returned before. Returns the
/// offset to go on from, which is inside the object and a multiple of two, or zero at the end.
pub(crate) type Scan = unsafe fn(Address, usize, &mut Tracer<'_>) -> usize;

/// The alignment leaves the low bits of its address free for a size class.
#[repr(align(64))]
pub(crate) struct Descriptor {
    /// For a type of plain layout, a bit for each word that is null or a pointer. Otherwise zero.
    pub(crate) slots: u64,
    pub(crate) has_pointers: bool,
    pub(crate) has_cells: bool,
    scan: Scan,
    pub(crate) drop: Option<unsafe fn(Address)>,
    pub(crate) type_id: fn() -> TypeId,
    pub(crate) type_name: fn() -> &'static str,
}

impl Descriptor {
    /// The descriptor of `T`. One type may have several, so the address is no type id.
    #[inline(always)]
    pub(crate) const fn of<T: Trace>() -> &'static Self {
        const {
            let drop = if needs_drop::<T>() { Some(drop_value::<T> as _) } else { None };
            &Self::new::<T>(T::SHAPE, scan_value::<T>, drop)
        }
    }

    pub(crate) const fn new<T>(shape: Shape, scan: Scan, drop: Option<unsafe fn(Address)>) -> Self {
        assert!(align_of::<T>() <= PAGE_SIZE, "a heap object's alignment is at most 16 KiB");
        assert!(
            !shape.is_owning(),
            "this type lends out memory that it owns outside the heap, as `String` and `Vec` do: \
             put it in an `Owned` or a `GcRefCell`, whose guards keep the object alive"
        );
        Self {
            slots: match shape.plain_slots() {
                Some(slots) => slots,
                None => 0,
            },
            has_pointers: shape.has_pointers(),
            has_cells: shape.has_cells(),
            scan,
            drop,
            type_id: typeid::of::<T>,
            type_name: type_name::<T>,
        }
    }

    /// Traces one step of `object`: see [`Scan`].
    ///
    /// # Safety
    ///
    /// `object` is an allocated object with this descriptor.
    #[inline(always)]
    pub(crate) unsafe fn scan(
        &self,
        object: Address,
        from: usize,
        tracer: &mut Tracer<'_>,
    ) -> usize {
        // SAFETY: the caller's promise.
        unsafe { (self.scan)(object, from, tracer) }
    }

    /// Traces the whole of `object`.
    ///
    /// # Safety
    ///
    /// As for [`scan`](Self::scan).
    pub(crate) unsafe fn scan_all(&self, object: Address, tracer: &mut Tracer<'_>) {
        let mut from = 0;
        loop {
            // SAFETY: the caller's promise.
            from = unsafe { self.scan(object, from, tracer) };
            if from == 0 {
                return;
            }
        }
    }
}

unsafe fn scan_value<T: Trace>(object: Address, _: usize, tracer: &mut Tracer<'_>) -> usize {
    // SAFETY: the descriptor belongs to an object of type `T`.
    unsafe { &*object.pointer::<T>() }.trace(tracer);
    0
}

unsafe fn drop_value<T>(object: Address) {
    // SAFETY: the descriptor belongs to an object of type `T`, which is dropped once.
    unsafe { object.pointer::<T>().drop_in_place() }
}
