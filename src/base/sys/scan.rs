//! Reads many bytes in one step. Only SSE2 is used, which every x86-64 processor has.

const FORM_FEED: u8 = 0x0c;
const TOP_BITS: u128 = u128::from_le_bytes([0x80; 16]);

/// Which of 64 bytes are of each class. The lowest bit stands for the first byte.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Classes {
    pub line_feeds: u64,
    pub returns: u64,
    /// Space, tab, LF, CR and form feed, which separate words in Java's `StringTokenizer`.
    pub spaces: u64,
}

/// Finds the line ends and the spaces in a block.
#[inline(always)]
pub fn classify(block: &[u8; 64]) -> Classes {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE2 is part of x86-64, and the four loads cover exactly `block`.
    unsafe {
        use std::arch::x86_64::*;
        let mut classes = Classes::default();
        for quarter in 0..4 {
            let bytes = _mm_loadu_si128(block.as_ptr().add(16 * quarter).cast());
            let is = |byte: u8| _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte as i8));
            let bits = |found| u64::from(_mm_movemask_epi8(found) as u16) << (16 * quarter);
            let blanks = _mm_or_si128(_mm_or_si128(is(b' '), is(b'\t')), is(FORM_FEED));
            classes.line_feeds |= bits(is(b'\n'));
            classes.returns |= bits(is(b'\r'));
            classes.spaces |= bits(_mm_or_si128(blanks, _mm_or_si128(is(b'\n'), is(b'\r'))));
        }
        classes
    }
    #[cfg(not(target_arch = "x86_64"))]
    classify_portably(block)
}

/// Finds each class in eight bytes at a time with integer arithmetic.
#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn classify_portably(block: &[u8; 64]) -> Classes {
    const ONES: u64 = 0x0101_0101_0101_0101;
    const LOW: u64 = 0x7f * ONES;
    let mut classes = Classes::default();
    let (words, _) = block.as_chunks::<8>();
    for (index, bytes) in words.iter().enumerate() {
        // This sets the top bit of each byte that equals `byte`.
        let is = |byte: u8| {
            let differences = u64::from_le_bytes(*bytes) ^ (u64::from(byte) * ONES);
            !(((differences & LOW) + LOW) | differences | LOW)
        };
        // The multiplication gathers those eight top bits into one byte.
        let bits =
            |found: u64| ((found >> 7).wrapping_mul(0x0102_0408_1020_4080) >> 56) << (8 * index);
        classes.line_feeds |= bits(is(b'\n'));
        classes.returns |= bits(is(b'\r'));
        classes.spaces |= bits(is(b' ') | is(b'\t') | is(FORM_FEED) | is(b'\n') | is(b'\r'));
    }
    classes
}

/// The first 16 bytes as a little-endian number, padded with zeros, without a branch on the length.
#[inline(always)]
pub fn padded_prefix(bytes: &[u8]) -> u128 {
    #[cfg(target_arch = "x86_64")]
    {
        const PAGE: usize = 4096;
        static MASKS: [u128; 17] = {
            let mut masks = [u128::MAX; 17];
            let mut length = 0;
            while length < 16 {
                masks[length] = (1 << (8 * length)) - 1;
                length += 1;
            }
            masks
        };
        if !bytes.is_empty() && bytes.as_ptr().addr() % PAGE <= PAGE - 16 {
            let low: u64;
            let high: u64;
            // SAFETY: the first byte is readable and all 16 lie in its page, so the loads cannot
            // fault. They are made in assembly, which may read past a slice, and the mask discards
            // whatever lay past it.
            unsafe {
                std::arch::asm!(
                    "mov {low}, qword ptr [{at}]",
                    "mov {high}, qword ptr [{at} + 8]",
                    at = in(reg) bytes.as_ptr(),
                    low = out(reg) low,
                    high = lateout(reg) high,
                    options(pure, readonly, nostack, preserves_flags),
                );
            }
            return (u128::from(high) << 64 | u128::from(low)) & MASKS[bytes.len().min(16)];
        }
    }
    padded_prefix_portably(bytes)
}

#[cfg_attr(target_arch = "x86_64", cold)]
#[inline]
fn padded_prefix_portably(bytes: &[u8]) -> u128 {
    let mut padded = [0; 16];
    let length = bytes.len().min(16);
    padded[..length].copy_from_slice(&bytes[..length]);
    u128::from_le_bytes(padded)
}

/// Appends bytes. Most keys and values are short, and those take one store instead of a call.
#[inline(always)]
pub fn append(out: &mut Vec<u8>, bytes: &[u8]) {
    if bytes.len() > size_of::<u128>() {
        return out.extend_from_slice(bytes);
    }
    let length = out.len() + bytes.len();
    out.extend_from_slice(&padded_prefix(bytes).to_le_bytes());
    out.truncate(length);
}

/// The place of the first of 16 bytes that is at most `limit`, or else 16. The limit is ASCII.
#[inline(always)]
fn first_at_most(bytes: u128, limit: u8) -> usize {
    // The first such byte is the first that borrows in this subtraction.
    let borrowed = bytes.wrapping_sub(u128::from_le_bytes([limit + 1; 16])) & !bytes;
    (borrowed & TOP_BITS).trailing_zeros() as usize / 8
}

/// How many of the first 16 bytes come before one that is at most `limit`.
#[inline(always)]
pub fn prefix_above(text: &[u8], limit: u8) -> usize {
    first_at_most(padded_prefix(text), limit)
}

/// Where a byte first occurs. That is mostly within the first 16, which need no call.
#[inline(always)]
pub fn find_byte(text: &[u8], byte: u8) -> Option<usize> {
    let differences = padded_prefix(text) ^ u128::from_le_bytes([byte; 16]);
    let place = first_at_most(differences, 0);
    if place < text.len().min(size_of::<u128>()) {
        return Some(place);
    }
    memchr::memchr(byte, text)
}

/// Whether these are at most 16 bytes and all ASCII, which one load can tell.
#[inline(always)]
pub fn is_short_ascii(bytes: &[u8]) -> bool {
    bytes.len() <= size_of::<u128>() && padded_prefix(bytes) & TOP_BITS == 0
}

/// The bytes as a string, if they are UTF-8.
#[inline(always)]
pub fn as_str(bytes: &[u8]) -> Option<&str> {
    if is_short_ascii(bytes) {
        // SAFETY: no byte has its top bit set, and ASCII is UTF-8.
        return Some(unsafe { str::from_utf8_unchecked(bytes) });
    }
    simdutf8::basic::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_classifiers_agree_on_every_byte_in_every_place() {
        for first in 0..=255u8 {
            for step in [0, 1, 3, 128] {
                let block = std::array::from_fn(|index| {
                    first.wrapping_add((index as u8).wrapping_mul(step))
                });
                assert_eq!(classify(&block), classify_portably(&block));
            }
        }
    }

    #[test]
    fn both_prefixes_agree_across_page_ends() {
        let bytes: Vec<u8> = (0..9000).map(|index| index as u8 | 1).collect();
        for start in 0..8900 {
            for length in 0..20 {
                let key = &bytes[start..start + length];
                assert_eq!(padded_prefix(key), padded_prefix_portably(key));
            }
        }
    }
}
