//! Draws the reduce side: the groups that each reducer gets, and the lines that it writes.

use super::maps::MapsOutput;
use super::model::{Canvas, RecordCell, RecordCells, ReducePicture, ShownGroup};
use super::rerunning::{EmittedRecord, Rerun};
use super::scope::Scope;
use super::sources::{Sources, TextRecord};
use crate::base::error::Result;
use crate::base::id::TaskId;
use crate::base::parallel;
use crate::mapreduce::shuffle::{Collector, SortedRuns};
use crate::tools::rerun::{GroupEncoder, java_order};

/// A job with more reducers than this shows only those that get a record.
const MAX_IDLE_REDUCERS: usize = 8;

/// A reducer's input as it is shown.
#[derive(Default)]
struct DrawnGroups {
    groups: Vec<ShownGroup>,
    /// For each group, how many records there are up to its end.
    ends: Vec<u64>,
}

pub fn draw(
    rerun: &Rerun,
    scope: &Scope,
    mut output: MapsOutput,
    canvas: &mut Canvas,
) -> Result<Vec<ReducePicture>> {
    let Some(shuffle) = &rerun.shuffle else {
        return Ok(Vec::new());
    };
    let all = SortedRuns::new(shuffle, output.runs, 1)?;
    let mut partitions: Vec<usize> = all.partition_bytes().into_keys().collect();
    if scope.is_whole() && shuffle.partitions <= MAX_IDLE_REDUCERS {
        partitions = (0..shuffle.partitions).collect();
    }
    let mut pictures = Vec::new();
    for partition in partitions {
        let order = java_order(rerun.run, &all, partition)?;
        let own = shuffle.unpartitioned_in(order.unwrap_or_else(|| shuffle.order.clone()));
        let mut collector = Collector::new(&own);
        all.for_each_in(partition, |key, value| collector.push(key, value))?;
        let sorted = collector.into_sorted()?;

        let drawn = draw_groups(rerun, scope, &sorted, partition, &mut output.cells, canvas)?;
        pictures.push(draw_reducer(
            rerun, scope, &sorted, partition, drawn, canvas,
        )?);
    }
    Ok(pictures)
}

/// `sent` holds the cells of the maps that have not been seen to arrive.
fn draw_groups(
    rerun: &Rerun,
    scope: &Scope,
    sorted: &SortedRuns,
    partition: usize,
    sent: &mut Vec<RecordCell>,
    canvas: &mut Canvas,
) -> Result<DrawnGroups> {
    let encoder = GroupEncoder::for_sorted(rerun.run, sorted)?;
    let mut drawn = DrawnGroups::default();
    let mut current = None;
    let mut records = 0;
    sorted.for_each_in(0, |key, value| {
        let text = EmittedRecord::new(sorted.shuffle.record_type, key, value).text;
        let group = Some(encoder.group_of(key));
        if group != current {
            current = group;
            drawn.ends.push(0);
            drawn.groups.push(ShownGroup {
                key: canvas.text(&text.key),
                values: RecordCells::default(),
            });
        }
        records += 1;
        let last = drawn.groups.len() - 1;
        drawn.ends[last] = records;
        let values = &mut drawn.groups[last].values;
        if values.shown.len() == scope.max_records() {
            values.more += 1;
        } else {
            values.shown.push(arrive(&text, partition, sent, canvas));
        }
        Ok(())
    })?;
    for group in &mut drawn.groups {
        let values = &mut group.values.shown;
        if values
            .iter()
            .all(|value| value.key.as_ref() == Some(&group.key))
        {
            for value in values {
                value.key = None;
            }
        }
    }
    Ok(drawn)
}

/// Equal records arrive in the order of their maps, so the first that fits is the one.
fn arrive(
    record: &TextRecord,
    partition: usize,
    sent: &mut Vec<RecordCell>,
    canvas: &mut Canvas,
) -> RecordCell {
    let mut cell = canvas.cell(Some(&record.key), &record.value, Vec::new());
    cell.partition = Some(partition);
    let is_same = |other: &RecordCell| {
        other.partition == cell.partition && other.key == cell.key && other.value == cell.value
    };
    if let Some(index) = sent.iter().position(is_same) {
        cell.from.push(sent.remove(index).id);
    }
    cell
}

fn draw_reducer(
    rerun: &Rerun,
    scope: &Scope,
    sorted: &SortedRuns,
    partition: usize,
    drawn: DrawnGroups,
    canvas: &mut Canvas,
) -> Result<ReducePicture> {
    let task = TaskId::reduce(partition);
    let mut writes = RecordCells::default();
    let mut failure = None;
    match rerun.written(task, sorted)? {
        Err(error) => failure = Some(canvas.text(error.message().as_bytes())),
        Ok(mut written) => {
            written.first.truncate(scope.max_records());
            writes.more = written.count - written.first.len() as u64;
            let groups = groups_behind(rerun, task, sorted, &drawn, &written.first, canvas)?;
            for (line, groups) in written.first.iter().zip(groups) {
                let values = groups
                    .iter()
                    .flat_map(|&group| &drawn.groups[group].values.shown);
                let from = values.map(|value| value.id).collect();
                writes
                    .shown
                    .push(canvas.cell(Some(&line.key), &line.value, from));
            }
        }
    }
    Ok(ReducePicture {
        task,
        gets: drawn.groups,
        writes,
        failure,
    })
}

/// For each line, the numbers of the groups that it comes from.
fn groups_behind(
    rerun: &Rerun,
    task: TaskId,
    sorted: &SortedRuns,
    drawn: &DrawnGroups,
    lines: &[TextRecord],
    canvas: &Canvas,
) -> Result<Vec<Vec<usize>>> {
    // Most reducers write their key first, which saves a run for each group.
    let by_key = |line: &TextRecord| {
        let key = canvas.text(&line.key);
        let group = drawn.groups.iter().position(|group| group.key == key)?;
        Some(vec![group])
    };
    if let Some(groups) = lines.iter().map(by_key).collect() {
        return Ok(groups);
    }

    let outputs = parallel::map(rerun.run.resources.threads, &drawn.ends, |&end| {
        rerun.written(task, &first_records(sorted, end)?)
    })?;
    let mut sources = Sources::default();
    for (group, output) in outputs.into_iter().enumerate() {
        if let Ok(written) = output {
            sources.advance(Some(group), written.first);
        }
    }
    Ok(lines.iter().map(|line| sources.take(line).inputs).collect())
}

fn first_records<'a>(sorted: &SortedRuns<'a>, count: u64) -> Result<SortedRuns<'a>> {
    let mut collector = Collector::new(sorted.shuffle);
    let mut seen = 0;
    sorted.for_each_in(0, |key, value| {
        seen += 1;
        if seen <= count {
            collector.push(key, value)?;
        }
        Ok(())
    })?;
    collector.into_sorted()
}
