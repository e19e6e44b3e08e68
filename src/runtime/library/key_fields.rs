//! `KeyFieldBasedPartitioner` and `KeyFieldBasedComparator`.
//!
//! The comparator becomes a sort key. Hadoop's numeric comparison is no total order on odd fields, so ours is this
//! one: by the value of the leading decimal (0 if there is none), and then by one byte that Hadoop also looks at.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use memchr::memmem::Finder;

use super::names;
use super::names::LIB;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::hadoop::config::{Config, keys};
use crate::hadoop::java;
use crate::hadoop::record::{Kind, escape_into, hash_partition};
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::job::PartitionHash;

/// One `-k`. Fields and bytes count from 1; an end of 0 means the end of the key, or of the field.
#[derive(Clone, Copy, Debug, Default)]
pub struct KeySpec {
    start: (usize, usize),
    end: (usize, usize),
    numeric: bool,
    reverse: bool,
}

impl KeySpec {
    /// Reads `F[.C][nr][,G[.D][nr]]`.
    pub fn parse(text: &str) -> Option<Self> {
        let position = |text: &str, default_byte: usize| {
            let numbers = text.trim_end_matches(['n', 'r']);
            let (field, byte) = numbers
                .split_once('.')
                .map_or((numbers, None), |(field, byte)| (field, Some(byte)));
            let number = |digits: &str| digits.parse::<u32>().ok().map(|number| number as usize);
            Some((number(field)?, byte.map_or(Some(default_byte), number)?))
        };
        let (start, end) = text.split_once(',').unwrap_or((text, "0"));
        let (start, end) = (
            position(start, 1).filter(|start| start.1 > 0)?,
            position(end, 0)?,
        );
        Some(Self {
            start,
            end,
            numeric: text.contains('n'),
            reverse: text.contains('r'),
        })
    }
}

struct KeyFields {
    specs: Vec<KeySpec>,
    separator: Finder<'static>,
}

impl KeyFields {
    fn new(setting: &str, options: &str, config: &Config, reporter: &Reporter) -> Result<Self> {
        let (mut specs, mut global) = (
            Vec::new(),
            KeySpec {
                start: (1, 1),
                ..KeySpec::default()
            },
        );
        let mut words = options.split_ascii_whitespace();
        while let Some(word) = words.next() {
            if let Some(attached) = word.strip_prefix("-k") {
                let Some(text) = Some(attached)
                    .filter(|text| !text.is_empty())
                    .or_else(|| words.next())
                else {
                    break;
                };
                let malformed = || {
                    config
                        .wrong(setting, &format!("has the malformed key -k{}", show(text)))
                        .advise("the form is -kF[.C][nr][,G[.D][nr]]")
                };
                specs.push(KeySpec::parse(text).ok_or_else(malformed)?);
            } else if matches!(word, "-n" | "-r" | "-nr") {
                (global.numeric, global.reverse) = (
                    global.numeric || word.contains('n'),
                    global.reverse || word.contains('r'),
                );
            } else {
                reporter.warn_each(
                    Rule::IgnoredOption,
                    format!(
                        "Hadoop ignores {} in {setting}; it knows -n, -r, -nr and -k",
                        quote(word)
                    ),
                );
            }
        }
        for spec in specs
            .iter_mut()
            .filter(|spec| !spec.numeric && !spec.reverse)
        {
            (spec.numeric, spec.reverse) = (global.numeric, global.reverse);
        }
        specs.extend((specs.is_empty() && !options.trim().is_empty()).then_some(global));
        let separator = config.text(keys::KEY_FIELD_SEPARATOR, "\t")?;
        if separator.len() > 1 && specs.iter().any(|spec| spec.start.0.max(spec.end.0) > 1) {
            let effect =
                "Hadoop then measures each field after the first too long, and mr does the same";
            reporter.warn_each(
                Rule::LongKeySeparator,
                format!("{} has several bytes; {effect}", keys::KEY_FIELD_SEPARATOR),
            );
        }
        Ok(Self {
            specs,
            separator: Finder::new(&separator).into_owned(),
        })
    }

    /// Where Hadoop takes a field to start, and its length. It looks for the next separator one byte after the
    /// last, and yet adds the whole separator's length, which shifts the fields when that is over 1.
    #[inline]
    fn field(&self, key: &[u8], number: usize) -> Option<(usize, usize)> {
        let separator = self.separator.needle();
        let find = |rest: &[u8]| {
            if let [byte] = separator {
                rest.iter().position(|found| found == byte)
            } else {
                self.separator.find(rest)
            }
        };
        let (mut rest, mut start) = (key, 0);
        for _ in 1..number {
            let length = find(rest)?;
            (rest, start) = (&rest[length + 1..], start + length + separator.len());
        }
        Some((start, find(rest).unwrap_or(rest.len())))
    }

    /// `None` if the range is missing.
    #[inline]
    fn range(&self, key: &[u8], spec: &KeySpec) -> Option<Range<usize>> {
        let first = self.field(key, spec.start.0)?;
        let start = Some(first.0 + spec.start.1 - 1).filter(|start| *start < key.len())?;
        let last = match spec.end.0 {
            0 => None,
            same if same == spec.start.0 => Some(first),
            other => self.field(key, other),
        };
        let end = last.map_or(key.len(), |(at, length)| {
            at + if spec.end.1 == 0 { length } else { spec.end.1 }
        });
        Some(start..end.clamp(start, key.len()))
    }

    fn hash(&self, key: &[u8]) -> i32 {
        let text = java::repair(key);
        if self.specs.is_empty() {
            return java::string_hash(&text);
        }
        let ranges = self
            .specs
            .iter()
            .filter_map(|spec| self.range(text.as_bytes(), spec));
        ranges.fold(0, |hash, range| {
            java::fold_hash(hash, &text.as_bytes()[range])
        })
    }

    /// Calls `odd` with a numeric field on which Hadoop's order may differ from ours.
    fn put_sort_key(&self, key: &[u8], out: &mut Vec<u8>, odd: impl Fn(&[u8])) {
        for spec in &self.specs {
            let start = out.len();
            match self.range(key, spec) {
                None => out.push(0),
                Some(range) if spec.numeric => {
                    if !put_number(
                        &key[range.clone()],
                        key[range.start],
                        self.separator.needle(),
                        out,
                    ) {
                        odd(&key[range]);
                    }
                }
                Some(range) => {
                    out.push(1);
                    escape_into(&key[range], out);
                }
            }
            if spec.reverse {
                invert(&mut out[start..]);
            }
        }
    }
}

fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}

fn leading_digits(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(
        bytes
            .iter()
            .position(|byte| !byte.is_ascii_digit())
            .unwrap_or(bytes.len()),
    )
}

/// Appends a number's sort key, and returns whether it is a plain decimal. `first` is the byte where it starts.
fn put_number(field: &[u8], first: u8, separator: &[u8], out: &mut Vec<u8>) -> bool {
    let unsigned = field.strip_prefix(b"-").unwrap_or(field);
    let (padded, rest) = leading_digits(unsigned);
    let whole = &padded[padded.iter().take_while(|digit| **digit == b'0').count()..];
    let (fraction, junk) = rest
        .strip_prefix(b".")
        .map_or((&[][..], rest), leading_digits);
    let fraction = &fraction[..fraction
        .iter()
        .rposition(|digit| *digit != b'0')
        .map_or(0, |last| last + 1)];
    let (has_sign, is_zero) = (
        unsigned.len() < field.len(),
        whole.is_empty() && fraction.is_empty(),
    );
    let tie = match rest.first() {
        _ if has_sign && is_zero => b'0',
        Some(b'.') => whole.first().copied().unwrap_or(b'0'),
        Some(next) => *next,
        None => unsigned.first().copied().unwrap_or(first),
    };
    // The first byte is 1 to 126 for a negative number and 129 to 254 for the rest, and tells the length too.
    let start = out.len();
    out.push(129 + whole.len().min(125) as u8);
    if whole.len() >= 125 {
        out.extend((whole.len() as u32).to_be_bytes());
    }
    out.extend(whole.iter().chain(fraction).chain(&[0, tie ^ 0x80]));
    if has_sign && !is_zero {
        invert(&mut out[start..]);
    }
    let has_digits = !padded.is_empty() || rest.len() > junk.len() + 1;
    has_digits
        && padded.len() <= whole.len().max(1)
        && (junk.is_empty() || junk.starts_with(separator))
}

/// Sets the job's partitioner and order as the options and settings name them.
pub fn choose(
    job: &mut JobSpec,
    partitioner: Option<&str>,
    config: &Config,
    reporter: &Reporter,
) -> Result<()> {
    let kind = job.map_output_type.key;
    let unused = |setting: &str, needed: &str| {
        if config.user_origin(setting).is_some() {
            reporter.warn_each(
                Rule::IgnoredSetting,
                format!("{setting} does nothing without {needed}"),
            );
        }
    };
    let partitioners = [
        (LIB, "HashPartitioner", false),
        (LIB, "KeyFieldBasedPartitioner", true),
    ];
    if partitioner
        .map(|name| names::find("partitioner", name, partitioners))
        .transpose()?
        == Some(true)
    {
        let options = match config.number::<u32>(keys::PARTITION_FIELDS)? {
            Some(0) => String::new(),
            Some(fields) => format!("-k1,{fields}"),
            None => config.text(keys::PARTITIONER_OPTIONS, "")?,
        };
        let fields = KeyFields::new(keys::PARTITIONER_OPTIONS, &options, config, reporter)?;
        let hash = Arc::new(move |key: &[u8]| {
            if kind == Kind::Text {
                fields.hash(key)
            } else {
                fields.hash(&kind.text(key))
            }
        });
        job.partition_hash = Some(PartitionHash {
            name: format!("KeyFieldBasedPartitioner {}", show(&options))
                .trim_end()
                .to_owned(),
            hash: hash.clone(),
        });
        job.partitioner = Some(Arc::new(move |key, reducers| {
            Ok(hash_partition(hash(key), reducers))
        }));
    } else {
        let needed = format!("-partitioner {LIB}KeyFieldBasedPartitioner");
        [keys::PARTITIONER_OPTIONS, keys::PARTITION_FIELDS]
            .iter()
            .for_each(|setting| unused(setting, &needed));
    }

    let Some(comparator) = config.get(keys::COMPARATOR)? else {
        unused(
            keys::COMPARATOR_OPTIONS,
            &format!("-D {}={LIB}KeyFieldBasedComparator", keys::COMPARATOR),
        );
        return Ok(());
    };
    let packages = [LIB, "org.apache.hadoop.mapreduce.lib.partition."];
    names::find(
        "comparator",
        &comparator,
        packages.map(|package| (package, "KeyFieldBasedComparator", ())),
    )?;
    let fields = KeyFields::new(
        keys::COMPARATOR_OPTIONS,
        &config.text(keys::COMPARATOR_OPTIONS, "")?,
        config,
        reporter,
    )?;
    if kind != Kind::Text && config.number::<usize>(keys::REDUCES)? != Some(0) {
        return Err(config.wrong(
            keys::COMPARATOR,
            &format!("compares Text, but the map output key is {}", kind.name()),
        ));
    } else if !fields.specs.is_empty() {
        let (reporter, warned) = (reporter.clone(), AtomicBool::new(false));
        job.order.groups_identical_keys = true;
        job.order.within = Some(Arc::new(move |key, out| {
            fields.put_sort_key(key, out, |field| {
                warn_of_odd_number(field, &warned, &reporter)
            })
        }));
    }
    Ok(())
}

fn warn_of_odd_number(field: &[u8], warned: &AtomicBool, reporter: &Reporter) {
    if !warned.load(Ordering::Relaxed) {
        warned.store(true, Ordering::Relaxed);
        reporter.warn(Rule::OddNumber, || {
            format!(
                "{} is sorted as a number but is no plain decimal; Hadoop's order of such fields can vary",
                quote(field)
            )
        });
    }
}
