//! `mr cat`: prints any file or output folder as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::java::{JavaCommand, JavaOrigin, Narration, run_java};
use crate::base::error::{At, Cause, Error, Result};
use crate::base::os_text::{to_os, to_text};
use crate::base::text::show;
use crate::cli::context::Cli;
use crate::cli::data_out::DataOut;
use crate::engine::stage::split_files::{self, INDEX_HEADER, SPLITS_HEADER};
use crate::hadoop::config::Config;
use crate::hadoop::storage::{self, InputFile, Namespace};
use crate::mapreduce::read;

const PRINTER: &str = "mr.bridge.Printer";

pub fn cat(cli: &Cli, patterns: &[String]) -> Result<u8> {
    let namespace = cli.namespace()?;
    if let [option, jars, patterns @ ..] = patterns
        && option == "-libjars"
    {
        return cat_with_java(cli, jars, patterns, namespace);
    }
    if let Some(option) = patterns.iter().find(|word| is_unknown_option(word)) {
        return Err(
            Error::usage(format!("mr cat does not take {}", show(option)))
                .advise("write mr cat [-libjars LIST] PATH..."),
        );
    }
    DataOut::with(|out| {
        for pattern in patterns {
            for path in find(pattern, &namespace)? {
                for file in storage::list_folder(&path, &cli.session.reporter)?.files {
                    print_file(cli, &file, out)?;
                }
            }
        }
        Ok(())
    })?;
    Ok(0)
}

fn is_unknown_option(word: &str) -> bool {
    word.starts_with('-') && !Path::new(&to_os(word)).exists()
}

/// Only the user's own classes can print their records, so `Printer.java` reads the files.
fn cat_with_java(cli: &Cli, jars: &str, patterns: &[String], namespace: Namespace) -> Result<u8> {
    if patterns.is_empty() {
        return Err(Error::usage("no path follows -libjars and its list"));
    }
    let mut words = vec![PRINTER.to_owned(), "-libjars".to_owned(), jars.to_owned()];
    for pattern in patterns {
        for path in find(pattern, &namespace)? {
            for file in storage::list_folder(&path, &cli.session.reporter)?.files {
                words.push(to_text(&file.path));
            }
        }
    }
    let command = JavaCommand {
        origin: JavaOrigin::Hadoop,
        words,
        namespace,
        site: Config::new(),
    };
    run_java(cli, command, Narration::Own)
}

fn print_file(cli: &Cli, file: &Arc<InputFile>, out: &mut DataOut) -> Result<()> {
    if let Some(table) = describe_split_file(&file.path).at("read", &file.path)? {
        return out.write(table.as_bytes());
    }
    let threads = read::decoding_threads(&cli.session.resources);
    read::print_file(file, threads, |text| out.write(text))
}

/// The file or folder with this name, or else those that match it as a pattern.
pub fn find(pattern: &str, namespace: &Namespace) -> Result<Vec<PathBuf>> {
    let place = namespace.place(pattern)?;
    let named = namespace.for_reading(&place.path())?;
    if named.exists() {
        return Ok(vec![named]);
    }
    let found = storage::expand(&place)?;
    if found.is_empty() {
        let message = format!("{} does not exist", show(pattern));
        return Err(Error::new(Cause::MissingInput, message));
    }
    found
        .iter()
        .map(|path| namespace.for_reading(path))
        .collect()
}

/// The entries of a `job.split` or `job.splitmetainfo` as a table, or `None` for any other file.
fn describe_split_file(path: &Path) -> io::Result<Option<String>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    let mut header = file.by_ref().take(INDEX_HEADER.len() as u64);
    header.read_to_end(&mut bytes)?;
    let make_table = if bytes.starts_with(SPLITS_HEADER) {
        splits_table
    } else if bytes == INDEX_HEADER {
        index_table
    } else {
        return Ok(None);
    };
    file.read_to_end(&mut bytes)?;
    Ok(Some(make_table(&bytes)?))
}

fn splits_table(bytes: &[u8]) -> io::Result<String> {
    let mut table = "map\toffset\tstart\tlength\tpath\tclass\n".to_owned();
    for (map, split) in split_files::parse_splits(bytes)?.iter().enumerate() {
        let offset = split.offset;
        let class = show(&split.class);
        for split_files::StoredRange { uri, start, length } in &split.ranges {
            let path = show(uri);
            table += &format!("{map}\t{offset}\t{start}\t{length}\t{path}\t{class}\n");
        }
    }
    Ok(table)
}

fn index_table(bytes: &[u8]) -> io::Result<String> {
    let mut table = "map\toffset\tlength\thosts\n".to_owned();
    for (map, entry) in split_files::parse_index(bytes)?.iter().enumerate() {
        let hosts = show(entry.hosts.join(","));
        table += &format!("{map}\t{}\t{}\t{hosts}\n", entry.offset, entry.length);
    }
    Ok(table)
}
