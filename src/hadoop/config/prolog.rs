//! What comes before the root of a settings file: its encoding, and the entities of its
//! `<!DOCTYPE>`.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use regex::Regex;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::{show, show_path};

static DECLARED_ENCODING: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r#"^<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)"#)
        .expect("the pattern is valid")
});

/// A comment, which hides what it holds, or `<!ENTITY name "text">` or
/// `<!ENTITY name SYSTEM "file">`.
static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s)<!--.*?-->|<!ENTITY\s+(?<name>[^\s%]+)\s+(?<system>SYSTEM\s+)?(?<quoted>"[^"]*"|'[^']*')"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Reads a file in the encoding that its byte-order mark or its first line names, by default UTF-8.
pub fn read_decoded(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).at("read", path)?;
    let declared = DECLARED_ENCODING.captures(&bytes);
    let label = declared
        .as_ref()
        .map_or(&b"UTF-8"[..], |declared| &declared[1]);
    let wrong = |problem: String| {
        Error::new(Cause::BadSetting, format!("{} {problem}", show_path(path)))
            .advise("save it as UTF-8, or name its encoding: <?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>")
    };
    let encoding = Encoding::for_label(label)
        .ok_or_else(|| wrong(format!("names the unknown encoding {}", show(label))))?;
    // Browsers, and so this library, take ISO-8859-1 to mean Windows-1252. Java does not.
    if encoding == WINDOWS_1252 && !label.ends_with(b"1252") {
        return Ok(encoding_rs::mem::decode_latin1(&bytes).into_owned());
    }
    // A first line that could be read byte by byte is not UTF-16, whatever it says.
    let encoding = if encoding.is_ascii_compatible() {
        encoding
    } else {
        UTF_8
    };
    let (text, used, has_errors) = encoding.decode(&bytes);
    if has_errors {
        return Err(wrong(format!("is not {} text", used.name())));
    }
    Ok(text.into_owned())
}

/// What `&name;` stands for.
#[derive(Clone)]
pub enum Entity {
    Text(String),
    /// The content of the file with this address.
    File(String),
}

/// The entities that a `<!DOCTYPE>` declares. The first of a name counts.
pub fn declared_in(doctype: &str) -> BTreeMap<String, Entity> {
    let mut entities = BTreeMap::new();
    for found in DECLARATION.captures_iter(doctype) {
        let Some(name) = found.name("name") else {
            continue;
        };
        let quoted = &found["quoted"];
        let text = quoted[1..quoted.len() - 1].to_owned();
        let entity = if found.name("system").is_some() {
            Entity::File(text)
        } else {
            Entity::Text(text)
        };
        entities.entry(name.as_str().to_owned()).or_insert(entity);
    }
    entities
}
