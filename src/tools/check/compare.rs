//! Compares two outputs as a user would: in any order of lines, and with floats rounded either way.

use bstr::ByteSlice;

use super::evidence::first_few;
use super::pairing::unpaired_lines;
use crate::hadoop::record::Batch;
use crate::mapreduce::write::lines_of;

const MAX_SHOWN_LINES: usize = 3;

/// A key is looked for in so many lines only, because every key of a sample may be looked for.
const MAX_SEARCHED_LINES: usize = 100;

/// An output's lines, sorted and without their line ends.
#[derive(Clone, Default, PartialEq)]
pub struct Lines {
    pub sorted: Vec<Vec<u8>>,
}

/// The lines in which two outputs differ.
pub struct Difference {
    pub only_in_first: Lines,
    pub only_in_second: Lines,
}

/// Where in a line a key is looked for.
#[derive(Clone, Copy)]
pub enum KeyPlace {
    /// The line starts with the key, as a whole word.
    AtStart,
    Anywhere,
}

impl KeyPlace {
    fn finds(self, key: &[u8], line: &[u8]) -> bool {
        match self {
            Self::Anywhere => line.contains_str(key),
            Self::AtStart => match line.strip_prefix(key) {
                Some([next, ..]) => !next.is_ascii_alphanumeric(),
                Some([]) => true,
                None => false,
            },
        }
    }
}

impl Lines {
    /// The lines that these records would be in a text part.
    pub fn of(batches: &[Batch]) -> Self {
        let mut lines = Vec::new();
        for batch in batches {
            for line in lines_of(batch).lines_with_terminator() {
                lines.push(line[..line.len() - 1].to_vec());
            }
        }
        Self::new(lines)
    }

    fn new(lines: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Self {
        let mut sorted: Vec<Vec<u8>> = lines.into_iter().map(Into::into).collect();
        sorted.sort_unstable();
        Self { sorted }
    }

    pub fn is_empty(&self) -> bool {
        self.sorted.is_empty()
    }

    /// Returns `None` if the outputs are the same.
    pub fn difference(&self, other: &Self) -> Option<Difference> {
        let unpaired = unpaired_lines(&self.sorted, &other.sorted);
        if unpaired.first.is_empty() && unpaired.second.is_empty() {
            return None;
        }
        Some(Difference {
            only_in_first: Self::new(unpaired.first),
            only_in_second: Self::new(unpaired.second),
        })
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.difference(other).is_none()
    }

    /// Like `difference`, but lists within the lines may also come in another order.
    pub fn real_difference(&self, other: &Self) -> Option<Difference> {
        self.difference(other)
            .filter(|difference| !difference.is_reordered_lists(self))
    }

    /// Whether one of the first lines holds this key.
    pub fn mention(&self, key: &[u8], position: KeyPlace) -> bool {
        let mut searched = self.sorted.iter().take(MAX_SEARCHED_LINES);
        searched.any(|line| position.finds(key, line))
    }

    /// The first few lines, quoted.
    pub fn shown(&self) -> String {
        if self.is_empty() {
            return "nothing".to_owned();
        }
        first_few(self.sorted.iter(), MAX_SHOWN_LINES)
    }

    /// Whether all lines have the same number of columns.
    fn is_table(&self) -> bool {
        let tabs = |line: &[u8]| line.find_iter(b"\t").count();
        let mut neighbours = self.sorted.windows(2);
        neighbours.all(|pair| tabs(&pair[0]) == tabs(&pair[1]))
    }

    /// These lines with the words of each field sorted, so that the order of a list is lost.
    fn with_sorted_lists(&self, max_fields: usize) -> Self {
        Self::new(self.sorted.iter().map(|line| {
            let fields = line.splitn_str(max_fields, b"\t");
            bstr::join(b"\t", fields.map(sorted_words))
        }))
    }
}

/// A field's words in order. A byte that belongs to no word counts as a word of its own.
fn sorted_words(field: &[u8]) -> Vec<u8> {
    let is_in_word =
        |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | 0x80..);
    let mut words: Vec<&[u8]> = field
        .chunk_by(|byte, next| is_in_word(*byte) && is_in_word(*next))
        .collect();
    words.sort_unstable();
    words.join(&b'\0')
}

impl Difference {
    pub fn sides(&self) -> [&Lines; 2] {
        [&self.only_in_first, &self.only_in_second]
    }

    /// Whether both sides hold the same lists in another order. `whole` is the first output.
    pub fn is_reordered_lists(&self, whole: &Lines) -> bool {
        // The columns of a table may not trade places. Where lines differ in their number of tabs,
        // all that follows the key is one list.
        let max_fields = if whole.is_table() { usize::MAX } else { 2 };
        let first = self.only_in_first.with_sorted_lists(max_fields);
        let second = self.only_in_second.with_sorted_lists(max_fields);
        first.is_same_as(&second)
    }

    /// One line for each side, after its label.
    pub fn evidence(&self, first_label: &str, second_label: &str) -> Vec<String> {
        let width = first_label.len().max(second_label.len()) + ":".len();
        let labelled = |label: &str, lines: &Lines| {
            format!("{:width$} {}", format!("{label}:"), lines.shown())
        };
        vec![
            labelled(first_label, &self.only_in_first),
            labelled(second_label, &self.only_in_second),
        ]
    }

    /// Keeps the lines that start with this key or, if there are none, the lines that hold it.
    pub fn narrow_to(&mut self, key: &[u8]) {
        let starts_a_line = |lines: &Lines| lines.mention(key, KeyPlace::AtStart);
        let position = if self.sides().into_iter().any(starts_a_line) {
            KeyPlace::AtStart
        } else {
            KeyPlace::Anywhere
        };
        for side in [&mut self.only_in_first, &mut self.only_in_second] {
            side.sorted.retain(|line| position.finds(key, line));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Lines {
        Lines::new(text.lines())
    }

    #[test]
    fn a_difference_holds_the_lines_without_a_partner() {
        // The columns are two outputs, and what is only in the first and only in the second.
        let cases = [
            ["", "", "", ""],
            ["a\nb", "b\na", "", ""],
            ["a\nb", "a\nc", "b", "c"],
            ["a\na\na", "a", "a\na", ""],
            ["", "a", "", "a"],
            ["a\t1", "a\t2", "a\t1", "a\t2"],
            ["a\t0.3", "a\t0.30000000000000004", "", ""],
            ["a\t0.3", "b\t0.3", "a\t0.3", "b\t0.3"],
            ["9.99\n5.00", "10.00\n5.01", "", ""],
            ["a 1.50\na 1.50", "a 1.51", "a 1.50", ""],
            ["1.50 7", "1.51 8", "1.50 7", "1.51 8"],
        ];
        for [first, second, only_in_first, only_in_second] in cases {
            let case = format!("{first:?} and {second:?}");
            let Some(difference) = lines(first).difference(&lines(second)) else {
                assert_eq!([only_in_first, only_in_second], ["", ""], "{case}");
                continue;
            };
            assert!(difference.only_in_first == lines(only_in_first), "{case}");
            assert!(difference.only_in_second == lines(only_in_second), "{case}");
            assert_ne!([only_in_first, only_in_second], ["", ""], "{case}");
        }
    }

    #[test]
    fn a_list_may_be_reordered_but_columns_may_not() {
        let cases = [
            ("k\ta,b,c", "k\tc,a,b", true),
            ("k\t['a', 'b']", "k\t['b', 'a']", true),
            ("k\ta,b", "k\ta,c", false),
            ("k\tab", "k\tba", false),
            ("k\t1.2", "k\t2.1", false),
            ("k\tv", "v\tk", false),
            ("k\ta\tb", "k\tb\ta", false),
            ("j\tx\nk\ta\tb", "j\tx\nk\tb\ta", true),
        ];
        for (first, second, is_reordered) in cases {
            let difference = lines(first).real_difference(&lines(second));
            assert_eq!(difference.is_none(), is_reordered, "{first:?}, {second:?}");
        }
    }
}
