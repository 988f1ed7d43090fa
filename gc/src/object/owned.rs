//! The wrapper for host values, which the collector drops but does not look into.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::space::Address;
use crate::{Rebrand, Shape, Trace, Tracer};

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
// The box keeps the value outside the heap. Inside it, a cell hidden in the value could be logged
// by address, and then moved by way of a `RefCell` with no barrier.
#[derive(Default)]
pub struct Owned<T: ?Sized + 'static>(Box<T>);

impl<T> Owned<T> {
    /// Wraps `value`.
    pub fn new(value: T) -> Self {
        Self(Box::new(value))
    }

    /// Unwraps a value that is not in the heap.
    pub fn into_inner(self) -> T {
        *self.0
    }
}

impl<T: ?Sized> Owned<T> {
    /// Lends the value.
    #[inline]
    pub fn borrow(&self) -> OwnedRef<'_, T> {
        OwnedRef { value: &self.0, _owner: KeepAlive::new(self) }
    }
}

/// Takes over the box, so this is also the way to hold a `dyn` value or a slice.
impl<T: ?Sized> From<Box<T>> for Owned<T> {
    fn from(value: Box<T>) -> Self {
        Self(value)
    }
}

// SAFETY: a `'static` value holds no pointers, and this one is lent only through a guard.
unsafe impl<T: ?Sized> Trace for Owned<T> {
    const SHAPE: Shape = Shape::LEAF;

    #[inline(always)]
    fn trace(&self, _: &mut Tracer<'_>) {}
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
