//! Lays out a file's blocks and splits to one scale. A long file shows its start and its end, with a gap between.

use std::ops::Range;

use serde::Serialize;

/// The picture's width, in columns.
pub const WIDTH: usize = 68;
const GAP: usize = 4;

/// More spans than this in a pane could not be told apart.
const MAX_SPANS: u64 = 34;

/// Consecutive ranges that cover a file, each known by its start and its label.
pub struct Spans<'a> {
    pub count: u64,
    span: Box<dyn Fn(u64) -> (u64, String) + 'a>,
}

impl<'a> Spans<'a> {
    pub fn new(count: u64, span: impl Fn(u64) -> (u64, String) + 'a) -> Self {
        Self {
            count,
            span: Box::new(span),
        }
    }

    fn start(&self, index: u64, size: u64) -> u64 {
        if index < self.count {
            (self.span)(index).0
        } else {
            size
        }
    }

    /// How many spans start before `offset`.
    fn before(&self, offset: u64) -> u64 {
        crate::base::search::first_where(0..self.count, |index| (self.span)(index).0 >= offset)
    }
}

/// A stretch of columns. A side that is not `closed` goes on beyond the pane.
#[derive(Serialize)]
pub struct Cell {
    pub from: f32,
    pub to: f32,
    pub closed: [bool; 2],
    pub label: String,
}

pub type Row = Vec<Cell>;

/// The second row, the splits, decides what is left out.
pub fn draw(size: u64, rows: [&Spans; 2]) -> [Row; 2] {
    let splits = rows[1];
    let mut panes = vec![(0..size, 0.0..WIDTH as f64)];
    if splits.count > 12 {
        let (head, tail) = (
            0..splits.start(5, size),
            splits.start(splits.count - 3, size)..size,
        );
        let share = head.end as f64 / (head.end + tail.end - tail.start).max(1) as f64;
        let border = (share * (WIDTH - GAP) as f64).round();
        panes = vec![
            (head, 0.0..border),
            (tail, border + GAP as f64..WIDTH as f64),
        ];
    }
    panes.retain(|(bytes, _)| !bytes.is_empty());
    rows.map(|spans| {
        panes
            .iter()
            .flat_map(|(bytes, columns)| cells(spans, size, bytes, columns))
            .collect()
    })
}

fn cells(spans: &Spans, size: u64, bytes: &Range<u64>, columns: &Range<f64>) -> Row {
    let column = |offset: u64| {
        let share = (offset.clamp(bytes.start, bytes.end) - bytes.start) as f64
            / (bytes.end - bytes.start) as f64;
        ((columns.start + share * (columns.end - columns.start)) * 100.0).round() as f32 / 100.0
    };
    let cell = |start: u64, end: u64, label| Cell {
        from: column(start),
        to: column(end),
        closed: [start >= bytes.start, end <= bytes.end],
        label,
    };
    let touched = spans.before(bytes.start + 1).saturating_sub(1)..spans.before(bytes.end);
    let count = touched.end - touched.start;
    if count > MAX_SPANS * (columns.end - columns.start) as u64 / WIDTH as u64 + 1 {
        return vec![cell(
            bytes.start,
            bytes.end,
            format!(" {} here ", crate::base::units::grouped(count)),
        )];
    }
    touched
        .map(|index| {
            cell(
                spans.start(index, size),
                spans.start(index + 1, size),
                (spans.span)(index).1,
            )
        })
        .collect()
}

/// A row in ASCII, such as `|==m1==|==m0===|`.
pub fn ascii(row: &Row, fill: u8) -> String {
    let mut line = vec![b' '; WIDTH + 1];
    let mut last_end = None;
    for cell in row {
        // A sliver still gets a column of its own.
        let to = cell.to.round() as usize;
        let from = (cell.from.round() as usize).min(WIDTH - 1);
        line[from..=to.max(from)].fill(fill);
        if let Some(spare) = to.checked_sub(from + 1 + cell.label.len()) {
            line[from + 1 + spare / 2..][..cell.label.len()].copy_from_slice(cell.label.as_bytes());
        }
        [from, to]
            .into_iter()
            .zip(cell.closed)
            .filter(|(_, closed)| *closed)
            .for_each(|(at, _)| line[at] = b'|');
        if let Some(end) = last_end.replace(to).filter(|end| from > end + 1) {
            line[end + 1..from].fill(b'.');
        }
    }
    String::from_utf8_lossy(&line).trim_end().to_owned()
}
