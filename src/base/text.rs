//! Text for people: users' bytes made safe to show, paths, hints and wrapped lines.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::os_text::carried_byte;

/// The width to which prose is wrapped.
pub const COLUMNS: usize = 80;

/// A longer record is cut when it is quoted.
const MAX_QUOTED_BYTES: usize = 120;

/// Bytes as text that cannot steer a terminal. Controls, direction marks and invalid UTF-8 become
/// escapes.
pub fn show(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for character in chunk.valid().chars() {
            let is_invisible =
                matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
            if let Some(byte) = carried_byte(character) {
                text.extend(byte.escape_ascii().map(char::from));
            } else if character.is_control() || is_invisible {
                text.extend(character.escape_default());
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

/// A record in quotes, cut to fit a line.
pub fn quote(bytes: impl AsRef<[u8]>) -> String {
    let bytes = bytes.as_ref();
    if bytes.len() > MAX_QUOTED_BYTES {
        return format!(
            "\"{}\"... ({} bytes)",
            show(&bytes[..MAX_QUOTED_BYTES]),
            bytes.len()
        );
    }
    format!("\"{}\"", show(bytes))
}

/// A path as the user would type it: relative, if it lies under the current folder.
pub fn relative(path: &Path) -> &Path {
    static HERE: OnceLock<PathBuf> = OnceLock::new();
    let here = HERE.get_or_init(|| std::env::current_dir().unwrap_or_default());
    // If the current folder is the root, a path is clearer with its leading slash.
    let is_root = here.parent().is_none();
    match path.strip_prefix(here) {
        Ok(inside) if !is_root && !inside.as_os_str().is_empty() => inside,
        _ => path,
    }
}

pub fn show_path(path: &Path) -> String {
    let real = outside_layer(path);
    show(
        relative(real.as_deref().unwrap_or(path))
            .as_os_str()
            .as_bytes(),
    )
}

/// The folder of a scratch layer that mirrors `/`. Users never see its name.
pub const LAYER_TREE: &str = ".mr-layer-tree";

/// The real name of a path in any scratch layer's tree, or `None` for any other path.
pub fn outside_layer(path: &Path) -> Option<std::path::PathBuf> {
    let mut names = path.iter();
    names.find(|name| *name == LAYER_TREE)?;
    Some(Path::new("/").join(names.as_path()))
}

/// The system's words for an error, without Rust's `(os error N)`.
pub fn os_reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error")
        .next()
        .unwrap_or_default()
        .to_owned()
}

/// The candidate within a slip or two of `word`, for "did you mean".
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_ascii_lowercase();
    let allowed_slips = match word.len() {
        0..8 => 1,
        8..=24 => 2,
        _ => 3,
    };
    let mut close = Vec::new();
    for candidate in candidates {
        if candidate.len().abs_diff(word.len()) > allowed_slips {
            continue;
        }
        let slips = strsim::osa_distance(&word, &candidate.to_ascii_lowercase());
        if slips <= allowed_slips {
            close.push((slips, candidate));
        }
    }
    let (_, closest) = close.into_iter().min()?;
    Some(closest)
}

/// Breaks a line at spaces, and indents the later lines under the first. A word that is too long
/// loses its middle.
pub fn wrapped(line: &str) -> Vec<String> {
    if line.chars().count() <= COLUMNS {
        return vec![line.to_owned()];
    }
    let indent = line.len() - line.trim_start().len() + 2;
    let mut lines = Vec::new();
    let mut current = String::new();
    for word in line.split_inclusive(' ') {
        let word = shortened(word, COLUMNS - indent);
        let width = current.chars().count() + word.trim_end().chars().count();
        if width > COLUMNS && !current.trim().is_empty() {
            lines.push(current.trim_end().to_owned());
            current = " ".repeat(indent);
        }
        current += &word;
    }
    lines.push(current.trim_end().to_owned());
    lines
}

/// Shortens a word to `width` by replacing its middle with dots.
fn shortened(word: &str, width: usize) -> String {
    let letters: Vec<char> = word.chars().collect();
    if letters.len() <= width {
        return word.to_owned();
    }
    let kept_start = width / 3;
    let kept_end = width - kept_start - "...".len();
    let start: String = letters[..kept_start].iter().collect();
    let end: String = letters[letters.len() - kept_end..].iter().collect();
    format!("{start}...{end}")
}
