//! `mr splits --compare`: the two APIs side by side.

use super::explanation::{Explanation, api_name};
use super::file_view::drawn_files;
use crate::base::text::show_path;
use crate::base::units::{count, grouped, size};
use crate::mapreduce::split::Api;

/// A longer name in the first column loses its start.
const MAX_NAME_LETTERS: usize = 20;

pub fn compare_lines([old, new]: [&Explanation; 2], all: bool) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add_row = |name: &str, cell: &dyn Fn(&Explanation) -> String| {
        let excess = name.chars().count().saturating_sub(MAX_NAME_LETTERS);
        let name: String = name.chars().skip(excess).collect();
        let row = format!("{name:<21}{:<29} {}", cell(old), cell(new));
        lines.push(row.trim_end().to_owned());
    };
    add_row("", &heading);
    add_row("maps", &|side| grouped(side.maps));
    if !old.is_by_size() {
        lines.push("Both APIs cut this format alike.".to_owned());
        return lines;
    }
    add_row("formula", &|side| side.expression().to_owned());
    for name in ["min", "goal", "hint", "max", "block"] {
        add_row(&format!("  {name}"), &|side| ingredient(side, name));
    }
    add_row("split size", &split_size);
    for index in drawn_files(old, all) {
        let file = &old.listing.files[index];
        add_row(&show_path(&file.path), &|side| {
            count(side.cut(file).count(), "split")
        });
    }
    lines
}

fn heading(side: &Explanation) -> String {
    let users = match side.rules.api {
        Api::Old => "streaming",
        Api::New => "examples",
    };
    format!("{} ({users})", api_name(side.rules.api))
}

fn ingredient(side: &Explanation, name: &str) -> String {
    let found = side
        .ingredients()
        .into_iter()
        .find(|item| item.name == name);
    found.map_or("plays no part".to_owned(), |item| item.shown)
}

fn split_size(side: &Explanation) -> String {
    match side.sizing() {
        Some(sizing) => format!("{}, from {}", size(sizing.size), sizing.winner.name()),
        None => String::new(),
    }
}
