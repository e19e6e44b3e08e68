//! Hadoop's `DataOutput` forms: big-endian integers, vints and length-prefixed text.

use std::io::{self, Read};

use super::MAX_RECORD_BYTES;

pub fn damaged(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.into())
}

#[inline]
pub fn vint_size(value: i64) -> usize {
    if (-112..=127).contains(&value) {
        return 1;
    }
    std::hint::cold_path();
    9 - (value ^ (value >> 63)).leading_zeros() as usize / 8
}

#[inline]
pub fn put_vint(out: &mut Vec<u8>, value: i64) {
    match vint_size(value) - 1 {
        0 => out.push(value as u8),
        length => {
            out.push((if value < 0 { -120 } else { -112 } - length as i64) as u8);
            out.extend_from_slice(&(value ^ (value >> 63)).to_be_bytes()[8 - length..]);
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
    let wrong = || {
        damaged(format!(
            "a length field says {length}, outside the limit of 0 to {MAX_RECORD_BYTES} bytes"
        ))
    };
    usize::try_from(length)
        .ok()
        .filter(|length| *length <= MAX_RECORD_BYTES)
        .ok_or_else(wrong)
}

/// Hadoop's `DataInput`, on any reader.
pub trait Input: Read + Sized {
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
        if first >= -112 {
            return Ok(first);
        }
        let (length, flip) = if first < -120 {
            (-120 - first, -1)
        } else {
            (-112 - first, 0)
        };
        let mut bytes = [0; 8];
        self.read_exact(&mut bytes[8 - length as usize..])?;
        Ok(i64::from_be_bytes(bytes) ^ flip)
    }

    /// Appends exactly `length` bytes. Memory grows with what arrives, not with what a length field claims.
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

impl<R: Read> Input for R {}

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
