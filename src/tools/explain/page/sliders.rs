//! Chooses the positions of the page's sliders, and lists the states that they can reach.

use std::cmp::Reverse;

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::units::{MIB, grouped, size};
use crate::hadoop::storage::InputFile;
use crate::mapreduce::split::{Api, Bound, Method, SplitRules, Why};
use crate::tools::explain::explanation::Explanation;

/// The position of the maximum's slider at which there is no maximum.
const NO_MAX: u64 = u64::MAX;
const BY_SLIDER: &str = "the slider";

/// The sliders are scaled to the largest file, within these sizes.
const MIN_SCALE: u64 = 8;
const MAX_SCALE: u64 = 1 << 60;

/// This many of the largest files get positions at which they show the slop.
const MAX_SLOP_FILES: usize = 2;
/// A tenth of a smaller split is less than a byte.
const MIN_SLOP_SPLIT: u64 = 10;

/// One of the numbers that a slider sets.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum SliderName {
    Block,
    Min,
    Max,
    Hint,
}

/// The sliders that have a part in these rules.
fn used_by(method: Method, api: Api) -> Vec<SliderName> {
    use SliderName::{Block, Hint, Max, Min};
    match (method, api) {
        (Method::Files { .. }, Api::Old) => vec![Block, Min, Hint],
        (Method::Files { .. }, Api::New) => vec![Block, Min, Max],
        (Method::Combine, _) => vec![Block, Max],
        (Method::Rows(_), _) => vec![Hint],
        (Method::NLine | Method::WholeFiles, _) => Vec::new(),
    }
}

pub fn used_by_each_api(own: &SplitRules) -> Value {
    json!({ "old": used_by(own.method, Api::Old), "new": used_by(own.method, Api::New) })
}

/// The values that one slider can take.
struct Slider {
    /// The job's own value, at which the slider starts.
    own: u64,
    positions: Vec<u64>,
}

impl Slider {
    fn new(own: u64, others: &[u64]) -> Self {
        let mut positions = vec![own];
        positions.extend(others.iter().filter(|value| **value > 0));
        positions.sort_unstable();
        positions.dedup();
        Self { own, positions }
    }

    fn to_json(&self, show: fn(u64) -> String) -> Value {
        let rounded: Vec<_> = self.positions.iter().map(|value| show(*value)).collect();
        let mut labels = Vec::new();
        for (value, label) in self.positions.iter().zip(&rounded) {
            let is_unique = rounded.iter().filter(|other| *other == label).count() == 1;
            if is_unique || value.is_multiple_of(MIB as u64) {
                labels.push(label.clone());
            } else {
                labels.push(format!("{} B", grouped(*value)));
            }
        }
        let start = self.positions.iter().position(|value| *value == self.own);
        json!({ "labels": labels, "start": start })
    }
}

/// The page's four sliders.
pub struct Sliders {
    block: Slider,
    min: Slider,
    max: Slider,
    hint: Slider,
}

impl Sliders {
    /// Chooses positions near the block size, or lower ones if the files are too small for it.
    pub fn around(job: &Explanation) -> Self {
        let own = &job.rules;
        let largest = job.listing.files.iter().map(|file| file.size).max();
        let scale = largest.unwrap_or(0).clamp(MIN_SCALE, MAX_SCALE);
        let middle = job.block().min(scale.next_power_of_two() / 2);
        let times = |factor: f64| (middle as f64 * factor) as u64;

        let floor = own.method.floor();
        let mut mins = vec![floor];
        mins.extend([0.5, 1.0, 2.0, 4.0].map(|factor| times(factor).max(floor)));
        let mut maxes = [0.125, 0.25, 0.5, 1.0, 2.0].map(times).to_vec();
        maxes.push(NO_MAX);
        let mut blocks = Vec::new();
        if job.listing.has_blocks() {
            // These files keep their own blocks, so the minimum has to show the slop.
            mins.extend(sizes_with_slop(job, middle));
        } else if job.is_by_size() {
            blocks.extend([0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 4.0].map(times));
            blocks.extend(sizes_with_slop(job, middle));
        }
        Self {
            block: Slider::new(own.block.value, &blocks),
            min: Slider::new(own.min.value, &mins),
            max: Slider::new(own.max_size(), &maxes),
            hint: Slider::new(own.hint.value, &[1, 2, 3, 4, 8, 16, 32, 64]),
        }
    }

    pub fn to_json(&self) -> Value {
        json!({
            "block": self.block.to_json(size),
            "min": self.min.to_json(size),
            "max": self.max.to_json(show_max),
            "hint": self.hint.to_json(grouped),
        })
    }

    /// The rules for every state, in the order in which the script looks them up: by API, and then
    /// by each slider that the API uses.
    pub fn every_state(&self, own: &SplitRules) -> Vec<SplitRules> {
        let mut all = Vec::new();
        for api in [Api::Old, Api::New] {
            let mut states = vec![SplitRules { api, ..own.clone() }];
            for name in used_by(own.method, api) {
                states = self.at_each_position(name, &states);
            }
            all.extend(states);
        }
        all
    }

    fn at_each_position(&self, name: SliderName, states: &[SplitRules]) -> Vec<SplitRules> {
        let slider = match name {
            SliderName::Block => &self.block,
            SliderName::Min => &self.min,
            SliderName::Max => &self.max,
            SliderName::Hint => &self.hint,
        };
        let mut moved = Vec::new();
        for state in states {
            for &value in &slider.positions {
                let mut rules = state.clone();
                // A bound keeps its origin while its slider stands at the job's own value.
                if value != slider.own {
                    set(&mut rules, name, value);
                }
                moved.push(rules);
            }
        }
        moved
    }
}

fn set(rules: &mut SplitRules, name: SliderName, value: u64) {
    let bound = Bound::new(value, BY_SLIDER);
    match name {
        SliderName::Block => rules.block = bound,
        SliderName::Min => rules.min = bound,
        SliderName::Max if value == NO_MAX => rules.max = None,
        SliderName::Max => rules.max = Some(bound),
        SliderName::Hint => rules.hint = bound,
    }
}

fn show_max(max: u64) -> String {
    if max == NO_MAX {
        "none".to_owned()
    } else {
        size(max)
    }
}

/// Split sizes on both sides of `middle` at which one of the largest files keeps its tail. Few
/// sizes do that, so a slider with even steps would pass over them all.
fn sizes_with_slop(job: &Explanation, middle: u64) -> Vec<u64> {
    let mut files: Vec<_> = job.listing.files.iter().collect();
    files.retain(|file| job.rules.is_splittable(file));
    files.sort_by_key(|file| Reverse(file.size));
    let mut sizes = Vec::new();
    for file in files.into_iter().take(MAX_SLOP_FILES) {
        let near = file.size / middle.max(MIN_SLOP_SPLIT);
        for splits in [near + 1, near.max(1), (near / 2).max(1)] {
            // This leaves a tail of about a twentieth of a split.
            let split_size = (file.size as f64 / (splits as f64 + 0.05)) as u64;
            if split_size > 0 && keeps_tail(&job.rules, file, split_size) {
                sizes.push(split_size);
            }
        }
    }
    sizes
}

/// Asks the planner whether the slop applies to a file at this split size.
fn keeps_tail(own: &SplitRules, file: &InputFile, split_size: u64) -> bool {
    let bound = Bound::new(split_size, BY_SLIDER);
    let rules = SplitRules {
        api: Api::New,
        min: bound.clone(),
        max: Some(bound),
        ..own.clone()
    };
    rules.cut(file, file.size).why == Why::Slop
}
