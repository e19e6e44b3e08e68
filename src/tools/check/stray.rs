//! Finds lines in a command's output that were not meant as records, such as debugging messages.

use super::compare::Lines;
use super::evidence::first_few;
use super::lab::Lab;
use super::records::all_records;
use super::remedies::{MAP_SEPARATOR, REDUCE_SEPARATOR};
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::remedy::{JobChange, Remedy};
use crate::base::rule::Rule;
use crate::base::units::grouped;
use crate::hadoop::record::{Batch, Kind, RecordType};

const MESSAGE_STARTS: [&str; 6] = [
    "DEBUG",
    "debug:",
    "TRACE ",
    "INFO:",
    "WARNING:",
    "Traceback ",
];

/// If more of a command's lines than this have no value, they are taken to be meant so.
const MAX_STRAY_PERCENT: usize = 20;

const MAX_SHOWN_LINES: usize = 3;

/// The lines of a command's output that have no value, or that look like messages.
pub struct StrayLines {
    lines: Vec<Vec<u8>>,
    /// How many lines the whole output has.
    total: usize,
}

impl StrayLines {
    /// Returns `None` if the mapper prints no stray line.
    pub fn of_mapper(lab: &Lab, maps: &[Batch]) -> Option<Self> {
        let is_text = lab.spec.map_output_type == RecordType::new(Kind::Text, Kind::Text);
        if !lab.spec.mapper.prints_its_records() || !is_text {
            return None;
        }
        let records = all_records(maps);
        let stray = records
            .iter()
            .filter(|record| record.value.is_empty() || looks_like_a_message(record.key))
            .map(|record| record.key.to_vec());
        Self::if_any(stray.collect(), records.len())
    }

    fn of_reducer(lab: &Lab, output: &Lines) -> Option<Self> {
        if lab.reducers() == 0 || !lab.spec.reducer.prints_its_records() {
            return None;
        }
        let lines = output.sorted.iter();
        let stray = lines.filter(|line| line.ends_with(b"\t") || looks_like_a_message(line));
        Self::if_any(stray.cloned().collect(), output.sorted.len())
    }

    fn if_any(lines: Vec<Vec<u8>>, total: usize) -> Option<Self> {
        if lines.is_empty() {
            return None;
        }
        Some(Self { lines, total })
    }

    pub fn are_whole_output(&self) -> bool {
        self.lines.len() == self.total
    }

    fn seem_unmeant(&self) -> bool {
        let are_few = 100 * self.lines.len() <= MAX_STRAY_PERCENT * self.total;
        are_few || self.lines.iter().any(|line| looks_like_a_message(line))
    }

    /// Whether every line has a space or a comma where it probably should have a tab.
    fn lack_a_separator(&self) -> bool {
        let has_other_separator = |line: &Vec<u8>| {
            (line.contains(&b' ') || line.contains(&b',')) && !line.contains(&b'\t')
        };
        self.are_whole_output() && self.lines.iter().all(has_other_separator)
    }

    /// Makes the job part its lines where the mapper does, if all lines agree on that.
    fn declare_separator(&self) -> Option<Remedy> {
        let is_in_all = |byte: &u8| self.lines.iter().all(|line| line.contains(byte));
        let separator = char::from([b',', b' '].into_iter().find(is_in_all)?);
        let changes = [
            JobChange::set(MAP_SEPARATOR, separator),
            JobChange::set(REDUCE_SEPARATOR, separator),
        ];
        Some(Remedy::new(
            "write a tab after the key, or name the mapper's separator",
            changes,
        ))
    }

    fn shown(&self) -> String {
        first_few(self.lines.iter(), MAX_SHOWN_LINES)
    }

    fn finding(&self, title: &str) -> Finding {
        let summary = format!(
            "{} of the {} lines of {title} look like messages, not records",
            grouped(self.lines.len() as u64),
            grouped(self.total as u64)
        );
        Finding::new(Rule::StrayOutput, summary).with([self.shown()])
    }
}

/// Looks for stray lines in the maps' output, and then in the job's final output.
pub fn stray_output(lab: &Lab, maps: &[Batch], output: &Lines) -> Option<Finding> {
    if let Some(stray) = StrayLines::of_mapper(lab, maps) {
        if stray.seem_unmeant() {
            return Some(stray.finding(&lab.title(Role::Mapper)));
        }
        if lab.reducers() > 0 && stray.lack_a_separator() {
            let summary =
                "no line of the mapper has a separator, so whole lines are keys, and gain a tab";
            let finding = Finding::new(Rule::NoSeparator, summary).with([stray.shown()]);
            return Some(finding.with_remedy(stray.declare_separator()));
        }
    }
    let stray = StrayLines::of_reducer(lab, output).filter(StrayLines::seem_unmeant)?;
    Some(stray.finding(&lab.title(Role::Reducer)))
}

fn looks_like_a_message(line: &[u8]) -> bool {
    let text = line.trim_ascii_start().strip_prefix(b"[").unwrap_or(line);
    let mut starts = MESSAGE_STARTS.iter();
    starts.any(|start| text.starts_with(start.as_bytes()))
}
