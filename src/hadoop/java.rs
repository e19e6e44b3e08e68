//! Java's answers, where they decide a byte of output: hash codes, number text and UTF-8 repair.

use std::borrow::Cow;
use std::fmt::LowerExp;

use crate::base::sys::is_short_ascii;

/// `h = 31 * h + b` over signed bytes, as `WritableComparator.hashBytes` does from 1.
#[inline]
pub fn fold_hash(start: i32, bytes: &[u8]) -> i32 {
    bytes.iter().fold(start, |hash, &byte| {
        hash.wrapping_mul(31).wrapping_add(i32::from(byte as i8))
    })
}

/// `String.hashCode`.
pub fn string_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash, unit| {
        hash.wrapping_mul(31).wrapping_add(i32::from(unit))
    })
}

/// `String.length` of valid UTF-8: its UTF-16 units.
#[inline]
pub fn utf16_length(text: &[u8]) -> usize {
    // Most words are short and ASCII.
    if is_short_ascii(text) {
        return text.len();
    }
    // The first byte of a character counts one unit, and that of a four-byte character another.
    text.iter()
        .map(|&byte| usize::from(byte as i8 >= -64) + usize::from(byte >= 0xf0))
        .sum()
}

/// Decodes as `Text.toString` does: like Rust, but an encoded surrogate gives one U+FFFD.
pub fn repair(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::with_capacity(bytes.len() + 16);
    let mut rest = bytes;
    while let Some(chunk) = rest.utf8_chunks().next() {
        text.push_str(chunk.valid());
        rest = &rest[chunk.valid().len()..];
        let malformed = match rest {
            [] => break,
            [0xed, 0xa0..=0xbf, 0x80..=0xbf, ..] => 3,
            [0xed, 0xa0..=0xbf, ..] => 2,
            _ => chunk.invalid().len(),
        };
        text.push(char::REPLACEMENT_CHARACTER);
        rest = &rest[malformed..];
    }
    Cow::Owned(text)
}

/// `String.trim`, which drops every character up to the space.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

/// `Double.toString` and `Float.toString`, as Java 19 and later print them.
pub fn float_text<F: LowerExp + Into<f64> + Copy>(number: F) -> String {
    let wide: f64 = number.into();
    if wide.is_nan() {
        return "NaN".to_owned();
    }
    let sign = if wide.is_sign_negative() { "-" } else { "" };
    if wide.is_infinite() {
        return format!("{sign}Infinity");
    }
    let mut scientific = format!("{number:e}");
    if !scientific.contains('.') {
        // Java prints two digits at least, and takes the nearest pair.
        scientific = format!("{number:.1e}");
    }
    let (mantissa, exponent) = scientific
        .trim_start_matches('-')
        .split_once('e')
        .unwrap_or_default();
    let digits = mantissa.replace('.', "");
    match exponent.parse::<i32>().unwrap_or_default() {
        exponent @ -3..0 => format!(
            "{sign}0.{}{}",
            "0".repeat((-1 - exponent) as usize),
            digits.trim_end_matches('0')
        ),
        exponent @ 0..7 => {
            let point = exponent as usize + 1;
            let padded = format!("{digits:0<width$}", width = point + 1);
            format!("{sign}{}.{}", &padded[..point], &padded[point..])
        }
        exponent => format!("{sign}{mantissa}E{exponent}"),
    }
}

/// Appends what [`float_text`] returns.
pub fn put_float<F: LowerExp + Into<f64> + zmij::Float>(number: F, out: &mut Vec<u8>) {
    // In this range Java writes the shortest digits with no exponent, as the faster library does.
    if (1e-3..1e7).contains(&number.into().abs()) {
        out.extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes());
    } else {
        out.extend_from_slice(float_text(number).as_bytes());
    }
}

/// `Double.parseDouble`, without its hexadecimal form.
pub fn parse_double(text: &str) -> Option<f64> {
    let text = trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if matches!(unsigned, "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let number = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    // Rust also reads words such as `inf`.
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    number.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_in_java() {
        let doubles = [
            0.0,
            -0.0,
            0.001,
            9_999_999.0,
            1e7,
            -1.25e-4,
            5e-324,
            100.0,
            0.05,
            12.5,
        ];
        let texts = [
            "0.0",
            "-0.0",
            "0.001",
            "9999999.0",
            "1.0E7",
            "-1.25E-4",
            "4.9E-324",
            "100.0",
            "0.05",
            "12.5",
        ];
        assert_eq!(doubles.map(float_text), texts);
        assert_eq!([0.1f32, 1e-45].map(float_text), ["0.1", "1.4E-45"]);
    }

    #[test]
    fn floats_are_appended_as_they_are_printed() {
        for numerator in -300..300 {
            for exponent in -6..9 {
                let number = f64::from(numerator) / 7.0 * 10_f64.powi(exponent);
                let mut text = Vec::new();
                put_float(number, &mut text);
                assert_eq!(text, float_text(number).as_bytes());
            }
        }
    }

    #[test]
    fn malformed_runs_give_as_many_replacements_as_in_java() {
        let runs: [&[u8]; 5] = [
            b"\xe2\x82",
            b"\xed\xa0\x80",
            b"\xc0\xaf",
            b"\xe0\x80\xaf",
            b"\xf4\x90\x80\x80",
        ];
        assert_eq!(runs.map(|run| repair(run).chars().count()), [1, 1, 2, 3, 4]);
    }
}
