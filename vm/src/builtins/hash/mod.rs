//! `Hash`'s native methods.

mod access;
mod compare;
mod convert;
mod copy;
mod cursor;

use crate::runtime::Context;

pub(super) fn install(cx: &Context<'_>) {
    access::install(cx);
    compare::install(cx);
    convert::install(cx);
    copy::install(cx);
    cursor::install(cx);
}
