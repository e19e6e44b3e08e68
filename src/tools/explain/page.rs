//! The explanation as a page with sliders. Every state that they can reach is computed here, by the
//! planner, so the page's script only looks states up and draws them.

use std::collections::HashMap;

use askama::Template;
use serde_json::{Value, json};

use super::explanation::Explanation;
use super::file_view::{drawn_files, file_views};
use super::picture::WIDTH;
use crate::base::error::Result;
use crate::base::units::{grouped, size};
use crate::hadoop::storage::Listing;
use crate::mapreduce::split::{Api, Bound, Method, SplitRules};
use crate::tools::html::{embedded, render};

/// Maps get their numbers in the pictures only up to this many.
const MAX_NUMBERED: u64 = 2000;

/// The position of the maximum's slider at which there is no maximum.
const NO_MAX: u64 = u64::MAX;
const BY_SLIDER: &str = "the slider";

/// The template, with the JSON that its script reads.
#[derive(Template)]
#[template(path = "splits.html")]
struct SplitsPage {
    data: String,
}

pub fn splits_page(own: &SplitRules, listing: &Listing) -> Result<String> {
    let first = Explanation::new(own.clone(), listing, 0)?;
    let drawn = drawn_files(&first, false);
    let sliders = Sliders::around(&first);
    let mut states = JsonPool::default();
    let mut pictures = JsonPool::default();
    let mut index = Vec::new();
    for rules in sliders.every_state(own) {
        let state = Explanation::new(rules, listing, MAX_NUMBERED)?;
        index.push(states.add(describe(&state, &drawn, &mut pictures)));
    }
    let show_max = |max| {
        if max == NO_MAX {
            "none".to_owned()
        } else {
            size(max)
        }
    };
    let data = json!({
        "api": own.api,
        "oldApiUses": if own.method == Method::Combine { "max" } else { "hint" },
        "sliders": {
            "block": sliders.block.to_json(size),
            "min": sliders.min.to_json(size),
            "max": sliders.max.to_json(show_max),
            "hint": sliders.hint.to_json(grouped),
        },
        "undrawn": listing.files.len() - drawn.len(),
        "hidden": listing.hidden.len(),
        "width": WIDTH,
        "index": index,
        "states": states.values,
        "pictures": pictures.values,
    });
    render(&SplitsPage {
        data: embedded(&data),
    })
}

/// What the page shows in one state of its controls.
fn describe(state: &Explanation, drawn: &[usize], pictures: &mut JsonPool) -> Value {
    let mut files = Vec::new();
    for view in file_views(state, drawn) {
        files.push(pictures.add(json!(view)));
    }
    let mut ingredients = Vec::new();
    for item in state.ingredients() {
        ingredients.push(json!([item.name, item.shown, item.origin]));
    }
    json!({
        "headline": state.headline(),
        "formula": state.formula(),
        "ingredients": ingredients,
        "winner": state.sizing().map(|sizing| sizing.winner),
        "files": files,
    })
}

/// The values that one slider can take.
struct Slider {
    /// The job's own value, at which the slider starts.
    own: u64,
    positions: Vec<u64>,
}

impl Slider {
    fn new(own: u64, others: &[u64], can_move: bool) -> Self {
        let mut positions = vec![own];
        if can_move {
            positions.extend(others.iter().filter(|value| **value > 0));
        }
        positions.sort_unstable();
        positions.dedup();
        Self { own, positions }
    }

    fn to_json(&self, show: fn(u64) -> String) -> Value {
        let labels: Vec<_> = self.positions.iter().map(|value| show(*value)).collect();
        let start = self.positions.iter().position(|value| *value == self.own);
        json!({ "labels": labels, "start": start })
    }
}

/// The page's four sliders.
struct Sliders {
    block: Slider,
    min: Slider,
    max: Slider,
    hint: Slider,
}

impl Sliders {
    /// Chooses positions near the block size, or lower ones if the files are too small for it.
    fn around(job: &Explanation) -> Self {
        const MIN_SCALE: u64 = 8;
        const MAX_SCALE: u64 = 1 << 60;
        let own = &job.rules;
        let by_size = job.is_by_size();
        let largest = job.listing.files.iter().map(|file| file.size).max();
        let scale = largest.unwrap_or(0).clamp(MIN_SCALE, MAX_SCALE);
        let middle = own.block.value.min(scale.next_power_of_two() / 2);
        let times = |factor: f64| (middle as f64 * factor) as u64;

        let floor = own.method.floor();
        let blocks = [0.25, 0.5, 1.0, 2.0, 4.0].map(times);
        let mins = [0.0, 0.5, 1.0, 2.0, 4.0].map(|factor| times(factor).max(floor));
        let mut maxes = [0.125, 0.25, 0.5, 1.0, 2.0].map(times).to_vec();
        maxes.push(NO_MAX);
        Self {
            block: Slider::new(
                own.block.value,
                &blocks,
                by_size && !job.listing.has_blocks(),
            ),
            min: Slider::new(own.min.value, &mins, by_size),
            max: Slider::new(
                own.max_size(),
                &maxes,
                by_size || own.method == Method::Combine,
            ),
            hint: Slider::new(own.hint.value, &[1, 2, 3, 4, 8, 16, 32, 64], by_size),
        }
    }

    /// The rules for every state, in the order in which the script looks them up: by API, block
    /// size, minimum, and then the hint or the maximum.
    fn every_state(&self, own: &SplitRules) -> Vec<SplitRules> {
        let mut states = Vec::new();
        for api in [Api::Old, Api::New] {
            for &block in &self.block.positions {
                for &min in &self.min.positions {
                    let rules = SplitRules {
                        api,
                        block: moved(&own.block, block),
                        min: moved(&own.min, min),
                        ..own.clone()
                    };
                    self.add_states(&rules, &mut states);
                }
            }
        }
        states
    }

    /// Adds a state for each position of the hint or the maximum, whichever these rules use.
    fn add_states(&self, rules: &SplitRules, states: &mut Vec<SplitRules>) {
        if rules.api == Api::Old && rules.method != Method::Combine {
            for &hint in &self.hint.positions {
                let mut state = rules.clone();
                state.hint = moved(&rules.hint, hint);
                states.push(state);
            }
            return;
        }
        for &max in &self.max.positions {
            let mut state = rules.clone();
            if max != self.max.own {
                state.max = match max {
                    NO_MAX => None,
                    _ => Some(Bound::new(max, BY_SLIDER)),
                };
            }
            states.push(state);
        }
    }
}

/// A bound keeps its origin while its slider stands at the job's own value.
fn moved(bound: &Bound, value: u64) -> Bound {
    if value == bound.value {
        bound.clone()
    } else {
        Bound::new(value, BY_SLIDER)
    }
}

/// Stores each distinct value once, which keeps the page small.
#[derive(Default)]
struct JsonPool {
    values: Vec<Value>,
    index_of_text: HashMap<String, usize>,
}

impl JsonPool {
    /// Returns the value's index.
    fn add(&mut self, value: Value) -> usize {
        let next = self.values.len();
        let index = *self.index_of_text.entry(value.to_string()).or_insert(next);
        if index == next {
            self.values.push(value);
        }
        index
    }
}
