//! The forms in which records pass to and from a child.

use std::io;

use memchr::memmem::Finder;

use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::hadoop::config::Config;
use crate::hadoop::record::wire::Input;
use crate::hadoop::record::{Kind, RecordType, lines, typed_bytes, wire};
use crate::mapreduce::task::OutputBuffer;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Text,
    KeyOnlyText,
    RawBytes,
    TypedBytes,
}

impl Protocol {
    /// `direction` is `input` or `output`.
    pub fn of(side: Phase, direction: &str, config: &Config, reporter: &Reporter) -> Result<Self> {
        let id = config.text(&format!("stream.{}.{direction}", side.name()), "text")?;
        Ok(match &*id.to_ascii_lowercase() {
            "text" => Self::Text,
            "keyonlytext" => Self::KeyOnlyText,
            "rawbytes" => Self::RawBytes,
            "typedbytes" => Self::TypedBytes,
            _ => {
                let message = format!(
                    "{} is not text, keyonlytext, rawbytes or typedbytes, so it means text",
                    show(&id)
                );
                reporter.warn_each(Rule::IgnoredOption, message);
                Self::Text
            }
        })
    }

    /// The classes of what a child writes in this form.
    pub fn record_type(self) -> RecordType {
        match self {
            Self::Text => RecordType::new(Kind::Text, Kind::Text),
            Self::KeyOnlyText => RecordType::new(Kind::Text, Kind::Null),
            Self::RawBytes => RecordType::new(Kind::Bytes, Kind::Bytes),
            Self::TypedBytes => RecordType::new(Kind::Typed, Kind::Typed),
        }
    }
}

/// Lays out records for a child's stdin.
pub struct Encoder {
    pub protocol: Protocol,
    separator: String,
    pub ignores_key: bool,
}

impl Encoder {
    pub fn new(
        side: Phase,
        ignores_key: bool,
        config: &Config,
        reporter: &Reporter,
    ) -> Result<Self> {
        let separator = config.text(
            &format!("stream.{}.input.field.separator", side.name()),
            "\t",
        )?;
        let protocol = Protocol::of(side, "input", config, reporter)?;
        Ok(Self {
            protocol,
            separator,
            ignores_key: ignores_key && protocol == Protocol::Text,
        })
    }

    #[inline(always)]
    pub fn put(&self, record_type: RecordType, key: &[u8], value: &[u8], out: &mut Vec<u8>) {
        let put_text = |kind: Kind, payload: &[u8], out: &mut Vec<u8>| match kind {
            Kind::Text | Kind::Bytes | Kind::Typed => out.extend_from_slice(payload),
            _ => kind.put_text(payload, out),
        };
        match self.protocol {
            Protocol::Text if self.ignores_key => put_text(record_type.value, value, out),
            Protocol::Text => {
                put_text(record_type.key, key, out);
                match self.separator.as_bytes() {
                    [byte] => out.push(*byte),
                    bytes => out.extend_from_slice(bytes),
                }
                put_text(record_type.value, value, out);
            }
            Protocol::KeyOnlyText => put_text(record_type.key, key, out),
            Protocol::RawBytes | Protocol::TypedBytes => {
                return [(record_type.key, key), (record_type.value, value)]
                    .into_iter()
                    .for_each(|(kind, payload)| self.put_binary(kind, payload, out));
            }
        }
        out.push(b'\n');
    }

    fn put_binary(&self, kind: Kind, payload: &[u8], out: &mut Vec<u8>) {
        if self.protocol == Protocol::TypedBytes {
            return typed_bytes::put_value(kind, payload, out);
        }
        if !matches!(kind, Kind::Bytes | Kind::Typed) {
            out.extend((kind.serialised_size(payload) as u32).to_be_bytes());
        }
        kind.serialise(payload, out);
    }
}

/// Reads records from a child's stdout.
pub struct Decoder {
    pub protocol: Protocol,
    separator: Finder<'static>,
    key_fields: usize,
}

impl Decoder {
    pub fn new(side: Phase, config: &Config, reporter: &Reporter) -> Result<Self> {
        let separator = config.text(
            &format!("stream.{}.output.field.separator", side.name()),
            "\t",
        )?;
        let key_fields =
            config.number::<i64>(&format!("stream.num.{}.output.key.fields", side.name()))?;
        let (protocol, key_fields) = (
            Protocol::of(side, "output", config, reporter)?,
            key_fields.unwrap_or(1).max(1) as usize,
        );
        Ok(Self {
            protocol,
            separator: Finder::new(&separator).into_owned(),
            key_fields,
        })
    }

    #[inline(always)]
    fn split<'a>(&self, line: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        let (separator, mut end) = (self.separator.needle(), 0);
        for _ in 0..self.key_fields {
            let found = if let [byte] = separator {
                memchr::memchr(*byte, &line[end..])
            } else {
                self.separator.find(&line[end..])
            };
            let Some(at) = found else { return (line, &[]) };
            end += at + separator.len();
        }
        (&line[..end - separator.len()], &line[end..])
    }

    /// Passes on the whole records at the front of `bytes`, and returns their length.
    pub fn decode(&self, bytes: &[u8], end: bool, out: &mut OutputBuffer) -> Result<usize> {
        let reporter = &out.context.reporter;
        if matches!(self.protocol, Protocol::RawBytes | Protocol::TypedBytes) {
            return self.decode_binary(bytes, end, out);
        }
        let text = &bytes[..if end {
            bytes.len()
        } else {
            lines::complete_length(bytes)
        }];
        if let Some(at) =
            memchr::memchr_iter(b'\r', text).find(|at| text.get(at + 1) != Some(&b'\n'))
        {
            let around = || quote(&text[at.saturating_sub(30)..text.len().min(at + 30)]);
            reporter.warn(Rule::LoneCr, || {
                format!(
                    "a lone CR in a child's output ends a record, as in Hadoop: {}",
                    around()
                )
            });
        }
        match self.protocol {
            Protocol::Text => lines::for_each_line(text, |_, line| {
                let (key, value) = self.split(line);
                out.push_as(RecordType::new(Kind::Text, Kind::Text), key, value)
            }),
            _ => lines::for_each_line(text, |_, line| out.push(line, &[])),
        }
        .map(|()| text.len())
    }

    fn decode_binary(&self, bytes: &[u8], end: bool, out: &mut OutputBuffer) -> Result<usize> {
        fn field<'a>(protocol: Protocol, rest: &mut &'a [u8]) -> io::Result<&'a [u8]> {
            if protocol == Protocol::TypedBytes {
                return typed_bytes::take_value(rest);
            }
            let length = wire::checked_length(rest.int()?)?;
            wire::take(rest, length)
        }
        let mut rest = bytes;
        while !rest.is_empty() {
            let start = rest;
            let problem = match field(self.protocol, &mut rest)
                .and_then(|key| Ok((key, field(self.protocol, &mut rest)?)))
            {
                Ok((key, value)) => {
                    out.push(key, value)?;
                    continue;
                }
                Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => error.to_string(),
                Err(_) if end => "it ends inside a record".to_owned(),
                Err(_) => return Ok(bytes.len() - start.len()),
            };
            let name = if self.protocol == Protocol::RawBytes {
                "rawbytes"
            } else {
                "typedbytes"
            };
            return Err(Error::new(
                Cause::TaskFailed,
                format!("the child's output is not {name}: {problem}"),
            )
            .detail(format!(
                "the record starts {}",
                quote(&start[..start.len().min(40)])
            ))
            .advise("write whole records in binary to stdout, and anything else to stderr"));
        }
        Ok(bytes.len())
    }
}
