//! Java's regular expressions, on Rust's engines.

mod translate;

use std::ops::Range;

use bstr::ByteSlice;

use crate::error::{Cause, Error, Result, quote};
use crate::record::lines;
use translate::{Translation, translate};

const MOST_BACKTRACKING: usize = 100_000_000;

/// A whole match, and the wanted group if it took part.
type Found = (Range<usize>, Option<Range<usize>>);

/// A regular expression that follows the rules of `java.util.regex` in Java 17.
pub struct Pattern {
    source: String,
    engine: fancy_regex::Regex,
    groups: usize,
    /// Searches many lines at once, where that finds the same.
    by_lines: Option<regex::bytes::Regex>,
    anchored: bool,
}

impl Pattern {
    /// Fails on a malformed pattern, and names any construct that cannot be carried over.
    pub fn new(java: &str) -> Result<Self> {
        let wrong = |reason: String| {
            Error::new(Cause::BadSetting, format!("the pattern {} {reason}", quote(java)))
                .advise("patterns follow Java's rules; docs/jobs.md lists what mr lacks")
        };
        let Translation { pattern, groups, .. } = translate(java, false).map_err(wrong)?;
        let mut builder = fancy_regex::RegexBuilder::new(&pattern);
        builder.bytes_mode(fancy_regex::BytesMode::UnicodeBytes).backtrack_limit(MOST_BACKTRACKING);
        let engine = builder.build().map_err(|error| wrong(format!("cannot be compiled: {error}")))?;
        let by_lines = translate(java, true).map_err(wrong)?;
        let never_empty =
            || regex_syntax::parse(&by_lines.pattern).is_ok_and(|hir| hir.properties().minimum_len() > Some(0));
        let quick = (!by_lines.backtracks && never_empty()).then(|| regex::bytes::Regex::new(&by_lines.pattern).ok());
        Ok(Self { source: java.to_owned(), engine, groups, by_lines: quick.flatten(), anchored: by_lines.anchored })
    }

    /// The number of capturing groups.
    pub fn groups(&self) -> usize {
        self.groups
    }

    pub(crate) fn find_group(&self, text: &[u8], from: usize, group: usize) -> Result<Option<Found>> {
        let found = if group == 0 {
            self.engine.find_from_pos(text, from).map(|found| found.map(|whole| (whole.range(), Some(whole.range()))))
        } else {
            let ranges = |groups: fancy_regex::Captures<[u8]>| {
                Some((groups.get(0)?.range(), groups.get(group).map(|g| g.range())))
            };
            self.engine.captures_from_pos(text, from).map(|found| found.and_then(ranges))
        };
        found.map_err(|error| {
            Error::new(Cause::Limit, format!("the pattern {} gave up on {}: {error}", quote(&self.source), quote(text)))
                .advise("rewrite it so that it backtracks less")
        })
    }

    /// Calls `each` with every match as `Matcher.find` gives them, empty ones too.
    fn each_found(&self, text: &[u8], group: usize, mut each: impl FnMut(Found) -> Result<()>) -> Result<()> {
        let mut from = 0;
        while let Some((whole, wanted)) = self.find_group(text, from, group)? {
            from = whole.end;
            each((whole.clone(), wanted))?;
            if whole.is_empty() {
                let step = bstr::decode_utf8(&text[from..]).1;
                if step == 0 {
                    break;
                }
                // Java also tries between the halves of a surrogate pair, for which two private characters stand.
                if step == 4
                    && let Some((Range { end: 3, .. }, wanted)) =
                        self.find_group("\u{e000}\u{e000}".as_bytes(), 3, group)?
                {
                    each((from..from, wanted.map(|_| from..from)))?;
                }
                from += step;
            }
        }
        Ok(())
    }

    fn absent_group(&self, group: usize, text: &[u8]) -> Error {
        let message = format!("group {group} of {} took no part in the match {}", quote(&self.source), quote(text));
        Error::new(Cause::TaskFailed, message).advise("choose a group that every match sets")
    }

    /// Calls `each` with the text of `group` in every match in `text`, left to right.
    pub fn for_each_match(&self, text: &[u8], group: usize, mut each: impl FnMut(&[u8])) -> Result<()> {
        self.each_found(text, group, |(whole, wanted)| {
            each(&text[wanted.ok_or_else(|| self.absent_group(group, &text[whole]))?]);
            Ok(())
        })
    }

    /// The same for each line of a block, which is often searched in one go.
    pub fn for_each_match_in_lines(&self, text: &[u8], group: usize, mut each: impl FnMut(&[u8])) -> Result<()> {
        let rare_terminators = || ["\u{85}", "\u{2028}", "\u{2029}"].iter().any(|rare| text.contains_str(rare));
        match self.by_lines.as_ref().filter(|_| !self.anchored || !rare_terminators()) {
            Some(regex) if group == 0 => regex.find_iter(text).for_each(|found| each(found.as_bytes())),
            Some(regex) => {
                let (mut groups, mut from) = (regex.capture_locations(), 0);
                while let Some(whole) = regex.captures_read_at(&mut groups, text, from) {
                    let (start, end) = groups.get(group).ok_or_else(|| self.absent_group(group, whole.as_bytes()))?;
                    each(&text[start..end]);
                    from = whole.end();
                }
            }
            None => lines::for_each_line(text, |_, line| self.for_each_match(line, group, &mut each))?,
        }
        Ok(())
    }

    /// `String.split`: trailing empty fields are dropped, and an empty match at the start makes no field.
    pub(crate) fn split<'a>(&self, text: &'a [u8]) -> Result<Vec<&'a [u8]>> {
        let (mut fields, mut start) = (Vec::new(), 0);
        self.each_found(text, 0, |(whole, _)| {
            if whole.end > 0 {
                fields.push(&text[std::mem::replace(&mut start, whole.end)..whole.start]);
            }
            Ok(())
        })?;
        fields.push(&text[start..]);
        while start > 0 && fields.pop_if(|last| last.is_empty()).is_some() {}
        Ok(fields)
    }
}
