//! The wrapper for host values, which the collector drops but does not look into.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::OsString;
use std::fmt;
use std::marker::PhantomData;
use std::mem::needs_drop;
use std::ops::Deref;
use std::path::PathBuf;

use crate::dependent::Charge;
use crate::space::Address;
use crate::{Meter, Mutator, Rebrand, Shape, Trace, Tracer};

/// Holds any `'static` value in a heap object: a `String`, a `File`, an `Rc`, a [`Root`](crate::Root).
///
/// A `&str` borrowed from a `String` does not point at the object that owns it, so the stack scan
/// could let the object be dropped under it. The value is therefore lent through a guard, which
/// keeps the object alive.
///
/// ```
/// use mmgc::{Owned, Trace};
///
/// #[derive(Trace)]
/// struct Module {
///     path: Owned<std::path::PathBuf>,
/// }
///
/// mmgc::Heap::new().mutate(|mu| {
///     let module = mu.alloc(Module { path: Owned::new("main.rb".into()) });
///     assert_eq!(module.path.borrow().extension().unwrap(), "rb");
/// });
/// ```
///
/// # What is charged
///
/// The value lies outside the heap. So that collection keeps pace with it, the heap is charged from
/// when the wrapper is allocated or rooted until it is dropped. The charge is the value's own size,
/// and what it owns besides:
///
/// | made by | is also charged for |
/// |---|---|
/// | [`new`](Self::new) | the buffer of a `String`, `Box<str>`, `PathBuf` or `OsString`, or of a `Vec`, `VecDeque` or boxed slice of primitive numbers, bare or directly inside a `RefCell`; **nothing for any other type**, even a struct of these |
/// | [`measured`](Self::measured) | all that a [`Trace`] value owns |
/// | [`with_size`](Self::with_size) | as much as you say |
/// | `From<Box<T>>` | nothing |
///
/// The amount is taken once. If the value grows, call [`set_size`](Self::set_size), or keep it in a
/// [`GcRefCell`](crate::GcRefCell) instead, which notices.
// The box keeps the value outside the heap. Inside it, a cell hidden in the value could be logged
// by address, and then moved by way of a `RefCell` with no barrier.
pub struct Owned<T: ?Sized + 'static> {
    value: Box<T>,
    charge: Charge,
}

impl<T> Owned<T> {
    /// Wraps `value`. Only the commonest buffers are [charged](Self#what-is-charged) this way.
    pub fn new(value: T) -> Self {
        let bytes = if needs_drop::<T>() { common_buffer_size(&value) } else { None };
        Self::with_size(value, bytes.unwrap_or(0))
    }

    /// Wraps `value`, and charges for all that it [owns](Trace::measure) now.
    pub fn measured(value: T) -> Self
    where
        T: Trace,
    {
        let bytes = Meter::total(&value);
        Self::with_size(value, bytes)
    }

    /// Wraps `value`, which owns `bytes` of memory besides its own size.
    pub fn with_size(value: T, bytes: usize) -> Self {
        Self::boxed(Box::new(value), bytes)
    }

    /// Unwraps a value that is not in the heap.
    pub fn into_inner(self) -> T {
        *self.value
    }
}

impl<T: ?Sized> Owned<T> {
    fn boxed(value: Box<T>, bytes: usize) -> Self {
        Self { charge: Charge::new(size_of_val::<T>(&value).saturating_add(bytes)), value }
    }

    /// Says that the value now owns `bytes` of memory besides its own size. It never collects.
    pub fn set_size(&self, mu: &Mutator<'_>, bytes: usize) {
        let bytes = size_of_val::<T>(&self.value).saturating_add(bytes);
        mu.change_charges(|ledger| self.charge.set(ledger, bytes));
    }

    /// Lends the value.
    #[inline]
    pub fn borrow(&self) -> OwnedRef<'_, T> {
        OwnedRef { value: &self.value, _owner: KeepAlive::new(self) }
    }
}

/// Takes over the box, so this is also the way to hold a `dyn` value or a slice.
impl<T: ?Sized> From<Box<T>> for Owned<T> {
    fn from(value: Box<T>) -> Self {
        Self::boxed(value, 0)
    }
}

impl<T: Default> Default for Owned<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

/// The size of `value`'s buffer, if its type is a common one. Inlining leaves only that type's case.
#[inline(always)]
fn common_buffer_size(value: &dyn Any) -> Option<usize> {
    macro_rules! try_type {
        ($size:expr => $($type:ty),*) => {$(
            if let Some(bytes) = size_as::<$type>(value, $size) {
                return Some(bytes);
            }
        )*};
    }
    macro_rules! try_buffers_of {
        ($($number:ty),*) => {
            try_type!(Meter::total => $(Vec<$number>, VecDeque<$number>, Box<[$number]>),*);
        };
    }
    try_type!(Meter::total => String, Box<str>);
    try_type!(PathBuf::capacity => PathBuf);
    try_type!(OsString::capacity => OsString);
    try_buffers_of!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64);
    None
}

/// Applies `size` to `value` if it is a `B`, or to its contents if it is a `RefCell<B>`.
#[inline(always)]
fn size_as<B: Any>(value: &dyn Any, size: fn(&B) -> usize) -> Option<usize> {
    match value.downcast_ref::<RefCell<B>>() {
        Some(cell) => Some(size(&*cell.try_borrow().ok()?)),
        None => value.downcast_ref().map(size),
    }
}

// SAFETY: a `'static` value holds no pointers, and this one is lent only through a guard.
unsafe impl<T: ?Sized> Trace for Owned<T> {
    const SHAPE: Shape = Shape::LEAF;

    #[inline(always)]
    fn trace(&self, _: &mut Tracer<'_>) {}

    #[inline]
    fn measure(&self, meter: &mut Meter<'_>) {
        meter.wrapper(&self.charge);
    }
}

// SAFETY: it has no brand.
unsafe impl<T: ?Sized> Rebrand<'_> for Owned<T> {
    type Branded = Self;
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Owned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.borrow().fmt(f)
    }
}

/// A borrow of an [`Owned`] value, which keeps the enclosing object alive.
pub struct OwnedRef<'b, T: ?Sized> {
    value: &'b T,
    _owner: KeepAlive<'b>,
}

impl<T: ?Sized> Deref for OwnedRef<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

/// Makes the compiler keep a pointer into an object, on the stack or in a register, until it drops.
pub(super) struct KeepAlive<'b>(Address, PhantomData<&'b ()>);

impl<'b> KeepAlive<'b> {
    #[inline(always)]
    pub(super) fn new<T>(part: &'b T) -> Self {
        Self(Address::of(part), PhantomData)
    }
}

impl Drop for KeepAlive<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: it is only a comment. To the compiler it uses the pointer and may read memory.
        unsafe { std::arch::asm!("/* {} */", in(reg) self.0.0, options(nostack, preserves_flags)) };
    }
}
