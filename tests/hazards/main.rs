//! Ways in which collectors have failed their users, each as a test.
//!
//! Run them with `--profile lto` too: the optimiser decides what the conservative scan can see.

mod deferral;
mod exhaustion;
mod interleaving;
mod objects;
mod panics;
mod process;
mod roots;
mod scanning;
mod settings;
mod sizing;
mod support;
