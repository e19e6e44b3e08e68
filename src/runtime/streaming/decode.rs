//! Turns the bytes of a child's stdout into records.

use std::io;

use memchr::memchr_iter;
use memchr::memmem::Finder;

use super::protocol::Protocol;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::base::sys;
use crate::base::text::quote;
use crate::hadoop::config::Config;
use crate::hadoop::record::wire::DataInput;
use crate::hadoop::record::{Kind, RecordType, lines, typed_bytes, wire};
use crate::mapreduce::task::OutputBuffer;

/// How much a message shows on each side of a lone CR, and of a broken binary record.
const MAX_BYTES_AROUND_CR: usize = 30;
const MAX_BYTES_OF_BROKEN_RECORD: usize = 40;

/// Reads records from a child's stdout.
pub struct StdoutDecoder {
    pub protocol: Protocol,
    /// What stands between the fields of a line.
    separator: Finder<'static>,
    /// How many fields of a line form the key. It is at least 1.
    key_fields: usize,
}

impl StdoutDecoder {
    pub fn new(phase: Phase, config: &Config, reporter: &Reporter) -> Result<Self> {
        let side = phase.name();
        let separator = config.text(&format!("stream.{side}.output.field.separator"), "\t")?;
        let key_fields = config.number::<i64>(&format!("stream.num.{side}.output.key.fields"))?;
        Ok(Self {
            protocol: Protocol::of_output(phase, config, reporter)?,
            separator: Finder::new(&separator).into_owned(),
            key_fields: key_fields.unwrap_or(1).max(1) as usize,
        })
    }

    /// Passes on the whole records at the front of `bytes`, and returns their length.
    pub fn decode(&self, bytes: &[u8], is_end: bool, out: &mut OutputBuffer) -> Result<usize> {
        match self.protocol {
            Protocol::Text | Protocol::KeyOnlyText => self.decode_lines(bytes, is_end, out),
            Protocol::RawBytes | Protocol::TypedBytes => self.decode_binary(bytes, is_end, out),
        }
    }

    fn decode_lines(&self, bytes: &[u8], is_end: bool, out: &mut OutputBuffer) -> Result<usize> {
        let text = if is_end {
            bytes
        } else {
            &bytes[..lines::complete_length(bytes)]
        };
        warn_of_lone_cr(text, &out.context.reporter);
        if self.protocol == Protocol::Text {
            lines::for_each_line(text, |_, line| {
                let (key, value) = self.split(line);
                out.push_as(RecordType::new(Kind::Text, Kind::Text), key, value)
            })?;
        } else {
            lines::for_each_line(text, |_, line| out.push(line, &[]))?;
        }
        Ok(text.len())
    }

    /// Splits a line into its key and its value. A line with too few separators is all key.
    #[inline(always)]
    fn split<'a>(&self, line: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        let separator = self.separator.needle();
        let mut value_start = 0;
        for _ in 0..self.key_fields {
            let rest = &line[value_start..];
            let found = match separator {
                [byte] => sys::find_byte(rest, *byte),
                _ => self.separator.find(rest),
            };
            let Some(field_length) = found else {
                return (line, &[]);
            };
            value_start += field_length + separator.len();
        }
        let key_end = value_start - separator.len();
        (&line[..key_end], &line[value_start..])
    }

    fn decode_binary(&self, bytes: &[u8], is_end: bool, out: &mut OutputBuffer) -> Result<usize> {
        let mut rest = bytes;
        while !rest.is_empty() {
            let start = rest;
            match self.take_record(&mut rest) {
                Ok((key, value)) => out.push(key, value)?,
                Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
                    return Err(self.broken_record(start, &error.to_string()));
                }
                Err(_) if is_end => {
                    return Err(self.broken_record(start, "it ends inside a record"));
                }
                // The rest of this record has not come yet.
                Err(_) => return Ok(bytes.len() - start.len()),
            }
        }
        Ok(bytes.len())
    }

    /// Takes a key and a value from the front of `rest`.
    #[inline]
    fn take_record<'a>(&self, rest: &mut &'a [u8]) -> io::Result<(&'a [u8], &'a [u8])> {
        let key = self.take_field(rest)?;
        let value = self.take_field(rest)?;
        Ok((key, value))
    }

    fn take_field<'a>(&self, rest: &mut &'a [u8]) -> io::Result<&'a [u8]> {
        if self.protocol == Protocol::TypedBytes {
            return typed_bytes::take_value(rest);
        }
        let length = wire::checked_length(rest.int()?)?;
        wire::take(rest, length)
    }

    fn broken_record(&self, start: &[u8], problem: &str) -> Error {
        let message = format!(
            "the child's output is not {}: {problem}",
            self.protocol.name()
        );
        let shown = &start[..start.len().min(MAX_BYTES_OF_BROKEN_RECORD)];
        Error::new(Cause::TaskFailed, message)
            .detail(format!("the record starts {}", quote(shown)))
            .advise("write whole records in binary to stdout, and anything else to stderr")
    }
}

fn warn_of_lone_cr(text: &[u8], reporter: &Reporter) {
    let is_lone = |at: &usize| text.get(at + 1) != Some(&b'\n');
    let Some(at) = memchr_iter(b'\r', text).find(is_lone) else {
        return;
    };
    reporter.warn(Rule::LoneCr, || {
        let start = at.saturating_sub(MAX_BYTES_AROUND_CR);
        let end = text.len().min(at + MAX_BYTES_AROUND_CR);
        let around = quote(&text[start..end]);
        format!("a lone CR in a child's output ends a record, as in Hadoop: {around}")
    });
}
