//! Searches for settings that give a number of maps, by asking the planner.

use serde::Serialize;

use crate::base::error::{Cause, Result};
use crate::base::search::first_where;
use crate::base::units::{count, grouped};
use crate::hadoop::config::keys;
use crate::hadoop::storage::Listing;
use crate::mapreduce::split::{Api, Bound, Method, SplitRules};

#[derive(Serialize)]
pub struct Wanted {
    pub maps: u64,
    /// The words to add to the command, if any settings give that many.
    pub options: Option<Vec<String>>,
    pub sentence: String,
    #[serde(skip)]
    pub rules: SplitRules,
}

fn applied(rules: &SplitRules, settings: &[(&'static str, u64)]) -> SplitRules {
    let mut rules = rules.clone();
    for &(name, value) in settings {
        let bound = Bound::new(value, "--want");
        match name {
            keys::MAPS => rules.hint = bound,
            keys::MAX_SIZE => rules.max = Some(bound),
            keys::LINES_PER_MAP => rules.lines_per_map = bound,
            _ => rules.min = Bound::new(value.max(rules.method.floor()), "--want"),
        }
    }
    rules
}

pub fn want(rules: &SplitRules, listing: &Listing, maps: u64) -> Result<Wanted> {
    const MAX_HINT: u64 = i32::MAX as u64;
    let maps_under =
        |settings: &[(&'static str, u64)]| match applied(rules, settings).count(listing) {
            Err(error) if error.cause() == Cause::Limit => Ok(u64::MAX),
            counted => counted,
        };
    let found = |settings: Vec<(&'static str, u64)>| {
        // An option outranks -D, so a bound that came from one is changed through it.
        let words = settings.iter().flat_map(|(name, value)| match *name {
            keys::MAPS if !rules.model.cluster || rules.model.maps.is_some() => {
                ["--maps".to_owned(), value.to_string()]
            }
            keys::MIN_SIZE if rules.min.origin == "--min-size" => {
                [rules.min.origin.clone(), value.to_string()]
            }
            keys::MAX_SIZE
                if rules
                    .max
                    .as_ref()
                    .is_some_and(|max| max.origin == "--max-size") =>
            {
                ["--max-size".to_owned(), value.to_string()]
            }
            _ => ["-D".to_owned(), format!("{name}={value}")],
        });
        let options: Vec<_> = words.collect();
        let how = if options.is_empty() {
            "the settings need no change".to_owned()
        } else {
            format!("add {}", options.join(" "))
        };
        Wanted {
            maps,
            sentence: format!("For {}, {how}", count(maps, "map")),
            options: Some(options),
            rules: applied(rules, &settings),
        }
    };
    let simple = [vec![], vec![(keys::MAPS, maps)]];
    for settings in simple.into_iter().take(1 + usize::from(rules.uses_hint())) {
        if maps_under(&settings)? == maps {
            return Ok(found(settings));
        }
    }
    let total = listing.bytes();
    let hint_for = |size: u64| total.div_ceil(size).clamp(1, MAX_HINT);
    // Each lever is some settings that move together, so that a larger number gives larger splits.
    let levers: &[&[&'static str]] = match (rules.method, rules.api) {
        (Method::Files { .. }, Api::Old) => &[
            &[keys::MIN_SIZE],
            &[keys::MAPS],
            &[keys::MAPS, keys::MIN_SIZE],
        ],
        (Method::Files { .. }, Api::New) => &[
            &[keys::MAX_SIZE],
            &[keys::MIN_SIZE],
            &[keys::MIN_SIZE, keys::MAX_SIZE],
        ],
        (Method::Combine, _) => &[&[keys::MAX_SIZE]],
        (Method::NLine, _) => &[&[keys::LINES_PER_MAP]],
        _ => &[&[]],
    };
    // The last lever reaches furthest, so its neighbours of the wanted number explain a failure.
    let (end, mut neighbours) = (total.saturating_add(2), (None, None));
    for names in levers {
        let lever = |size| {
            names
                .iter()
                .map(|name| {
                    (
                        *name,
                        if *name == keys::MAPS {
                            hint_for(size)
                        } else {
                            size
                        },
                    )
                })
                .collect::<Vec<_>>()
        };
        let maps_at = |size: u64| maps_under(&lever(size)).unwrap_or(u64::MAX);
        let least = first_where(1..end, |size| maps_at(size) <= maps);
        let rounded = (0..63)
            .rev()
            .filter_map(|bits| least.checked_next_multiple_of(1 << bits))
            .filter(|size| *size <= 2 * least);
        if let Some(size) = rounded
            .into_iter()
            .find(|size| least < end && maps_at(*size) == maps)
        {
            return Ok(found(lever(size)));
        }
        neighbours = (
            (least > 1).then(|| maps_at(least - 1)),
            (least < end).then(|| maps_at(least)),
        );
    }
    let reason = match neighbours {
        (Some(fewest), None) => format!(
            "the fewest is {}, as no split spans files; the combining format packs files together",
            grouped(fewest)
        ),
        (None, Some(most)) => {
            format!(
                "the most is {}, with the smallest splits that these files and this format allow",
                grouped(most)
            )
        }
        (more, fewer) => {
            let [more, fewer] = [more, fewer].map(|maps| grouped(maps.unwrap_or(0)));
            format!(
                "as the splits grow by the least step, the count falls from {more} straight to {fewer}"
            )
        }
    };
    Ok(Wanted {
        maps,
        options: None,
        sentence: format!("No settings give {}: {reason}", count(maps, "map")),
        rules: rules.clone(),
    })
}
