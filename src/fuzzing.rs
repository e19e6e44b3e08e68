//! Entry points for `fuzz/`. Each may refuse its bytes, but must not panic, hang or allocate what a length claims.

use std::io::{self, Cursor, Read};
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::base::event::Reporter;
use crate::engine::stage::split_files;
use crate::hadoop::codec::bzip2_blocks::BlockStream;
use crate::hadoop::codec::{Codec, ValueDecoder, ValueEncoder};
use crate::hadoop::config::{Config, keys};
use crate::hadoop::pattern::Pattern;
use crate::hadoop::record::{Batch, Kind, typed_bytes};
use crate::hadoop::seqfile;
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::split::Api;
use crate::runtime::streaming;

/// Feeds bytes to one parser.
pub type Parser = fn(&[u8]);

/// The parser with this name.
pub fn parser(name: &str) -> Option<Parser> {
    Some(match name {
        "sequence-file" => |bytes| {
            ranges(bytes)
                .into_iter()
                .for_each(|split| _ = sequence_file(bytes, split))
        },
        "snappy" => |bytes| framed_blocks(Codec::Snappy, bytes),
        "lz4" => |bytes| framed_blocks(Codec::Lz4, bytes),
        "bzip2" => bzip2,
        "typed-bytes" => typed_value,
        "split-files" => |bytes| {
            _ = (
                split_files::parse_splits(bytes),
                split_files::parse_index(bytes),
            )
        },
        "key-specs" => |bytes| _ = key_specs(bytes),
        "pattern" => |bytes| _ = pattern(bytes),
        _ => return None,
    })
}

/// The whole file, and its two sides of a border that the last byte places.
fn ranges(bytes: &[u8]) -> [Range<u64>; 3] {
    let size = bytes.len() as u64;
    let border = size * u64::from(bytes.last().copied().unwrap_or(0)) / 256;
    [0..size, 0..border, border..size]
}

fn sequence_file(bytes: &[u8], split: Range<u64>) -> io::Result<()> {
    let mut reader = seqfile::Reader::open(Cursor::new(bytes), split)?;
    loop {
        let mut batch = Batch::new(reader.record_type(), Batch::SMALL);
        reader.fill(&mut batch)?;
        if batch.is_empty() {
            return Ok(());
        }
        batch.iter().for_each(|(key, value)| {
            _ = (
                batch.record_type.key.text(key),
                batch.record_type.value.text(value),
            )
        });
    }
}

fn framed_blocks(codec: Codec, bytes: &[u8]) {
    let (mut decoder, mut encoded, mut decoded) =
        (ValueDecoder::new(codec), Vec::new(), Vec::new());
    _ = decoder.decode(bytes, &mut decoded);
    ValueEncoder::new(codec)
        .encode(bytes, &mut encoded)
        .unwrap();
    decoder.decode(&encoded, &mut decoded).unwrap();
    assert_eq!(decoded, bytes);
}

/// What the library decodes, the scanner must decode to the same bytes.
fn bzip2(bytes: &[u8]) {
    let [whole, ..] = ranges(bytes).map(|split| {
        let mut decoded = Vec::new();
        BlockStream::new(&bytes[split.start as usize..], split, 1)
            .read_to_end(&mut decoded)
            .ok()
            .map(|_| decoded)
    });
    let mut expected = Vec::new();
    if ValueDecoder::new(Codec::Bzip2)
        .decode(bytes, &mut expected)
        .is_ok()
    {
        assert_eq!(whole, Some(expected));
    }
}

fn typed_value(bytes: &[u8]) {
    typed_bytes::put_text(bytes, &mut Vec::new());
    if let Ok(value) = typed_bytes::take_value(&mut { bytes }) {
        assert_eq!(typed_bytes::take_value(&mut { value }).unwrap(), value);
        let cut = typed_bytes::take_value(&mut &value[..value.len() - 1]);
        assert_eq!(cut.unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
    }
}

/// A line of options, a line with the separator, and then keys.
fn key_specs(bytes: &[u8]) -> Option<()> {
    let mut lines = bytes.lines();
    let (options, separator) = (lines.next()?.to_str_lossy(), lines.next()?.to_str_lossy());
    let mut config = Config::new(&Reporter::new(Arc::default(), |_| ()));
    config.set(
        keys::COMPARATOR,
        "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator",
    );
    config.set(keys::COMPARATOR_OPTIONS, &options);
    config.set(keys::PARTITIONER_OPTIONS, &options);
    config.set(keys::KEY_FIELD_SEPARATOR, separator);
    let mut job = JobSpec {
        map_output_type: RecordType::new(Kind::Text, Kind::Text),
        ..JobSpec::new(Api::Old)
    };
    let partitioner = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";
    crate::runtime::library::key_fields::choose(
        &mut job,
        Some(partitioner),
        &config,
        &Reporter::muted(),
    )
    .ok()?;
    for key in lines {
        assert!(job.partitioner.as_ref()?(key, 7).unwrap() < 7);
        job.order
            .within
            .iter()
            .for_each(|put_sort_key| put_sort_key(key, &mut Vec::new()));
    }
    Some(())
}

/// A line with the pattern, and then a little text, since backtracking may take long on much.
fn pattern(bytes: &[u8]) -> Option<()> {
    let (java, text) = bytes.split_once_str("\n")?;
    let (pattern, text) = (
        Pattern::new(java.to_str().ok()?).ok()?,
        text[..text.len().min(12)].to_str_lossy(),
    );
    pattern.split(text.as_bytes()).ok()?;
    pattern
        .for_each_match_in_lines(text.as_bytes(), pattern.groups(), |_| ())
        .ok()
}
