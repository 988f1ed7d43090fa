//! Comparing and hashing whole hashes. The order of their entries does not count.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::builtins::collection::Equality;
use crate::model::{Block, Hash, HashData, Symbol, Value};
use crate::runtime::{Context, Outcome};

pub(super) fn install(cx: &Context<'_>) {
    let hash = cx.classes.hash;
    cx.define(hash, "==", 1, |cx, receiver, arguments, _| {
        matches(cx, Equality::Equal, receiver, arguments[0])
    });
    cx.define(hash, "eql?", 1, |cx, receiver, arguments, _| {
        matches(cx, Equality::Eql, receiver, arguments[0])
    });
    cx.define(hash, "<=", 1, |cx, receiver, arguments, _| is_subset(cx, receiver, arguments[0], 0));
    cx.define(hash, "<", 1, |cx, receiver, arguments, _| is_subset(cx, receiver, arguments[0], 1));
    cx.define(hash, ">=", 1, |cx, receiver, arguments, _| is_subset(cx, arguments[0], receiver, 0));
    cx.define(hash, ">", 1, |cx, receiver, arguments, _| is_subset(cx, arguments[0], receiver, 1));
    cx.define(hash, "hash", 0, hash_code);
}

/// Whether every entry of `part` is in `whole`.
fn is_within<'h>(
    cx: &Context<'h>,
    equality: Equality,
    part: Hash<'h>,
    whole: Hash<'h>,
) -> Outcome<'h, bool> {
    for (key, value) in part.iter() {
        match cx.hash_get(whole, key)? {
            Some(other)
                if cx.elements_match(equality, (part.into(), whole.into()), value, other)? => {}
            _ => return Ok(false),
        }
    }
    Ok(true)
}

fn matches<'h>(
    cx: &Context<'h>,
    equality: Equality,
    receiver: Value<'h>,
    other: Value<'h>,
) -> Outcome<'h> {
    let hash = cx.this::<HashData<'h>>(receiver)?;
    Ok(Value::from(match other.cast::<HashData<'h>>() {
        _ if receiver == other => true,
        Some(other) => {
            hash.entries.len() == other.entries.len() && is_within(cx, equality, hash, other)?
        }
        None => cx.equals_convertible(receiver, other, Symbol::TO_HASH)?,
    }))
}

/// Whether `whole` has every entry of `part`, and at least `extra` more.
fn is_subset<'h>(cx: &Context<'h>, part: Value<'h>, whole: Value<'h>, extra: usize) -> Outcome<'h> {
    let (part, whole) = (cx.to_hash(part)?, cx.to_hash(whole)?);
    Ok((part.entries.len() + extra <= whole.entries.len()
        && is_within(cx, Equality::Equal, part, whole)?)
    .into())
}

fn hash_code<'h>(
    cx: &Context<'h>,
    receiver: Value<'h>,
    _: &[Value<'h>],
    _: Block<'h>,
) -> Outcome<'h> {
    let hash = cx.this::<HashData<'h>>(receiver)?;
    let mut code = hash.entries.len() as u64;
    for (key, value) in hash.iter() {
        let entry = (cx.element_hash(receiver, key)?, cx.element_hash(receiver, value)?);
        code = code.wrapping_add(FixedState::default().hash_one(entry));
    }
    Ok(cx.new_integer(code as i64 >> 1))
}
