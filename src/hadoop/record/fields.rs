//! Cuts a line into its fields, and reads whole numbers from them.

use crate::base::sys;

/// So many digits are read in one step.
const STEP_DIGITS: usize = 8;
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// The first `N` fields of a line, of which the last takes all the rest. `None` if it has fewer.
/// Quotes have no meaning here.
///
/// ```
/// let [id, name] = mr::fields(b"7,Mill, Oslo", b',').unwrap();
/// assert_eq!((id, name), (&b"7"[..], &b"Mill, Oslo"[..]));
/// ```
#[inline(always)]
pub fn fields<const N: usize>(line: &[u8], separator: u8) -> Option<[&[u8]; N]> {
    let mut fields = [line; N];
    for index in 1..N {
        let rest = fields[index - 1];
        let length = sys::find_byte(rest, separator)?;
        fields[index - 1] = &rest[..length];
        fields[index] = &rest[length + 1..];
    }
    Some(fields)
}

/// Reads a whole number as `str::parse` would, but from bytes and several times as fast.
///
/// ```
/// assert_eq!(mr::integer::<i32>(b"-42"), Some(-42));
/// assert_eq!(mr::integer::<u8>(b"256"), None);
/// ```
#[inline(always)]
pub fn integer<T: TryFrom<i64> + std::str::FromStr>(text: &[u8]) -> Option<T> {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    match small_magnitude(digits) {
        Some(magnitude) if digits.len() == text.len() => T::try_from(magnitude).ok(),
        Some(magnitude @ 1..) => T::try_from(-magnitude).ok(),
        _ => parse_slowly(text),
    }
}

#[cold]
fn parse_slowly<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// The value of 1 to 16 digits.
#[inline(always)]
fn small_magnitude(digits: &[u8]) -> Option<i64> {
    if !(1..=2 * STEP_DIGITS).contains(&digits.len()) {
        return None;
    }
    // Each digit becomes its value, and zeros come in front until there are 16.
    let zeros = u128::from_le_bytes([b'0'; 16]);
    let padding_bits = 8 * (2 * STEP_DIGITS - digits.len());
    let values = (sys::padded_prefix(digits) ^ zeros) << padding_bits;
    let front = eight_digits(values as u64)?;
    let back = eight_digits((values >> u64::BITS) as u64)?;
    Some((front * 100_000_000 + back) as i64)
}

/// Joins eight values of 0 to 9, the first in the lowest byte: to pairs, to fours and to one.
#[inline(always)]
fn eight_digits(values: u64) -> Option<u64> {
    // Adding this sets the top bit of a byte that is more than 9.
    let too_large = values.wrapping_add((0x80 - 10) * EACH_BYTE) | values;
    if too_large & (0x80 * EACH_BYTE) != 0 {
        return None;
    }
    let pairs = (values * 10 + (values >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn integers_read_as_the_standard_library_reads_them(
            text in "[-+]?[0-9]{0,21}|[-0-9]{0,3}[/: é\0][0-9]{0,9}|-?0+"
        ) {
            prop_assert_eq!(integer::<i64>(text.as_bytes()), text.parse().ok());
            prop_assert_eq!(integer::<u64>(text.as_bytes()), text.parse().ok());
            prop_assert_eq!(integer::<i16>(text.as_bytes()), text.parse().ok());
        }

        #[test]
        fn fields_are_those_of_splitn(line in "([ab\0]{0,40},){0,4}[ab]{0,20}") {
            for separator in [b',', 0] {
                let model: Vec<_> = line.as_bytes().splitn(3, |byte| *byte == separator).collect();
                prop_assert_eq!(fields::<3>(line.as_bytes(), separator), model.try_into().ok());
            }
        }
    }
}
