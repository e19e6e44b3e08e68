//! Entry points for `fuzz/`. Each may refuse its bytes, but must not panic, hang, or allocate as
//! much as a length in those bytes claims.

use std::io::{self, Cursor, Read};
use std::ops::Range;

use bstr::ByteSlice;

use crate::base::event::Reporter;
use crate::engine::stage::split_files;
use crate::hadoop::codec::bzip2_blocks::BlockStream;
use crate::hadoop::codec::{Codec, ValueDecoder, ValueEncoder};
use crate::hadoop::config::{Config, keys};
use crate::hadoop::pattern::Pattern;
use crate::hadoop::record::{Batch, Kind, RecordType, typed_bytes};
use crate::hadoop::seqfile;
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::split::Api;
use crate::runtime::library::key_fields;

const KEY_FIELD_COMPARATOR: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator";
const KEY_FIELD_PARTITIONER: &str = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner";

/// The number of reducers among which keys are partitioned.
const REDUCERS: usize = 7;

/// A pattern gets only a little text, because backtracking may take very long on more.
const MAX_TEXT_BYTES: usize = 12;

/// Feeds bytes to one parser.
pub type Parser = fn(&[u8]);

/// The parser with this name.
pub fn parser(name: &str) -> Option<Parser> {
    let parser: Parser = match name {
        "sequence-file" => sequence_file,
        "snappy" => |bytes| framed_blocks(Codec::Snappy, bytes),
        "lz4" => |bytes| framed_blocks(Codec::Lz4, bytes),
        "bzip2" => bzip2,
        "typed-bytes" => typed_value,
        "split-files" => staged_splits,
        "key-specs" => key_specs,
        "pattern" => pattern,
        _ => return None,
    };
    Some(parser)
}

/// The whole file, and the two sides of a border whose place the last byte chooses.
fn ranges(bytes: &[u8]) -> [Range<u64>; 3] {
    let size = bytes.len() as u64;
    let last_byte = bytes.last().copied().unwrap_or(0);
    let border = size * u64::from(last_byte) / 256;
    [0..size, 0..border, border..size]
}

fn sequence_file(bytes: &[u8]) {
    for range in ranges(bytes) {
        let _ = read_sequence_file(bytes, range);
    }
}

fn read_sequence_file(bytes: &[u8], range: Range<u64>) -> io::Result<()> {
    let mut reader = seqfile::Reader::open(Cursor::new(bytes), range)?;
    loop {
        let mut batch = Batch::new(reader.record_type(), Batch::SMALL);
        reader.fill(&mut batch)?;
        if batch.is_empty() {
            return Ok(());
        }
        for (key, value) in batch.iter() {
            batch.record_type.key.text(key);
            batch.record_type.value.text(value);
        }
    }
}

/// Any bytes may be given to the decoder, and any bytes must survive encoding and decoding.
fn framed_blocks(codec: Codec, bytes: &[u8]) {
    let mut decoder = ValueDecoder::new(codec);
    let mut decoded = Vec::new();
    let _ = decoder.decode(bytes, &mut decoded);

    let mut encoder = ValueEncoder::new(codec);
    let mut encoded = Vec::new();
    encoder.encode(bytes, &mut encoded).unwrap();
    decoder.decode(&encoded, &mut decoded).unwrap();
    assert_eq!(decoded, bytes);
}

/// Whatever the bzip2 library decodes, our reader of blocks must decode to the same bytes.
fn bzip2(bytes: &[u8]) {
    let [whole, front, back] = ranges(bytes);
    let _ = read_bzip2_blocks(bytes, front);
    let _ = read_bzip2_blocks(bytes, back);
    let decoded = read_bzip2_blocks(bytes, whole);

    let mut library = ValueDecoder::new(Codec::Bzip2);
    let mut expected = Vec::new();
    if library.decode(bytes, &mut expected).is_ok() {
        assert_eq!(decoded.unwrap(), expected);
    }
}

fn read_bzip2_blocks(bytes: &[u8], range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut stream = BlockStream::new(&bytes[range.start as usize..], range, 1);
    let mut decoded = Vec::new();
    stream.read_to_end(&mut decoded)?;
    Ok(decoded)
}

/// A typed-bytes value must be whole by itself, and must be cut short without its last byte.
fn typed_value(bytes: &[u8]) {
    typed_bytes::put_text(bytes, &mut Vec::new());
    let Ok(value) = typed_bytes::take_value(&mut &bytes[..]) else {
        return;
    };
    assert_eq!(typed_bytes::take_value(&mut &value[..]).unwrap(), value);
    let cut = typed_bytes::take_value(&mut &value[..value.len() - 1]);
    assert_eq!(cut.unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
}

fn staged_splits(bytes: &[u8]) {
    let _ = split_files::parse_splits(bytes);
    let _ = split_files::parse_index(bytes);
}

/// The bytes are a line of options such as `-k2,2n`, a line with the separator, and then keys.
fn key_specs(bytes: &[u8]) {
    let mut lines = bytes.lines();
    let Some(options) = lines.next() else {
        return;
    };
    let Some(separator) = lines.next() else {
        return;
    };
    let reporter = Reporter::muted();
    let mut config = Config::new();
    config.set(keys::COMPARATOR, KEY_FIELD_COMPARATOR);
    config.set(keys::COMPARATOR_OPTIONS, options.to_str_lossy());
    config.set(keys::PARTITIONER_OPTIONS, options.to_str_lossy());
    config.set(keys::KEY_FIELD_SEPARATOR, separator.to_str_lossy());
    let mut job = JobSpec::new(Api::Old);
    job.map_output_type = RecordType::new(Kind::Text, Kind::Text);
    if key_fields::choose(&mut job, Some(KEY_FIELD_PARTITIONER), &config, &reporter).is_err() {
        return;
    }
    for key in lines {
        if let Some(partitioner) = &job.partitioner {
            assert!(partitioner(key, REDUCERS).unwrap() < REDUCERS);
        }
        if let Some(put_sort_key) = &job.order.within {
            put_sort_key(key, &mut Vec::new());
        }
    }
}

/// The bytes are a line with a Java regex, and then the text to search.
fn pattern(bytes: &[u8]) {
    if let Some((java, text)) = bytes.split_once_str("\n")
        && let Ok(java) = java.to_str()
        && let Ok(pattern) = Pattern::new(java)
    {
        let text = text[..text.len().min(MAX_TEXT_BYTES)].to_str_lossy();
        let _ = pattern.split(text.as_bytes());
        let _ = pattern.for_each_match_in_lines(text.as_bytes(), pattern.groups(), |_| ());
    }
}
