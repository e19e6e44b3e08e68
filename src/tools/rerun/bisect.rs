//! Finds the few items, among many, that make a task fail. An item is a record or a group.
//!
//! Halving runs the task on ever fewer items, which costs about one more run in all. Only a failure
//! that needs earlier items too falls back to the slower search through prefixes.

use std::ops::Range;

use crate::base::error::{Cause, Error, Result};
use crate::base::search::first_where;

/// Runs the task on the items in these ranges.
pub type Probe<'a> = &'a dyn Fn(&[Range<u64>]) -> Result<()>;

/// Some items, and how the task fails on them alone.
pub struct Narrowed {
    /// In rising order. There are none if the task fails on no input at all.
    pub ranges: Vec<Range<u64>>,
    pub failure: Error,
}

/// The fewest of `0..items` that were found to fail as the `original` run did.
pub fn narrow(items: u64, original: &Error, probe: Probe) -> Result<Narrowed> {
    let search = Search { original, probe };
    if let Some(found) = search.try_ranges(&[])? {
        return Ok(found);
    }
    if let Some(found) = search.by_halving(items)? {
        return Ok(found);
    }
    if let Some(found) = search.by_prefixes(items)? {
        return Ok(found);
    }
    let all = 0..items;
    Ok(Narrowed {
        ranges: vec![all],
        failure: original.clone(),
    })
}

/// A search for the input that causes one particular failure.
struct Search<'a> {
    original: &'a Error,
    probe: Probe<'a>,
}

impl Search<'_> {
    /// `None` if the task succeeds on these items, or fails in another way.
    fn try_ranges(&self, ranges: &[Range<u64>]) -> Result<Option<Narrowed>> {
        match (self.probe)(ranges) {
            Err(error) if error.cause() == Cause::Interrupted => Err(error),
            Err(failure) if is_same_bug(&failure, self.original) => Ok(Some(Narrowed {
                ranges: ranges.to_vec(),
                failure,
            })),
            _ => Ok(None),
        }
    }

    fn try_range(&self, range: Range<u64>) -> Result<Option<Narrowed>> {
        self.try_ranges(&[range])
    }

    /// The first item goes along, since many scripts take it for a header.
    fn try_with_first(&self, range: Range<u64>) -> Result<Option<Narrowed>> {
        let first = 0..range.start.min(1);
        self.try_ranges(&[first, range])
    }

    fn by_halving(&self, items: u64) -> Result<Option<Narrowed>> {
        let mut suspects = 0..items;
        while suspects.end - suspects.start > 1 {
            let middle = suspects.start + (suspects.end - suspects.start) / 2;
            if self.try_with_first(suspects.start..middle)?.is_some() {
                suspects.end = middle;
            } else {
                suspects.start = middle;
            }
        }
        match self.try_range(suspects.clone())? {
            Some(alone) => Ok(Some(alone)),
            None => self.try_with_first(suspects),
        }
    }

    /// Finds the shortest prefix that fails, and then its shortest end that does.
    fn by_prefixes(&self, items: u64) -> Result<Option<Narrowed>> {
        let fails_on = |range| matches!(self.try_range(range), Ok(Some(_)));
        let end = first_where(1..items, |end| fails_on(0..end));
        let start = first_where(1..end, |start| !fails_on(start..end)) - 1;
        // Both ends are needed. Often nothing between them is, as with an id that comes twice.
        if end - start > 2
            && let Some(ends) = self.try_ranges(&[start..start + 1, end - 1..end])?
        {
            return Ok(Some(ends));
        }
        self.try_range(start..end)
    }
}

/// Whether two failures look like one bug that was hit with different data.
fn is_same_bug(first: &Error, second: &Error) -> bool {
    first.cause() == second.cause()
        && first.role() == second.role()
        && first.how() == second.how()
        && exception(first) == exception(second)
}

/// The kind of exception that a script died of, from a line such as `ValueError: bad number`.
fn exception(error: &Error) -> Option<&str> {
    let (kind, _) = error.stderr_tail().last()?.split_once(": ")?;
    let is_exception = kind.ends_with("Error") || kind.ends_with("Exception");
    if is_exception { Some(kind) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::failure::How;

    /// The items that are found when the task exits with the code that `exit_code` gives for its input.
    fn found(items: u64, exit_code: impl Fn(&[u64]) -> i32) -> Vec<u64> {
        let run = |ranges: &[Range<u64>]| {
            let input: Vec<u64> = ranges.iter().cloned().flatten().collect();
            match exit_code(&input) {
                0 => Ok(()),
                code => Err(Error::new(Cause::TaskFailed, "it failed").with_how(How::Exited(code))),
            }
        };
        let all = 0..items;
        let original = run(&[all]).unwrap_err();
        narrow(items, &original, &run)
            .unwrap()
            .ranges
            .into_iter()
            .flatten()
            .collect()
    }

    #[test]
    fn one_bad_item_is_found_wherever_it_is() {
        for items in 1..40 {
            for bad in 0..items {
                assert_eq!(found(items, |input| i32::from(input.contains(&bad))), [bad]);
            }
        }
    }

    #[test]
    fn two_items_that_fail_only_together_are_both_found() {
        for first in 0..20 {
            for second in first + 1..20 {
                let exit_code =
                    |input: &[u64]| i32::from(input.contains(&first) && input.contains(&second));
                assert_eq!(found(20, exit_code), [first, second]);
            }
        }
    }

    #[test]
    fn a_failure_on_no_input_blames_no_item() {
        assert_eq!(found(9, |_| 1), [0; 0]);
    }

    #[test]
    fn another_failure_on_the_way_is_not_mistaken_for_the_first() {
        let exit_code = |input: &[u64]| match input.first() {
            Some(0) => i32::from(input.contains(&7)),
            _ => 2,
        };
        assert_eq!(found(12, exit_code), [0, 7]);
    }
}
