//! Decides how much of a job the picture shows: all of it, or a few keys.

use super::rerunning::{EmittedRecord, Rerun};
use crate::base::error::Result;
use crate::base::units::count;
use crate::engine::schedule::JobRun;
use crate::tools::rerun::GroupEncoder;

/// A job within all of these limits is shown whole.
const MAX_MAPS: usize = 8;
const MAX_INPUT_RECORDS: usize = 40;
const MAX_EMITTED_RECORDS: usize = 200;

/// What is shown of a larger job.
const FEW_MAPS: usize = 3;
const FEW_INPUT_RECORDS: usize = 3;
const FEW_KEYS: usize = 4;
const FEW_RECORDS: usize = 8;

/// The part of a job that is shown.
pub struct Scope {
    /// For each map that is shown, from the first, the text of its first records.
    pub inputs: Vec<SplitStart>,
    /// One key of each group that is followed, unless all are.
    pub keys: Option<Vec<EmittedRecord>>,
}

/// The records that are shown of a split.
pub struct SplitStart {
    pub records: Vec<Vec<u8>>,
    pub has_more: bool,
}

impl Scope {
    pub fn choose(rerun: &Rerun) -> Result<Self> {
        let maps = rerun.run.splits.len();
        let mut inputs = Vec::new();
        for map in 0..maps.min(MAX_MAPS) {
            inputs.push(SplitStart {
                records: rerun.read(map, MAX_INPUT_RECORDS as u64 + 1)?,
                has_more: false,
            });
        }
        if maps <= MAX_MAPS && is_small(rerun, &inputs)? {
            return Ok(Self { inputs, keys: None });
        }

        inputs.truncate(FEW_MAPS);
        for input in &mut inputs {
            input.has_more = input.records.len() > FEW_INPUT_RECORDS;
            input.records.truncate(FEW_INPUT_RECORDS);
        }
        let mut keys = choose_keys(rerun, inputs.len(), FEW_INPUT_RECORDS as u64)?;
        if keys.is_empty() {
            // A job that filters may emit nothing for its first lines.
            keys = choose_keys(rerun, inputs.len(), u64::MAX)?;
        }
        Ok(Self {
            inputs,
            keys: Some(keys),
        })
    }

    pub fn is_whole(&self) -> bool {
        self.keys.is_none()
    }

    /// How many records of one list are shown.
    pub fn max_records(&self) -> usize {
        if self.is_whole() {
            MAX_EMITTED_RECORDS
        } else {
            FEW_RECORDS
        }
    }

    pub fn notes(&self, run: &JobRun) -> Vec<String> {
        let Some(keys) = &self.keys else {
            return Vec::new();
        };
        let mut note = format!(
            "This job is too large to show whole, so it is cut down to {}",
            count(keys.len() as u64, "key")
        );
        if self.inputs.len() < run.splits.len() {
            let maps = count(run.splits.len() as u64, "map");
            note += &format!(", and to the first {} of its {maps}", self.inputs.len());
        }
        note += ".";
        if run.job.reducers > 0 {
            note += " The reducers get every map's values for those keys, and no other keys.";
        }
        vec![note]
    }
}

fn is_small(rerun: &Rerun, inputs: &[SplitStart]) -> Result<bool> {
    let records: usize = inputs.iter().map(|input| input.records.len()).sum();
    if records > MAX_INPUT_RECORDS {
        return Ok(false);
    }
    let mut emitted = 0;
    for map in 0..inputs.len() {
        emitted += rerun.emitted(map, u64::MAX)?.unwrap_or_default().len();
    }
    Ok(emitted <= MAX_EMITTED_RECORDS)
}

/// A group that the first records give, and how many maps emit it.
struct Candidate {
    group: Vec<u8>,
    record: EmittedRecord,
    maps: Vec<usize>,
}

/// Prefers keys that several maps emit, since they show the shuffle best.
fn choose_keys(rerun: &Rerun, maps: usize, records: u64) -> Result<Vec<EmittedRecord>> {
    let mut outputs = Vec::new();
    for map in 0..maps {
        outputs.push(rerun.emitted(map, records)?.unwrap_or_default());
    }
    let keys: Vec<&[u8]> = outputs.iter().flatten().map(|each| &each.key[..]).collect();
    let encoder = GroupEncoder::for_keys(rerun.run, &keys)?;

    let mut candidates: Vec<Candidate> = Vec::new();
    for (map, output) in outputs.iter().enumerate() {
        for record in output {
            let group = encoder.group_of(&record.key);
            match candidates.iter_mut().find(|known| known.group == group) {
                Some(known) if known.maps.contains(&map) => {}
                Some(known) => known.maps.push(map),
                None => candidates.push(Candidate {
                    group,
                    record: record.clone(),
                    maps: vec![map],
                }),
            }
        }
    }
    candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.maps.len()));
    let best = candidates.into_iter().take(FEW_KEYS);
    Ok(best.map(|candidate| candidate.record).collect())
}
