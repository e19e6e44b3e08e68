//! The worked example at the top of `merge.rs`.

use super::*;

fn code(lesser: &str, key: &str) -> u64 {
    let shared = common_prefix(lesser.as_bytes(), key.as_bytes(), 0);
    code_after(lesser.as_bytes(), key.as_bytes(), shared)
}

/// A code's offset, digit and length.
fn describe(code: u64) -> String {
    let length = (code >> CURSOR_BITS) % (1 << LENGTH_BITS);
    let digit = (code >> (CURSOR_BITS + LENGTH_BITS)).to_be_bytes();
    let digit = str::from_utf8(&digit[digit.len() - DIGIT_BYTES..]).unwrap();
    let digit = digit.trim_end_matches('\0');
    format!("{} {digit} {length}", offset_of(code))
}

#[test]
fn codes_say_where_and_how_a_key_differs() {
    assert_eq!(code("interest", "interest"), REPEATED);
    assert_eq!(describe(code("interest", "interface")), "1 face 4");
    assert_eq!(describe(code("interest", "international")), "1 natio 6");
    assert_eq!(describe(code("interest", "into")), "0 into 4");
}

#[test]
fn codes_against_one_key_order_as_their_keys_do() {
    let words = ["interest", "interface", "international", "into"];
    for pair in words.windows(2) {
        assert!(code("interest", pair[0]) < code("interest", pair[1]));
        // The loser's code needs no change to be right against the winner.
        assert_eq!(code("interest", pair[1]), code(pair[0], pair[1]));
    }
}

#[test]
fn the_loser_of_a_tie_needs_a_new_code() {
    let tied = code("interest", "international");
    assert_eq!(code("interest", "internationally"), tied);
    let new_code = code("international", "internationally");
    assert_eq!(describe(new_code), "2 nally 5");
}
