//! Hash tables' view of values: `hash`, `eql?`, and searching by them.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::{Context, Outcome};
use crate::model::{BignumData, Hash, StringData, Symbol, Value};

impl<'h> Context<'h> {
    /// What the built-in `hash` of a value that is not a collection gives.
    #[inline]
    pub(crate) fn plain_hash(value: Value<'h>) -> u64 {
        let hasher = FixedState::default();
        if let Some(string) = value.cast::<StringData<'h>>() {
            hasher.hash_one(string.bytes())
        } else if let Some(big) = value.cast::<BignumData>() {
            hasher.hash_one(&*big.0.borrow())
        } else {
            value.cast::<crate::model::FloatData>().map_or(value.bits(), |float| float.0.to_bits())
        }
    }

    /// A value's hash, as a table sees it.
    #[inline]
    pub(crate) fn hash_of(&self, value: Value<'h>) -> Outcome<'h, u64> {
        if value.as_base().is_none()
            || self.exactly::<StringData<'h>>(value, self.classes.string).is_some()
        {
            // As if it had been through a small integer, like the result of a call.
            return Ok(((Self::plain_hash(value) as i64) << 1 >> 1) as u64);
        }
        let hash = self.call(value, Symbol::HASH, &[])?;
        match hash.cast::<BignumData>() {
            Some(_) => Ok(Self::plain_hash(hash)),
            None => Ok(self.to_i64(hash)? as u64),
        }
    }

    /// `eql?`, with identity as a shortcut.
    #[inline]
    pub(crate) fn is_eql(&self, a: Value<'h>, b: Value<'h>) -> Outcome<'h, bool> {
        self.is_same(a, b, Symbol::EQL, a.as_base().is_none())
    }

    /// `==`, with identity as a shortcut, as collections use it.
    #[inline]
    pub(crate) fn is_equal(&self, a: Value<'h>, b: Value<'h>) -> Outcome<'h, bool> {
        let is_word = a.as_symbol().is_some() || a.as_small().is_some() && b.as_small().is_some();
        self.is_same(a, b, Symbol::EQUAL, is_word && self.pristine.get() == 1)
    }

    #[inline(always)]
    fn is_same(
        &self,
        a: Value<'h>,
        b: Value<'h>,
        method: Symbol,
        by_identity: bool,
    ) -> Outcome<'h, bool> {
        if a == b || by_identity {
            return Ok(a == b);
        }
        let string = |value| self.exactly::<StringData<'h>>(value, self.classes.string);
        match (string(a), string(b)) {
            (Some(a), Some(b)) if self.pristine.get() == 1 => Ok(a.bytes() == b.bytes()),
            _ => Ok(self.call(a, method, &[b])?.is_truthy()),
        }
    }

    /// The value for a key, with no default.
    #[inline]
    pub(crate) fn hash_get(
        &self,
        hash: Hash<'h>,
        key: Value<'h>,
    ) -> Outcome<'h, Option<Value<'h>>> {
        hash.entries.get_with(self.hash_of(key)?, |other| self.is_eql(key, other))
    }

    /// `Hash#[]=`.
    pub(crate) fn hash_set(
        &self,
        hash: Hash<'h>,
        mut key: Value<'h>,
        value: Value<'h>,
    ) -> Outcome<'h, ()> {
        self.check_unfrozen(hash.into())?;
        let code = self.hash_of(key)?;
        let unfrozen =
            self.exactly::<StringData<'h>>(key, self.classes.string).filter(|_| !key.is_frozen());
        if (hash.iterations.get() > 0 || unfrozen.is_some())
            && !hash.entries.contains_key_with(code, |other| self.is_eql(key, other))?
        {
            if hash.iterations.get() > 0 {
                return Err(self.error(
                    self.classes.runtime_error,
                    "can't add a new key into hash during iteration",
                ));
            }
            key = unfrozen.map_or(key, |string| {
                Value::from(self.new_object(self.classes.string, string.share())).freeze()
            });
        }
        hash.entries
            .insert_with(self.mu, code, key, value, |other| self.is_eql(key, other))
            .map(drop)
    }

    pub(crate) fn hash_remove(
        &self,
        hash: Hash<'h>,
        key: Value<'h>,
    ) -> Outcome<'h, Option<Value<'h>>> {
        self.check_unfrozen(hash.into())?;
        hash.entries.remove_with(self.mu, self.hash_of(key)?, |other| self.is_eql(key, other))
    }
}
