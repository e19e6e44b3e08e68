//! The sort key of a field that is compared as a number.
//!
//! Hadoop's numeric comparison is no total order on odd fields. The order here is by the value of
//! the leading decimal (0 if there is none), and then by one byte that Hadoop also looks at.
//!
//! The sort key is a byte for the length of the whole part, the digits, a zero, and that last byte.
//! For example, `12.50` becomes `131, '1', '2', '5', 0` and then the byte for `'1'`. A negative
//! number has all these bytes inverted, so that a larger magnitude sorts first.

/// The first byte for a whole part of no digits. First bytes run from here to 254, and so from 126
/// down to 1 for a negative number.
const MIN_LENGTH_BYTE: u8 = 129;

/// From this many digits on, the length follows the first byte in four more.
const MAX_SHORT_LENGTH: usize = 125;

/// Flipping this bit makes bytes sort as Java's signed bytes do.
const SIGN_BIT: u8 = 0x80;

/// A field as a number. The comments show the values for `-0012.50kg`.
pub struct LeadingDecimal<'a> {
    has_sign: bool,
    /// `0012`
    padded_whole: &'a [u8],
    /// `12`
    whole: &'a [u8],
    /// `.50kg`
    after_whole: &'a [u8],
    /// `50`
    padded_fraction: &'a [u8],
    /// `5`
    fraction: &'a [u8],
    /// `kg`
    after_number: &'a [u8],
}

impl<'a> LeadingDecimal<'a> {
    #[inline]
    pub fn parse(field: &'a [u8]) -> Self {
        let unsigned = field.strip_prefix(b"-").unwrap_or(field);
        let (padded_whole, after_whole) = split_after_digits(unsigned);
        let (padded_fraction, after_number) = match after_whole.strip_prefix(b".") {
            Some(after_point) => split_after_digits(after_point),
            None => after_whole.split_at(0),
        };
        let mut whole = padded_whole;
        while let [b'0', rest @ ..] = whole {
            whole = rest;
        }
        let mut fraction = padded_fraction;
        while let [rest @ .., b'0'] = fraction {
            fraction = rest;
        }
        Self {
            has_sign: unsigned.len() < field.len(),
            padded_whole,
            whole,
            after_whole,
            padded_fraction,
            fraction,
            after_number,
        }
    }

    /// Appends the sort key. `first_byte` is the key's byte at the field's start, which exists even
    /// if the field is empty.
    #[inline]
    pub fn put_sort_key(&self, first_byte: u8, out: &mut Vec<u8>) {
        let start = out.len();
        let length = self.whole.len();
        out.push(MIN_LENGTH_BYTE + length.min(MAX_SHORT_LENGTH) as u8);
        if length >= MAX_SHORT_LENGTH {
            out.extend((length as u32).to_be_bytes());
        }
        out.extend_from_slice(self.whole);
        out.extend_from_slice(self.fraction);
        out.extend_from_slice(&[0, self.tie_breaker(first_byte) ^ SIGN_BIT]);
        if self.has_sign && !self.is_zero() {
            invert(&mut out[start..]);
        }
    }

    /// Whether the field is a plain decimal, on which Hadoop's order is the same as this one.
    #[inline]
    pub fn is_plain(&self, separator: &[u8]) -> bool {
        let has_digits = !self.padded_whole.is_empty() || !self.padded_fraction.is_empty();
        let has_leading_zeros = self.padded_whole.len() > self.whole.len().max(1);
        let ends_cleanly = self.after_number.is_empty() || self.after_number.starts_with(separator);
        has_digits && !has_leading_zeros && ends_cleanly
    }

    fn is_zero(&self) -> bool {
        self.whole.is_empty() && self.fraction.is_empty()
    }

    /// The byte that orders fields of equal value.
    fn tie_breaker(&self, first_byte: u8) -> u8 {
        if self.has_sign && self.is_zero() {
            return b'0';
        }
        match self.after_whole.first() {
            Some(b'.') => self.whole.first().copied().unwrap_or(b'0'),
            Some(next) => *next,
            None => self.padded_whole.first().copied().unwrap_or(first_byte),
        }
    }
}

fn split_after_digits(bytes: &[u8]) -> (&[u8], &[u8]) {
    let end = bytes.iter().position(|byte| !byte.is_ascii_digit());
    bytes.split_at(end.unwrap_or(bytes.len()))
}

/// Turns a sort key into one that sorts the other way round.
pub fn invert(bytes: &mut [u8]) {
    for byte in bytes {
        *byte = !*byte;
    }
}
