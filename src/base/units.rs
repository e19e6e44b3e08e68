//! Sizes, counts and durations as people write and read them.

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;

const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/// The suffixes that a size may have. Like [`UNITS`], each is 1024 times the one before it.
const SUFFIXES: [&str; 7] = ["", "K", "M", "G", "T", "P", "E"];

/// A smaller size is shown exactly, in bytes.
const MIN_ROUNDED_BYTES: u64 = 10_000;

/// Reads a size such as `4096`, `128M`, `1.5G` or `2TiB`. Every suffix is a power of 1024.
pub fn parse_size(text: &str) -> Result<u64, String> {
    match bytes_in(text) {
        // Hadoop keeps sizes in Java's signed `long`.
        Some(bytes) if i64::try_from(bytes).is_ok() => Ok(bytes),
        _ => Err(format!(
            "`{text}` is not a size; write bytes, or a number with K, M, G, T or P"
        )),
    }
}

fn bytes_in(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = bytes_in_unit(&text[digits.len()..])?;
    if let Ok(whole) = digits.parse::<u64>() {
        return whole.checked_mul(unit);
    }
    let fraction: f64 = digits.parse().ok()?;
    // There are no fractions of a byte.
    if fraction >= 0.0 && unit > 1 {
        return Some((fraction * unit as f64) as u64);
    }
    None
}

/// The size that a suffix stands for. `M`, `MB` and `MiB` are the same, in any case.
fn bytes_in_unit(suffix: &str) -> Option<u64> {
    let suffix = suffix.to_ascii_uppercase();
    let letter = suffix
        .strip_suffix("IB")
        .or(suffix.strip_suffix('B'))
        .unwrap_or(&suffix);
    let power = SUFFIXES.iter().position(|known| *known == letter)?;
    Some((KIB as u64).pow(power as u32))
}

/// Shows a size as `1300 B`, `32 MiB` or `1.5 GiB`.
pub fn size(bytes: u64) -> String {
    if bytes < MIN_ROUNDED_BYTES {
        return format!("{bytes} B");
    }
    let power = bytes.ilog(KIB as u64);
    let unit = (KIB as u64).pow(power);
    let number = format!("{:.1}", bytes as f64 / unit as f64);
    format!(
        "{} {}",
        number.trim_end_matches(".0"),
        UNITS[power as usize]
    )
}

/// Shows a number as `1,234,567`.
pub fn grouped(number: impl Into<i128>) -> String {
    let number = number.into();
    let sign = if number < 0 { "-" } else { "" };
    let digits = number.unsigned_abs().to_string();
    let mut groups = Vec::new();
    for group in digits.as_bytes().rchunks(3).rev() {
        groups.push(String::from_utf8_lossy(group));
    }
    format!("{sign}{}", groups.join(","))
}

/// Shows a number of things as `1 map` or `2,000 maps`.
pub fn count(number: u64, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", grouped(number))
}

/// Shows a time as `12 ms` or `1.25 s`.
pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 {
        format!("{:.0} ms", seconds * 1000.0)
    } else {
        format!("{seconds:.2} s")
    }
}
