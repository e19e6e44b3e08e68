//! Does the result depend on where the splits fall?

use super::baseline::{Baseline, brief};
use super::compare::Lines;
use super::lab::{Lab, job_outcome};
use super::sample::MapInput;
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::hadoop::record::Batch;
use crate::mapreduce::read::Chunk;
use crate::mapreduce::split::{FileRange, Method, Split};
use crate::mapreduce::task::Source;
use crate::tools::rerun::Window;

/// How many of the largest splits are cut again.
const CUT_SPLITS: usize = 3;

/// Whether the job's own settings leave a cluster free to cut this split's file.
fn may_be_cut(lab: &Lab, input: &MapInput) -> bool {
    let rules = &lab.run.job.split_rules;
    let [part] = &input.reported_split.ranges[..] else {
        return false;
    };
    let is_pinned = matches!(rules.method, Method::Files { floor, .. } if rules.min.value > floor && rules.min.value >= part.file.size);
    matches!(rules.method, Method::Files { .. })
        && rules.is_splittable(&part.file)
        && !is_pinned
        && input.records.end > 1
}

/// Where to cut. Two neighbouring cuts break any record of several lines, and one parts two lines that look alike.
fn cuts(lab: &Lab, input: &MapInput, thorough: bool) -> Result<Vec<u64>> {
    let total = input.records.end;
    let mut cuts = vec![total / 2, total / 2 + 1];
    if thorough {
        let (mut previous, mut index, mut best) = (Vec::new(), 0, (0, 0));
        lab.window(input).read(&mut |chunk, _| {
            chunk.for_each(|_, value| {
                let shared = value
                    .iter()
                    .zip(&previous)
                    .take_while(|(a, b)| a == b)
                    .count();
                let likeness = 1000 * shared / value.len().max(previous.len()).max(1);
                best = if likeness > best.0 {
                    (likeness, index)
                } else {
                    best
                };
                value.clone_into(&mut previous);
                index += 1;
            });
            Ok(())
        })?;
        cuts.extend([best.1, total / 4, total - 1]);
    }
    cuts.retain(|cut| (1..total).contains(cut));
    cuts.sort_unstable();
    cuts.dedup();
    Ok(cuts)
}

/// The splits that a cluster would make by cutting just before these records.
fn pieces(lab: &Lab, input: &MapInput, cuts: &[u64]) -> Result<Vec<MapInput>> {
    let (whole, mut borders) = (
        &input.reported_split.ranges[0],
        vec![(0, input.reported_split.ranges[0].start)],
    );
    for &cut in cuts {
        let offset = Window::at(
            &input.reported_split,
            &lab.run.reader,
            cut,
            |chunk, index| chunk.record_offsets().get(index).copied(),
        )?;
        borders.push((
            cut,
            offset
                .flatten()
                .map_or(whole.start + cut, |offset| offset.saturating_sub(1))
                .max(whole.start + 1),
        ));
    }
    borders.push((input.records.end, whole.end()));
    let piece = |pair: &[(u64, u64)]| {
        let reported_split = Split::new(
            vec![FileRange::new(
                &whole.file,
                pair[0].1,
                pair[1].1.saturating_sub(pair[0].1),
            )],
            Vec::new(),
        );
        MapInput {
            number: input.number,
            records: pair[0].0..pair[1].0,
            reported_split,
        }
    };
    Ok(borders.windows(2).map(piece).collect())
}

/// Evidence that these cuts in one input change the job's result.
fn effect(
    lab: &Lab,
    baseline: &Baseline,
    index: usize,
    cuts: &[u64],
) -> Result<Option<Vec<String>>> {
    let pieces = match job_outcome(lab.map(
        &lab.conditions(),
        &pieces(lab, &lab.sample.inputs[index], cuts)?,
    ))? {
        Ok(pieces) => pieces,
        Err(error) => return Ok(Some(brief(&error))),
    };
    let Some(emitted) = Lines::of(&baseline.maps[index..=index]).difference(&Lines::of(&pieces))
    else {
        return Ok(None);
    };
    let maps: Vec<Batch> = [
        &baseline.maps[..index],
        &pieces,
        &baseline.maps[index + 1..],
    ]
    .concat();
    let mut evidence =
        Vec::from(emitted.evidence("emitted only without the cut", "emitted only with it"));
    match job_outcome(baseline.finish(lab, &maps))?
        .map(|output| baseline.output.difference(&output))
    {
        Ok(None) => return Ok(None),
        Ok(Some(result)) if result.is_reordered_lists(&baseline.output) => return Ok(None),
        Ok(Some(result)) => evidence.extend(
            result
                .evidence("result without the cut", "result with it")
                .into_iter()
                .filter(|_| lab.reducers() > 0),
        ),
        Err(error) => evidence.extend(brief(&error)),
    }
    Ok(Some(evidence))
}

pub fn splits(lab: &Lab, baseline: &Baseline) -> Result<Vec<Finding>> {
    let (title, mut findings) = (lab.title(Role::Mapper), Vec::new());
    let Some(first) = lab.sample.inputs.first() else {
        return Ok(findings);
    };
    let on_nothing = job_outcome(lab.map(
        &lab.conditions(),
        &[MapInput {
            records: 0..0,
            ..first.clone()
        }],
    ))?;
    let candidates = lab
        .sample
        .inputs
        .iter()
        .enumerate()
        .filter(|(_, input)| may_be_cut(lab, input));
    for (rank, (index, input)) in candidates.take(CUT_SPLITS).enumerate() {
        let cuts = cuts(lab, input, rank == 0)?;
        let Some(mut evidence) = effect(lab, baseline, index, &cuts)? else {
            continue;
        };
        let mut place = "several of its lines".to_owned();
        for &cut in &cuts {
            if let Some(alone) = effect(lab, baseline, index, &[cut])? {
                (evidence, place) = (
                    alone,
                    Window::at(&input.reported_split, &lab.run.reader, cut, Chunk::describe)?
                        .unwrap_or(place),
                );
                break;
            }
        }
        let stray = on_nothing.as_ref().ok().filter(|maps| {
            super::health::stray_lines(lab, maps).is_some_and(|(stray, all)| stray.0.len() == all)
        });
        findings.push(
            match stray {
                Some(maps) => Finding::new(
                    Rule::StrayOutput,
                    format!(
                        "{title} prints {} in every task, which changes the result",
                        Lines::of(maps).shown()
                    ),
                )
                .fault_if(true),
                None => Finding::new(
                    Rule::SplitDependent,
                    format!("the result changes when a split starts at {place}"),
                ),
            }
            .with(evidence),
        );
        return Ok(findings);
    }
    findings.extend(on_nothing.err().map(|error| {
        Finding::new(
            Rule::EmptySplit,
            format!("{title} fails when it gets no record"),
        )
        .with(brief(&error))
    }));
    Ok(findings)
}
