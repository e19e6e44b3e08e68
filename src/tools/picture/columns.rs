//! Lays the picture out as columns of text.

use super::model::{MapPicture, Picture, RecordCell, RecordCells, ReducePicture};
use crate::base::units::grouped;

const GAP: &str = "   ";
const INDENT: &str = "  ";
/// A longer text is cut, so that four columns fit in about 100 letters.
const MAX_COLUMN_LETTERS: usize = 28;
const MAX_REDUCER_COLUMN_LETTERS: usize = 48;

/// A line of the picture.
pub enum PictureLine {
    Heading(String),
    Plain(String),
}

/// A heading, and the texts below it.
struct Column {
    lines: Vec<String>,
}

impl Column {
    fn new(heading: &str) -> Self {
        Self {
            lines: vec![heading.to_owned()],
        }
    }

    fn of(heading: &str, cells: &RecordCells, names_partitions: bool) -> Self {
        let mut column = Self::new(heading);
        for cell in &cells.shown {
            let text = pair(cell);
            column.lines.push(match cell.partition {
                Some(partition) if names_partitions => format!("r{partition} {text}"),
                _ => text,
            });
        }
        column.add_more(cells.more);
        column
    }

    fn add_more(&mut self, more: u64) {
        if more > 0 {
            self.lines.push(format!("and {} more", grouped(more)));
        }
    }

    /// Pads both columns, so that their next lines stand side by side.
    fn align_with(&mut self, other: &mut Self) {
        let lines = self.lines.len().max(other.lines.len());
        self.lines.resize(lines, String::new());
        other.lines.resize(lines, String::new());
    }
}

pub fn columns(picture: &Picture) -> Vec<PictureLine> {
    let names_partitions = picture
        .reducers
        .iter()
        .any(|reducer| reducer.task.number > 0);
    let mut tables = Vec::new();
    for map in &picture.maps {
        let heading = format!("{}  {}", map.task, map.split);
        tables.push((heading, map_columns(map, names_partitions)));
    }
    let mut lines = lay_out(&tables, MAX_COLUMN_LETTERS);
    tables.clear();
    for reducer in &picture.reducers {
        tables.push((reducer.task.to_string(), reducer_columns(reducer)));
    }
    lines.extend(lay_out(&tables, MAX_REDUCER_COLUMN_LETTERS));
    lines
}

/// Such as `(Deer, 1)`.
fn pair(cell: &RecordCell) -> String {
    match &cell.key {
        Some(key) if cell.value.is_empty() => format!("({key})"),
        Some(key) => format!("({key}, {})", cell.value),
        None => cell.value.clone(),
    }
}

fn map_columns(map: &MapPicture, names_partitions: bool) -> Vec<Column> {
    let mut reads = Column::new("reads");
    let mut emits = Column::new("emits");
    let mut emitted = map.emits.shown.iter().peekable();
    for record in &map.reads {
        reads.lines.push(record.value.clone());
        while let Some(cell) = emitted.next_if(|cell| cell.from.last() == Some(&record.id)) {
            emits.lines.push(pair(cell));
        }
        reads.align_with(&mut emits);
    }
    if map.reads_more {
        reads.lines.push("...".to_owned());
    }
    emits.lines.extend(emitted.map(pair));
    emits.add_more(map.emits.more);

    let mut columns = vec![reads, emits];
    if let Some(sorts) = &map.sorts {
        let heading = if names_partitions {
            "partitions and sorts"
        } else {
            "sorts"
        };
        columns.push(Column::of(heading, sorts, names_partitions));
    }
    if let Some(combines) = &map.combines {
        columns.push(Column::of("combines", combines, names_partitions));
    }
    columns
}

fn reducer_columns(reducer: &ReducePicture) -> Vec<Column> {
    let mut gets = Column::new("gets");
    let mut writes = Column::new("writes");
    let line_of =
        |cell: &RecordCell| format!("{}  {}", cell.key.as_deref().unwrap_or(""), cell.value);
    let mut written = reducer.writes.shown.iter().peekable();
    for group in &reducer.gets {
        let values = &group.values.shown;
        let mut texts: Vec<String> = values.iter().map(pair).collect();
        if values.iter().any(|value| value.key.is_some()) {
            gets.lines.extend(texts);
            gets.add_more(group.values.more);
        } else {
            if group.values.more > 0 {
                texts.push(format!("and {} more", grouped(group.values.more)));
            }
            gets.lines.extend(wrapped_list(&group.key, &texts));
        }
        let last_id = values.last().map(|value| value.id);
        while let Some(cell) = written.next_if(|cell| cell.from.last().copied() <= last_id) {
            writes.lines.push(line_of(cell));
        }
        gets.align_with(&mut writes);
    }
    if reducer.gets.is_empty() {
        gets.lines.push("nothing".to_owned());
    }
    writes.lines.extend(written.map(line_of));
    writes.add_more(reducer.writes.more);
    writes
        .lines
        .extend(reducer.failure.iter().map(|why| format!("nothing: {why}")));
    vec![gets, writes]
}

/// Such as `Deer [1, 1]`, on as many lines as it takes.
fn wrapped_list(key: &str, values: &[String]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut line = format!("{key} [");
    for (index, value) in values.iter().enumerate() {
        let ending = if index + 1 == values.len() { "]" } else { ", " };
        if index > 0 && letters(&line) + letters(value) + 1 > MAX_REDUCER_COLUMN_LETTERS {
            lines.push(line.trim_end().to_owned());
            line = INDENT.to_owned();
        }
        line += value;
        line += ending;
    }
    lines.push(line);
    lines
}

fn letters(text: &str) -> usize {
    text.chars().count()
}

/// Writes tables below each other, with their columns in line.
fn lay_out(tables: &[(String, Vec<Column>)], max_letters: usize) -> Vec<PictureLine> {
    let mut widths: Vec<usize> = Vec::new();
    for (_, columns) in tables {
        widths.resize(widths.len().max(columns.len()), 0);
        for (width, column) in widths.iter_mut().zip(columns) {
            let widest = column.lines.iter().map(|line| letters(line)).max();
            *width = (*width).max(widest.unwrap_or(0)).min(max_letters);
        }
    }
    let mut lines = Vec::new();
    for (heading, columns) in tables {
        lines.push(PictureLine::Plain(String::new()));
        lines.push(PictureLine::Heading(heading.clone()));
        let rows = columns.iter().map(|column| column.lines.len()).max();
        for row in 0..rows.unwrap_or(0) {
            let mut line = INDENT.to_owned();
            for (column, &width) in columns.iter().zip(&widths) {
                let text = column.lines.get(row).map_or("", String::as_str);
                line += &fitted(text, width);
                line += GAP;
            }
            lines.push(PictureLine::Plain(line.trim_end().to_owned()));
        }
    }
    lines
}

fn fitted(text: &str, width: usize) -> String {
    if letters(text) <= width {
        return format!("{text:width$}");
    }
    text.chars().take(width - 1).chain(['…']).collect()
}
