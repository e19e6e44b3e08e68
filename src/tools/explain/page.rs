//! The explanation as a page with sliders. Every state that they can reach is computed here, by the planner, so
//! the page's script only looks states up and draws them.

use std::collections::HashMap;

use askama::Template;
use serde_json::{Value, json};

use super::Explanation;
use crate::base::error::Result;
use crate::base::units::{grouped, size};
use crate::hadoop::storage::Listing;
use crate::mapreduce::split::{Api, Bound, Method, SplitRules};
use crate::tools::html::{embedded, render};

/// Maps get their numbers in the pictures only up to this many.
const MAX_NUMBERED: u64 = 2000;

#[derive(Template)]
#[template(path = "splits.html")]
struct Page {
    data: String,
}

/// A slider's positions, which include the job's own value.
fn positions(own: u64, others: impl IntoIterator<Item = u64>, in_play: bool) -> Vec<u64> {
    let mut values: Vec<_> = others
        .into_iter()
        .filter(|value| in_play && *value > 0)
        .chain([own])
        .collect();
    values.sort_unstable();
    values.dedup();
    values
}

/// Stores each distinct value once.
#[derive(Default)]
struct Pool(HashMap<String, usize>, Vec<Value>);

impl Pool {
    fn index(&mut self, value: Value) -> usize {
        *self.0.entry(value.to_string()).or_insert_with(|| {
            self.1.push(value);
            self.1.len() - 1
        })
    }
}

pub fn splits_page(own: &SplitRules, listing: &Listing) -> Result<String> {
    let first = Explanation::new(own.clone(), listing, 0)?;
    let (drawn, by_size) = (first.drawn_files(false), first.is_by_size());
    let largest = listing
        .files
        .iter()
        .map(|file| file.size)
        .max()
        .unwrap_or(0)
        .clamp(8, 1 << 60)
        .next_power_of_two();
    let near = own.block.value.min(largest / 2);
    let around = |shifts: &'static [i32]| {
        shifts
            .iter()
            .map(move |shift| (near as f64 * 2f64.powi(*shift)) as u64)
    };
    let own_max = own.max.as_ref().map_or(u64::MAX, |max| max.value);
    let floor = own.method.floor();
    let blocks = positions(
        own.block.value,
        around(&[-2, -1, 0, 1, 2]),
        by_size && !listing.has_blocks(),
    );
    let mins = positions(
        own.min.value,
        around(&[-1, 0, 1, 2])
            .chain([floor])
            .map(|min| min.max(floor)),
        by_size,
    );
    let maxes = positions(
        own_max,
        around(&[-3, -2, -1, 0, 1]).chain([u64::MAX]),
        by_size || own.method == Method::Combine,
    );
    let hints = positions(own.hint.value, [1, 2, 3, 4, 8, 16, 32, 64], by_size);

    let (mut states, mut pictures, mut index) = (Pool::default(), Pool::default(), Vec::new());
    let moved = |bound: &Bound, value: u64| {
        if value == bound.value {
            bound.clone()
        } else {
            Bound::new(value, "the slider")
        }
    };
    for (api, caps) in [
        (
            Api::Old,
            if own.method == Method::Combine {
                &maxes
            } else {
                &hints
            },
        ),
        (Api::New, &maxes),
    ] {
        for (&block, &min, &cap) in blocks.iter().flat_map(|b| {
            mins.iter()
                .flat_map(move |m| caps.iter().map(move |c| (b, m, c)))
        }) {
            let mut rules = SplitRules {
                api,
                block: moved(&own.block, block),
                min: moved(&own.min, min),
                ..own.clone()
            };
            match std::ptr::eq(caps, &hints) {
                true => rules.hint = moved(&own.hint, cap),
                false if cap != own_max => {
                    rules.max = (cap < u64::MAX).then(|| Bound::new(cap, "the slider"))
                }
                false => {}
            }
            let state = Explanation::new(rules, listing, MAX_NUMBERED)?;
            let files: Vec<_> = state
                .file_views(&drawn)
                .into_iter()
                .map(|view| pictures.index(json!(view)))
                .collect();
            let ingredients: Vec<_> = state
                .ingredients()
                .into_iter()
                .map(|item| json!([item.name, item.shown, item.origin]))
                .collect();
            let winner = state.sizing().map(|sizing| sizing.winner);
            index.push(states.index(json!({ "headline": state.headline(), "formula": state.formula(), "ingredients": ingredients, "winner": winner, "files": files })));
        }
    }
    let slider = |values: &[u64], own: u64, shown: &dyn Fn(u64) -> String| json!({ "labels": values.iter().map(|value| shown(*value)).collect::<Vec<_>>(), "start": values.iter().position(|value| *value == own) });
    let data = json!({
        "api": own.api,
        "oldApiUses": if own.method == Method::Combine { "max" } else { "hint" },
        "sliders": {
            "block": slider(&blocks, own.block.value, &size),
            "min": slider(&mins, own.min.value, &size),
            "max": slider(&maxes, own_max, &|max| if max == u64::MAX { "none".to_owned() } else { size(max) }),
            "hint": slider(&hints, own.hint.value, &grouped),
        },
        "undrawn": listing.files.len() - drawn.len(),
        "hidden": listing.hidden.len(),
        "width": super::picture::WIDTH,
        "index": index,
        "states": states.1,
        "pictures": pictures.1,
    });
    render(&Page {
        data: embedded(&data),
    })
}
