//! The explanation as a page with sliders. Every state that they can reach is computed here, by the
//! planner and the readers of real jobs, so the page's script only looks states up and draws them.

mod borders;
mod file_lines;
mod sliders;

use std::collections::HashMap;

use askama::Template;
use serde_json::{Value, json};

use self::file_lines::FileLines;
pub use self::file_lines::LineOptions;
use self::sliders::Sliders;
use super::explanation::Explanation;
use super::file_view::{FileView, drawn_files, file_views};
use super::map_list::map_list;
use super::picture::WIDTH;
use crate::base::error::Result;
use crate::hadoop::storage::Listing;
use crate::mapreduce::split::{Method, SplitRules, Why};
use crate::tools::html::{embedded, render};

/// Maps get their numbers in the pictures only up to this many.
const MAX_NUMBERED: u64 = 2000;

/// The template, with the JSON that its script reads.
#[derive(Template)]
#[template(path = "splits.html")]
struct SplitsPage {
    data: String,
}

pub fn splits_page(own: &SplitRules, listing: &Listing, options: &LineOptions) -> Result<String> {
    let first = Explanation::new(own.clone(), listing, MAX_NUMBERED)?;
    let drawn = drawn_files(&first, false);
    let sliders = Sliders::around(&first);
    let mut lines = Vec::new();
    for (index, view) in drawn.iter().zip(file_views(&first, &drawn)) {
        let file = &listing.files[*index];
        lines.push(FileLines::new(file, options, &view.ranges)?);
    }
    let mut describer = StateDescriber {
        drawn: &drawn,
        lines,
        parts: JsonPool::default(),
    };
    let mut states = Vec::new();
    for rules in sliders.every_state(own) {
        let state = Explanation::new(rules, listing, MAX_NUMBERED)?;
        states.push(describer.describe(&state)?);
    }
    let data = json!({
        "api": own.api,
        "apiMatters": first.is_by_size(),
        "slidersOfApi": sliders::used_by_each_api(own),
        "sliders": sliders.to_json(),
        "undrawn": listing.files.len() - drawn.len(),
        "hidden": listing.hidden.len(),
        "width": WIDTH,
        "states": states,
        "parts": describer.parts.values,
    });
    render(&SplitsPage {
        data: embedded(&data),
    })
}

/// Works out what the page shows in each state of its controls. States have much in common, so
/// each description is stored in `parts`, and is named by its index there.
struct StateDescriber<'a> {
    /// The indexes of the files that are drawn.
    drawn: &'a [usize],
    /// The lines of each of those files.
    lines: Vec<FileLines<'a>>,
    parts: JsonPool,
}

impl StateDescriber<'_> {
    fn describe(&mut self, state: &Explanation) -> Result<usize> {
        let mut files = Vec::new();
        for (place, view) in file_views(state, self.drawn).iter().enumerate() {
            files.push(self.describe_file(state, place, view)?);
        }
        let mut ingredients = Vec::new();
        for item in state.ingredients() {
            ingredients.push(self.parts.add(json!([item.name, item.shown, item.origin])));
        }
        // Rows lie in no file, so the list of maps takes the place of the pictures.
        let mut maps = Vec::new();
        if matches!(state.rules.method, Method::Rows(_)) {
            maps = map_list(state, false, None)?.into_iter().skip(1).collect();
        }
        let description = json!({
            "headline": self.parts.add(json!(state.headline())),
            "formula": self.parts.add(json!(state.formula())),
            "ingredients": ingredients,
            "winner": state.sizing().map(|sizing| sizing.winner),
            "files": files,
            "maps": maps,
        });
        Ok(self.parts.add(description))
    }

    fn describe_file(
        &mut self,
        state: &Explanation,
        place: usize,
        view: &FileView,
    ) -> Result<usize> {
        let cut = state.cut(&state.listing.files[self.drawn[place]]);
        let lines = &mut self.lines[place];
        let borders = json!(lines.borders(&view.ranges, cut));
        let records = json!(lines.records(&view.ranges)?);
        let description = json!({
            "heading": view.heading,
            "blocks": self.parts.add(json!(view.blocks)),
            "splits": self.parts.add(json!(view.splits)),
            "reason": self.parts.add(json!(view.reason)),
            "hasSlop": state.is_by_size() && cut.why == Why::Slop,
            "borders": self.parts.add(borders),
            "records": self.parts.add(records),
        });
        Ok(self.parts.add(description))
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
