//! A first look into a jar.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use zip::ZipArchive;

use crate::base::error::{Cause, Error, Result};
use crate::base::text::{os_reason, show_path};

/// No class file or manifest is near this size, so a damaged jar cannot fill the memory.
const MAX_ENTRY_BYTES: u64 = 64 << 20;

/// What a jar says about how to run it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JarContents {
    /// The manifest's `Main-Class`.
    pub main_class: Option<String>,
    /// Whether any class is outside `org.apache.hadoop`.
    pub has_own_classes: bool,
    /// Whether it holds `lib/*.jar` or `classes/`, which Hadoop adds to the class path.
    pub has_nested: bool,
}

impl JarContents {
    /// Reads the list of entries and the manifest.
    pub fn read(jar: &Path) -> Result<JarContents> {
        let mut jar = OpenJar::open(jar)?;
        let manifest = jar.read("META-INF/MANIFEST.MF").unwrap_or_default();
        let names = jar.entry_names();
        let is_own = |name: &str| !name.starts_with("org.apache.hadoop.");
        let is_nested = |name: &String| {
            name.starts_with("classes/") || (name.starts_with("lib/") && name.ends_with(".jar"))
        };
        let mut classes = names.iter().filter_map(|name| class_in_entry(name));
        Ok(JarContents {
            main_class: main_class_in(&String::from_utf8_lossy(&manifest)),
            has_own_classes: classes.any(|name| is_own(&name)),
            has_nested: names.iter().any(is_nested),
        })
    }
}

/// A jar whose list of entries has been read.
pub struct OpenJar(ZipArchive<BufReader<File>>);

impl OpenJar {
    pub fn open(path: &Path) -> Result<OpenJar> {
        let file = File::open(path).map_err(|error| {
            let message = format!("cannot read {}: {}", show_path(path), os_reason(&error));
            Error::new(Cause::Io, message)
        })?;
        let archive = ZipArchive::new(BufReader::new(file)).map_err(|error| {
            Error::new(Cause::BadInput, format!("{} is not a jar", show_path(path)))
                .detail(error.to_string())
                .advise("build or copy the jar again")
        })?;
        Ok(OpenJar(archive))
    }

    pub fn entry_names(&self) -> Vec<String> {
        self.0.file_names().flatten().map(String::from).collect()
    }

    pub fn has(&self, entry: &str) -> bool {
        self.0.index_for_name(entry).is_some()
    }

    /// The entry's bytes, unless it is absent or damaged.
    pub fn read(&mut self, entry: &str) -> Option<Vec<u8>> {
        let entry = self.0.by_name(entry).ok()?;
        let mut bytes = Vec::new();
        entry.take(MAX_ENTRY_BYTES).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }
}

/// `a.B` for `a/B.class`.
pub fn class_in_entry(entry: &str) -> Option<String> {
    let name = entry.strip_suffix(".class")?;
    // `META-INF/versions`, `module-info` and `package-info` name no class.
    if name.contains('-') {
        return None;
    }
    Some(name.replace('/', "."))
}

fn main_class_in(manifest: &str) -> Option<String> {
    let lines = manifest.replace("\r\n", "\n").replace('\r', "\n");
    // A line that starts with a space continues the one before it.
    let unfolded = lines.replace("\n ", "");
    for line in unfolded.lines().take_while(|line| !line.is_empty()) {
        if let Some((name, value)) = line.split_once(':')
            && name.eq_ignore_ascii_case("Main-Class")
            && !value.trim().is_empty()
        {
            return Some(value.trim().replace('/', "."));
        }
    }
    None
}
