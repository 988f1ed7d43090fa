//! A small Ruby VM on the `mmgc` collector.

pub mod bytecode;
pub mod compiler;

mod builtins;
mod interpreter;
mod model;
mod runtime;
