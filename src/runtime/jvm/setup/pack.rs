//! Packs a folder into a jar.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use walkdir::WalkDir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::shelf;
use crate::base::error::{At, Result};

/// Packs a folder that lies in a workbench, and moves the finished jar to `target`.
pub fn publish_jar(folder: &Path, target: &Path) -> Result<()> {
    let jar = folder.with_extension("jar");
    write_jar(folder, &jar).at("write", &jar)?;
    shelf::publish(&jar, target)
}

/// Nothing is compressed, so that classes load sooner.
fn write_jar(folder: &Path, jar: &Path) -> io::Result<()> {
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut writer = ZipWriter::new(BufWriter::new(File::create(jar)?));
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if entry.file_type().is_file() {
            let name = entry
                .path()
                .strip_prefix(folder)
                .map_err(io::Error::other)?;
            writer.start_file(name.to_string_lossy(), options)?;
            writer.write_all(&fs::read(entry.path())?)?;
        }
    }
    writer.finish()?.flush()
}
