//! Renaming a type's heap lifetime, so that a value can be kept between entries to its heap.

/// Names `Self` with its brand replaced by `'h`.
///
/// [`Root`](crate::Root)s and [`AnyGc`](crate::AnyGc) need it. `#[derive(Trace)]` and
/// `#[derive(GcRoot)]` implement it; a type with a hand-written `Trace` uses `#[derive(Rebrand)]`,
/// and a trait object uses [`rebrand_dyn!`](crate::rebrand_dyn).
///
/// # Safety
///
/// `Branded` is `Self` with every lifetime that can brand a pointer replaced by `'h`, and no other
/// difference.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be kept between entries to the heap, because it does not implement `Rebrand`",
    note = "add `#[derive(Rebrand)]` beside a hand-written `Trace`; for a trait object use `rebrand_dyn!`"
)]
pub unsafe trait Rebrand<'h> {
    /// `Self` under the brand `'h`.
    type Branded: ?Sized + 'h;
}

/// Names `Self` as a root's type does. Every [`Rebrand`] type has it.
pub trait Unbranded: sealed::Sealed {
    /// `Self` with the placeholder brand `'static`.
    type Static: ?Sized;
}

mod sealed {
    pub trait Sealed {}
    impl<T: super::Rebrand<'static>> Sealed for T {}
}

impl<T: Rebrand<'static>> Unbranded for T {
    type Static = T::Branded;
}

/// Implements [`Rebrand`] for a trait object, so that a `Gc` to it can be rooted.
///
/// The trait has either no parameters or one lifetime, the brand.
///
/// ```
/// trait Shape {}
/// trait Callable<'h> {}
/// mmgc::rebrand_dyn!(Shape);
/// mmgc::rebrand_dyn!(Callable<'_>);
/// ```
#[macro_export]
macro_rules! rebrand_dyn {
    ($($name:ident)::+) => {
        // SAFETY: only the object's lifetime bound differs.
        unsafe impl<'a, 'h> $crate::Rebrand<'h> for dyn $($name)::+ + 'a {
            type Branded = dyn $($name)::+ + 'h;
        }
    };
    ($($name:ident)::+ <'_>) => {
        // SAFETY: only the brand and the object's lifetime bound differ.
        unsafe impl<'a, 'h> $crate::Rebrand<'h> for dyn $($name)::+<'a> + 'a {
            type Branded = dyn $($name)::+<'h> + 'h;
        }
    };
}
