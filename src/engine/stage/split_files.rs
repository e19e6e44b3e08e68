//! Writes and reads the three files that hold a staged job's splits.
//!
//! `job.split` and `job.splitmetainfo` have the bytes that Hadoop's `JobSplitWriter` gives them.
//! `job.inputs` is our own, and holds what those two lack. For each split it has a vint with the
//! split's place in listing order. Then, for each of its ranges, it has a byte that says whether
//! the range follows another, the file's size (i64), and the file's time of change (i128).

use std::fs;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::base::error::{At, Result};
use crate::hadoop::record::wire;
use crate::hadoop::record::wire::{Input, checked_length, damaged};
use crate::hadoop::storage::{InputFile, Namespace};
use crate::mapreduce::split::{Api, FileRange, Method, Split};

pub const SPLITS: &str = "job.split";
pub const INDEX: &str = "job.splitmetainfo";
const INPUTS: &str = "job.inputs";

pub const SPLITS_HEADER: &[u8] = b"SPL\0\0\0\x01";
pub const INDEX_HEADER: &[u8] = b"META-SPL\x01";
const MAX_HOSTS: usize = 15;

fn class_name(api: Api, method: Method) -> &'static str {
    match (method, api) {
        (Method::Rows(_), _) => {
            "org.apache.hadoop.examples.terasort.TeraGen$RangeInputFormat$RangeInputSplit"
        }
        (Method::Combine, Api::Old) => "org.apache.hadoop.mapred.lib.CombineFileSplit",
        (Method::Combine, Api::New) => "org.apache.hadoop.mapreduce.lib.input.CombineFileSplit",
        (_, Api::Old) => "org.apache.hadoop.mapred.FileSplit",
        (_, Api::New) => "org.apache.hadoop.mapreduce.lib.input.FileSplit",
    }
}

/// Writes the three files, and returns the size of the splits' entries, which is a counter.
pub fn write(
    folder: &Path,
    splits: &[Split],
    api: Api,
    method: Method,
    namespace: &Namespace,
) -> Result<u64> {
    let (mut body, mut index, mut inputs) =
        (SPLITS_HEADER.to_vec(), INDEX_HEADER.to_vec(), Vec::new());
    wire::put_vint(&mut index, splits.len() as i64);
    for split in splits {
        let hosts = &split.hosts[..split.hosts.len().min(MAX_HOSTS)];
        wire::put_vint(&mut index, hosts.len() as i64);
        hosts
            .iter()
            .for_each(|host| wire::put_text(&mut index, host.as_bytes()));
        wire::put_vint(&mut index, body.len() as i64);
        wire::put_vint(
            &mut index,
            if matches!(method, Method::Rows(_)) {
                0
            } else {
                split.length() as i64
            },
        );

        wire::put_text(&mut body, class_name(api, method).as_bytes());
        let (parts, count) = (&split.ranges, (split.ranges.len() as u32).to_be_bytes());
        match (method, &parts[..]) {
            (Method::Rows(_), [part]) => [part.start, part.length]
                .iter()
                .for_each(|n| wire::put_vint(&mut body, *n as i64)),
            (_, [part]) if method != Method::Combine => {
                wire::put_text(&mut body, &namespace.uri(&part.file.path));
                body.extend(
                    [part.start, part.length]
                        .map(u64::to_be_bytes)
                        .as_flattened(),
                );
            }
            _ => {
                body.extend(split.length().to_be_bytes().into_iter().chain(count));
                body.extend(
                    parts
                        .iter()
                        .flat_map(|part| part.length.to_be_bytes())
                        .chain(count),
                );
                parts
                    .iter()
                    .for_each(|part| wire::put_text(&mut body, &namespace.uri(&part.file.path)));
                body.extend(
                    count
                        .into_iter()
                        .chain(parts.iter().flat_map(|part| part.start.to_be_bytes())),
                );
            }
        }

        wire::put_vint(&mut inputs, split.listed as i64);
        for FileRange { file, follows, .. } in parts {
            inputs.extend(
                [u8::from(*follows)]
                    .into_iter()
                    .chain(file.size.to_be_bytes())
                    .chain(file.modified.to_be_bytes()),
            );
        }
    }
    for (name, bytes) in [(SPLITS, &body), (INDEX, &index), (INPUTS, &inputs)] {
        fs::write(folder.join(name), bytes).at("write", folder.join(name))?;
    }
    Ok((body.len() - SPLITS_HEADER.len()) as u64)
}

pub struct StoredSplit {
    /// Its place in `job.split`.
    pub offset: usize,
    pub class: String,
    /// URI, start and length.
    pub parts: Vec<(Vec<u8>, u64, u64)>,
}

pub struct IndexEntry {
    pub hosts: Vec<String>,
    pub offset: i64,
    pub length: i64,
}

fn list<T>(
    input: &mut &[u8],
    count: i64,
    mut item: impl FnMut(&mut &[u8]) -> io::Result<T>,
) -> io::Result<Vec<T>> {
    (0..checked_length(count)?).map(|_| item(input)).collect()
}

fn counted<T>(
    input: &mut &[u8],
    item: impl FnMut(&mut &[u8]) -> io::Result<T>,
) -> io::Result<Vec<T>> {
    let count = input.int()?;
    list(input, count.into(), item)
}

pub fn parse_splits(bytes: &[u8]) -> io::Result<Vec<StoredSplit>> {
    let input = &mut bytes
        .strip_prefix(SPLITS_HEADER)
        .ok_or_else(|| damaged("it does not start as a job.split"))?;
    let mut splits = Vec::new();
    while !input.is_empty() {
        let (offset, class) = (
            bytes.len() - input.len(),
            String::from_utf8_lossy(&input.text()?).into_owned(),
        );
        let parts = match class.rsplit(['.', '$']).next() {
            Some("RangeInputSplit") => {
                vec![(Vec::new(), input.vint()? as u64, input.vint()? as u64)]
            }
            Some("FileSplit") => {
                // Hadoop 1's old API puts a u16 length before the path. The first byte of that
                // length is 0 for any path of up to 255 bytes.
                let uri = if let [0, _, b'a'..=b'z', ..] = input {
                    let length = u16::from_be_bytes(input.array()?);
                    wire::take(input, length.into())?.to_vec()
                } else {
                    input.text()?
                };
                vec![(uri, input.long()? as u64, input.long()? as u64)]
            }
            Some("CombineFileSplit") => {
                input.long()?;
                let lengths = counted(input, |input| input.long())?;
                let paths = counted(input, |input| input.text())?;
                let starts = counted(input, |input| input.long())?;
                if lengths.len() != paths.len() || starts.len() != paths.len() {
                    return Err(damaged(format!(
                        "the split at byte {offset} has lists of unequal length"
                    )));
                }
                paths
                    .into_iter()
                    .zip(starts)
                    .zip(lengths)
                    .map(|((uri, start), length)| (uri, start as u64, length as u64))
                    .collect()
            }
            _ => {
                return Err(damaged(format!(
                    "the split at byte {offset} is of the unknown class {}",
                    crate::base::text::show(class)
                )));
            }
        };
        splits.push(StoredSplit {
            offset,
            class,
            parts,
        });
    }
    Ok(splits)
}

pub fn parse_index(bytes: &[u8]) -> io::Result<Vec<IndexEntry>> {
    let input = &mut bytes
        .strip_prefix(INDEX_HEADER)
        .ok_or_else(|| damaged("it does not start as a job.splitmetainfo"))?;
    let count = input.vint()?;
    list(input, count, |input| {
        let count = input.vint()?;
        let hosts = list(input, count, |input| {
            Ok(String::from_utf8_lossy(&input.text()?).into_owned())
        })?;
        Ok(IndexEntry {
            hosts,
            offset: input.vint()?,
            length: input.vint()?,
        })
    })
}

/// The splits of a staged job, with each file as it was then.
pub fn read(folder: &Path, namespace: &Namespace) -> Result<Vec<Split>> {
    let load = |name| fs::read(folder.join(name)).at("read", folder.join(name));
    let stored = parse_splits(&load(SPLITS)?).at("read", folder.join(SPLITS))?;
    let inputs = load(INPUTS)?;
    let input = &mut &inputs[..];
    let restore = |split: StoredSplit| {
        let (listed, mut parts) = (input.vint()? as usize, Vec::new());
        for (uri, start, length) in split.parts {
            let (follows, size) = (input.array()? != [0], input.long()? as u64);
            let file = InputFile {
                modified: i128::from_be_bytes(input.array()?),
                ..InputFile::sized(namespace.path_of_uri(&uri), size)
            };
            parts.push(FileRange {
                file: Arc::new(file),
                start,
                length,
                follows,
            });
        }
        Ok(Split {
            ranges: parts,
            hosts: Vec::new(),
            listed,
        })
    };
    stored
        .into_iter()
        .map(restore)
        .collect::<io::Result<_>>()
        .at("read", folder.join(INPUTS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_split(method: Method, body: &[&[u8]]) -> io::Result<Vec<StoredSplit>> {
        let mut bytes = SPLITS_HEADER.to_vec();
        wire::put_text(&mut bytes, class_name(Api::Old, method).as_bytes());
        parse_splits(&[bytes, body.concat()].concat())
    }

    #[test]
    fn a_path_from_hadoop_1_may_be_longer_than_a_one_byte_vint_says() {
        let uri = [b'f'; 200];
        let splits = one_split(
            Method::TEXT,
            &[&[0, 200], &uri, &3u64.to_be_bytes(), &4u64.to_be_bytes()],
        )
        .unwrap();
        assert_eq!(splits[0].parts, [(uri.to_vec(), 3, 4)]);
    }

    #[test]
    fn a_combined_split_needs_a_start_and_a_length_for_each_path() {
        let error = one_split(Method::Combine, &[&[0; 12], b"\0\0\0\x01\x01a", &[0; 4]])
            .err()
            .unwrap();
        assert!(error.to_string().contains("unequal"), "{error}");
    }
}
