//! What the core classes' operators give in the cases that need no call and no allocation.
//!
//! Each gives `None` for any other case, and for all once an operator has been redefined.

use crate::model::{Array, ArrayData, Kind, Value};
use crate::runtime::State;

/// Integers up to this size are exact as floats.
const EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// A number in a word, as a float that is equal to it.
#[inline(always)]
fn float(value: Value<'_>) -> Option<f64> {
    value.as_small_float().or_else(|| {
        value
            .as_small()
            .filter(|integer| integer.unsigned_abs() <= EXACT)
            .map(|integer| integer as f64)
    })
}

impl<'h> State<'h> {
    #[inline(always)]
    fn is_pristine(&self) -> bool {
        self.pristine.get() != 0
    }

    /// The words of two small integers: twice the value, and one.
    #[inline(always)]
    fn words(&self, a: Value<'h>, b: Value<'h>) -> Option<(i64, i64)> {
        (a.bits() & b.bits() & self.pristine.get() != 0)
            .then_some((a.bits() as i64, b.bits() as i64))
    }

    #[inline(always)]
    fn floats(&self, a: Value<'h>, b: Value<'h>) -> Option<(f64, f64)> {
        self.is_pristine().then(|| Some((float(a)?, float(b)?)))?
    }

    /// `on_words` gives an odd word.
    #[inline(always)]
    fn integer_operation(
        &self,
        a: Value<'h>,
        b: Value<'h>,
        on_words: impl Fn(i64, i64) -> Option<i64>,
    ) -> Option<Value<'h>> {
        let (a, b) = self.words(a, b)?;
        // SAFETY: it is tagged as an integer.
        on_words(a, b).map(|word| unsafe { Value::from_bits(word as u64) })
    }

    #[inline(always)]
    fn arithmetic(
        &self,
        a: Value<'h>,
        b: Value<'h>,
        on_words: impl Fn(i64, i64) -> Option<i64>,
        on_floats: impl Fn(f64, f64) -> f64,
    ) -> Option<Value<'h>> {
        if self.words(a, b).is_some() {
            return self.integer_operation(a, b, on_words);
        }
        self.floats(a, b).and_then(|(a, b)| Value::small_float(on_floats(a, b)))
    }

    #[inline(always)]
    pub(super) fn add(&self, a: Value<'h>, b: Value<'h>) -> Option<Value<'h>> {
        self.arithmetic(a, b, |a, b| (a - 1).checked_add(b), |a, b| a + b)
    }

    #[inline(always)]
    pub(super) fn subtract(&self, a: Value<'h>, b: Value<'h>) -> Option<Value<'h>> {
        self.arithmetic(a, b, |a, b| a.checked_sub(b - 1), |a, b| a - b)
    }

    #[inline(always)]
    pub(super) fn multiply(&self, a: Value<'h>, b: Value<'h>) -> Option<Value<'h>> {
        self.arithmetic(a, b, |a, b| Some((a - 1).checked_mul(b >> 1)? | 1), |a, b| a * b)
    }

    /// For a positive divisor, Euclid's division rounds as Ruby's does.
    #[inline(always)]
    pub(super) fn divide(&self, a: Value<'h>, b: Value<'h>) -> Option<Value<'h>> {
        self.arithmetic(
            a,
            b,
            |a, b| (b > 1).then(|| (a >> 1).div_euclid(b >> 1) << 1 | 1),
            |a, b| a / b,
        )
    }

    #[inline(always)]
    pub(super) fn modulo(&self, a: Value<'h>, b: Value<'h>) -> Option<Value<'h>> {
        self.integer_operation(a, b, |a, b| (b > 1).then(|| (a >> 1).rem_euclid(b >> 1) << 1 | 1))
    }

    #[inline(always)]
    pub(super) fn bitwise(
        &self,
        a: Value<'h>,
        b: Value<'h>,
        operation: impl Fn(i64, i64) -> i64,
    ) -> Option<Value<'h>> {
        self.integer_operation(a, b, |a, b| Some(operation(a, b) | 1))
    }

    #[inline(always)]
    pub(super) fn shift_left(&self, a: Value<'h>, b: Value<'h>) -> Option<Value<'h>> {
        self.integer_operation(a, b, |a, b| {
            (0..62).contains(&(b >> 1)).then(|| Some((a - 1).checked_mul(1 << (b >> 1))? | 1))?
        })
    }

    #[inline(always)]
    pub(super) fn shift_right(&self, a: Value<'h>, b: Value<'h>) -> Option<Value<'h>> {
        self.integer_operation(a, b, |a, b| (b > 0).then(|| a >> (b >> 1).min(63) | 1))
    }

    #[inline(always)]
    pub(super) fn ordered(
        &self,
        a: Value<'h>,
        b: Value<'h>,
        on_words: impl Fn(&i64, &i64) -> bool,
        on_floats: impl Fn(&f64, &f64) -> bool,
    ) -> Option<bool> {
        match self.words(a, b) {
            Some((a, b)) => Some(on_words(&a, &b)),
            None => self.floats(a, b).map(|(a, b)| on_floats(&a, &b)),
        }
    }

    /// `==`, and `===`, which is the same for values in words.
    #[inline(always)]
    pub(super) fn equal(&self, a: Value<'h>, b: Value<'h>) -> Option<bool> {
        let is_number = |value: Value<'h>| value.bits() & 3 != 0;
        if is_number(a) && is_number(b) {
            return self.ordered(a, b, i64::eq, f64::eq);
        }
        // A number asks an object for its opinion, but the other values in words do not.
        (a.as_base().is_none() && (!is_number(a) || b.as_base().is_none()) && self.is_pristine())
            .then_some(a == b)
    }

    /// An array whose methods are the built-in ones.
    #[inline(always)]
    pub(super) fn plain_array(&self, value: Value<'h>) -> Option<Array<'h>> {
        let base = value.as_base().filter(|base| {
            mmgc::Gc::ptr_eq(base.class(), self.classes.array) && self.is_pristine()
        })?;
        debug_assert_eq!(base.kind, Kind::Array);
        // SAFETY: every instance of `Array` has its payload.
        Some(unsafe { value.hidden::<crate::model::Object<'h, ArrayData<'h>>>() })
    }

    #[inline(always)]
    pub(super) fn element(&self, array: Value<'h>, index: Value<'h>) -> Option<Value<'h>> {
        let (array, index) = (self.plain_array(array)?, index.as_small()?);
        let index = if index < 0 { index + array.len() as i64 } else { index };
        Some(usize::try_from(index).ok().and_then(|index| array.get(index)).into())
    }
}
