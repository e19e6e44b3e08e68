//! `job.split`, in the bytes that Hadoop's `JobSplitWriter` writes.
//!
//! After the header, each split has the name of its Java class, and then that class's fields:
//!
//! | Class | Fields |
//! | --- | --- |
//! | `FileSplit` | A URI, a start and a length. |
//! | `CombineFileSplit` | The total length, and three lists: lengths, URIs and starts. |
//! | `RangeInputSplit` | The first row and the number of rows, as vints. |

use std::io;

use crate::base::text::show;
use crate::hadoop::record::wire::{self, DataInput, checked_length, damaged};
use crate::hadoop::storage::Namespace;
use crate::mapreduce::split::{Api, Method, Split};

pub const SPLITS_HEADER: &[u8] = b"SPL\0\0\0\x01";

/// A split as `job.split` holds it.
pub struct StoredSplit {
    /// Where its entry starts in `job.split`.
    pub offset: usize,
    /// The name of its Java class.
    pub class: String,
    pub ranges: Vec<StoredRange>,
}

/// Some bytes of a file, or some row numbers, as `job.split` holds them.
#[derive(Debug, PartialEq)]
pub struct StoredRange {
    /// The file's URI, which is empty for row numbers.
    pub uri: Vec<u8>,
    pub start: u64,
    pub length: u64,
}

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

/// Appends the entry of one split.
pub(super) fn put_split(
    out: &mut Vec<u8>,
    split: &Split,
    api: Api,
    method: Method,
    namespace: &Namespace,
) {
    if let Some(own) = &split.own_form {
        out.extend_from_slice(&own.stored);
        return;
    }
    wire::put_text(out, class_name(api, method).as_bytes());
    match split.ranges.as_slice() {
        [rows] if matches!(method, Method::Rows(_)) => {
            wire::put_vint(out, rows.start as i64);
            wire::put_vint(out, rows.length as i64);
        }
        [range] if method != Method::Combine => {
            wire::put_text(out, &namespace.uri(&range.file.path));
            out.extend(range.start.to_be_bytes());
            out.extend(range.length.to_be_bytes());
        }
        _ => put_combined_ranges(out, split, namespace),
    }
}

fn put_combined_ranges(out: &mut Vec<u8>, split: &Split, namespace: &Namespace) {
    let count = split.ranges.len() as u32;
    out.extend(split.length().to_be_bytes());

    out.extend(count.to_be_bytes());
    for range in &split.ranges {
        out.extend(range.length.to_be_bytes());
    }
    out.extend(count.to_be_bytes());
    for range in &split.ranges {
        wire::put_text(out, &namespace.uri(&range.file.path));
    }
    out.extend(count.to_be_bytes());
    for range in &split.ranges {
        out.extend(range.start.to_be_bytes());
    }
}

/// Reads a whole `job.split`, whether `mr` or Hadoop wrote it.
pub fn parse_splits(bytes: &[u8]) -> io::Result<Vec<StoredSplit>> {
    let Some(mut input) = bytes.strip_prefix(SPLITS_HEADER) else {
        return Err(damaged("it does not start as a job.split"));
    };
    let mut splits = Vec::new();
    while !input.is_empty() {
        let offset = bytes.len() - input.len();
        splits.push(take_split(&mut input, offset)?);
    }
    Ok(splits)
}

fn take_split(input: &mut &[u8], offset: usize) -> io::Result<StoredSplit> {
    let class = String::from_utf8_lossy(&input.text()?).into_owned();
    let simple_name = class.rsplit(['.', '$']).next();
    let ranges = match simple_name {
        Some("RangeInputSplit") => vec![take_rows(input)?],
        Some("FileSplit") => vec![take_file_range(input)?],
        Some("CombineFileSplit") => take_combined_ranges(input, offset)?,
        _ => {
            let class = show(class);
            let problem = format!(
                "the split at byte {offset} is of the unknown class {class}, which only Java can read"
            );
            return Err(damaged(problem));
        }
    };
    Ok(StoredSplit {
        offset,
        class,
        ranges,
    })
}

fn take_rows(input: &mut &[u8]) -> io::Result<StoredRange> {
    let start = input.vint()? as u64;
    let length = input.vint()? as u64;
    Ok(StoredRange {
        uri: Vec::new(),
        start,
        length,
    })
}

fn take_file_range(input: &mut &[u8]) -> io::Result<StoredRange> {
    // Hadoop 1's old API writes the URI's length as a u16, and not as a vint. That shows as a zero
    // byte, the length (up to 255), and the first letter of the URI's scheme.
    let uri = if matches!(input, [0, _, b'a'..=b'z', ..]) {
        let uri_length = u16::from_be_bytes(input.array()?);
        wire::take(input, uri_length.into())?.to_vec()
    } else {
        input.text()?
    };
    let start = input.long()? as u64;
    let length = input.long()? as u64;
    Ok(StoredRange { uri, start, length })
}

fn take_combined_ranges(input: &mut &[u8], offset: usize) -> io::Result<Vec<StoredRange>> {
    let _total_length = input.long()?;
    let lengths = take_list(input, |input| input.long())?;
    let uris = take_list(input, |input| input.text())?;
    let starts = take_list(input, |input| input.long())?;
    if lengths.len() != uris.len() || starts.len() != uris.len() {
        let problem = format!("the split at byte {offset} has lists of unequal length");
        return Err(damaged(problem));
    }
    let mut ranges = Vec::new();
    for (index, uri) in uris.into_iter().enumerate() {
        ranges.push(StoredRange {
            uri,
            start: starts[index] as u64,
            length: lengths[index] as u64,
        });
    }
    Ok(ranges)
}

/// Reads a count, and then so many items.
fn take_list<T>(
    input: &mut &[u8],
    take_item: impl Fn(&mut &[u8]) -> io::Result<T>,
) -> io::Result<Vec<T>> {
    let count = i64::from(input.int()?);
    let mut items = Vec::new();
    for _ in 0..checked_length(count)? {
        items.push(take_item(input)?);
    }
    Ok(items)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Parses a file that has one split with these fields.
    fn one_split(method: Method, fields: &[&[u8]]) -> io::Result<Vec<StoredSplit>> {
        let mut bytes = SPLITS_HEADER.to_vec();
        wire::put_text(&mut bytes, class_name(Api::Old, method).as_bytes());
        bytes.extend(fields.concat());
        parse_splits(&bytes)
    }

    #[test]
    fn a_path_from_hadoop_1_may_be_longer_than_a_one_byte_vint_says() {
        let uri = vec![b'f'; 200];
        let fields: [&[u8]; 4] = [&[0, 200], &uri, &3u64.to_be_bytes(), &4u64.to_be_bytes()];
        let splits = one_split(Method::TEXT, &fields).unwrap();
        assert_eq!(
            splits[0].ranges,
            [StoredRange {
                uri,
                start: 3,
                length: 4
            }]
        );
    }

    #[test]
    fn a_combined_split_needs_a_start_and_a_length_for_each_path() {
        let parsed = one_split(Method::Combine, &[&[0; 12], b"\0\0\0\x01\x01a", &[0; 4]]);
        let error = parsed.err().unwrap();
        assert!(error.to_string().contains("unequal"), "{error}");
    }
}
