//! Hadoop's `DataOutput` forms: big-endian integers, vints and length-prefixed text.

use std::io::{self, Read};

use super::limit::MAX_RECORD_BYTES;

/// A vint from here up to 127 is its own single byte. Any other starts with a byte that gives its
/// sign and length, by counting down from one of the two bases.
const MIN_SINGLE_BYTE: i64 = -112;
const POSITIVE_BASE: i64 = -112;
const NEGATIVE_BASE: i64 = -120;

/// The error for bytes that break their format.
pub fn damaged(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.into())
}

#[inline]
pub fn vint_size(value: i64) -> usize {
    if (MIN_SINGLE_BYTE..=127).contains(&value) {
        return 1;
    }
    long_vint_size(value)
}

#[cold]
#[inline(never)]
fn long_vint_size(value: i64) -> usize {
    let leading_zero_bytes = magnitude(value).leading_zeros() as usize / 8;
    1 + size_of::<i64>() - leading_zero_bytes
}

/// A negative number is stored with its bits inverted, so that it too starts with zeros.
#[inline]
fn magnitude(value: i64) -> i64 {
    if value < 0 { !value } else { value }
}

#[inline]
pub fn put_vint(out: &mut Vec<u8>, value: i64) {
    match vint_size(value) - 1 {
        0 => out.push(value as u8),
        length => {
            let base = if value < 0 {
                NEGATIVE_BASE
            } else {
                POSITIVE_BASE
            };
            out.push((base - length as i64) as u8);
            out.extend_from_slice(&magnitude(value).to_be_bytes()[8 - length..]);
        }
    }
}

#[inline]
pub fn put_text(out: &mut Vec<u8>, text: &[u8]) {
    put_vint(out, text.len() as i64);
    out.extend_from_slice(text);
}

/// Bytes after their length as an i32.
pub fn put_framed(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend_from_slice(&(bytes.len() as u32).to_be_bytes());
    out.extend_from_slice(bytes);
}

/// Checks a length field before anything is allocated for it.
#[inline]
pub fn checked_length(length: impl Into<i64>) -> io::Result<usize> {
    let length = length.into();
    match usize::try_from(length) {
        Ok(length) if length <= MAX_RECORD_BYTES => Ok(length),
        _ => Err(damaged(format!(
            "a length field says {length}, outside the limit of 0 to {MAX_RECORD_BYTES} bytes"
        ))),
    }
}

/// Hadoop's `DataInput`, on any reader.
pub trait DataInput: Read + Sized {
    #[inline]
    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    #[inline]
    fn int(&mut self) -> io::Result<i32> {
        self.array().map(i32::from_be_bytes)
    }

    fn long(&mut self) -> io::Result<i64> {
        self.array().map(i64::from_be_bytes)
    }

    #[inline]
    fn vint(&mut self) -> io::Result<i64> {
        let first = i64::from(self.array::<1>()?[0] as i8);
        if first >= MIN_SINGLE_BYTE {
            return Ok(first);
        }
        let is_negative = first < NEGATIVE_BASE;
        let base = if is_negative {
            NEGATIVE_BASE
        } else {
            POSITIVE_BASE
        };
        let length = base - first;
        let mut bytes = [0; 8];
        self.read_exact(&mut bytes[8 - length as usize..])?;
        let magnitude = i64::from_be_bytes(bytes);
        Ok(if is_negative { !magnitude } else { magnitude })
    }

    /// Appends exactly `length` bytes. Memory grows with what arrives, not with what a length field
    /// claims.
    fn append(&mut self, length: usize, out: &mut Vec<u8>) -> io::Result<()> {
        let read = self.by_ref().take(length as u64).read_to_end(out)?;
        if read == length {
            Ok(())
        } else {
            Err(io::ErrorKind::UnexpectedEof.into())
        }
    }

    fn text(&mut self) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        let length = checked_length(self.vint()?)?;
        self.append(length, &mut text)?;
        Ok(text)
    }
}

impl<R: Read> DataInput for R {}

/// Cuts `length` bytes off the front.
#[inline]
pub fn take<'a>(bytes: &mut &'a [u8], length: usize) -> io::Result<&'a [u8]> {
    bytes
        .split_off(..length)
        .ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vints_have_hadoops_bytes() {
        let known: [(i64, &[u8]); 5] = [
            (127, b"\x7f"),
            (-112, b"\x90"),
            (128, b"\x8f\x80"),
            (300, b"\x8e\x01\x2c"),
            (-113, b"\x87\x70"),
        ];
        for (value, mut bytes) in known {
            let mut written = Vec::new();
            put_vint(&mut written, value);
            assert_eq!(written, bytes);
            assert_eq!(bytes.vint().unwrap(), value);
        }
    }
}
