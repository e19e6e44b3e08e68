//! Draws the map side: what each map reads, emits, sorts and combines.

use super::model::{Canvas, MapPicture, RecordCell, RecordCells};
use super::rerunning::{EmittedRecord, Rerun};
use super::scope::Scope;
use super::sources::Sources;
use crate::base::error::Result;
use crate::base::id::TaskId;
use crate::base::parallel;
use crate::hadoop::record::Batch;
use crate::mapreduce::shuffle::{Run, Shuffle, SortedRuns};
use crate::mapreduce::task::Attempt;
use crate::tools::rerun::{GroupEncoder, Window, map_aside, order_of_keys};

/// The maps of a picture.
pub struct MapSide {
    pub pictures: Vec<MapPicture>,
    pub output: MapsOutput,
}

/// What the maps hand to the reducers.
#[derive(Default)]
pub struct MapsOutput {
    /// The followed records of all maps, shown or not.
    pub runs: Vec<Run>,
    /// The last cell of each record that is shown, in the order of the maps.
    pub cells: Vec<RecordCell>,
}

/// The followed records of one real run of a map.
#[derive(Default)]
struct FollowedMap {
    first: Vec<EmittedRecord>,
    count: u64,
    runs: Vec<Run>,
}

pub fn draw(rerun: &Rerun, scope: &Scope, canvas: &mut Canvas) -> Result<MapSide> {
    let mut maps = rerun.run.splits.len();
    if rerun.shuffle.is_none() {
        // Nothing gathers what the other maps emit.
        maps = scope.inputs.len();
    }
    let threads = rerun.run.resources.threads;
    let followed = parallel::map(threads, 0..maps, |map| follow(rerun, scope, map))?;

    let mut pictures = Vec::new();
    let mut output = MapsOutput::default();
    for (number, mut map) in followed.into_iter().enumerate() {
        if number < scope.inputs.len() {
            let picture = draw_map(rerun, scope, number, &mut map, canvas)?;
            if let Some(last) = picture.combines.as_ref().or(picture.sorts.as_ref()) {
                output.cells.extend_from_slice(&last.shown);
            }
            pictures.push(picture);
        }
        output.runs.extend(map.runs);
    }
    Ok(MapSide { pictures, output })
}

/// Runs a whole map task, and lets only the followed keys through.
fn follow(rerun: &Rerun, scope: &Scope, map: usize) -> Result<FollowedMap> {
    let mut followed = FollowedMap::default();
    let mut tap = |batch: &mut Batch| {
        if let Some(keys) = &scope.keys {
            keep_groups(rerun, keys, batch)?;
        }
        followed.count += batch.len() as u64;
        for (key, value) in batch
            .iter()
            .take(scope.max_records() - followed.first.len())
        {
            let record = EmittedRecord::new(batch.record_type, key, value);
            followed.first.push(record);
        }
        Ok(())
    };
    let split = &rerun.run.splits[map];
    let runs = map_aside(
        rerun.run.job,
        rerun.shuffle.as_ref(),
        &mut Attempt::new(&rerun.context, TaskId::map(map), Some(split)),
        &mut rerun.window(map, Window::ALL),
        Some(&mut tap),
    )?;
    followed.runs = runs;
    Ok(followed)
}

fn keep_groups(rerun: &Rerun, wanted: &[EmittedRecord], batch: &mut Batch) -> Result<()> {
    let wanted_keys = wanted.iter().map(|record| &record.key[..]);
    let keys: Vec<&[u8]> = wanted_keys
        .chain(batch.iter().map(|(key, _)| key))
        .collect();
    let encoder = GroupEncoder::for_keys(rerun.run, &keys)?;
    let groups: Vec<Vec<u8>> = wanted
        .iter()
        .map(|record| encoder.group_of(&record.key))
        .collect();
    let mut kept = Batch::new(batch.record_type, Batch::SMALL);
    for (key, value) in batch.iter() {
        if groups.contains(&encoder.group_of(key)) {
            kept.push(key, value);
        }
    }
    *batch = kept;
    Ok(())
}

fn draw_map(
    rerun: &Rerun,
    scope: &Scope,
    number: usize,
    map: &mut FollowedMap,
    canvas: &mut Canvas,
) -> Result<MapPicture> {
    let input = &scope.inputs[number];
    let records = input.records.iter();
    let reads: Vec<RecordCell> = records
        .map(|text| canvas.cell(None, text, Vec::new()))
        .collect();
    let mut picture = MapPicture {
        task: TaskId::map(number),
        split: canvas.text(rerun.run.splits[number].to_string().as_bytes()),
        emits: RecordCells {
            shown: emitted_cells(rerun, number, &reads, &mut map.first, canvas)?,
            more: map.count - map.first.len() as u64,
        },
        reads,
        reads_more: input.has_more,
        sorts: None,
        combines: None,
    };
    let Some(shuffle) = &rerun.shuffle else {
        return Ok(picture);
    };
    let sorts = sorted_cells(rerun, shuffle, &map.first, &mut picture.emits, canvas)?;
    if rerun.run.job.spec.combiner.is_some() {
        let combined = SortedRuns::new(shuffle, std::mem::take(&mut map.runs), 1)?;
        picture.combines = Some(combined_cells(&combined, &sorts, scope, canvas)?);
        map.runs = combined.into_runs();
    }
    picture.sorts = Some(sorts);
    Ok(picture)
}

/// Also puts `records` in the order in which the mapper has emitted them, which a JVM's sort hides.
fn emitted_cells(
    rerun: &Rerun,
    map: usize,
    reads: &[RecordCell],
    records: &mut Vec<EmittedRecord>,
    canvas: &mut Canvas,
) -> Result<Vec<RecordCell>> {
    let threads = rerun.run.resources.threads;
    let outputs = parallel::map(threads, 0..reads.len() + 1, |count| {
        rerun.emitted(map, count as u64)
    })?;
    let mut sources = Sources::default();
    for (count, output) in outputs.into_iter().enumerate() {
        if let Some(output) = output {
            let added = reads[..count].last().map(|cell| cell.id);
            sources.advance(added, output.into_iter().map(|each| each.text).collect());
        }
    }
    let mut sourced = Vec::new();
    for record in records.drain(..) {
        sourced.push((sources.take(&record.text), record));
    }
    sourced.sort_by_key(|(source, _)| {
        let last_input = source.inputs.last().copied();
        (last_input.unwrap_or(usize::MAX), source.number)
    });

    let mut cells = Vec::new();
    for (source, record) in sourced {
        let text = &record.text;
        cells.push(canvas.cell(Some(&text.key), &text.value, source.inputs));
        records.push(record);
    }
    Ok(cells)
}

/// Gives each emitted record its partition, and returns them by partition and key.
fn sorted_cells(
    rerun: &Rerun,
    shuffle: &Shuffle,
    records: &[EmittedRecord],
    emits: &mut RecordCells,
    canvas: &mut Canvas,
) -> Result<RecordCells> {
    let keys: Vec<&[u8]> = records.iter().map(|record| &record.key[..]).collect();
    let order = order_of_keys(rerun.run, &keys)?;
    for (cell, key) in emits.shown.iter_mut().zip(&keys) {
        cell.partition = Some(shuffle.partition_of(key)?);
    }
    let mut places: Vec<usize> = (0..keys.len()).collect();
    places.sort_by_cached_key(|&place| {
        let mut sort_key = Vec::new();
        order.sort_key(shuffle.record_type.key, keys[place], &mut sort_key);
        (emits.shown[place].partition, sort_key)
    });
    let sorted = places
        .into_iter()
        .map(|place| canvas.follower(&emits.shown[place]));
    Ok(RecordCells {
        shown: sorted.collect(),
        more: emits.more,
    })
}

fn combined_cells(
    combined: &SortedRuns,
    sorts: &RecordCells,
    scope: &Scope,
    canvas: &mut Canvas,
) -> Result<RecordCells> {
    let mut cells = RecordCells::default();
    combined.for_each(|partition, key, value| {
        if cells.shown.len() == scope.max_records() {
            cells.more += 1;
            return Ok(());
        }
        let text = EmittedRecord::new(combined.shuffle.record_type, key, value).text;
        let mut cell = canvas.cell(Some(&text.key), &text.value, Vec::new());
        let of_key = sorts.shown.iter().filter(|sorted| sorted.key == cell.key);
        cell.from = of_key.map(|sorted| sorted.id).collect();
        cell.partition = Some(partition);
        cells.shown.push(cell);
        Ok(())
    })?;
    Ok(cells)
}
