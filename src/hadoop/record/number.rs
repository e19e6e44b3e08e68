//! The payloads of numbers, whose byte order is the order of the numbers.
//!
//! An integer is big-endian with its sign bit inverted: in two bytes, -1 is `7f ff` and 1 is
//! `80 01`. A float's bits are stored as such an integer. A negative float has all its bits but the
//! sign inverted first, because a greater magnitude makes it less.

use crate::base::sys;

/// The one NaN that Java turns every other into.
const DOUBLE_NAN: i64 = 0x7ff8 << 48;
const FLOAT_NAN: i32 = 0x7fc0_0000;
const SIGN: u64 = 1 << 63;

/// A signed integer in its last `N` bytes.
#[inline]
pub fn encode<const N: usize>(value: i64) -> [u8; N] {
    let bytes = ((value as u64) << (64 - 8 * N) ^ SIGN).to_be_bytes();
    std::array::from_fn(|index| bytes[index])
}

/// A signed integer of one to eight bytes.
#[inline]
pub fn decode(payload: &[u8]) -> i64 {
    let aligned = if let Some(long) = payload.first_chunk() {
        u64::from_be_bytes(*long)
    } else if let Some(int) = payload.first_chunk() {
        u64::from(u32::from_be_bytes(*int)) << 32
    } else {
        (sys::padded_prefix(payload) as u64).swap_bytes()
    };
    (aligned ^ SIGN) as i64 >> (64 - 8 * payload.len().clamp(1, 8))
}

/// Orders as `Double.compare`: -0.0 before 0.0, and one NaN last.
#[inline]
pub fn encode_double(value: f64) -> [u8; 8] {
    let bits = if value.is_nan() {
        DOUBLE_NAN
    } else {
        value.to_bits() as i64
    };
    encode(bits ^ (bits >> 63 & i64::MAX))
}

#[inline]
pub fn decode_double(payload: &[u8]) -> f64 {
    let bits = decode(payload);
    f64::from_bits((bits ^ (bits >> 63 & i64::MAX)) as u64)
}

#[inline]
pub fn encode_float(value: f32) -> [u8; 4] {
    let bits = if value.is_nan() {
        FLOAT_NAN
    } else {
        value.to_bits() as i32
    };
    encode((bits ^ (bits >> 31 & i32::MAX)).into())
}

#[inline]
pub fn decode_float(payload: &[u8]) -> f32 {
    let bits = decode(payload) as i32;
    f32::from_bits((bits ^ (bits >> 31 & i32::MAX)) as u32)
}
