//! Decides whether two printed numbers are the same result.
//!
//! A sum of floats depends on the order of its terms, and a cluster may choose any order. A job is
//! therefore not at fault if its numbers differ only by rounding.

use crate::tools::diff::{Closeness, rank};

/// The smallest difference from zero that is more than the dust left by terms that cancel.
const DUST: f64 = 1e-9;

/// `awk` prints this many significant digits.
const AWK_DIGITS: usize = 6;

/// An `f32` is printed with at most this many significant digits, of which about seven are right.
const MAX_F32_DIGITS: usize = 9;

/// A number, and how precisely it was printed.
struct PrintedNumber {
    value: f64,
    /// How many significant digits it has: 3 for `0.0120`.
    digits: usize,
    /// How many digits follow the point: 4 for `0.0120`.
    decimals: usize,
    /// The power of ten after an `e`, or else zero.
    exponent: i32,
    is_integer: bool,
}

impl PrintedNumber {
    fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (_, fraction) = mantissa.split_once('.').unwrap_or_default();
        let significant = mantissa.trim_start_matches(['-', '0', '.']);
        Some(Self {
            value: text.parse().ok()?,
            digits: significant.bytes().filter(u8::is_ascii_digit).count(),
            decimals: fraction.len(),
            exponent: exponent.parse().unwrap_or(0),
            is_integer: !text.contains(['.', 'e', 'E']),
        })
    }
}

/// The rule by which a check pairs off lines.
#[derive(Clone, Copy)]
pub struct UpToRounding;

impl Closeness<&str> for UpToRounding {
    fn rank_of(number: &str) -> u64 {
        rank(number.parse().unwrap_or_default())
    }

    fn accepts(self, first: &str, second: &str) -> bool {
        are_close(first, second)
    }
}

/// Whether two numbers could be one sum taken in two orders. Integers must be equal.
pub fn are_close(first: &str, second: &str) -> bool {
    if first == second {
        return true;
    }
    let Some(first) = PrintedNumber::parse(first) else {
        return false;
    };
    let Some(second) = PrintedNumber::parse(second) else {
        return false;
    };
    if first.is_integer && second.is_integer {
        return false;
    }
    (first.value - second.value).abs() <= tolerance(&first, &second)
}

/// The largest difference that rounding explains.
fn tolerance(first: &PrintedNumber, second: &PrintedNumber) -> f64 {
    let digits = first.digits.max(second.digits);
    let decimals = first.decimals.max(second.decimals);
    let size = first.value.abs().max(second.value.abs());
    let mut tolerance = size * relative_error(digits, decimals);

    // A rounded figure may tip over by one in its last place. The hundredth on top allows for the
    // error of our own subtraction.
    if decimals > 0 {
        let exponent = first.exponent.min(second.exponent);
        let last_place = 10f64.powi(exponent.saturating_sub(decimals as i32));
        tolerance = tolerance.max(1.01 * last_place);
    }

    // Terms that cancel leave either zero or a tiny number with all of a float's digits.
    if first.value == 0.0 || second.value == 0.0 || digits >= AWK_DIGITS {
        tolerance = tolerance.max(DUST);
    }
    tolerance
}

/// Guesses from a number's digits how precise the arithmetic behind it was.
fn relative_error(digits: usize, decimals: usize) -> f64 {
    // `awk` drops trailing zeros, but a number with two decimals or fewer is more likely a price.
    let is_from_awk = digits == AWK_DIGITS || (digits < AWK_DIGITS && decimals > 2);
    if is_from_awk {
        2e-5
    } else if digits <= MAX_F32_DIGITS {
        1e-6
    } else {
        1e-9
    }
}

#[cfg(test)]
mod tests {
    use super::are_close;

    #[test]
    fn only_rounding_is_forgiven() {
        let cases = [
            ("7", "7", true),
            ("7", "8", false),
            ("007", "7", false),
            ("10000000000000001", "10000000000000002", false),
            ("3", "3.0", true),
            ("0.3", "0.30000000000000004", true),
            ("0.3000001", "0.30000000000000004", false),
            ("12.34", "12.35", true),
            ("12.34", "12.36", false),
            ("-12.34", "12.34", false),
            ("99999.1", "99999.9", true),
            ("99990.1", "99999.9", false),
            ("1234.5677", "1234.5684", true),
            ("1234.5677", "1234.5699", false),
            ("1.5e10", "1.6e10", true),
            ("1.5e10", "1.7e10", false),
            ("1.5e-12", "9.5e-12", false),
            ("0.0", "5.551115123125783e-17", true),
            ("-2.77556e-17", "5.55112e-17", true),
            ("0", "0.002", false),
            ("1.0", "one", false),
        ];
        for (first, second, expected) in cases {
            assert_eq!(are_close(first, second), expected, "{first}, {second}");
            assert_eq!(are_close(second, first), expected, "{second}, {first}");
        }
    }
}
