//! The directives that write integers and floats.

use num_bigint::BigInt;
use num_traits::Float;

use super::Field;
use crate::builtins::float::split_scientific;
use crate::builtins::numeric::Integer;

const DEFAULT_PRECISION: usize = 6;
/// Beyond this many digits, every float has only zeros.
const MOST_DIGITS: usize = 1100;
/// Up to this many digits, Ruby finds them with float arithmetic.
const MOST_ESTIMATED_DIGITS: i64 = 14;
/// The hexadecimal digits in a float's fraction.
const FRACTION_NIBBLES: usize = 13;

pub(super) fn write_integer(
    output: &mut Vec<u8>,
    field: &Field,
    conversion: u8,
    integer: Integer<'_>,
) {
    let (radix, highest, prefix) = match conversion.to_ascii_lowercase() {
        b'b' => (2, '1', "0b"),
        b'o' => (8, '7', "0"),
        b'x' => (16, 'f', "0x"),
        _ => (10, '9', ""),
    };
    let (start, sign) = (output.len(), integer.saturated().signum());
    let field = Field { zeros: field.zeros && field.precision.is_none(), ..*field };
    let (least, prefix) = (field.precision.unwrap_or(0), if field.alternate { prefix } else { "" });
    if sign < 0 && radix != 10 && !field.plus && !field.space {
        // In two's complement, `..` stands for the endless run of the highest digit.
        let bits = (integer.bits() + 1).next_multiple_of(u32::ilog2(radix).into());
        let complement = ((BigInt::from(1) << (bits + u64::from(radix.ilog2()))) + &*integer.big())
            .to_str_radix(radix);
        let digits = format!("{highest}{}", complement.trim_start_matches(highest));
        field.write_number(
            output,
            &[if radix == 8 { "" } else { prefix }, ".."],
            highest as u8,
            least.saturating_sub(2),
            &digits,
        );
    } else {
        let digits = match sign == 0 && field.precision == Some(0) && prefix != "0" {
            true => String::new(),
            false => magnitude(integer, radix),
        };
        let has_prefix = sign != 0 && (radix != 8 || least <= digits.len());
        field.write_number(
            output,
            &[field.sign(sign < 0), if has_prefix { prefix } else { "" }],
            b'0',
            least,
            &digits,
        );
    }
    if conversion.is_ascii_uppercase() {
        output[start..].make_ascii_uppercase();
    }
}

fn magnitude(integer: Integer<'_>, radix: u32) -> String {
    match integer {
        Integer::Narrow(narrow) if radix == 10 => narrow.unsigned_abs().to_string(),
        _ => integer.big().magnitude().to_str_radix(radix),
    }
}

/// `%f` of an integer, which keeps all its digits.
pub(super) fn write_whole(output: &mut Vec<u8>, field: &Field, integer: Integer<'_>) {
    let mut digits = magnitude(integer, 10);
    if let places @ 1.. = field.precision.unwrap_or(DEFAULT_PRECISION) {
        digits.push('.');
        digits.extend(std::iter::repeat_n('0', places));
    }
    field.write_number(output, &[field.sign(integer.saturated() < 0)], b'0', 0, &digits);
}

pub(super) fn write_float(output: &mut Vec<u8>, field: &Field, conversion: u8, float: f64) {
    let sign = field.sign(float.is_sign_negative() && !float.is_nan());
    if !float.is_finite() {
        let name = if float.is_nan() { "NaN" } else { "Inf" };
        return Field { zeros: false, ..*field }.write_number(output, &[sign], b' ', 0, name);
    }
    let (start, float, precision) =
        (output.len(), float.abs(), field.precision.unwrap_or(DEFAULT_PRECISION));
    let (prefix, (mut digits, exponent)) = match conversion.to_ascii_lowercase() {
        b'f' => ("", fixed(float, precision)),
        b'e' => ("", scientific(float, precision)),
        b'g' => ("", general(float, precision.max(1), field.alternate)),
        _ => ("0x", hexadecimal(float, field.precision)),
    };
    if field.alternate && !digits.contains('.') {
        digits.push('.');
    }
    field.write_number(output, &[sign, prefix], b'0', 0, &(digits + &exponent));
    if conversion.is_ascii_uppercase() {
        output[start..].make_ascii_uppercase();
    }
}

/// Ruby rounds a float to an even digit if it is only a rounding error away from a tie, as 2.675 is
/// for two places. This returns such a float already rounded, and any other as it is.
///
/// `significant` gives the number of digits that are wanted, from the decimal exponent.
fn settle_near_tie(float: f64, significant: impl FnOnce(i64) -> i64) -> f64 {
    if !float.is_normal() {
        return float;
    }
    let exponent = float.log10().floor() as i32;
    let count @ 1..=MOST_ESTIMATED_DIGITS = significant(exponent.into()) else { return float };
    let unit = 10_f64.powi(exponent.abs());
    let mantissa = if exponent < 0 { float * unit } else { float / unit };
    let error = (2.0 * mantissa + 7.0) * f64::EPSILON * 10_f64.powi(count as i32 - 1);
    let (mut digits, mut rest) = (mantissa as u64, mantissa.fract());
    for _ in 1..count {
        (digits, rest) = (digits * 10 + (rest * 10.0) as u64, (rest * 10.0).fract());
    }
    if (rest - 0.5).abs() <= error {
        return format!("{}e{}", digits + digits % 2, i64::from(exponent) + 1 - count)
            .parse()
            .unwrap_or(float);
    }
    float
}

/// This and the other styles give the digits, and the exponent's text.
fn fixed(float: f64, places: usize) -> (String, String) {
    let float = settle_near_tie(float, |exponent| places as i64 + exponent + 1);
    (
        format!("{float:.*}", places.min(MOST_DIGITS))
            + &"0".repeat(places.saturating_sub(MOST_DIGITS)),
        String::new(),
    )
}

fn scientific(float: f64, places: usize) -> (String, String) {
    let float = settle_near_tie(float, |_| places as i64 + 1);
    let text = format!("{float:.*e}", places.min(MOST_DIGITS));
    let (mantissa, exponent) = split_scientific(&text);
    (
        mantissa.to_owned() + &"0".repeat(places.saturating_sub(MOST_DIGITS)),
        format!("e{exponent:+03}"),
    )
}

fn general(float: f64, significant: usize, keeps_zeros: bool) -> (String, String) {
    let float = settle_near_tie(float, |_| significant as i64);
    let (_, exponent) =
        split_scientific(&format!("{float:.*e}", (significant - 1).min(MOST_DIGITS)));
    let (mut digits, exponent) = match (significant - 1).checked_add_signed(-exponent as isize) {
        Some(places) if exponent >= -4 => fixed(float, places),
        _ => scientific(float, significant - 1),
    };
    if !keeps_zeros && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    (digits, exponent)
}

fn hexadecimal(float: f64, places: Option<usize>) -> (String, String) {
    let (mantissa, exponent, _) = float.integer_decode();
    let shift = mantissa.leading_zeros() - (u64::BITS - f64::MANTISSA_DIGITS);
    let (mut mantissa, mut exponent) =
        (mantissa << shift, i32::from(exponent) + 4 * FRACTION_NIBBLES as i32 - shift as i32);
    let unit = 1_u64 << (4 * FRACTION_NIBBLES.saturating_sub(places.unwrap_or(FRACTION_NIBBLES)));
    mantissa = (mantissa as f64 / unit as f64).round_ties_even() as u64 * unit;
    if mantissa >> f64::MANTISSA_DIGITS != 0 {
        (mantissa, exponent) = (mantissa / 2, exponent + 1);
    }
    let all = format!("{mantissa:x}");
    let (whole, fraction) = (&all[..1], all[1..].trim_end_matches('0'));
    let zeros = "0".repeat(places.unwrap_or(0).saturating_sub(fraction.len()));
    let point = if fraction.is_empty() && zeros.is_empty() { "" } else { "." };
    (
        format!("{whole}{point}{fraction}{zeros}"),
        format!("p{:+}", if float == 0.0 { 0 } else { exponent }),
    )
}
