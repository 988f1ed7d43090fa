//! The `Math` module.

use std::f64::consts;
use std::ffi::c_int;

use num_traits::ToPrimitive;

use super::float::{scale, split};
use super::numeric::Integer;
use crate::model::{Arity, Module, ModuleData, Native, Value};
use crate::runtime::{Context, Outcome, Throw};

const DOMAIN_ERROR: &str = "DomainError";
/// The largest factorial that a float holds exactly.
const LARGEST_EXACT_FACTORIAL: f64 = 22.0;

// SAFETY: these are the C library's signatures, and the functions accept any values.
unsafe extern "C" {
    safe fn acosh(x: f64) -> f64;
    safe fn asinh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    safe fn lgamma_r(x: f64, sign: &mut c_int) -> f64;
    safe fn tgamma(x: f64) -> f64;
}

/// Defines functions of one float, each with the arguments that it refuses.
macro_rules! define_unary {
    ($cx:ident, $math:ident: $($name:literal => $function:path $(, unless $is_outside:expr)?;)+) => {$(
        $cx.define_function($math, $name, 1, |cx, _, arguments, _| {
            let x = cx.to_f64(arguments[0])?;
            $(check_domain(cx, $name, x, $is_outside)?;)?
            Ok(cx.new_float($function(x)))
        });
    )+};
}

pub(super) fn install(cx: &Context<'_>) {
    let math = cx.new_module();
    cx.set_constant(cx.classes.object, cx.intern("Math"), math.into());
    cx.set_constant(math, cx.intern("PI"), cx.new_float(consts::PI));
    cx.set_constant(math, cx.intern("E"), cx.new_float(consts::E));
    let domain_error = cx.new_class_from(ModuleData::new(true, Some(cx.classes.standard_error)));
    cx.set_constant(math, cx.intern(DOMAIN_ERROR), domain_error.into());
    cx.registry.insert(cx.mu, cx.intern(DOMAIN_ERROR), domain_error.into());

    define_unary! { cx, math:
        "sqrt" => sqrt, unless |x| x < 0.0;
        "cbrt" => f64::cbrt;
        "exp" => f64::exp;
        "expm1" => f64::exp_m1;
        "log1p" => f64::ln_1p, unless |x| x < -1.0;
        "sin" => f64::sin;
        "cos" => f64::cos;
        "tan" => f64::tan;
        "asin" => f64::asin, unless |x| x.abs() > 1.0;
        "acos" => f64::acos, unless |x| x.abs() > 1.0;
        "atan" => f64::atan;
        "sinh" => f64::sinh;
        "cosh" => f64::cosh;
        "tanh" => f64::tanh;
        "asinh" => asinh;
        "acosh" => acosh, unless |x| x < 1.0;
        "atanh" => atanh, unless |x| x.abs() > 1.0;
        "erf" => erf;
        "erfc" => erfc;
        "gamma" => gamma, unless |x| x < 0.0 && x == x.floor();
    }
    cx.define_function(math, "atan2", 2, |cx, _, arguments, _| {
        Ok(cx.new_float(cx.to_f64(arguments[0])?.atan2(cx.to_f64(arguments[1])?)))
    });
    cx.define_function(math, "hypot", 2, |cx, _, arguments, _| {
        Ok(cx.new_float(cx.to_f64(arguments[0])?.hypot(cx.to_f64(arguments[1])?)))
    });
    cx.define_function(math, "log", 1..=2, |cx, _, arguments, _| {
        let natural = |&value| logarithm(cx, "log", value, f64::ln);
        Ok(cx.new_float(natural(&arguments[0])? / arguments.get(1).map_or(Ok(1.0), natural)?))
    });
    cx.define_function(math, "log2", 1, |cx, _, arguments, _| {
        Ok(cx.new_float(logarithm(cx, "log2", arguments[0], f64::log2)?))
    });
    cx.define_function(math, "log10", 1, |cx, _, arguments, _| {
        Ok(cx.new_float(logarithm(cx, "log10", arguments[0], f64::log10)?))
    });
    cx.define_function(math, "ldexp", 2, |cx, _, arguments, _| {
        Ok(cx.new_float(scale(cx.to_f64(arguments[0])?, cx.to_i32(arguments[1])?.into())))
    });
    cx.define_function(math, "frexp", 1, |cx, _, arguments, _| {
        let (fraction, exponent) = split(cx.to_f64(arguments[0])?);
        Ok(cx.new_array(&[cx.new_float(fraction), exponent.into()]).into())
    });
    cx.define_function(math, "lgamma", 1, |cx, _, arguments, _| {
        let (x, mut sign) = (cx.to_f64(arguments[0])?, 1);
        check_domain(cx, "lgamma", x, |x| x == f64::NEG_INFINITY)?;
        Ok(cx.new_array(&[cx.new_float(lgamma_r(x, &mut sign)), sign.into()]).into())
    });
}

#[inline(always)]
fn check_domain<'h>(
    cx: &Context<'h>,
    function: &str,
    x: f64,
    is_outside: fn(f64) -> bool,
) -> Outcome<'h, ()> {
    if is_outside(x) {
        Err(cx.domain_error(&format!("Numerical argument is out of domain - {function}")))
    } else {
        Ok(())
    }
}

/// Ruby's root of negative zero is positive.
fn sqrt(x: f64) -> f64 {
    x.abs().sqrt()
}

fn gamma(x: f64) -> f64 {
    let is_exact = x == x.floor() && (0.0..=LARGEST_EXACT_FACTORIAL).contains(&(x - 1.0));
    if is_exact { (1..x as u32).map(f64::from).product() } else { tgamma(x) }
}

/// It also takes integers that are too large to be floats.
#[inline]
fn logarithm<'h>(
    cx: &Context<'h>,
    name: &str,
    value: Value<'h>,
    function: fn(f64) -> f64,
) -> Outcome<'h, f64> {
    let x = cx.to_f64(value)?;
    check_domain(cx, name, x, |x| x < 0.0)?;
    match Integer::of(value).filter(|integer| integer.bits() >= f64::MAX_EXP as u64 - 1) {
        Some(integer) => {
            let dropped = integer.bits() - u64::from(f64::MANTISSA_DIGITS);
            Ok(function((&*integer.big() >> dropped).to_f64().unwrap_or(x))
                + dropped as f64 * function(2.0))
        }
        None => Ok(function(x)),
    }
}

impl<'h> Context<'h> {
    #[cold]
    pub(super) fn domain_error(&self, message: &str) -> Throw {
        let class = self.registry.get(self.mu, &self.intern(DOMAIN_ERROR)).and_then(Value::cast);
        self.error(class.unwrap_or(self.classes.standard_error), message)
    }

    /// Defines a native method as `module_function` does.
    pub(super) fn define_function(
        &self,
        module: Module<'h>,
        name: &str,
        arity: impl Into<Arity>,
        native: Native,
    ) {
        let arity = arity.into();
        self.define_private(module, name, arity, native);
        self.define_singleton(module, name, arity, native);
    }
}
