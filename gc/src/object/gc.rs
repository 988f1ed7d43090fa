//! The pointer to a heap object.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;

use crate::mutator::Brand;
use crate::space::{Address, check_not_freed};
use crate::{Rebrand, Shape, Trace, Tracer};

/// A pointer to an object in the heap that `'h` brands. Objects never move.
///
/// It is one word, as is `Option<Gc>`; only a pointer to a `dyn` object takes two. Like `Rc`, it
/// compares, hashes and prints as its target does. For identity, use [`Gc::ptr_eq`] or
/// [`Gc::erase`].
#[repr(transparent)]
pub struct Gc<'h, T: ?Sized> {
    pointer: NonNull<T>,
    /// Invariant in `T` too, so that the type which `erase` checks is the type that was allocated.
    brand: PhantomData<(Brand<'h>, *mut T)>,
}

static_assertions::assert_eq_size!(Option<Gc<'static, [u64; 9]>>, usize);
static_assertions::assert_not_impl_any!(Gc<'static, u8>: Send, Sync);

impl<'h, T: ?Sized> Gc<'h, T> {
    /// A reference to the object that lasts for the whole entry. It keeps the object alive just as
    /// the pointer would.
    #[inline(always)]
    #[track_caller]
    #[expect(clippy::should_implement_trait, reason = "`AsRef` cannot return `&'h T`")]
    pub fn as_ref(self) -> &'h T {
        // SAFETY: an object is not freed while the program can reach it.
        unsafe {
            check_not_freed(self.address());
            self.pointer.as_ref()
        }
    }

    /// The object's address.
    #[inline(always)]
    pub fn as_ptr(this: Self) -> *const T {
        this.pointer.as_ptr()
    }

    /// Undoes [`Gc::as_ptr`].
    ///
    /// # Safety
    ///
    /// `pointer` came from `as_ptr`, for an object of type `T` that is still alive in the heap that
    /// `'h` brands.
    #[inline(always)]
    pub unsafe fn from_raw(pointer: *const T) -> Self {
        // SAFETY: an object's address is not null.
        Self { pointer: unsafe { NonNull::new_unchecked(pointer.cast_mut()) }, brand: PhantomData }
    }

    /// Whether both point at the same object, whatever their types or vtables.
    #[inline(always)]
    pub fn ptr_eq<U: ?Sized>(this: Self, other: Gc<'h, U>) -> bool {
        this.address() == other.address()
    }

    /// The work of [`unsize!`](crate::unsize).
    ///
    /// # Safety
    ///
    /// `pointer` is the first argument's, after a coercion.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn __unsize<U: ?Sized>(_: Self, pointer: *const U) -> Gc<'h, U> {
        // Plain subtyping would get round the pointer's invariance.
        const {
            assert!(
                size_of::<*const U>() > size_of::<usize>(),
                "`unsize!` makes a pointer to a `dyn` object or a slice"
            )
        };
        // SAFETY: it is the same object, seen through a vtable or a length.
        unsafe { Gc::from_raw(pointer) }
    }

    #[inline(always)]
    pub(crate) fn address(self) -> Address {
        Address::of(self.pointer.as_ptr())
    }
}

/// Turns a `Gc<T>` into a `Gc<dyn Trait>`. The trait needs no supertrait.
///
/// ```
/// use std::fmt::Display;
///
/// mmgc::Heap::new().mutate(|mu| {
///     let shown = mmgc::unsize!(mu.alloc(42) => dyn Display);
///     assert_eq!(shown.to_string(), "42");
/// });
/// ```
///
/// It does nothing but unsize:
///
/// ```compile_fail,E0080
/// mmgc::Heap::new().mutate(|mu| drop(mmgc::unsize!(mu.alloc(42_u8) => u8)));
/// ```
#[macro_export]
macro_rules! unsize {
    ($gc:expr => $target:ty) => {{
        let gc = $gc;
        let thin = $crate::Gc::as_ptr(gc);
        let pointer: *const $target = thin;
        // SAFETY: the only coercions between raw pointers are unsizing ones.
        unsafe { $crate::Gc::__unsize(gc, pointer) }
    }};
}

impl<T: ?Sized> Clone for Gc<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Gc<'_, T> {}

impl<T: ?Sized> Deref for Gc<'_, T> {
    type Target = T;

    #[inline(always)]
    #[track_caller]
    fn deref(&self) -> &T {
        // SAFETY: an object is not freed while the program can reach it.
        unsafe {
            check_not_freed(self.address());
            self.pointer.as_ref()
        }
    }
}

// SAFETY: it reports its one pointer. A thin one is laid out as that pointer.
unsafe impl<T: ?Sized> Trace for Gc<'_, T> {
    const SHAPE: Shape = match size_of::<Self>() == size_of::<usize>() {
        true => Shape::POINTER,
        false => Shape::LEAF.somewhere(Shape::POINTER),
    };

    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        tracer.push(self.address());
    }
}

// SAFETY: only the brands differ.
unsafe impl<'h, T: ?Sized + Rebrand<'h>> Rebrand<'h> for Gc<'_, T> {
    type Branded = Gc<'h, T::Branded>;
}

impl<T: ?Sized + PartialEq> PartialEq for Gc<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: ?Sized + Eq> Eq for Gc<'_, T> {}

impl<T: ?Sized + PartialOrd> PartialOrd for Gc<'_, T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (**self).partial_cmp(other)
    }
}

impl<T: ?Sized + Ord> Ord for Gc<'_, T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl<T: ?Sized + Hash> Hash for Gc<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Gc<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: ?Sized + fmt::Display> fmt::Display for Gc<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<T: ?Sized> fmt::Pointer for Gc<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pointer.cast::<()>().fmt(f)
    }
}
