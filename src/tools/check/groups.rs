//! Finds the groups among a sample's records, and the group that a difference is about.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::compare::{KeyPlace, Lines};
use super::lab::Lab;
use super::records::Record;
use crate::base::error::Result;
use crate::hadoop::config::keys;

/// The records under each sort key, in the job's order. No group is empty.
pub fn groups<'r>(lab: &Lab, records: &[Record<'r>]) -> Result<Vec<Vec<Record<'r>>>> {
    let order = lab.order_of(&lab.conditions(), records)?;
    let mut groups: BTreeMap<Vec<u8>, Vec<Record>> = BTreeMap::new();
    for &record in records {
        let sort_key = lab.sort_key(&order, record.key);
        groups.entry(sort_key).or_default().push(record);
    }
    Ok(groups.into_values().collect())
}

/// The smallest group whose key shows in some of these lines.
pub fn smallest_group<'r>(
    lab: &Lab,
    records: &[Record<'r>],
    outputs: &[&Lines],
) -> Result<Option<Vec<Record<'r>>>> {
    let mut groups = groups(lab, records)?;
    // A group of one record comes last, because it shows nothing about order or combining.
    groups.sort_by_key(|group| (group.len() < 2, group.len()));
    let index = first_mentioned(&groups, outputs, |key| lab.key_text(key));
    Ok(index.map(|index| groups.swap_remove(index)))
}

/// The index of the first group whose name starts a line, or else of the first that a line holds.
pub fn first_mentioned(
    groups: &[Vec<Record>],
    outputs: &[&Lines],
    name_of_key: impl Fn(&[u8]) -> Vec<u8>,
) -> Option<usize> {
    for position in [KeyPlace::AtStart, KeyPlace::Anywhere] {
        for (index, group) in groups.iter().enumerate() {
            let name = name_of_key(group[0].key);
            if outputs.iter().any(|lines| lines.mention(&name, position)) {
                return Some(index);
            }
        }
    }
    None
}

/// The text of a key up to the end of so many fields.
pub fn leading_fields(lab: &Lab, key: &[u8], fields: usize) -> Vec<u8> {
    let mut text = lab.key_text(key);
    let separator = field_separator(lab);
    if let Some(end) = text.find_iter(&separator).nth(fields - 1) {
        text.truncate(end);
    }
    text
}

pub fn field_separator(lab: &Lab) -> String {
    for name in [
        keys::KEY_FIELD_SEPARATOR,
        "stream.map.output.field.separator",
    ] {
        if let Ok(Some(separator)) = lab.run.job.config.get(name) {
            return separator.to_string();
        }
    }
    "\t".to_owned()
}
