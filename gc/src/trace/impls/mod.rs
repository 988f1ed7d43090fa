//! `Trace`, `GcRoot` and `Rebrand` for the standard library.
//!
//! Shared ownership (`Rc`, `Arc`) is left out because it would report a pointer once per owner, and
//! interior mutability (`Cell`, `RefCell`, `OnceCell`, `Mutex`) is never `Trace` because it would
//! skip the barrier.

/// Implements `Rebrand` for a type by rebranding the parameters in brackets.
macro_rules! rebrand {
    ([$($param:ident),*] $from:ty => $to:ty) => {
        rebrand!([$($param),*] {} $from => $to);
    };
    ([$($param:ident),*] {$($other:tt)*} $from:ty => $to:ty) => {
        // SAFETY: each parameter is rebranded in turn, or else is `'static` or a constant.
        unsafe impl<'h, $($param: $crate::Rebrand<'h, Branded: Sized>,)* $($other)*>
            $crate::Rebrand<'h> for $from
        {
            type Branded = $to;
        }
    };
}

mod containers;
mod inline;
mod leaves;
mod roots;
