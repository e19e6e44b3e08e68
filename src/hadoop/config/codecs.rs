//! `io.compression.codecs`, which adds codecs to Hadoop's own. One that `mr` lacks matters only to
//! its own files.

use std::path::Path;
use std::sync::Arc;

use super::keys;
use super::settings::Config;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::{show, show_path};
use crate::hadoop::codec::Codec;
use crate::hadoop::storage;
use crate::hadoop::storage::InputFile;

/// How much of a file is read to tell text from compressed data.
const SAMPLE_BYTES: usize = 1024;

/// The extension for each codec that clusters commonly add, by the last part of its class name.
const EXTENSIONS: [(&str, &str); 10] = [
    ("LzoCodec", ".lzo_deflate"),
    ("LzopCodec", ".lzo"),
    ("BrotliCodec", ".br"),
    ("XZCodec", ".xz"),
    ("LzmaCodec", ".lzma"),
    ("FourMcCodec", ".4mc"),
    ("FourMzCodec", ".4mz"),
    ("BGZFCodec", ".bgz"),
    ("BGZFEnhancedGzipCodec", ".gz"),
    ("SplittableGzipCodec", ".gz"),
];

/// Fails if Hadoop would read one of these files with a codec that `mr` lacks.
pub fn refuse_lacking_codecs(config: &Config, files: &[Arc<InputFile>]) -> Result<()> {
    let list = config.text(keys::INPUT_CODECS, "")?;
    for class in list.split(',').map(str::trim) {
        if class.is_empty() || Codec::from_class(class).is_some() {
            continue;
        }
        let extension = extension_of(class, config)?;
        for file in files {
            let is_its_file = match &extension {
                Some(extension) => file
                    .path
                    .to_string_lossy()
                    .to_lowercase()
                    .ends_with(extension),
                None => may_have_unknown_codec(&file.path)?,
            };
            if is_its_file {
                return Err(lacking(class, &file.path));
            }
        }
    }
    Ok(())
}

fn extension_of(class: &str, config: &Config) -> Result<Option<String>> {
    let simple_name = class.rsplit('.').next().unwrap_or(class);
    if simple_name == "PassthroughCodec" {
        let extension = config.text("io.compress.passthrough.extension", ".passthrough")?;
        return Ok(Some(format!(
            ".{}",
            extension.trim().trim_start_matches('.')
        )));
    }
    let known = EXTENSIONS.iter().find(|(name, _)| *name == simple_name);
    Ok(known.map(|(_, extension)| (*extension).to_owned()))
}

/// Only the class itself knows its extension, so any file may be its own that has one and is not
/// text.
fn may_have_unknown_codec(path: &Path) -> Result<bool> {
    if path.extension().is_none() || Codec::of_path(path).is_some() {
        return Ok(false);
    }
    let start = storage::first_bytes(path, SAMPLE_BYTES).at("read", path)?;
    // The sample may end in the middle of a character, which is an error without a length.
    let is_broken_text = str::from_utf8(&start).is_err_and(|error| error.error_len().is_some());
    let is_sequence_file = start.starts_with(b"SEQ");
    Ok((is_broken_text || start.contains(&0)) && !is_sequence_file)
}

fn lacking(class: &str, path: &Path) -> Error {
    let message = format!(
        "{} looks like a file for {}, which {} adds and mr does not have",
        show_path(path),
        show(class),
        keys::INPUT_CODECS
    );
    Error::new(Cause::Unsupported, message)
        .for_lack_of(class)
        .advise("decompress the file first, or run the job on Hadoop with mr submit")
        .advise(format!(
            "if it is not compressed, take that class out of {}",
            keys::INPUT_CODECS
        ))
}
