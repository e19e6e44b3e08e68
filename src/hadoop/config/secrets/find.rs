//! Finds secrets by their surroundings: after a name, after a flag, or inside a URL.

use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::names::{is_name_character, is_secret_flag, is_sensitive};

const QUOTES: [char; 2] = ['\'', '"'];

/// `://user:password@`. The password may hold `@` and `/`, but digits before a `/` are a port.
const URL_PASSWORD: &str =
    r#"(?-u)://[^\s/:@'"\[]*:((?:\d*[^\s\d/,?"@][^\s"@]*|\d+|/[^\s"@]*)(?:@[^\s"/@,]*)*)@"#;

/// A parameter with a secret's name in a URL's query, or among the properties of a JDBC URL.
const URL_PARAMETER: &str = concat!(
    r"(?i-u)[?&;](?:[\w.-]*(?:password|passwd|passphrase|secret|token|credential|signature",
    r#"|(?:api|access|account|private|secret)[_.-]?key)|pass|pwd|auth|sig)=([^\s&;'"`]+)"#
);

/// A secret, and the text that gave it away.
pub struct FoundSecret<'a> {
    /// What stands just before the value, such as `--password `.
    pub lead: &'a str,
    pub value: &'a str,
}

/// Where URLs hold passwords and tokens.
pub fn in_urls(text: &[u8]) -> Vec<Range<usize>> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [URL_PASSWORD, URL_PARAMETER]
            .map(|pattern| Regex::new(pattern).expect("the pattern is a constant"))
    });
    let mut places = Vec::new();
    // Most text gets by without the patterns, which take a moment to build.
    if !text.contains_str("://") || !(text.contains(&b'@') || text.contains(&b'=')) {
        return places;
    }
    for pattern in PATTERNS.iter() {
        for found in pattern.captures_iter(text) {
            if let Some(secret) = found.get(1) {
                places.push(secret.range());
            }
        }
    }
    places
}

/// The `name=value` pairs with a secret's name in a list of variables or a command.
pub fn after_names(text: &str) -> Vec<FoundSecret<'_>> {
    let mut found = Vec::new();
    for (equals, _) in text.match_indices('=') {
        let start = text[..equals].trim_end_matches(is_name_character).len();
        let name = &text[start..equals];
        if !is_sensitive(name.strip_prefix("-D").unwrap_or(name)) {
            continue;
        }
        found.extend(value_at(text, start, equals + 1));
    }
    found
}

/// The words that follow a flag such as `--password` in a command.
pub fn after_flags(command: &str) -> Vec<FoundSecret<'_>> {
    let mut found = Vec::new();
    let mut start = 0;
    for piece in command.split_inclusive([' ', '\t', '\n', '\'', '"']) {
        let flag = piece.trim_end().trim_end_matches(QUOTES);
        if is_secret_flag(flag) {
            let after_flag = &command[start + flag.len()..];
            let rest = after_flag
                .strip_prefix(QUOTES)
                .unwrap_or(after_flag)
                .trim_start();
            if is_flag_value(rest) {
                found.extend(value_at(command, start, command.len() - rest.len()));
            }
        }
        start += piece.len();
    }
    found
}

/// A flag that another one follows is a switch.
pub fn is_flag_value(word: &str) -> bool {
    !word.starts_with("--")
}

/// The readings of the value at `start`, whose lead begins at `lead_start`.
fn value_at(text: &str, lead_start: usize, start: usize) -> Vec<FoundSecret<'_>> {
    let rest = &text[start..];
    let opening = ["'", "\"", "\\\""]
        .into_iter()
        .find(|quote| rest.starts_with(quote));
    if let Some(quote) = opening {
        let inside = &rest[quote.len()..];
        let value = inside.split(quote).next().unwrap_or(inside);
        return vec![FoundSecret {
            lead: &text[lead_start..start + quote.len()],
            value,
        }];
    }
    // Punctuation may be part of the secret, or may end it, as in a list.
    let lead = &text[lead_start..start];
    let word = rest
        .split([' ', '\t', '\n', '\'', '"'])
        .next()
        .unwrap_or(rest);
    let item = word.split([',', ';', '&', '|', ')']).next().unwrap_or(word);
    let is_list = word[item.len()..].contains('=') || word.len() == item.len() + 1;
    if is_list && lead.ends_with('=') && !lead.starts_with("--") {
        return vec![FoundSecret { lead, value: item }];
    }
    vec![
        FoundSecret { lead, value: word },
        FoundSecret { lead, value: item },
    ]
}

/// A URL's text with its `%XX` escapes undone, as a program that has parsed the URL would print it.
pub fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut decoded = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece
            .get(..2)
            .and_then(|digits| u8::from_str_radix(digits, 16).ok())
        {
            Some(byte) => {
                decoded.push(byte);
                decoded.extend_from_slice(&piece.as_bytes()[2..]);
            }
            None => {
                decoded.push(b'%');
                decoded.extend_from_slice(piece.as_bytes());
            }
        }
    }
    String::from_utf8_lossy(&decoded).into_owned()
}
