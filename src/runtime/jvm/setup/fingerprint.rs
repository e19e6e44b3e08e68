//! Names a cached result by everything that it was made from.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// A hash of a result's ingredients. A new Rust may hash differently, which only costs a rebuild.
#[derive(Default)]
pub struct Fingerprint(DefaultHasher);

impl Fingerprint {
    pub fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.0);
    }

    /// Adds a file by its path, size and time, without reading it. A missing file counts too.
    pub fn add_file(&mut self, path: &Path) {
        self.add(path.as_os_str());
        if let Ok(metadata) = path.metadata() {
            self.add(metadata.len());
            self.add(metadata.mtime());
            self.add(metadata.mtime_nsec());
        }
    }

    /// The hash as a file name.
    pub fn name(&self) -> String {
        format!("{:016x}", self.0.finish())
    }
}
