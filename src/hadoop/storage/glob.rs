//! Finds the paths on the disk that match a pattern, as Hadoop's `Globber` does.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::namespace::Place;
use super::pattern::{NamePattern, PathPattern};
use crate::base::error::{At, Result};
use crate::base::os_text::{to_os, to_text};

/// The existing paths that match, sorted. Under a layer, these are their real names.
pub fn expand(place: &Place) -> Result<Vec<PathBuf>> {
    let mut matches = Vec::new();
    for names in PathPattern::new(&place.rest)?.choices {
        let mut found = vec![place.base.clone()];
        for pattern in &names {
            found = children_matching(&found, pattern, place)?;
        }
        for path in found {
            let metadata = match &place.layer {
                Some(layer) => fs::metadata(layer.for_examining(&path)?),
                None => fs::metadata(&path),
            };
            match metadata {
                Ok(_) => matches.push(path),
                Err(error) if is_absent(&error) => {}
                Err(error) => return Err(error).at("read", &path),
            }
        }
    }
    matches.sort_by_cached_key(|path| sort_key(path));
    Ok(matches)
}

/// Goes one level down from each folder. A plain name is joined on without a look at the disk.
fn children_matching(
    folders: &[PathBuf],
    pattern: &NamePattern,
    place: &Place,
) -> Result<Vec<PathBuf>> {
    let mut children = Vec::new();
    for folder in folders {
        if let NamePattern::Literal(name) = pattern {
            children.push(folder.join(to_os(name)));
            continue;
        }
        let entries = match &place.layer {
            Some(layer) => fs::read_dir(layer.for_reading(folder)?),
            None => fs::read_dir(folder),
        };
        let entries = match entries {
            Err(error) if is_absent(&error) => continue,
            other => other.at("list", folder)?,
        };
        for entry in entries {
            let entry = entry.at("list", folder)?;
            if place.is_local && is_checksum_name(&entry.file_name()) {
                continue;
            }
            if pattern.matches(&to_text(entry.file_name())) {
                children.push(folder.join(entry.file_name()));
            }
        }
    }
    Ok(children)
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

/// Whether a name has the form `.NAME.crc`. Hadoop's local file system never lists such a file.
pub fn is_checksum_name(name: &OsStr) -> bool {
    name.as_bytes().starts_with(b".") && name.as_bytes().ends_with(b".crc")
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
