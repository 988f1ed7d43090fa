//! The backends that mmgc is measured against.

pub(super) mod arena;
pub(super) mod boehm;
pub(super) mod boehm_lifetimes;
pub(super) mod bump;
pub(super) mod malloc;
mod raw;
