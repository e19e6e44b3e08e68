//! Reading: turns a range of a file's bytes into records.
//!
//! Splits are cut by size, without a look at the data, so a border usually falls inside a line.
//! Each map task reads alone, and yet every line must be read exactly once. Two rules achieve that:
//!
//! 1. A reader that does not start the file skips everything through the first line end.
//! 2. A reader goes on while the next line starts before the end of its range or exactly on it.
//!    It reads past that end to finish the line.
//!
//! Here a file of 19 bytes is cut at byte 9, and `$` stands for a line end:
//!
//! ```text
//! offset    0     6  9   13    19
//! bytes     to be$or not$to be$
//! ranges    AAAAAAAAABBBBBBBBBB
//! read by   AAAAAAAAAAAAABBBBBB
//! ```
//!
//! Reader A gives the records `(0, "to be")` and `(6, "or not")`, and reads four bytes of B's range
//! to do so. Reader B skips those four bytes, and gives `(13, "to be")`. A key is the line's
//! offset.
//!
//! Now cut the file at byte 6, exactly where a line starts. B cannot know that without looking
//! back, so it skips all of `or not`. A reads that line, because it starts on A's end. In both
//! cases a line belongs to the range that holds the byte just before it.
//!
//! Read the files in this order:
//!
//! - `format` picks a reader for the job's input format.
//! - `chunk` is what every reader fills: some records, few enough to stay in the processor's cache.
//! - `lines` applies the two rules, and `text` adds the job's `text_options` to them.
//! - `stream` gives the bytes of a file, decoded if it is compressed.
//! - `sequence`, `fixed` and `xml` are the other formats. Each has its own rule for borders.

mod chunk;
mod fixed;
mod format;
mod line_number;
mod lines;
mod overlap;
mod print;
mod refine;
mod sequence;
mod start;
mod stream;
mod text;
mod text_options;
mod xml;

pub use chunk::{Chunk, Form, RecordReader};
pub use format::{FileFormat, InputReader, SplitReader, decoding_threads};
pub use print::{is_plain_text, print_file};
pub use sequence::Rendering;
pub use start::is_utf16;
pub use stream::FileStream;
pub use text_options::TextOptions;
pub use xml::XmlMarks;
