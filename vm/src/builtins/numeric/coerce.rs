//! The `coerce` protocol, by which a number meets an operand that it does not know.

use crate::model::{ArrayData, Value};
use crate::runtime::{Context, Outcome, Throw};

impl<'h> Context<'h> {
    /// What `b.coerce(a)` gives. `None` if it has no such method or, unless `is_required`, declines.
    fn coerce(
        &self,
        a: Value<'h>,
        b: Value<'h>,
        is_required: bool,
    ) -> Outcome<'h, Option<(Value<'h>, Value<'h>)>> {
        let coerce = self.intern("coerce");
        if !self.responds_to(b, coerce, true)? {
            return Ok(None);
        }
        let pair = self.call(b, coerce, &[a])?;
        match pair.cast::<ArrayData<'h>>().filter(|pair| pair.len() == 2) {
            Some(pair) => Ok(pair.get(0).zip(pair.get(1))),
            None if pair.is_nil() && !is_required => Ok(None),
            None => Err(self.type_error("coerce must return [x, y]")),
        }
    }

    pub(super) fn coerced_pair(
        &self,
        a: Value<'h>,
        b: Value<'h>,
    ) -> Outcome<'h, (Value<'h>, Value<'h>)> {
        self.coerce(a, b, true)?.ok_or_else(|| self.coercion_error(a, b))
    }

    #[cold]
    pub(crate) fn coercion_error(&self, a: Value<'h>, b: Value<'h>) -> Throw {
        let Ok(operand) = self.describe_operand(b) else { return Throw };
        self.type_error(format!("{operand} can't be coerced into {}", self.class_name_of(a)))
    }

    #[cold]
    pub(crate) fn coerce_operation(
        &self,
        a: Value<'h>,
        operator: &str,
        b: Value<'h>,
    ) -> Outcome<'h> {
        let (a, b) = self.coerced_pair(a, b)?;
        self.call_named(a, operator, &[b])
    }

    /// `nil` if they cannot be compared.
    #[cold]
    pub(super) fn coerce_comparison(
        &self,
        a: Value<'h>,
        operator: &str,
        b: Value<'h>,
    ) -> Outcome<'h> {
        self.coerce(a, b, false)?
            .map_or(Ok(Value::NIL), |(a, b)| self.call_named(a, operator, &[b]))
    }

    /// How a message names an operand: itself if it is short and simple, and otherwise its class.
    pub(crate) fn describe_operand(&self, value: Value<'h>) -> Outcome<'h, String> {
        if value.as_base().is_none() || value.as_float().is_some() {
            Ok(self.inspect(value)?.text().into_owned())
        } else {
            Ok(self.class_name_of(value))
        }
    }

    pub(crate) fn call_named(
        &self,
        receiver: Value<'h>,
        name: &str,
        arguments: &[Value<'h>],
    ) -> Outcome<'h> {
        self.call(receiver, self.intern(name), arguments)
    }
}
