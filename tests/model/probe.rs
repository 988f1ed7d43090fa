//! Weak references and ephemerons, behind one interface.

use mmgc::{AnyGc, Ephemeron, Gc, Mutator, Opaque, Trace, Weak};

use crate::table::Link;

#[derive(Clone, Copy, Trace)]
pub enum Probe<'h> {
    /// Only for weighing.
    Blank,
    Weak(Weak<'h, Opaque>),
    Ephemeron(Ephemeron<'h, Opaque, Opaque>),
}

fn erase<'h>(object: Gc<'h, Opaque>) -> AnyGc<'h> {
    // SAFETY: it came from an `AnyGc`.
    unsafe { AnyGc::from_raw(Gc::as_ptr(object).cast()) }
}

impl<'h> Probe<'h> {
    pub fn new(mu: &Mutator<'h>, key: AnyGc<'h>, value: Link<'h>) -> Self {
        match value {
            None => Self::Weak(Weak::new(mu, key.as_gc())),
            Some(value) => Self::Ephemeron(Ephemeron::new(mu, key.as_gc(), value.as_gc())),
        }
    }

    /// The key, and an ephemeron's value.
    pub fn get(self, mu: &Mutator<'h>) -> Option<(AnyGc<'h>, Link<'h>)> {
        match self {
            Self::Blank => None,
            Self::Weak(weak) => weak.upgrade(mu).map(|key| (erase(key), None)),
            Self::Ephemeron(pair) => {
                pair.get(mu).map(|(key, value)| (erase(key), Some(erase(value))))
            }
        }
    }

    pub fn is_cleared(self) -> bool {
        match self {
            Self::Blank => true,
            Self::Weak(weak) => weak.is_cleared(),
            Self::Ephemeron(pair) => pair.is_cleared(),
        }
    }

    /// Identifies the cell behind it.
    pub fn cell(self) -> usize {
        // SAFETY: each is one initialised word.
        unsafe {
            match self {
                Self::Blank => 0,
                Self::Weak(weak) => std::mem::transmute_copy(&weak),
                Self::Ephemeron(pair) => std::mem::transmute_copy(&pair),
            }
        }
    }
}
