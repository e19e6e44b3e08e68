//! The facts about a job's splits that the terminal, the page and the JSON all show.

use serde::Serialize;

use crate::base::error::Result;
use crate::base::units::{count, grouped, size};
use crate::hadoop::storage::{InputFile, Listing};
use crate::mapreduce::split::{Api, Bound, Cut, Method, Sizing, Split, SplitRules, Why};

/// A smaller number of bytes is easy to read as it is.
const MIN_ROUNDED_BYTES: u64 = 10_000;

/// The splits that some rules give for some files.
pub struct Explanation<'a> {
    pub rules: SplitRules,
    pub listing: &'a Listing,
    pub maps: u64,
    /// The splits in the order of the maps, unless there are too many to list.
    pub splits: Option<Vec<Split>>,
    /// The size of all the files.
    total: u64,
}

/// One number of the formula.
#[derive(Serialize)]
pub struct Ingredient {
    pub name: &'static str,
    pub value: Option<u64>,
    /// The value as people read it, such as `32 MiB`.
    pub shown: String,
    pub origin: String,
}

impl Ingredient {
    fn bytes(name: &'static str, value: u64, origin: &str) -> Self {
        Self {
            name,
            value: Some(value),
            shown: size(value),
            origin: origin.to_owned(),
        }
    }

    fn number(name: &'static str, bound: &Bound) -> Self {
        Self {
            name,
            value: Some(bound.value),
            shown: grouped(bound.value),
            origin: bound.origin.clone(),
        }
    }

    fn maximum(max: Option<&Bound>) -> Self {
        match max {
            Some(max) => Self::bytes("max", max.value, &max.origin),
            None => Self {
                name: "max",
                value: None,
                shown: "none".to_owned(),
                origin: "the default".to_owned(),
            },
        }
    }
}

pub fn api_name(api: Api) -> &'static str {
    match api {
        Api::Old => "old API",
        Api::New => "new API",
    }
}

/// The exact number, with a rounder form beside it where that helps.
fn exact(bytes: u64) -> String {
    if bytes < MIN_ROUNDED_BYTES {
        count(bytes, "byte")
    } else {
        format!("{} ({})", grouped(bytes), size(bytes))
    }
}

impl<'a> Explanation<'a> {
    /// Plans the splits. If arithmetic shows more than `max_listed`, they are only counted.
    pub fn new(rules: SplitRules, listing: &'a Listing, max_listed: u64) -> Result<Self> {
        let mut explanation = Self {
            rules,
            listing,
            maps: 0,
            splits: None,
            total: listing.bytes(),
        };
        if explanation.is_by_size() {
            explanation.maps = explanation.rules.count(listing)?;
            if explanation.maps > max_listed {
                return Ok(explanation);
            }
        }
        let mut splits = explanation.rules.splits(listing)?;
        explanation.rules.sort(&mut splits);
        explanation.maps = splits.len() as u64;
        explanation.splits = Some(splits);
        Ok(explanation)
    }

    /// Whether the formula for the split size applies.
    pub fn is_by_size(&self) -> bool {
        matches!(self.rules.method, Method::Files { .. })
    }

    pub fn cut(&self, file: &InputFile) -> Cut {
        self.rules.cut(file, self.total)
    }

    pub fn why(&self, file: &InputFile) -> Why {
        self.cut(file).why
    }

    pub fn headline(&self) -> String {
        let files = count(self.listing.files.len() as u64, "file");
        let input = match self.rules.method {
            Method::Rows(rows) => count(rows, "row"),
            _ => format!("{files} of {}", size(self.total)),
        };
        let model = if self.rules.model.cluster {
            "as on a cluster"
        } else {
            "as in local mode"
        };
        let maps = count(self.maps, "map");
        format!("{maps} for {input}: {}, {model}", api_name(self.rules.api))
    }

    /// The block size in the formula. If a cluster's files have their own, it is the largest
    /// file's.
    pub fn block(&self) -> u64 {
        let largest = self.listing.files.iter().max_by_key(|file| file.size);
        largest.map_or(self.rules.block.value, |file| self.rules.block_size(file))
    }

    pub fn sizing(&self) -> Option<Sizing> {
        if !self.is_by_size() {
            return None;
        }
        Some(self.rules.sizing(self.total, self.block()))
    }

    /// The right side of the formula, in names.
    pub fn expression(&self) -> &'static str {
        match self.rules.api {
            Api::Old => "max(min, min(goal, block))",
            Api::New => "max(min, min(max, block))",
        }
    }

    /// The formula worked out line by line, or one sentence for a format that has none.
    pub fn formula(&self) -> Vec<String> {
        let rules = &self.rules;
        let Some(sizing) = self.sizing() else {
            return vec![self.rule_in_words().to_owned()];
        };
        let cap = match (rules.api, &rules.max) {
            (Api::Old, _) => rules.goal(self.total).to_string(),
            (Api::New, Some(max)) => max.value.to_string(),
            (Api::New, None) => "none".to_owned(),
        };
        let min = rules.min.value;
        let winner = sizing.winner.name();
        vec![
            format!("split size = {}", self.expression()),
            format!("           = max({min}, min({cap}, {}))", self.block()),
            format!("           = {}: {winner} wins", exact(sizing.size)),
        ]
    }

    fn rule_in_words(&self) -> &'static str {
        match self.rules.method {
            Method::NLine => {
                "Each file is cut after every so many lines. Sizes and blocks play no part."
            }
            Method::Combine if self.rules.max.is_none() => {
                "With no maximum, all files go into one split."
            }
            Method::Combine => {
                "Files are cut into pieces of at most max, then packed until a split reaches max."
            }
            Method::Rows(_) => {
                "The rows are shared evenly among as many maps as the hint asks for."
            }
            _ => "This job never cuts a file, so each has one map.",
        }
    }

    pub fn ingredients(&self) -> Vec<Ingredient> {
        let rules = &self.rules;
        let min = Ingredient::bytes("min", rules.min.value, &rules.min.origin);
        let max = Ingredient::maximum(rules.max.as_ref());
        let hint = Ingredient::number("hint", &rules.hint);
        let block_origin = if self.block() == rules.block.value {
            &rules.block.origin
        } else {
            "the largest file's own"
        };
        let block = Ingredient::bytes("block", self.block(), block_origin);
        let divisor = rules.hint.value.max(1);
        let goal_origin = format!("all the bytes / hint = {} / {divisor}", self.total);
        let goal = Ingredient::bytes("goal", rules.goal(self.total), &goal_origin);
        match rules.method {
            Method::Files { .. } if rules.api == Api::Old => vec![min, goal, hint, block],
            Method::Files { .. } => vec![min, max, block],
            Method::NLine => vec![Ingredient::number("lines", &rules.lines_per_map)],
            Method::Combine => vec![max],
            Method::Rows(_) => vec![hint],
            Method::WholeFiles => Vec::new(),
        }
    }
}
