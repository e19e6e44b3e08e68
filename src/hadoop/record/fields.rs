//! Cuts a line into its fields.

use crate::base::sys;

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
