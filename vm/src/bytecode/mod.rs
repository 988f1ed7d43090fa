//! Compiled code as plain data. It refers to no heap, and is not trusted until it is verified.

mod body;
mod instruction;
mod verify;

pub use body::{
    BlockArgument, Body, BodyKind, CallSite, Handler, HandlerKind, Keyword, KeywordRest, Literal,
    Parameters,
};
pub use instruction::{Flow, Instruction, Operand};
pub(crate) use verify::is_plain;
pub use verify::{VerifyError, verify};
