//! Six allocation workloads, each written once and run on mmgc and on its peers.
//!
//! A [`Job`] names a [`Workload`], a [`Backend`] and a [`Size`]. Running it gives an [`Outcome`],
//! whose checksum is the same on every backend.

mod backends;
mod job;
mod memory;
mod usage;
mod workloads;

pub use backends::Backend;
pub use job::{Job, Outcome, Probe};
pub use usage::Usage;
pub use workloads::{Size, Workload};
