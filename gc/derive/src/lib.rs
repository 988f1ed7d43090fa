//! Derive macros for `mmgc`.
