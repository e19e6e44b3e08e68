//! Turns a value into text.

use std::cmp::Ordering;
use std::io;

use super::code;
use super::parse::take_value;
use crate::hadoop::java;
use crate::hadoop::record::hex::put_hex;
use crate::hadoop::record::number;
use crate::hadoop::record::wire::DataInput;

/// The size of the length or count that starts a body of varying size.
const LENGTH_BYTES: usize = 4;
const SIGN_BIT: u8 = 0x80;

/// Prints a whole value as Java prints the object.
pub fn put_text(value: &[u8], out: &mut Vec<u8>) {
    if print(value, out).is_err() {
        put_hex(value, "", out);
    }
}

fn print(mut bytes: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    let mut value = take_value(&mut bytes)?;
    let code = value.array::<1>()?[0];
    let text = match code {
        code::BYTE => (value.array::<1>()?[0] as i8).to_string(),
        code::BOOLEAN => (value != [0]).to_string(),
        code::INT => value.int()?.to_string(),
        code::LONG => value.long()?.to_string(),
        code::FLOAT => java::float_text(f32::from_be_bytes(value.array()?)),
        code::DOUBLE => java::float_text(f64::from_be_bytes(value.array()?)),
        code::STRING => java::repair(&value[LENGTH_BYTES..]).into_owned(),
        code::LIST => return print_collection(code, value, out),
        code::VECTOR | code::MAP => return print_collection(code, &value[LENGTH_BYTES..], out),
        _ => {
            put_hex(&value[LENGTH_BYTES..], "", out);
            return Ok(());
        }
    };
    out.extend(text.bytes());
    Ok(())
}

fn print_collection(code: u8, mut body: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    let mut values = Vec::new();
    while body.first().is_some_and(|code| *code != code::END_OF_LIST) {
        values.push(take_value(&mut body)?);
    }
    let is_map = code == code::MAP;
    let mut entries: Vec<_> = values.chunks(if is_map { 2 } else { 1 }).collect();
    if is_map {
        // Java reads a map into a `TreeMap`, where a later entry replaces an earlier one.
        entries.reverse();
        entries.sort_by(|a, b| natural_order(a[0], b[0]));
        entries.dedup_by_key(|entry| entry[0]);
    }
    out.push(if is_map { b'{' } else { b'[' });
    for (index, entry) in entries.iter().enumerate() {
        if index > 0 {
            out.extend_from_slice(b", ");
        }
        for (half, value) in entry.iter().enumerate() {
            if half > 0 {
                out.push(b'=');
            }
            print(value, out)?;
        }
    }
    out.push(if is_map { b'}' } else { b']' });
    Ok(())
}

/// Java's order of two keys of a map. Keys of different types are ordered by their codes.
fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    let key = |value: &[u8]| -> Vec<u8> {
        let mut body = &value[1..];
        match value[0] {
            code::BYTE | code::INT | code::LONG => [&[body[0] ^ SIGN_BIT], &body[1..]].concat(),
            code::FLOAT => {
                number::encode_float(body.array().map_or(0.0, f32::from_be_bytes)).to_vec()
            }
            code::DOUBLE => {
                number::encode_double(body.array().map_or(0.0, f64::from_be_bytes)).to_vec()
            }
            code::STRING => java::repair(&body[LENGTH_BYTES..])
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect(),
            code::BYTES | code::MIN_CUSTOM..=code::MAX_CUSTOM => body[LENGTH_BYTES..].to_vec(),
            _ => body.to_vec(),
        }
    };
    a[0].cmp(&b[0]).then_with(|| key(a).cmp(&key(b)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_after_a_value_are_not_printed() {
        let known: [(&[u8], &str); 3] = [
            (b"\x02\0junk", "false"),
            (b"\x07\0\0\0\x01ajunk", "a"),
            (b"\x08\0\0\0\x01\x01\x05\x01\x06", "[5]"),
        ];
        for (bytes, text) in known {
            let mut printed = Vec::new();
            put_text(bytes, &mut printed);
            assert_eq!(printed, text.as_bytes());
        }
    }
}
