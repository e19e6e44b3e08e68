//! Streaming's typed bytes: a code byte, then a body that the code describes.

use std::cmp::Ordering;
use std::io;

use super::kind::{Kind, number, put_hex};
use super::wire;
use super::wire::{Input, checked_length, damaged, take};
use crate::hadoop::java;

const END_OF_LIST: u8 = 255;
const MAX_DEPTH: usize = 100;

/// Cuts one whole value off the front. `UnexpectedEof` means that more bytes are needed.
pub fn take_value<'a>(bytes: &mut &'a [u8]) -> io::Result<&'a [u8]> {
    let whole = *bytes;
    skip(bytes, 0)?;
    Ok(&whole[..whole.len() - bytes.len()])
}

fn skip(bytes: &mut &[u8], depth: usize) -> io::Result<()> {
    if depth > MAX_DEPTH {
        return Err(damaged(format!(
            "typed bytes nest deeper than the limit of {MAX_DEPTH}"
        )));
    }
    let length = match bytes.array::<1>()?[0] {
        0 | 7 | 50..=200 => checked_length(bytes.int()?)?,
        1 | 2 => 1,
        3 | 5 => 4,
        4 | 6 => 8,
        code @ (8 | 10) => {
            let values = checked_length(bytes.int()?)? * if code == 10 { 2 } else { 1 };
            return (0..values).try_for_each(|_| skip(bytes, depth + 1));
        }
        9 => {
            while bytes.first() != Some(&END_OF_LIST) {
                skip(bytes, depth + 1)?;
            }
            1
        }
        END_OF_LIST => return Err(damaged("an end-of-list marker stands outside a list")),
        code => return Err(damaged(format!("{code} is not a typed bytes code"))),
    };
    take(bytes, length).map(drop)
}

/// A Writable as `TypedBytesWritableOutput` sends it.
pub fn put_value(kind: Kind, payload: &[u8], out: &mut Vec<u8>) {
    let mut put = |code: u8, body: &[u8], framed: bool| {
        out.push(code);
        if framed {
            wire::put_framed(out, body)
        } else {
            out.extend_from_slice(body)
        }
    };
    match kind {
        Kind::Typed => out.extend_from_slice(payload),
        Kind::Bytes => put(0, payload, true),
        Kind::Text => put(7, java::repair(payload).as_bytes(), true),
        Kind::Byte => put(1, &[number::decode(payload) as u8], false),
        Kind::Boolean => put(2, payload, false),
        Kind::Int | Kind::VInt | Kind::Count => {
            put(3, &(number::decode(payload) as i32).to_be_bytes(), false)
        }
        Kind::Long | Kind::VLong => put(4, &number::decode(payload).to_be_bytes(), false),
        Kind::Float => put(5, &number::decode_float(payload).to_be_bytes(), false),
        Kind::Double => put(6, &number::decode_double(payload).to_be_bytes(), false),
        Kind::Short | Kind::Null | Kind::Pair(_) => {
            // Any other Writable goes under code 50, after its class name.
            let class = kind.class().unwrap_or_default();
            let mut body = Vec::new();
            wire::put_framed(&mut body, class.as_bytes());
            kind.serialise(payload, &mut body);
            put(50, &body, true);
        }
    }
}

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
        1 => (value.array::<1>()?[0] as i8).to_string(),
        2 => (value != [0]).to_string(),
        3 => value.int()?.to_string(),
        4 => value.long()?.to_string(),
        5 => java::float_text(f32::from_be_bytes(value.array()?)),
        6 => java::float_text(f64::from_be_bytes(value.array()?)),
        7 => java::repair(&value[4..]).into_owned(),
        8..=10 => return print_collection(code, &value[if code == 9 { 0 } else { 4 }..], out),
        _ => {
            put_hex(&value[4..], "", out);
            return Ok(());
        }
    };
    out.extend(text.bytes());
    Ok(())
}

fn print_collection(code: u8, mut body: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    let mut values = Vec::new();
    while body.first().is_some_and(|code| *code != END_OF_LIST) {
        values.push(take_value(&mut body)?);
    }
    let is_map = code == 10;
    let mut entries: Vec<_> = values.chunks(if is_map { 2 } else { 1 }).collect();
    if is_map {
        // Java reads a map into a `TreeMap`, where a later entry replaces an earlier one.
        entries.reverse();
        entries.sort_by(|a, b| natural_order(a[0], b[0]));
        entries.dedup_by_key(|entry| entry[0]);
    }
    out.push(if is_map { b'{' } else { b'[' });
    for (index, entry) in entries.iter().enumerate() {
        out.extend(b", ".iter().filter(|_| index > 0));
        for (half, value) in entry.iter().enumerate() {
            out.extend(b"=".iter().filter(|_| half > 0));
            print(value, out)?;
        }
    }
    out.push(if is_map { b'}' } else { b']' });
    Ok(())
}

fn natural_order(a: &[u8], b: &[u8]) -> Ordering {
    let key = |value: &[u8]| -> Vec<u8> {
        let mut body = &value[1..];
        match value[0] {
            1 | 3 | 4 => [&[body[0] ^ 0x80], &body[1..]].concat(),
            5 => number::encode_float(body.array().map_or(0.0, f32::from_be_bytes)).to_vec(),
            6 => number::encode_double(body.array().map_or(0.0, f64::from_be_bytes)).to_vec(),
            7 => java::repair(&body[4..])
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect(),
            0 | 50..=200 => body[4..].to_vec(),
            _ => body.to_vec(),
        }
    };
    (a[0], key(a)).cmp(&(b[0], key(b)))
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
            assert_eq!(Kind::Typed.text(bytes), text.as_bytes());
        }
    }
}
