//! Sizes, counts and durations as people write and read them.

pub const KIB: usize = 1 << 10;
pub const MIB: usize = 1 << 20;

const UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/// Reads `4096`, `128M`, `1.5G` or `2TiB`. Every suffix is a power of 1024.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let wrong = || format!("`{text}` is not a size; write bytes, or a number with K, M, G, T or P");
    let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let suffix = text[digits.len()..].to_ascii_uppercase();
    let letter = suffix
        .strip_suffix("IB")
        .or(suffix.strip_suffix('B'))
        .unwrap_or(&suffix);
    let power = ["", "K", "M", "G", "T", "P", "E"]
        .iter()
        .position(|unit| *unit == letter)
        .ok_or_else(wrong)?;
    let unit = 1u64 << (10 * power);
    let size = match digits.parse::<u64>() {
        Ok(whole) => whole.checked_mul(unit),
        Err(_) => digits
            .parse::<f64>()
            .ok()
            .filter(|n| *n >= 0.0 && power > 0)
            .map(|n| (n * unit as f64) as u64),
    };
    size.filter(|size| i64::try_from(*size).is_ok())
        .ok_or_else(wrong)
}

/// `1300 B`, `32 MiB`, `1.5 GiB`.
pub fn size(bytes: u64) -> String {
    if bytes < 10_000 {
        return format!("{bytes} B");
    }
    let power = bytes.ilog2() as usize / 10;
    let text = format!("{:.1}", bytes as f64 / (1u64 << (10 * power)) as f64);
    format!("{} {}", text.trim_end_matches(".0"), UNITS[power])
}

/// `1,234,567`.
pub fn grouped(number: impl Into<i128>) -> String {
    let number = number.into();
    let digits = number.unsigned_abs().to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    format!("{}{}", if number < 0 { "-" } else { "" }, groups.join(","))
}

/// `1 map`, `2,000 maps`.
pub fn count(number: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

/// `12 ms`, `1.25 s`.
pub fn duration(seconds: f64) -> String {
    if seconds < 1.0 {
        format!("{:.0} ms", seconds * 1000.0)
    } else {
        format!("{seconds:.2} s")
    }
}
