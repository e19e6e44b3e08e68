//! Lays out a file's blocks and splits to one scale. A long file shows its start and its end, with
//! a gap between.

use std::ops::Range;

use serde::Serialize;

use crate::base::search::first_where;
use crate::base::units::grouped;

/// The picture's width, in columns.
pub const WIDTH: usize = 68;
/// The columns between the start and the end of a long file.
const GAP: usize = 4;

/// More spans than this across the picture could not be told apart.
const MAX_SPANS: u64 = 34;

/// A file with more splits than this shows only its first and last few.
const MAX_DRAWN_SPLITS: u64 = 12;
const FIRST_SPLITS: u64 = 5;
const LAST_SPLITS: u64 = 3;

/// Consecutive ranges that cover a file. They are computed on demand, as there may be billions.
pub struct Spans<'a> {
    pub count: u64,
    start_of: Box<dyn Fn(u64) -> u64 + 'a>,
    label_of: Box<dyn Fn(u64) -> String + 'a>,
}

impl<'a> Spans<'a> {
    pub fn new(count: u64, start_of: impl Fn(u64) -> u64 + 'a) -> Self {
        Self::labelled(count, start_of, |_| String::new())
    }

    pub fn labelled(
        count: u64,
        start_of: impl Fn(u64) -> u64 + 'a,
        label_of: impl Fn(u64) -> String + 'a,
    ) -> Self {
        Self {
            count,
            start_of: Box::new(start_of),
            label_of: Box::new(label_of),
        }
    }

    /// Where a span starts. The one after the last starts at the end of the file.
    fn start(&self, index: u64, size: u64) -> u64 {
        if index < self.count {
            (self.start_of)(index)
        } else {
            size
        }
    }

    /// How many spans start before `offset`.
    fn before(&self, offset: u64) -> u64 {
        first_where(0..self.count, |index| (self.start_of)(index) >= offset)
    }
}

/// The columns in which one span is drawn.
#[derive(Serialize)]
pub struct Cell {
    pub from: f32,
    pub to: f32,
    /// Whether its left and its right side lie within the pane.
    pub closed: [bool; 2],
    pub label: String,
}

/// A file's blocks or its splits, from left to right.
pub type PictureRow = Vec<Cell>;

/// Some bytes of a file, and the columns that show them.
pub struct Pane {
    bytes: Range<u64>,
    columns: Range<f64>,
}

impl Pane {
    /// The column of a byte, to two decimal places.
    fn column(&self, offset: u64) -> f32 {
        let Self { bytes, columns } = self;
        let inside = offset.clamp(bytes.start, bytes.end) - bytes.start;
        let share = inside as f64 / (bytes.end - bytes.start) as f64;
        let column = columns.start + share * (columns.end - columns.start);
        (column * 100.0).round() as f32 / 100.0
    }

    fn cell(&self, start: u64, end: u64, label: String) -> Cell {
        Cell {
            from: self.column(start),
            to: self.column(end),
            closed: [start >= self.bytes.start, end <= self.bytes.end],
            label,
        }
    }
}

/// Decides which bytes of a file are shown: all of them, or its start and its end.
pub fn panes(size: u64, splits: &Spans) -> Vec<Pane> {
    let mut panes = Vec::new();
    if splits.count <= MAX_DRAWN_SPLITS {
        panes.push(Pane {
            bytes: 0..size,
            columns: 0.0..WIDTH as f64,
        });
    } else {
        let head = 0..splits.start(FIRST_SPLITS, size);
        let tail = splits.start(splits.count - LAST_SPLITS, size)..size;
        let shown = head.end + tail.end - tail.start;
        let share = head.end as f64 / shown.max(1) as f64;
        let border = (share * (WIDTH - GAP) as f64).round();
        panes.push(Pane {
            bytes: head,
            columns: 0.0..border,
        });
        panes.push(Pane {
            bytes: tail,
            columns: border + GAP as f64..WIDTH as f64,
        });
    }
    panes.retain(|pane| !pane.bytes.is_empty());
    panes
}

pub fn draw(spans: &Spans, size: u64, panes: &[Pane]) -> PictureRow {
    let mut row = Vec::new();
    for pane in panes {
        let first = spans.before(pane.bytes.start + 1).saturating_sub(1);
        let count = spans.before(pane.bytes.end) - first;
        let width = (pane.columns.end - pane.columns.start) as u64;
        if count > MAX_SPANS * width / WIDTH as u64 + 1 {
            let label = format!(" {} here ", grouped(count));
            row.push(pane.cell(pane.bytes.start, pane.bytes.end, label));
            continue;
        }
        for index in first..first + count {
            let start = spans.start(index, size);
            let end = spans.start(index + 1, size);
            row.push(pane.cell(start, end, (spans.label_of)(index)));
        }
    }
    row
}

/// A row in ASCII, such as `|==m1==|==m0===|`.
pub fn ascii(row: &PictureRow, fill: u8) -> String {
    let mut line = vec![b' '; WIDTH + 1];
    let mut last_end = None;
    for cell in row {
        let to = cell.to.round() as usize;
        // A sliver at the right edge still gets a column of its own.
        let from = (cell.from.round() as usize).min(WIDTH - 1);
        line[from..=to.max(from)].fill(fill);
        if let Some(spare) = to.checked_sub(from + 1 + cell.label.len()) {
            let at = from + 1 + spare / 2;
            line[at..at + cell.label.len()].copy_from_slice(cell.label.as_bytes());
        }
        let [is_left_closed, is_right_closed] = cell.closed;
        if is_left_closed {
            line[from] = b'|';
        }
        if is_right_closed {
            line[to] = b'|';
        }
        if let Some(end) = last_end
            && from > end + 1
        {
            line[end + 1..from].fill(b'.');
        }
        last_end = Some(to);
    }
    String::from_utf8_lossy(&line).trim_end().to_owned()
}
