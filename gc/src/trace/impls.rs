//! `Trace`, `GcRoot` and `Rebrand` for the standard library.
