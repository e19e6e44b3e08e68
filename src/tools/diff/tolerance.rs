//! When two decimals are equal.

use std::str::FromStr;

use serde::Serialize;

/// The bits of an `f64` that follow its sign and its exponent.
const FRACTION_BITS: u32 = 52;

/// A rule for when two numbers of the type `N` are equal. `mr check` has one of its own.
pub trait Closeness<N: Copy>: Copy {
    /// Where a number stands among the others.
    fn rank_of(number: N) -> u64;

    fn accepts(self, first: N, second: N) -> bool;

    fn accepts_all(self, first: &[N], second: &[N]) -> bool {
        let mut pairs = first.iter().zip(second);
        pairs.all(|(first, second)| self.accepts(*first, *second))
    }
}

/// The share of the larger of two decimals by which they may differ. It is below 1.
#[derive(Clone, Copy, Serialize)]
#[serde(transparent)]
pub struct Tolerance {
    relative: f64,
    /// How many of the last bits of an `f64` can change without leaving the tolerance.
    #[serde(skip)]
    free_bits: u32,
}

impl Tolerance {
    pub fn is_zero(self) -> bool {
        self.relative == 0.0
    }

    /// Rounds a decimal to its *cell*. Decimals in one cell are equal. Equal decimals nearly always
    /// share a cell, but may lie on the two sides of a border.
    #[inline]
    pub fn cell(self, value: f64) -> u64 {
        let bits = value.to_bits();
        // At the ends of an `f64`'s range, neighbouring bit patterns are not close in value.
        if !(1e-300..1e300).contains(&value.abs()) {
            return bits;
        }
        let free = (1 << self.free_bits) - 1;
        // The shift keeps the borders away from round numbers, around which results gather.
        (bits + free / 3) & !free
    }
}

impl Closeness<f64> for Tolerance {
    fn rank_of(number: f64) -> u64 {
        rank(number)
    }

    /// NaN and the infinities are equal only to themselves.
    #[inline]
    fn accepts(self, first: f64, second: f64) -> bool {
        if first.to_bits() == second.to_bits() {
            return true;
        }
        let distance = (first - second).abs();
        distance.is_finite() && distance <= self.relative * first.abs().max(second.abs())
    }
}

impl FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let relative = match text.parse::<f64>() {
            Ok(relative) if (0.0..1.0).contains(&relative) => relative.abs(),
            _ => return Err("write a number that is at least 0 and below 1, such as 1e-6"),
        };
        let mut free_bits = 0;
        while free_bits < FRACTION_BITS - 2 && f64::EPSILON * (2u64 << free_bits) as f64 <= relative
        {
            free_bits += 1;
        }
        Ok(Self {
            relative,
            free_bits,
        })
    }
}

/// An integer that sorts as the decimal does. Decimals of a similar size have similar ranks.
#[inline]
pub fn rank(value: f64) -> u64 {
    let bits = value.to_bits();
    if value.is_sign_negative() {
        !bits
    } else {
        bits | 1 << 63
    }
}
