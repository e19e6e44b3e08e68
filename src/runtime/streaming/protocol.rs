//! The forms in which records pass to and from a child.

use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::hadoop::config::Config;
use crate::hadoop::record::{Kind, RecordType};

/// The form of the records on one pipe. `-io` chooses it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    /// A line holds the key, a separator and the value.
    Text,
    /// A line holds only the key.
    KeyOnlyText,
    /// The key and the value are each a length of four bytes, and then that many bytes.
    RawBytes,
    /// The key and the value each start with a byte that says their type.
    TypedBytes,
}

impl Protocol {
    /// The protocol of a child's stdin.
    pub fn of_input(phase: Phase, config: &Config, reporter: &Reporter) -> Result<Self> {
        Self::of_setting(&format!("stream.{}.input", phase.name()), config, reporter)
    }

    /// The protocol of a child's stdout.
    pub fn of_output(phase: Phase, config: &Config, reporter: &Reporter) -> Result<Self> {
        Self::of_setting(&format!("stream.{}.output", phase.name()), config, reporter)
    }

    fn of_setting(setting: &str, config: &Config, reporter: &Reporter) -> Result<Self> {
        let id = config.text(setting, "text")?;
        for protocol in [
            Self::Text,
            Self::KeyOnlyText,
            Self::RawBytes,
            Self::TypedBytes,
        ] {
            if id.eq_ignore_ascii_case(protocol.name()) {
                return Ok(protocol);
            }
        }
        let message = format!(
            "{} is not text, keyonlytext, rawbytes or typedbytes, so it means text",
            show(&id)
        );
        reporter.warn_each(Rule::IgnoredOption, message);
        Ok(Self::Text)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::KeyOnlyText => "keyonlytext",
            Self::RawBytes => "rawbytes",
            Self::TypedBytes => "typedbytes",
        }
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
