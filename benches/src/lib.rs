//! Allocation workloads, each written once and run on mmgc and on its peers.
//!
//! A [`Job`] names a [`Workload`], a [`Backend`] and a [`Size`]. Running it gives an [`Outcome`],
//! whose checksum is the same on every backend.

mod backends;
pub mod harness;
mod job;
mod memory;
mod stalls;
mod usage;
mod workloads;

pub use backends::Backend;
pub use job::{Counting, Job, Outcome, Probe};
pub use stalls::{StallLog, Stalls};
pub use usage::{Usage, mib};
pub use workloads::{Size, Workload};
