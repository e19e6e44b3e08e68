//! Hadoop's path patterns (`Globber`, `GlobPattern`).

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use regex::bytes::Regex;

use super::Place;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::{to_os, to_text};
use crate::base::text::show;

/// Braces that hold a `/` multiply a pattern; this many results are allowed.
const MAX_PATTERNS: usize = 10_000;

/// Cuts a list at the commas outside `{}`.
pub fn split_list(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_cut = |character| {
        depth += i32::from(character == '{') - i32::from(character == '}' && depth > 0);
        character == ',' && depth == 0
    };
    list.split(is_cut).collect()
}

/// The existing paths that match, sorted.
pub fn expand(place: &Place) -> Result<Vec<PathBuf>> {
    let mut matches = Vec::new();
    for pattern in flatten(&place.rest)? {
        let mut found = vec![place.base.clone()];
        for component in pattern.split('/').filter(|component| !component.is_empty()) {
            found = match compile(component).map_err(|reason| malformed(&place.rest, reason))? {
                Component::Name(name) => found
                    .into_iter()
                    .map(|path| path.join(to_os(&name)))
                    .collect(),
                Component::Pattern(regex) => children_matching(&found, &regex, place.is_local)?,
            };
        }
        for path in found {
            match fs::metadata(&path) {
                Err(error) if is_absent(&error) => {}
                other => matches.push(other.at("read", &path).map(|_| path)?),
            }
        }
    }
    matches.sort_by_cached_key(|path| sort_key(path));
    Ok(matches)
}

/// Hadoop orders paths as URIs, in which `[` is `%5B` and so comes before a digit.
pub fn sort_key(path: &Path) -> Vec<u8> {
    let mut key = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        if byte.is_ascii_control() || br##" "#%<>?[\]^`{|}"##.contains(&byte) {
            key.extend(format!("%{byte:02X}").bytes());
        } else {
            key.push(byte);
        }
    }
    key
}

/// Tests paths against a pattern, without looking at any disk.
pub fn matcher(pattern: &str) -> Result<impl Fn(&Path) -> bool + use<>> {
    let components = |choice: &String| {
        choice
            .split('/')
            .filter(|name| !name.is_empty())
            .map(compile)
            .collect::<Result<Vec<_>, _>>()
    };
    let choices: Vec<_> = flatten(pattern)?
        .iter()
        .map(components)
        .collect::<Result<_, _>>()
        .map_err(|reason| malformed(pattern, reason))?;
    Ok(move |path: &Path| {
        let names: Vec<_> = path
            .iter()
            .filter(|name| *name != "/")
            .map(OsStrExt::as_bytes)
            .collect();
        let fits = |(component, name): (&Component, &&[u8])| match component {
            Component::Name(literal) => literal.as_bytes() == *name,
            Component::Pattern(regex) => regex.is_match(name),
        };
        choices
            .iter()
            .any(|choice| choice.len() == names.len() && choice.iter().zip(&names).all(fits))
    })
}

/// A pattern for one name, such as `part-*`.
pub struct NamePattern(Component);

impl NamePattern {
    pub fn new(pattern: &str) -> Result<Self> {
        compile(pattern)
            .map(Self)
            .map_err(|reason| malformed(pattern, reason))
    }

    pub fn matches(&self, name: &str) -> bool {
        match &self.0 {
            Component::Name(literal) => literal == name,
            Component::Pattern(regex) => regex.is_match(name.as_bytes()),
        }
    }
}

/// The path that a pattern without wildcards names, with its backslashes taken out.
pub fn literal(pattern: &str) -> Option<String> {
    match compile(pattern) {
        Ok(Component::Name(path)) => Some(path),
        _ => None,
    }
}

/// Whether a name has the form `.NAME.crc`. Hadoop's local file system never lists such a file.
pub fn is_checksum_name(name: &OsStr) -> bool {
    name.as_bytes().starts_with(b".") && name.as_bytes().ends_with(b".crc")
}

fn is_absent(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn malformed(pattern: &str, reason: &str) -> Error {
    Error::usage(format!("the path pattern {} {reason}", show(pattern)))
        .advise("put a backslash before a character that is part of a name")
}

fn children_matching(folders: &[PathBuf], regex: &Regex, is_local: bool) -> Result<Vec<PathBuf>> {
    let mut children = Vec::new();
    for folder in folders {
        let entries = match fs::read_dir(folder) {
            Err(error) if is_absent(&error) => continue,
            other => other.at("list", folder)?,
        };
        for entry in entries {
            let entry = entry.at("list", folder)?;
            if is_local && is_checksum_name(&entry.file_name()) {
                continue;
            }
            if regex.is_match(to_text(entry.file_name()).as_bytes()) {
                children.push(entry.path());
            }
        }
    }
    Ok(children)
}

/// Writes out the choices of braces that hold a `/`, so that matching can go one component at a time.
fn flatten(pattern: &str) -> Result<Vec<String>> {
    let (mut done, mut waiting) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(next) = waiting.pop() {
        match braces_with_slash(&next) {
            Some((open, close)) => {
                let choices = split_list(&next[open + 1..close]).into_iter();
                waiting.extend(
                    choices.map(|choice| [&next[..open], choice, &next[close + 1..]].concat()),
                );
            }
            None => done.push(next),
        }
        if done.len() + waiting.len() > MAX_PATTERNS {
            let message = format!(
                "the braces in {} give more than the limit of {MAX_PATTERNS} paths",
                show(pattern)
            );
            return Err(Error::new(Cause::Limit, message).advise("use * for some of the choices"));
        }
    }
    Ok(done)
}

fn braces_with_slash(pattern: &str) -> Option<(usize, usize)> {
    let (mut depth, mut open) = (0, 0);
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '{' if depth == 0 => (depth, open) = (1, at),
            '{' => depth += 1,
            '}' if depth == 1 && pattern[open..at].contains('/') => return Some((open, at)),
            '}' if depth > 0 => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The part of a pattern between two slashes.
enum Component {
    Name(String),
    Pattern(Regex),
}

fn compile(component: &str) -> Result<Component, &'static str> {
    let (mut name, mut regex) = (String::new(), String::from("(?s)^(?:"));
    let (mut wild, mut in_set, mut braces) = (false, false, 0);
    let mut characters = component.chars().peekable();
    while let Some(mut character) = characters.next() {
        let special = match character {
            '[' if in_set => return Err("has a [ inside a set"),
            '[' if characters
                .next_if(|next| matches!(next, '!' | '^'))
                .is_some() =>
            {
                "[^"
            }
            '[' => "[",
            ']' if in_set => "]",
            '-' if in_set => "-",
            '*' if !in_set => ".*",
            '?' if !in_set => ".",
            '{' if !in_set => "(?:",
            ',' if !in_set && braces > 0 => "|",
            '}' if !in_set && braces > 0 => ")",
            _ => {
                if character == '\\' {
                    character = characters.next().ok_or("ends in a backslash")?;
                }
                name.push(character);
                regex.push_str(&regex::escape(character.encode_utf8(&mut [0; 4])));
                continue;
            }
        };
        wild = true;
        in_set = special.starts_with('[') || special == "-";
        braces += i32::from(special == "(?:") - i32::from(special == ")");
        regex.push_str(special);
    }
    match (wild, in_set, braces) {
        (false, ..) => Ok(Component::Name(name)),
        (_, true, _) => Err("has a [ that is never closed"),
        (_, _, 1..) => Err("has a { that is never closed"),
        _ => Regex::new(&(regex + ")$"))
            .map(Component::Pattern)
            .map_err(|_| "has a bad set, or is too intricate"),
    }
}
