//! The JSON form of `mr splits`.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::error::Result;
use crate::base::text::relative;
use crate::cli::console::Console;
use crate::mapreduce::read::InputReader;
use crate::mapreduce::split::{Model, Split};
use crate::tools::explain::{Explanation, OwnedLines};

/// The whole document. It borrows from the splits, because there may be millions.
#[derive(Serialize)]
struct SplitsDocument<'a> {
    #[serde(flatten)]
    summary: Value,
    /// This is `null` if there are more splits than the limit.
    splits: Option<Vec<SplitDocument<'a>>>,
}

/// One map's input.
#[derive(Serialize)]
struct SplitDocument<'a> {
    #[serde(rename = "parts")]
    ranges: Vec<RangeDocument<'a>>,
    hosts: &'a [String],
    /// What a Java job's own format says of the split, if `mr` cannot explain it.
    #[serde(skip_serializing_if = "Option::is_none")]
    length: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<&'a str>,
}

/// Some bytes of one file, and under `--records` the lines that belong to them.
#[derive(Serialize)]
struct RangeDocument<'a> {
    path: Cow<'a, str>,
    start: u64,
    length: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    records: Option<OwnedLines>,
}

pub fn model_name(model: Model) -> &'static str {
    if model.cluster { "cluster" } else { "local" }
}

/// The fields of the document other than the splits themselves.
pub fn summary(explanation: &Explanation) -> Value {
    let rules = &explanation.rules;
    let listing = &explanation.listing;
    let hidden: Vec<_> = listing
        .hidden
        .iter()
        .map(|path| relative(path).to_string_lossy())
        .collect();
    json!({
        "maps": explanation.maps,
        "api": rules.api,
        "model": model_name(rules.model),
        "files": listing.files.len(),
        "bytes": listing.bytes(),
        "split_size": explanation.sizing().map(|sizing| sizing.size),
        "winner": explanation.sizing().map(|sizing| sizing.winner),
        "formula": explanation.ingredients(),
        "ignored": rules.ignored,
        "hidden": hidden,
    })
}

/// Prints the summary and every split. With a `reader`, each range shows its records.
pub fn print(
    console: &Console,
    summary: Value,
    splits: Option<&[Split]>,
    reader: Option<&InputReader>,
) -> Result<()> {
    let mut document = SplitsDocument {
        summary,
        splits: None,
    };
    if let Some(splits) = splits {
        let described = splits.iter().map(|split| describe(split, reader));
        document.splits = Some(described.collect::<Result<_>>()?);
    }
    // Only records and labels can hold secrets, and masking needs a copy of the whole document.
    let has_labels = splits.is_some_and(|all| all.iter().any(|split| split.own_form.is_some()));
    if reader.is_some() || has_labels {
        console.document(json!(document));
    } else {
        console.unmasked_document(&document);
    }
    Ok(())
}

fn describe<'a>(split: &'a Split, reader: Option<&InputReader>) -> Result<SplitDocument<'a>> {
    let mut ranges = Vec::with_capacity(split.ranges.len());
    for range in &split.ranges {
        let records = match reader {
            Some(reader) => Some(OwnedLines::of(range, reader)?),
            None => None,
        };
        ranges.push(RangeDocument {
            path: relative(&range.file.path).to_string_lossy(),
            start: range.start,
            length: range.length,
            records,
        });
    }
    let own = split.own_form.as_deref();
    let label = own.map(|own| own.label.as_str());
    Ok(SplitDocument {
        ranges,
        hosts: &split.hosts,
        length: own.map(|own| own.length),
        label: label.filter(|label| !label.is_empty()),
    })
}
