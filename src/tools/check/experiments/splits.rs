//! Does the result depend on where the splits fall?
//!
//! The experiment cuts a split into smaller ones and maps each by itself. A cut is given as the
//! number of the record that starts a new split.

use std::slice;

use super::neighbours::Dealing;
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::hadoop::record::Batch;
use crate::mapreduce::read::Chunk;
use crate::mapreduce::split::{FileRange, Method, Split};
use crate::mapreduce::task::{Parallelism, Source};
use crate::tools::check::baseline::Baseline;
use crate::tools::check::compare::Lines;
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::{Lab, job_outcome};
use crate::tools::check::sample::MapInput;
use crate::tools::check::stray::StrayLines;
use crate::tools::rerun::Window;

/// So many of the largest splits are cut.
const MAX_CUT_SPLITS: usize = 3;

/// Where one of the smaller splits starts or ends.
struct Border {
    /// The number of the first record after the border.
    record: u64,
    /// The border's place in the file, in bytes.
    offset: u64,
}

/// A cut that changes the job's result.
struct HarmfulCut {
    /// The record at which the new split starts, in words.
    place: String,
    evidence: Vec<String>,
}

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(first) = lab.sample.inputs.first() else {
        return Ok(None);
    };
    let empty_split = MapInput {
        records: 0..0,
        ..first.clone()
    };
    let on_nothing = job_outcome(lab.map(&lab.conditions(), &[empty_split]))?;
    let title = lab.title(Role::Mapper);

    let finding = match (find_harmful_cut(lab, baseline)?, on_nothing) {
        (Some(cut), Ok(maps)) if is_all_stray(lab, &maps) => {
            let lines = Lines::of(&maps).shown();
            let summary = format!("{title} prints {lines} in every task, which changes the result");
            let finding = Finding::new(Rule::StrayOutput, summary);
            finding.with(cut.evidence).fault_if(true)
        }
        (Some(cut), _) => {
            let summary = format!("the result changes when a split starts at {}", cut.place);
            Finding::new(Rule::SplitDependent, summary).with(cut.evidence)
        }
        (None, Err(error)) => {
            let summary = format!("{title} fails when it gets no record");
            Finding::new(Rule::EmptySplit, summary).with(brief(&error))
        }
        (None, Ok(_)) => return Ok(None),
    };
    Ok(Some(finding))
}

fn is_all_stray(lab: &Lab, maps: &[Batch]) -> bool {
    StrayLines::of_mapper(lab, maps).is_some_and(|stray| stray.are_whole_output())
}

fn find_harmful_cut(lab: &Lab, baseline: &Baseline) -> Result<Option<HarmfulCut>> {
    let mut candidates = Vec::new();
    for (index, input) in lab.sample.inputs.iter().enumerate() {
        if candidates.len() < MAX_CUT_SPLITS && may_be_cut(lab, input)? {
            candidates.push(index);
        }
    }

    for &index in &candidates {
        let input = &lab.sample.inputs[index];
        let is_largest = index == candidates[0];
        let cuts = choose_cuts(lab, input, is_largest)?;
        let Some(evidence) = effect_of(lab, baseline, index, &cuts)? else {
            continue;
        };
        // A single cut is easier to understand, if one is enough.
        let several = HarmfulCut {
            place: "several of its lines".to_owned(),
            evidence,
        };
        return Ok(first_harmful(lab, baseline, index, &cuts)?.or(Some(several)));
    }
    for &index in &candidates {
        let cuts = cuts_at_carried_state(lab, baseline, index)?;
        if let Some(harmful) = first_harmful(lab, baseline, index, &cuts)? {
            return Ok(Some(harmful));
        }
    }
    Ok(None)
}

/// The first of these cuts that changes the result by itself.
fn first_harmful(
    lab: &Lab,
    baseline: &Baseline,
    index: usize,
    cuts: &[u64],
) -> Result<Option<HarmfulCut>> {
    let split = &lab.sample.inputs[index].reported_split;
    for &cut in cuts {
        if let Some(evidence) = effect_of(lab, baseline, index, &[cut])? {
            let place = Window::at(split, &lab.run.reader, cut, Chunk::describe)?;
            return Ok(Some(HarmfulCut {
                place: place.unwrap_or_else(|| "one of its lines".to_owned()),
                evidence,
            }));
        }
    }
    Ok(None)
}

/// The cuts around the first record for which the mapper seems to need an earlier one.
fn cuts_at_carried_state(lab: &Lab, baseline: &Baseline, index: usize) -> Result<Vec<u64>> {
    let parallelism = lab.spec.mapper.parallelism();
    if matches!(parallelism, Parallelism::Stateless | Parallelism::Folding) {
        return Ok(Vec::new());
    }
    let input = &lab.sample.inputs[index];
    let dealing = Dealing {
        lab,
        baseline,
        index,
        pieces: &cut_input(lab, input, &[1])?,
    };
    let Some(record) = dealing.first_dependent_record()? else {
        return Ok(Vec::new());
    };
    let mut cuts = vec![record, record - 1, record + 1];
    cuts.retain(|cut| (1..input.records.end).contains(cut));
    Ok(cuts)
}

/// Whether the job's own settings leave a cluster free to cut this split's file.
fn may_be_cut(lab: &Lab, input: &MapInput) -> Result<bool> {
    let [range] = &input.reported_split.ranges[..] else {
        return Ok(false);
    };
    if input.records.end < 2 {
        return Ok(false);
    }
    if let Some(reader) = &lab.run.reader.own {
        return reader.may_cut(&input.reported_split);
    }
    let rules = &lab.run.job.split_rules;
    let Method::Files { floor, .. } = rules.method else {
        return Ok(false);
    };
    let is_kept_whole = rules.min.value > floor && rules.min.value >= range.file.size;
    Ok(rules.is_splittable(&range.file) && !is_kept_whole)
}

/// Chooses where to cut, in rising order.
fn choose_cuts(lab: &Lab, input: &MapInput, is_thorough: bool) -> Result<Vec<u64>> {
    let total = input.records.end;
    // Of two neighbouring cuts, at least one falls inside any entry that takes several lines.
    let mut cuts = vec![total / 2, total / 2 + 1];
    if is_thorough {
        cuts.push(most_like_the_one_before(lab, input)?);
        cuts.push(total / 4);
        cuts.push(total - 1);
    }
    cuts.retain(|cut| (1..total).contains(cut));
    cuts.sort_unstable();
    cuts.dedup();
    Ok(cuts)
}

/// The number of the record that is most like the one before it. A cut there catches a mapper that
/// compares neighbouring lines.
fn most_like_the_one_before(lab: &Lab, input: &MapInput) -> Result<u64> {
    let mut previous = Vec::new();
    let mut number = 0;
    let mut best_number = 0;
    let mut best_likeness = 0;
    lab.window(input).read(&mut |chunk, _| {
        chunk.for_each(|_, value| {
            let likeness = likeness(value, &previous);
            if likeness > best_likeness {
                best_likeness = likeness;
                best_number = number;
            }
            value.clone_into(&mut previous);
            number += 1;
        });
        Ok(())
    })?;
    Ok(best_number)
}

/// The length of the start that two lines share, in thousandths of the longer line.
fn likeness(line: &[u8], other: &[u8]) -> usize {
    let pairs = line.iter().zip(other);
    let shared = pairs.take_while(|(own, others)| own == others).count();
    1000 * shared / line.len().max(other.len()).max(1)
}

/// Evidence that these cuts, in the sample's input with this index, change the job's result.
fn effect_of(
    lab: &Lab,
    baseline: &Baseline,
    index: usize,
    cuts: &[u64],
) -> Result<Option<Vec<String>>> {
    let inputs = cut_input(lab, &lab.sample.inputs[index], cuts)?;
    let cut_maps = match job_outcome(lab.map(&lab.conditions(), &inputs))? {
        Ok(maps) => maps,
        Err(error) => return Ok(Some(brief(&error))),
    };
    let uncut = Lines::of(slice::from_ref(&baseline.maps[index]));
    let Some(emitted) = uncut.difference(&Lines::of(&cut_maps)) else {
        return Ok(None);
    };
    let mut evidence = emitted.evidence("emitted only without the cut", "emitted only with it");

    // Other map output is no fault yet: a mapper that adds up its own counts ends the same.
    match job_outcome(baseline.finish_with(lab, index, &cut_maps))? {
        Ok(output) => {
            let Some(result) = baseline.output.real_difference(&output) else {
                return Ok(None);
            };
            if lab.reducers() > 0 {
                evidence.extend(result.evidence("result without the cut", "result with it"));
            }
        }
        Err(error) => evidence.extend(brief(&error)),
    }
    Ok(Some(evidence))
}

/// The splits that a cluster would make by cutting just before these records.
fn cut_input(lab: &Lab, input: &MapInput, cuts: &[u64]) -> Result<Vec<MapInput>> {
    let whole = &input.reported_split.ranges[0];
    let mut borders = vec![Border {
        record: 0,
        offset: whole.start,
    }];
    for &record in cuts {
        let offset = offset_of_cut(lab, input, record)?;
        borders.push(Border { record, offset });
    }
    borders.push(Border {
        record: input.records.end,
        offset: whole.end(),
    });

    let mut inputs = Vec::new();
    for (start, end) in borders.iter().zip(&borders[1..]) {
        let length = end.offset.saturating_sub(start.offset);
        let range = FileRange::new(&whole.file, start.offset, length);
        inputs.push(MapInput {
            number: input.number,
            records: start.record..end.record,
            reported_split: Split::new(vec![range], Vec::new()),
        });
    }
    Ok(inputs)
}

/// The byte at which a split must start to have this record as its first.
fn offset_of_cut(lab: &Lab, input: &MapInput, record: u64) -> Result<u64> {
    let split = &input.reported_split;
    let start = split.ranges[0].start;
    let found = Window::at(split, &lab.run.reader, record, |chunk, index| {
        chunk.record_offsets().get(index).copied()
    })?;
    let offset = match found.flatten() {
        // A split skips the line in which it starts, so it must start at the line end before.
        Some(offset) => offset.saturating_sub(1),
        // The format knows no offsets, so any rising ones will do.
        None => start + record,
    };
    Ok(offset.max(start + 1))
}
