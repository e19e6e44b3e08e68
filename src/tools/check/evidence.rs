//! Words for the lines of evidence under a finding.

use crate::base::error::Error;
use crate::base::text::quote;

const MAX_STDERR_LINES: usize = 3;

/// A failure's message and the very end of its stderr.
pub fn brief(error: &Error) -> Vec<String> {
    let mut lines = vec![error.message().to_owned()];
    lines.extend(end_of_stderr(error));
    lines.extend(error.frames().first().cloned());
    lines
}

/// The last few lines that a failed task wrote to stderr.
pub fn end_of_stderr(error: &Error) -> Vec<String> {
    let tail = error.stderr_tail();
    let start = tail.len().saturating_sub(MAX_STDERR_LINES);
    let shown = tail[start..].iter();
    shown.map(|line| format!("| {line}")).collect()
}

/// Quotes at most `max` texts and counts the others, as in `"a", "b" and 5 more`.
pub fn first_few(texts: impl ExactSizeIterator<Item = impl AsRef<[u8]>>, max: usize) -> String {
    let total = texts.len();
    let quoted: Vec<String> = texts.take(max).map(quote).collect();
    let mut list = quoted.join(", ");
    if total > max {
        list += &format!(" and {} more", total - max);
    }
    list
}
