//! `mr cat`: any file or output folder as text.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Cli;
use super::console::DataOut;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show;
use crate::engine::stage::split_files;
use crate::engine::stage::split_files::{INDEX_HEADER, SPLITS_HEADER};
use crate::hadoop::storage;
use crate::hadoop::storage::{InputFile, Namespace};

impl Cli<'_> {
    pub(super) fn cat(&self, paths: &[String]) -> Result<u8> {
        let namespace = Namespace::local()?;
        DataOut::with(|out| {
            for text in paths {
                for path in find(text, &namespace)? {
                    for file in storage::list_folder(&path, &self.session.reporter)?.files {
                        self.print(&file, out)?;
                    }
                }
            }
            Ok(())
        })?;
        Ok(0)
    }

    pub(super) fn print(&self, file: &Arc<InputFile>, out: &mut DataOut) -> Result<()> {
        match describe_split_file(&file.path).at("read", &file.path)? {
            Some(text) => out.write(text.as_bytes()),
            None => crate::mapreduce::read::print_file(
                file,
                crate::mapreduce::read::decoding_threads(&self.session.resources),
                |text| out.write(text),
            ),
        }
    }
}

/// The file or folder with this name, or else those that match it as a pattern.
fn find(text: &str, namespace: &Namespace) -> Result<Vec<PathBuf>> {
    let place = namespace.place(text)?;
    if place.path().exists() {
        return Ok(vec![place.path()]);
    }
    let found = storage::expand(&place)?;
    if found.is_empty() {
        return Err(Error::new(
            Cause::MissingInput,
            format!("{} does not exist", show(text)),
        ));
    }
    Ok(found)
}

/// The entries of a `job.split` or `job.splitmetainfo`, one to a line; `None` for any other file.
fn describe_split_file(path: &Path) -> std::io::Result<Option<String>> {
    let mut file = std::fs::File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref()
        .take(INDEX_HEADER.len() as u64)
        .read_to_end(&mut bytes)?;
    if !bytes.starts_with(SPLITS_HEADER) && bytes != INDEX_HEADER {
        return Ok(None);
    }
    file.read_to_end(&mut bytes)?;
    let mut lines = Vec::new();
    if bytes.starts_with(SPLITS_HEADER) {
        lines.push("map\toffset\tstart\tlength\tpath\tclass\n".to_owned());
        for (map, split) in split_files::parse_splits(&bytes)?.iter().enumerate() {
            let class = show(&split.class);
            for (uri, start, length) in &split.parts {
                lines.push(format!(
                    "{map}\t{}\t{start}\t{length}\t{}\t{class}\n",
                    split.offset,
                    show(uri)
                ));
            }
        }
    } else {
        lines.push("map\toffset\tlength\thosts\n".to_owned());
        for (map, entry) in split_files::parse_index(&bytes)?.iter().enumerate() {
            lines.push(format!(
                "{map}\t{}\t{}\t{}\n",
                entry.offset,
                entry.length,
                show(entry.hosts.join(","))
            ));
        }
    }
    Ok(Some(lines.concat()))
}
