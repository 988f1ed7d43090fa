//! The methods and constants that `Float` does not share with `Integer`.

use std::ffi::c_int;

use crate::model::{RubyString, Value};
use crate::runtime::Context;

// SAFETY: these are the C library's signatures, and the functions accept any values.
unsafe extern "C" {
    safe fn frexp(float: f64, exponent: &mut c_int) -> f64;
    safe fn ldexp(float: f64, exponent: c_int) -> f64;
}

pub(super) fn install(cx: &Context<'_>) {
    let class = cx.classes.float;
    for name in ["to_s", "inspect"] {
        cx.define(class, name, 0, |cx, this, _, _| Ok(to_s(cx, cx.to_f64(this)?).into()));
    }
    cx.define(class, "nan?", 0, |cx, this, _, _| Ok(cx.to_f64(this)?.is_nan().into()));
    cx.define(class, "finite?", 0, |cx, this, _, _| Ok(cx.to_f64(this)?.is_finite().into()));
    cx.define(class, "infinite?", 0, |cx, this, _, _| {
        let float = cx.to_f64(this)?;
        Ok(float.is_infinite().then_some(float.signum() as i32).into())
    });
    cx.define(
        class,
        "next_float",
        0,
        |cx, this, _, _| Ok(cx.new_float(cx.to_f64(this)?.next_up())),
    );
    cx.define(class, "prev_float", 0, |cx, this, _, _| {
        Ok(cx.new_float(cx.to_f64(this)?.next_down()))
    });

    let floats = [
        ("INFINITY", f64::INFINITY),
        ("NAN", f64::NAN),
        ("EPSILON", f64::EPSILON),
        ("MAX", f64::MAX),
        ("MIN", f64::MIN_POSITIVE),
    ];
    for (name, float) in floats {
        cx.set_constant(class, cx.intern(name), cx.new_float(float));
    }
    let integers = [
        ("RADIX", f64::RADIX as i32),
        ("DIG", f64::DIGITS as i32),
        ("MANT_DIG", f64::MANTISSA_DIGITS as i32),
        ("MIN_EXP", f64::MIN_EXP),
        ("MAX_EXP", f64::MAX_EXP),
        ("MIN_10_EXP", f64::MIN_10_EXP),
        ("MAX_10_EXP", f64::MAX_10_EXP),
    ];
    for (name, integer) in integers {
        cx.set_constant(class, cx.intern(name), Value::from(integer));
    }
}

/// A fraction from a half up to one, and the power of two that scales it to `float`.
pub(super) fn split(float: f64) -> (f64, i32) {
    let mut exponent = 0;
    (frexp(float, &mut exponent), exponent)
}

/// Multiplies by a power of two.
pub(super) fn scale(float: f64, exponent: i64) -> f64 {
    ldexp(float, exponent.clamp(c_int::MIN.into(), c_int::MAX.into()) as c_int)
}

/// The name of a float that is not finite.
pub(super) fn special_name(float: f64) -> &'static str {
    match float {
        f64::INFINITY => "Infinity",
        f64::NEG_INFINITY => "-Infinity",
        _ => "NaN",
    }
}

/// Separates what `{:e}` writes into its mantissa and exponent.
pub(super) fn split_scientific(text: &str) -> (&str, i32) {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, ""));
    (mantissa, exponent.parse().unwrap_or(0))
}

fn to_s<'h>(cx: &Context<'h>, float: f64) -> RubyString<'h> {
    if !float.is_finite() {
        return cx.new_string(special_name(float));
    }
    // Unlike the standard library, it breaks ties between shortest forms as Ruby does.
    let mut buffer = ryu::Buffer::new();
    let (shortest, magnitude) = (buffer.format_finite(float), float.abs());
    if float == 0.0 || (1e-4..1e15).contains(&magnitude) || magnitude > 1.0 && float.fract() != 0.0
    {
        return cx.new_string(shortest);
    }
    let scientific = if shortest.contains('e') { shortest } else { &format!("{float:e}") };
    let (mantissa, exponent) = split_scientific(scientific);
    let fraction = if mantissa.contains('.') { "" } else { ".0" };
    cx.new_string(format!("{mantissa}{fraction}e{exponent:+03}"))
}
