//! Java's regular expressions.
//!
//! A pattern is parsed once, into a tree. The `regex` crate runs it wherever that finds what Java
//! finds (`fast`). The rest goes to a matcher that backtracks as Java does (`program` and
//! `backtrack`).

mod anchor;
mod backtrack;
mod fast;
mod parse;
mod program;
mod property;
mod reach;
mod set;
mod syntax;
mod text;
mod tree;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::record::lines;
use crate::base::error::{Cause, Error, Result};
use crate::base::text::quote;
use backtrack::{GaveUp, Match, Matcher};
use fast::Fast;
use program::Compiled;
use tree::Tree;

/// A regular expression that follows the rules of `java.util.regex` in Java 17.
///
/// It reads UTF-8. No part of a pattern matches other bytes.
pub struct Pattern {
    source: String,
    tree: Tree,
    program: Compiled,
    fast: Option<Box<Fast>>,
    /// Built when a block first has to be searched line by line.
    sieve: OnceLock<Option<Regex>>,
}

/// The search for one group in one text.
struct GroupSearch<'a> {
    pattern: &'a Pattern,
    text: &'a [u8],
    group: usize,
    /// Present if it is exact for this text and group.
    regex: Option<&'a Regex>,
    matcher: Matcher<'a>,
}

impl Pattern {
    /// Fails on a malformed pattern, and names any construct that cannot be carried over.
    pub fn new(java: &str) -> Result<Self> {
        let tree = parse::parse(java).map_err(|reason| {
            Error::new(
                Cause::BadSetting,
                format!("the pattern {} {reason}", quote(java)),
            )
            .advise("patterns follow Java's rules; docs/jobs.md lists what mr lacks")
        })?;
        let program = Compiled::new(&tree);
        let fast = Fast::new(&tree.root).map(Box::new);
        Ok(Self {
            source: java.to_owned(),
            tree,
            program,
            fast,
            sieve: OnceLock::new(),
        })
    }

    /// The number of capturing groups.
    pub fn groups(&self) -> usize {
        self.tree.groups
    }

    fn search<'a>(&'a self, text: &'a [u8], group: usize) -> GroupSearch<'a> {
        let regex = self
            .fast
            .as_ref()
            .filter(|fast| fast.suits_text(text, group))
            .map(|fast| &fast.text);
        GroupSearch {
            pattern: self,
            text,
            group,
            regex,
            matcher: Matcher::new(&self.program, text),
        }
    }

    pub(crate) fn find_group(
        &self,
        text: &[u8],
        from: usize,
        group: usize,
    ) -> Result<Option<Match>> {
        self.search(text, group).find(from)
    }

    fn absent_group(&self, group: usize, text: &[u8]) -> Error {
        let message = format!(
            "group {group} of {} took no part in the match {}",
            quote(&self.source),
            quote(text)
        );
        Error::new(Cause::TaskFailed, message).advise("choose a group that every match sets")
    }

    /// Calls `each` with the text of `group` in every match in `text`, left to right.
    pub fn for_each_match(
        &self,
        text: &[u8],
        group: usize,
        mut each: impl FnMut(&[u8]),
    ) -> Result<()> {
        self.search(text, group).find_all(
            |Match {
                 whole,
                 group: wanted,
             }| {
                let wanted = wanted.ok_or_else(|| self.absent_group(group, &text[whole]))?;
                each(&text::piece(text, wanted));
                Ok(())
            },
        )
    }

    /// The same for each line of a block, which is often searched in one go.
    pub fn for_each_match_in_lines(
        &self,
        text: &[u8],
        group: usize,
        mut each: impl FnMut(&[u8]),
    ) -> Result<()> {
        if let Some(fast) = &self.fast
            && let Some(regex) = &fast.lines
            && fast.suits_lines(text, group)
        {
            return self.search_block(regex, text, group, each);
        }
        let Some(sieve) = self.sieve.get_or_init(|| fast::sieve(&self.tree.root)) else {
            return lines::for_each_line(text, |_, line| {
                self.for_each_match(line, group, &mut each)
            });
        };
        let mut from = 0;
        while let Some(hit) = sieve.shortest_match_at(text, from) {
            let start = text[..hit]
                .rfind_byteset(b"\r\n")
                .map_or(0, |terminator| terminator + 1);
            let end = text[hit..]
                .find_byteset(b"\r\n")
                .map_or(text.len(), |length| hit + length);
            self.for_each_match(&text[start..end], group, &mut each)?;
            from = end;
        }
        Ok(())
    }

    fn search_block(
        &self,
        regex: &Regex,
        block: &[u8],
        group: usize,
        mut each: impl FnMut(&[u8]),
    ) -> Result<()> {
        if group == 0 {
            for found in regex.find_iter(block) {
                each(found.as_bytes());
            }
            return Ok(());
        }
        let mut groups = regex.capture_locations();
        let mut from = 0;
        while let Some(whole) = regex.captures_read_at(&mut groups, block, from) {
            let (start, end) = groups
                .get(group)
                .ok_or_else(|| self.absent_group(group, whole.as_bytes()))?;
            each(&block[start..end]);
            from = whole.end();
        }
        Ok(())
    }

    /// `String.split`: trailing empty fields are dropped, and an empty match at the start makes no
    /// field.
    pub(crate) fn split<'a>(&self, text: &'a [u8]) -> Result<Vec<&'a [u8]>> {
        let mut fields = Vec::new();
        let mut start = 0;
        self.search(text, 0).find_all(|Match { whole, .. }| {
            if whole.end > 0 {
                fields.push(self.field(text, start..whole.start)?);
                start = whole.end;
            }
            Ok(())
        })?;
        fields.push(self.field(text, start..text.len())?);
        while start > 0 && fields.last().is_some_and(|last| last.is_empty()) {
            fields.pop();
        }
        Ok(fields)
    }

    fn field<'a>(&self, text: &'a [u8], range: Range<usize>) -> Result<&'a [u8]> {
        if let Cow::Borrowed(field) = text::piece(text, range) {
            return Ok(field);
        }
        let message = format!(
            "the pattern {} cuts a character of {} in two",
            quote(&self.source),
            quote(text)
        );
        Err(Error::new(Cause::TaskFailed, message)
            .advise("choose a separator that cannot match the empty text"))
    }
}

impl GroupSearch<'_> {
    fn find(&mut self, from: usize) -> Result<Option<Match>> {
        match self.regex {
            Some(regex) if !text::is_between_halves(self.text, from) => {
                Ok(self.find_with(regex, from))
            }
            _ => self.matcher.find(from, self.group).map_err(|GaveUp| {
                let message = format!(
                    "the pattern {} gave up on {}",
                    quote(&self.pattern.source),
                    quote(self.text)
                );
                Error::new(Cause::Limit, message).advise("rewrite it so that it backtracks less")
            }),
        }
    }

    fn find_with(&self, regex: &Regex, from: usize) -> Option<Match> {
        if self.group == 0 {
            let whole = regex.find_at(self.text, from)?;
            return Some(Match {
                whole: whole.range(),
                group: Some(whole.range()),
            });
        }
        let groups = regex.captures_at(self.text, from)?;
        Some(Match {
            whole: groups.get(0)?.range(),
            group: groups.get(self.group).map(|wanted| wanted.range()),
        })
    }

    /// Calls `each` with every match as `Matcher.find` gives them, empty ones too.
    fn find_all(&mut self, mut each: impl FnMut(Match) -> Result<()>) -> Result<()> {
        let mut next = Some(0);
        while let Some(from) = next
            && let Some(found) = self.find(from)?
        {
            next = if found.whole.is_empty() {
                text::forward(self.text, found.whole.end, false)
            } else {
                Some(found.whole.end)
            };
            each(found)?;
        }
        Ok(())
    }
}
