//! Options such as `-k2,2nr -k1,1`, which name parts of a key as Unix `sort` does.

use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::hadoop::config::Config;

/// As the field of an end, this means the end of the key. As its byte, the end of the field.
pub const TO_THE_END: usize = 0;

/// A place in a key. Fields and bytes count from 1.
#[derive(Clone, Copy)]
pub struct KeyPosition {
    pub field: usize,
    pub byte: usize,
}

impl KeyPosition {
    /// Reads `F[.C][nr]`.
    fn parse(text: &str, default_byte: usize) -> Option<Self> {
        let number = |digits: &str| digits.parse::<u32>().ok().map(|number| number as usize);
        let numbers = text.trim_end_matches(['n', 'r']);
        match numbers.split_once('.') {
            Some((field, byte)) => Some(Self {
                field: number(field)?,
                byte: number(byte)?,
            }),
            None => Some(Self {
                field: number(numbers)?,
                byte: default_byte,
            }),
        }
    }
}

/// One `-k`: some bytes of the key, and how to compare them.
#[derive(Clone, Copy)]
pub struct KeySpec {
    pub start: KeyPosition,
    /// The last byte that belongs to it.
    pub end: KeyPosition,
    pub is_numeric: bool,
    pub is_reversed: bool,
}

impl KeySpec {
    const WHOLE_KEY: Self = Self {
        start: KeyPosition { field: 1, byte: 1 },
        end: KeyPosition {
            field: TO_THE_END,
            byte: TO_THE_END,
        },
        is_numeric: false,
        is_reversed: false,
    };

    /// Reads `F[.C][nr][,G[.D][nr]]`.
    fn parse(text: &str) -> Option<Self> {
        let (start, end) = text.split_once(',').unwrap_or((text, "0"));
        let start = KeyPosition::parse(start, 1)?;
        if start.byte == 0 {
            return None;
        }
        Some(Self {
            start,
            end: KeyPosition::parse(end, TO_THE_END)?,
            is_numeric: text.contains('n'),
            is_reversed: text.contains('r'),
        })
    }
}

/// Reads the `options` that are the value of `setting`.
pub fn parse_options(
    setting: &str,
    options: &str,
    config: &Config,
    reporter: &Reporter,
) -> Result<Vec<KeySpec>> {
    let mut specs = Vec::new();
    // This collects the -n and -r that stand alone.
    let mut global = KeySpec::WHOLE_KEY;
    let mut words = options.split_ascii_whitespace();
    while let Some(word) = words.next() {
        if word == "-k" {
            if let Some(text) = words.next() {
                specs.push(parse_key(setting, text, config)?);
            }
        } else if let Some(text) = word.strip_prefix("-k") {
            specs.push(parse_key(setting, text, config)?);
        } else if matches!(word, "-n" | "-r" | "-nr") {
            global.is_numeric |= word.contains('n');
            global.is_reversed |= word.contains('r');
        } else {
            let word = quote(word);
            let message =
                format!("Hadoop ignores {word} in {setting}; it knows -n, -r, -nr and -k");
            reporter.warn_each(Rule::IgnoredOption, message);
        }
    }
    // A key that has a letter of its own takes neither global letter.
    for spec in &mut specs {
        if !spec.is_numeric && !spec.is_reversed {
            spec.is_numeric = global.is_numeric;
            spec.is_reversed = global.is_reversed;
        }
    }
    if specs.is_empty() && !options.trim().is_empty() {
        specs.push(global);
    }
    Ok(specs)
}

fn parse_key(setting: &str, text: &str, config: &Config) -> Result<KeySpec> {
    KeySpec::parse(text).ok_or_else(|| {
        let problem = format!("has the malformed key -k{}", show(text));
        let error = config.wrong(setting, &problem);
        error.advise("the form is -kF[.C][nr][,G[.D][nr]]")
    })
}
