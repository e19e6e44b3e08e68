//! Whole numbers as decimal text, read and written eight digits at a time.

use crate::base::sys;

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
const EIGHT_DIGITS: i64 = 100_000_000;
const SIXTEEN_DIGITS: i64 = EIGHT_DIGITS * EIGHT_DIGITS;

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
    // Each digit becomes its value, and zeros come in front to fill the steps.
    let values = sys::padded_prefix(digits) ^ u128::from_le_bytes([b'0'; 16]);
    match digits.len() {
        length @ 1..=8 => join_digits((values as u64) << (8 * (8 - length))),
        length @ 9..=16 => {
            let values = values << (8 * (16 - length));
            let front = join_digits(values as u64)?;
            let back = join_digits((values >> u64::BITS) as u64)?;
            Some(front * EIGHT_DIGITS + back)
        }
        _ => None,
    }
}

/// Joins eight values of 0 to 9, the first in the lowest byte: to pairs, to fours and to one.
#[inline(always)]
fn join_digits(values: u64) -> Option<i64> {
    // Adding this sets the top bit of a byte that is more than 9.
    let too_large = values.wrapping_add((0x80 - 10) * EACH_BYTE) | values;
    if too_large & (0x80 * EACH_BYTE) != 0 {
        return None;
    }
    let pairs = (values * 10 + (values >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(i64::from(
        (fours.wrapping_mul(10_000) + (fours >> 32)) as u32,
    ))
}

/// Appends a number's digits, with a minus sign if it is negative.
#[inline(always)]
pub fn put_integer(value: i64, out: &mut Vec<u8>) {
    match value {
        0..10 => out.push(b'0' + value as u8),
        10..EIGHT_DIGITS => put_without_leading_zeros(split_digits(value), out),
        EIGHT_DIGITS..SIXTEEN_DIGITS => {
            put_without_leading_zeros(split_digits(value / EIGHT_DIGITS), out);
            out.extend_from_slice(&text_of(split_digits(value % EIGHT_DIGITS)));
        }
        _ => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}

/// Undoes [`join_digits`]. Each multiplication with its shift divides, by 100 and then by 10.
#[inline(always)]
fn split_digits(value: i64) -> u64 {
    let value = value as u64;
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = (fours * 5243) >> 19 & 0x0000_007f_0000_007f;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    tens | (pairs - 10 * tens) << 8
}

#[inline(always)]
fn put_without_leading_zeros(values: u64, out: &mut Vec<u8>) {
    let zeros = values.trailing_zeros() as usize / 8;
    let length = out.len() + 8 - zeros;
    out.extend_from_slice(&text_of(values >> (8 * zeros)));
    out.truncate(length);
}

#[inline(always)]
fn text_of(values: u64) -> [u8; 8] {
    (values | (u64::from(b'0') * EACH_BYTE)).to_le_bytes()
}
