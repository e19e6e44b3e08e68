//! Turns a payload into a value.

use super::code;
use crate::hadoop::java;
use crate::hadoop::record::kind::Kind;
use crate::hadoop::record::{number, wire};

/// A Writable as `TypedBytesWritableOutput` sends it.
pub fn put_value(kind: Kind, payload: &[u8], out: &mut Vec<u8>) {
    match kind {
        Kind::Typed => out.extend_from_slice(payload),
        Kind::Bytes => put_framed(code::BYTES, payload, out),
        Kind::Text => put_framed(code::STRING, java::repair(payload).as_bytes(), out),
        Kind::Byte => put_fixed(code::BYTE, &[number::decode(payload) as u8], out),
        Kind::Boolean => put_fixed(code::BOOLEAN, payload, out),
        Kind::Int | Kind::VInt | Kind::Count => put_fixed(
            code::INT,
            &(number::decode(payload) as i32).to_be_bytes(),
            out,
        ),
        Kind::Long | Kind::VLong => {
            put_fixed(code::LONG, &number::decode(payload).to_be_bytes(), out)
        }
        Kind::Float => put_fixed(
            code::FLOAT,
            &number::decode_float(payload).to_be_bytes(),
            out,
        ),
        Kind::Double => put_fixed(
            code::DOUBLE,
            &number::decode_double(payload).to_be_bytes(),
            out,
        ),
        Kind::Short | Kind::Null | Kind::Object | Kind::Pair(_) | Kind::Choice(_) => {
            // Any other Writable is sent after its class name.
            let class = kind.class().unwrap_or_default();
            let mut body = Vec::new();
            wire::put_framed(&mut body, class.as_bytes());
            kind.serialise(payload, &mut body);
            put_framed(code::WRITABLE, &body, out);
        }
    }
}

fn put_fixed(code: u8, body: &[u8], out: &mut Vec<u8>) {
    out.push(code);
    out.extend_from_slice(body);
}

fn put_framed(code: u8, body: &[u8], out: &mut Vec<u8>) {
    out.push(code);
    wire::put_framed(out, body);
}
