//! Quotes words so that every POSIX shell reads them back unchanged. Control characters are
//! escaped, so that printing a command cannot steer a terminal.

use super::os_text::to_os;
use super::text::show;

/// One word for any POSIX shell.
pub(crate) fn posix_word(word: &str) -> String {
    if is_plain(word) {
        return word.to_owned();
    }
    // `$(...)` drops line feeds at its end, so those are written as real line breaks in quotes.
    let body = word.trim_end_matches('\n');
    let line_feeds = &word[body.len()..];
    if show(body) == body {
        return single_quoted(word);
    }
    let mut quoted = format!("\"$(printf '{}')\"", printf_format(body));
    if !line_feeds.is_empty() {
        quoted += &single_quoted(line_feeds);
    }
    quoted
}

/// Words as a command that can be shown, and pasted into a shell.
pub(crate) fn shell_words<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quoted: Vec<String> = words
        .into_iter()
        .map(|word| posix_word(word.as_ref()))
        .collect();
    quoted.join(" ")
}

fn is_plain(word: &str) -> bool {
    // zsh replaces `=name` with that program's path, at the start of a word or after a colon.
    if word.is_empty() || word.starts_with('=') || word.contains(":=") {
        return false;
    }
    word.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_-+=:,./@%".contains(&byte))
}

fn single_quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

/// The format from which `printf` makes the text. The dash shell knows no other way to escape a
/// control character.
fn printf_format(text: &str) -> String {
    let mut format = String::new();
    for byte in to_os(text).into_encoded_bytes() {
        // A leading dash would be an option, and an interactive shell looks up `!` in its history.
        let is_special = matches!(byte, b'\'' | b'!') || (byte == b'-' && format.is_empty());
        match byte {
            b'\t' => format.push_str(r"\t"),
            b'\n' => format.push_str(r"\n"),
            b'\\' => format.push_str(r"\\"),
            b'%' => format.push_str("%%"),
            b' '..=b'~' if !is_special => format.push(char::from(byte)),
            _ => format.push_str(&format!("\\{byte:03o}")),
        }
    }
    format
}
