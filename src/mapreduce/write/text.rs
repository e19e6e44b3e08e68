//! Lays out records as lines, as Hadoop's `TextOutputFormat` does.

use crate::hadoop::record::{Batch, Kind};

/// Returns a batch as lines with the default separator, for showing and comparing.
pub fn lines_of(batch: &Batch) -> Vec<u8> {
    let mut text = Vec::new();
    put_lines(batch, b"\t", &mut text);
    text
}

/// Appends one line for each record: its key, the separator and its value.
///
/// A key or value of the class `NullWritable` is left out, and so is the separator. If both are
/// null, there is no line at all.
pub(super) fn put_lines(batch: &Batch, separator: &[u8], out: &mut Vec<u8>) {
    let key_kind = batch.record_type.key;
    let value_kind = batch.record_type.value;
    let has_key = key_kind != Kind::Null;
    let has_value = value_kind != Kind::Null;
    if !has_key && !has_value {
        return;
    }
    for (key, value) in batch.iter() {
        if has_key {
            key_kind.put_text(key, out);
        }
        if has_key && has_value {
            match separator {
                // Pushing the usual single byte is faster than copying a slice.
                [byte] => out.push(*byte),
                _ => out.extend_from_slice(separator),
            }
        }
        if has_value {
            value_kind.put_text(value, out);
        }
        out.push(b'\n');
    }
}
