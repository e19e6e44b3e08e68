//! Turns records into the bytes of a child's stdin.

use super::protocol::Protocol;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::id::Phase;
use crate::base::sys;
use crate::hadoop::config::Config;
use crate::hadoop::record::{Kind, RecordType, typed_bytes};

/// Lays out records for a child's stdin.
pub struct StdinEncoder {
    pub protocol: Protocol,
    /// What stands between the key and the value in a line.
    separator: String,
    /// Whether a line holds only the value.
    pub ignores_key: bool,
}

impl StdinEncoder {
    pub fn new(
        phase: Phase,
        ignores_key: bool,
        config: &Config,
        reporter: &Reporter,
    ) -> Result<Self> {
        let setting = format!("stream.{}.input.field.separator", phase.name());
        let separator = config.text(&setting, "\t")?;
        let protocol = Protocol::of_input(phase, config, reporter)?;
        Ok(Self {
            protocol,
            separator,
            ignores_key: ignores_key && protocol == Protocol::Text,
        })
    }

    /// Appends one record to `out`.
    #[inline(always)]
    pub fn put(&self, record_type: &RecordType, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        match self.protocol {
            Protocol::Text => {
                if !self.ignores_key {
                    put_text(&record_type.key, key, out);
                    // Pushing one byte is much faster than copying a slice of one.
                    match self.separator.as_bytes() {
                        [byte] => out.push(*byte),
                        bytes => out.extend_from_slice(bytes),
                    }
                }
                put_text(&record_type.value, value, out);
                out.push(b'\n');
            }
            Protocol::KeyOnlyText => {
                put_text(&record_type.key, key, out);
                out.push(b'\n');
            }
            Protocol::RawBytes => {
                put_raw(record_type.key, key, out);
                put_raw(record_type.value, value, out);
            }
            Protocol::TypedBytes => {
                typed_bytes::put_value(record_type.key, key, out);
                typed_bytes::put_value(record_type.value, value, out);
            }
        }
    }
}

#[inline(always)]
fn put_text(kind: &Kind, payload: &[u8], out: &mut Vec<u8>) {
    match kind {
        Kind::Text | Kind::Bytes | Kind::Typed => sys::append(out, payload),
        _ => kind.put_text(payload, out),
    }
}

fn put_raw(kind: Kind, payload: &[u8], out: &mut Vec<u8>) {
    let serialises_its_length = matches!(kind, Kind::Bytes | Kind::Typed);
    if !serialises_its_length {
        let length = kind.serialised_size(payload) as u32;
        out.extend(length.to_be_bytes());
    }
    kind.serialise(payload, out);
}
