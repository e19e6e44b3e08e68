//! Where `^`, `$`, `\b` and their relatives hold.

use std::sync::LazyLock;

use super::property::unicode;
use super::set::Set;
use super::text;
use super::text::Symbol;
use super::tree::Anchor;

static LETTERS_AND_DIGITS: LazyLock<Set> = LazyLock::new(|| unicode(r"\p{L}\d"));
static UNICODE_WORD: LazyLock<Set> = LazyLock::new(|| unicode(r"\w"));
static ACCENTS: LazyLock<Set> = LazyLock::new(|| unicode(r"\p{gc=Mn}"));

/// What ends a line. The longest comes first.
const TERMINATORS: [&str; 6] = ["\r\n", "\n", "\r", "\u{85}", "\u{2028}", "\u{2029}"];

pub fn holds(anchor: Anchor, text: &[u8], at: usize) -> bool {
    let at_end = at == text.len();
    match anchor {
        Anchor::TextStart => at == 0,
        Anchor::TextEnd => at_end,
        Anchor::LastLineEnd { unix } => {
            at_end || terminator_length(text, at, unix) == Some(text.len() - at)
        }
        Anchor::LineEnd { unix } => at_end || terminator_length(text, at, unix).is_some(),
        Anchor::LineStart { unix } => !at_end && (at == 0 || follows_terminator(text, at, unix)),
        Anchor::WordBorder { negated, unicode } => is_word_border(text, at, unicode) != negated,
    }
}

fn is_inside_crlf(text: &[u8], at: usize) -> bool {
    text[..at].ends_with(b"\r") && text[at..].starts_with(b"\n")
}

fn terminator_length(text: &[u8], at: usize, unix: bool) -> Option<usize> {
    if unix {
        return match text[at..] {
            [b'\n', ..] => Some(1),
            _ => None,
        };
    }
    if is_inside_crlf(text, at) {
        return None;
    }
    TERMINATORS
        .iter()
        .find(|end| text[at..].starts_with(end.as_bytes()))
        .map(|end| end.len())
}

fn follows_terminator(text: &[u8], at: usize, unix: bool) -> bool {
    if unix {
        return text[..at].ends_with(b"\n");
    }
    !is_inside_crlf(text, at)
        && TERMINATORS
            .iter()
            .any(|end| text[..at].ends_with(end.as_bytes()))
}

fn is_word_border(text: &[u8], at: usize, unicode: bool) -> bool {
    let in_word = |symbol: Symbol| match symbol {
        Symbol::Character(character) if character.is_ascii() => {
            character.is_ascii_alphanumeric() || character == '_'
        }
        _ if unicode => UNICODE_WORD.contains(symbol),
        _ => {
            LETTERS_AND_DIGITS.contains(symbol)
                || (ACCENTS.contains(symbol) && follows_letter(text, at))
        }
    };
    let before = text::previous(text, at).is_some_and(|step| in_word(step.symbol));
    let after = text::next(text, at).is_some_and(|step| in_word(step.symbol));
    before != after
}

/// Whether only accents lie between a letter or digit and `at`. Java looks back one UTF-16 unit at
/// a time.
fn follows_letter(text: &[u8], mut at: usize) -> bool {
    while let Some(earlier) = text::back(text, at, false) {
        let symbol = text::next(text, earlier).map_or(Symbol::Invalid, |step| step.symbol);
        if !ACCENTS.contains(symbol) {
            return LETTERS_AND_DIGITS.contains(symbol);
        }
        at = earlier;
    }
    false
}
