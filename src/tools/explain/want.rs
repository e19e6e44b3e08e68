//! Searches for settings that give a number of maps, by asking the planner.

use serde::Serialize;

use crate::base::error::{Cause, Result};
use crate::base::search::first_where;
use crate::base::units::{count, grouped};
use crate::hadoop::config::keys;
use crate::hadoop::storage::Listing;
use crate::mapreduce::split::{Api, Bound, Method, SplitRules};

/// The hint is a Java `int`.
const MAX_HINT: u64 = i32::MAX as u64;

/// The answer to `--want`.
#[derive(Serialize)]
pub struct Wanted {
    pub maps: u64,
    /// The words to add to the command, if any settings give that many.
    pub options: Option<Vec<String>>,
    pub sentence: String,
    /// The rules with those options applied.
    #[serde(skip)]
    pub rules: SplitRules,
}

/// A setting that the search may change.
#[derive(Clone, Copy, PartialEq)]
enum Knob {
    Hint,
    MinSize,
    MaxSize,
    LinesPerMap,
}

/// A new value for a setting.
struct KnobValue {
    knob: Knob,
    value: u64,
}

/// The numbers of maps on either side of a number that cannot be had.
#[derive(Default)]
struct NearestCounts {
    more: Option<u64>,
    fewer: Option<u64>,
}

pub fn want(rules: &SplitRules, listing: &Listing, maps: u64) -> Result<Wanted> {
    if maps_with(rules, listing, &[])? == maps {
        return Ok(success(rules, maps, &[]));
    }
    let hint = [KnobValue {
        knob: Knob::Hint,
        value: maps,
    }];
    if rules.uses_hint() && maps_with(rules, listing, &hint)? == maps {
        return Ok(success(rules, maps, &hint));
    }
    // The last choice of knobs reaches furthest, so its nearest counts explain a failure.
    let mut nearest = NearestCounts::default();
    for knobs in knobs_to_try(rules) {
        match search(rules, listing, knobs, maps) {
            Ok(changes) => return Ok(success(rules, maps, &changes)),
            Err(counts) => nearest = counts,
        }
    }
    let sentence = format!(
        "No settings give {}: {}",
        count(maps, "map"),
        nearest.reason()
    );
    Ok(Wanted {
        maps,
        options: None,
        sentence,
        rules: rules.clone(),
    })
}

/// The choices of knobs, simplest first. The knobs of one choice are turned together.
fn knobs_to_try(rules: &SplitRules) -> &'static [&'static [Knob]] {
    match rules.method {
        Method::Files { .. } if rules.api == Api::Old => &[
            &[Knob::MinSize],
            &[Knob::Hint],
            &[Knob::Hint, Knob::MinSize],
        ],
        Method::Files { .. } => &[
            &[Knob::MaxSize],
            &[Knob::MinSize],
            &[Knob::MinSize, Knob::MaxSize],
        ],
        Method::Combine => &[&[Knob::MaxSize]],
        Method::NLine => &[&[Knob::LinesPerMap]],
        Method::WholeFiles | Method::Rows(_) => &[&[]],
    }
}

/// Larger splits give fewer maps, so a binary search finds the least size that gives few enough.
fn search(
    rules: &SplitRules,
    listing: &Listing,
    knobs: &[Knob],
    maps: u64,
) -> Result<Vec<KnobValue>, NearestCounts> {
    let total = listing.bytes();
    let end = total.saturating_add(2);
    let maps_at = |size: u64| {
        let changes = changes_for(knobs, size, total);
        maps_with(rules, listing, &changes).unwrap_or(u64::MAX)
    };
    let least = first_where(1..end, |size| maps_at(size) <= maps);
    let mut nearest = NearestCounts::default();
    if least < end {
        // A round number is nicer to type, so the roundest size that works is chosen.
        for bits in (0..u64::BITS - 1).rev() {
            if let Some(size) = least.checked_next_multiple_of(1 << bits)
                && size <= least.saturating_mul(2)
                && maps_at(size) == maps
            {
                return Ok(changes_for(knobs, size, total));
            }
        }
        nearest.fewer = Some(maps_at(least));
    }
    if least > 1 {
        nearest.more = Some(maps_at(least - 1));
    }
    Err(nearest)
}

/// The values of some knobs that aim at splits of `size`.
fn changes_for(knobs: &[Knob], size: u64, total: u64) -> Vec<KnobValue> {
    let mut changes = Vec::new();
    for &knob in knobs {
        let value = match knob {
            Knob::Hint => total.div_ceil(size).clamp(1, MAX_HINT),
            _ => size,
        };
        changes.push(KnobValue { knob, value });
    }
    changes
}

/// The number of maps after some changes. More than a job may have counts as `u64::MAX`.
fn maps_with(rules: &SplitRules, listing: &Listing, changes: &[KnobValue]) -> Result<u64> {
    match applied(rules, changes).count(listing) {
        Err(error) if error.cause() == Cause::Limit => Ok(u64::MAX),
        counted => counted,
    }
}

fn applied(rules: &SplitRules, changes: &[KnobValue]) -> SplitRules {
    let mut rules = rules.clone();
    for change in changes {
        let bound = Bound::new(change.value, "--want");
        match change.knob {
            Knob::Hint => rules.hint = bound,
            Knob::MinSize => rules.min = bound,
            Knob::MaxSize => rules.max = Some(bound),
            Knob::LinesPerMap => rules.lines_per_map = bound,
        }
    }
    rules.min.value = rules.min.value.max(rules.method.floor());
    rules
}

fn success(rules: &SplitRules, maps: u64, changes: &[KnobValue]) -> Wanted {
    let options: Vec<_> = changes
        .iter()
        .flat_map(|change| words_for(rules, change))
        .collect();
    let how = if options.is_empty() {
        "the settings need no change".to_owned()
    } else {
        format!("add {}", options.join(" "))
    };
    Wanted {
        maps,
        sentence: format!("For {}, {how}", count(maps, "map")),
        options: Some(options),
        rules: applied(rules, changes),
    }
}

/// An option outranks `-D`, so a bound that came from an option is changed through that option.
fn words_for(rules: &SplitRules, change: &KnobValue) -> [String; 2] {
    let option = |name: &str| [name.to_owned(), change.value.to_string()];
    let define = |name: &str| ["-D".to_owned(), format!("{name}={}", change.value)];
    let max_origin = rules.max.as_ref().map(|max| max.origin.as_str());
    match change.knob {
        Knob::Hint if !rules.model.cluster || rules.model.maps.is_some() => option("--maps"),
        Knob::Hint => define(keys::MAPS),
        Knob::MinSize if rules.min.origin == "--min-size" => option("--min-size"),
        Knob::MinSize => define(keys::MIN_SIZE),
        Knob::MaxSize if max_origin == Some("--max-size") => option("--max-size"),
        Knob::MaxSize => define(keys::MAX_SIZE),
        Knob::LinesPerMap => define(keys::LINES_PER_MAP),
    }
}

impl NearestCounts {
    fn reason(&self) -> String {
        let more = grouped(self.more.unwrap_or(0));
        let fewer = grouped(self.fewer.unwrap_or(0));
        match (self.more, self.fewer) {
            (Some(_), None) => format!(
                "the fewest is {more}, as no split spans files; \
                 the combining format packs files together"
            ),
            (None, Some(_)) => format!(
                "the most is {fewer}, with the smallest splits that these files and this format \
                 allow"
            ),
            _ => format!(
                "as the splits grow by the least step, the count falls from {more} straight to \
                 {fewer}"
            ),
        }
    }
}
