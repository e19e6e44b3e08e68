//! Puts bytes of any length into a sort key.

const ESCAPED_ZERO: [u8; 2] = [0, 0xff];
/// It is less than anything that can stand in its place, so `a` sorts before `ab` and `a\0`.
const TERMINATOR: [u8; 2] = [0, 0];

/// Appends bytes so that they keep their order when more follows. Inverting every appended byte
/// reverses that order exactly.
#[inline]
pub fn escape_into(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.contains(&0) {
        for &byte in bytes {
            if byte == 0 {
                out.extend_from_slice(&ESCAPED_ZERO);
            } else {
                out.push(byte);
            }
        }
    } else {
        out.extend_from_slice(bytes);
    }
    out.extend_from_slice(&TERMINATOR);
}
