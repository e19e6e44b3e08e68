//! File names as text, without loss.
//!
//! A file name can be any bytes, but command lines, settings and JSON hold text. So each byte that
//! is not UTF-8 is carried as one of the last 128 private-use characters. It turns back into its
//! byte when the text is used as a file name again.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// The byte `b` is carried as the character with the code `BASE + b`.
const BASE: u32 = 0x10_ff00;

/// The byte that this character carries, if it carries one.
pub fn carried_byte(character: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(character).checked_sub(BASE)?).ok()?;
    if byte.is_ascii() { None } else { Some(byte) }
}

pub fn to_text(name: impl AsRef<OsStr>) -> String {
    let carrier =
        |byte: u8| char::from_u32(BASE + u32::from(byte)).unwrap_or(char::REPLACEMENT_CHARACTER);
    let mut text = String::new();
    for chunk in name.as_ref().as_bytes().utf8_chunks() {
        for character in chunk.valid().chars() {
            if carried_byte(character).is_none() {
                text.push(character);
            } else {
                // A name that really holds a carrier must not come back as the carried byte.
                text.extend(character.to_string().bytes().map(carrier));
            }
        }
        text.extend(chunk.invalid().iter().copied().map(carrier));
    }
    text
}

/// The reverse of [`to_text`].
pub fn to_os(text: &str) -> OsString {
    let mut bytes = Vec::new();
    for character in text.chars() {
        match carried_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    OsString::from_vec(bytes)
}

/// For `#[serde(with = "…")]` on a path.
pub mod path {
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&super::to_text(path))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        Ok(super::to_os(&String::deserialize(deserializer)?).into())
    }
}

/// For `#[serde(with = "…")]` on an optional path.
pub mod optional_path {
    use std::path::PathBuf;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(
        path: &Option<PathBuf>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        path.as_ref().map(super::to_text).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<PathBuf>, D::Error> {
        let text = Option::<String>::deserialize(deserializer)?;
        Ok(text.map(|text| super::to_os(&text).into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_comes_back_as_it_was() {
        let carrier = "\u{10ffe9}".as_bytes();
        for name in [
            &b"plain"[..],
            "café".as_bytes(),
            b"caf\xe9",
            b"\xff\xfe\x80",
            carrier,
        ] {
            assert_eq!(to_os(&to_text(OsStr::from_bytes(name))).as_bytes(), name);
        }
    }
}
