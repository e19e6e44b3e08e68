//! Does the job's own reader give each record once, wherever a cluster cuts the file?
//!
//! The usual experiment on splits shares out the records of an uncut split. Here the reader really
//! gets the two halves.

use std::fs;
use std::sync::Arc;

use bstr::ByteSlice;

use crate::base::error::{At, Result};
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::hadoop::record::Batch;
use crate::mapreduce::split::{FileRange, OwnSplit, Split};
use crate::tools::check::baseline::Baseline;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::{Lab, job_outcome};
use crate::tools::check::room::Held;
use crate::tools::check::sample::MapInput;
use crate::tools::rerun::Window;

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(format) = own_format(lab)? else {
        return Ok(None);
    };
    let Some(whole) = WholeSplit::first_to_cut(lab)? else {
        return Ok(None);
    };
    for offset in whole.offsets_to_try()? {
        if let Some(evidence) = whole.effect_of_cut(baseline, offset)? {
            let summary = format!(
                "the reader of {} gives other records when a split starts at byte {offset} of {}",
                show(&format),
                whole.file_name()
            );
            let finding = Finding::new(Rule::BrokenReader, summary);
            return Ok(Some(finding.with(evidence)));
        }
    }
    Ok(None)
}

/// The job's input format, unless it is one of Hadoop's.
fn own_format(lab: &Lab) -> Result<Option<String>> {
    for setting in [
        "mapreduce.job.inputformat.class",
        "mapred.input.format.class",
    ] {
        if let Some(class) = lab.run.job.config.get(setting)?
            && !class.starts_with("org.apache.hadoop.")
        {
            return Ok(Some(class.to_string()));
        }
    }
    Ok(None)
}

/// A split that a cluster may cut, and that lies wholly in the sample.
struct WholeSplit<'a> {
    lab: &'a Lab<'a>,
    /// Its place among the sample's inputs.
    index: usize,
    split: &'a Split,
    range: &'a FileRange,
    /// The values of its records, sorted.
    values: Vec<Vec<u8>>,
}

impl<'a> WholeSplit<'a> {
    fn first_to_cut(lab: &'a Lab<'a>) -> Result<Option<Self>> {
        let Some(reader) = &lab.run.reader.own else {
            return Ok(None);
        };
        for (index, input) in lab.sample.inputs.iter().enumerate() {
            let split = &lab.run.splits[input.number];
            let [range] = &split.ranges[..] else {
                continue;
            };
            if !is_wholly_taken(lab, input)? || !reader.may_cut(split)? {
                continue;
            }
            return Ok(Some(Self {
                lab,
                index,
                split,
                range,
                values: sorted_values(lab, std::slice::from_ref(split))?,
            }));
        }
        Ok(None)
    }

    fn file_name(&self) -> String {
        let name = self.range.file.path.file_name().unwrap_or_default();
        show(name.as_encoded_bytes())
    }

    /// Two neighbouring bytes, of which one is likely inside a record, and the start of a line.
    fn offsets_to_try(&self) -> Result<Vec<u64>> {
        let middle = self.range.start + self.range.length / 2;
        let mut offsets = vec![middle, middle + 1];
        if self.lab.sample.is_whole {
            let path = &self.range.file.path;
            let content = fs::read(path).at("read", path)?;
            let rest = content.get(middle as usize..).unwrap_or_default();
            if let Some(line_end) = rest.find_byte(b'\n') {
                offsets.push(middle + line_end as u64 + 1);
            }
        }
        offsets.retain(|&offset| self.range.start < offset && offset < self.range.end());
        offsets.dedup();
        Ok(offsets)
    }

    /// Evidence that a cut changes both the reader's records and the job's result.
    fn effect_of_cut(&self, baseline: &Baseline, offset: u64) -> Result<Option<Vec<String>>> {
        let first = self.piece(self.range.start, offset);
        let second = self.piece(offset, self.range.end());
        let (Some(first), Some(second)) = (first, second) else {
            return Ok(None);
        };
        let pieces = [first, second];
        let values = match job_outcome(sorted_values(self.lab, &pieces))? {
            Ok(values) => values,
            Err(error) => return Ok(Some(brief(&error))),
        };
        if values == self.values {
            return Ok(None);
        }
        let mut maps = baseline.maps.clone();
        let outcome = self.map(&pieces).and_then(|cut_maps| {
            maps.splice(self.index..=self.index, cut_maps);
            baseline.finish(self.lab, &maps)
        });
        Ok(match job_outcome(outcome)? {
            Ok(output) => baseline
                .output
                .real_difference(&output)
                .map(|result| result.evidence("result without the cut", "result with it")),
            Err(error) => Some(brief(&error)),
        })
    }

    /// A part of the split. Hadoop stores a `FileSplit` with its start and its length at the end.
    fn piece(&self, start: u64, end: u64) -> Option<Split> {
        let numbers = |start: u64, end: u64| [start.to_be_bytes(), (end - start).to_be_bytes()];
        let stored = &self.split.own_form.as_ref()?.stored;
        let path =
            stored.strip_suffix(numbers(self.range.start, self.range.end()).as_flattened())?;
        let range = FileRange::new(&self.range.file, start, end - start);
        let mut piece = Split::new(vec![range], Vec::new());
        piece.own_form = Some(Arc::new(OwnSplit {
            stored: [path, numbers(start, end).as_flattened()].concat(),
            length: end - start,
            label: String::new(),
        }));
        Some(piece)
    }

    fn map(&self, pieces: &[Split]) -> Result<Vec<Batch>> {
        let lab = self.lab;
        let conditions = lab.conditions();
        let held = Held::default();
        let mut maps = Vec::new();
        for piece in pieces {
            let input = MapInput {
                number: lab.sample.inputs[self.index].number,
                records: Window::ALL,
                reported_split: piece.clone(),
            };
            let mut window = Window::new(piece, &lab.run.reader, [Window::ALL]);
            maps.push(lab.map_window(&conditions, &input, &mut window, &held)?);
        }
        Ok(maps)
    }
}

fn is_wholly_taken(lab: &Lab, input: &MapInput) -> Result<bool> {
    if lab.sample.is_whole {
        return Ok(true);
    }
    let split = &lab.run.splits[input.number];
    let next = Window::at(split, &lab.run.reader, input.records.end, |_, _| ())?;
    Ok(next.is_none())
}

/// Keys are left out, since a reader may well number the records of each split from zero.
fn sorted_values(lab: &Lab, splits: &[Split]) -> Result<Vec<Vec<u8>>> {
    let mut values = Vec::new();
    for split in splits {
        lab.run.reader.read_split(split, |chunk| {
            chunk.for_each(|_, value| values.push(value.to_vec()));
            Ok(true)
        })?;
    }
    values.sort_unstable();
    Ok(values)
}
