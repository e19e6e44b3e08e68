//! Holds the user's settings against the table of verdicts, and looks for slips of the keyboard.

use super::verdicts::{self, Verdict};
use super::{Config, names};
use crate::error::{Result, show};
use crate::os_text::carried_byte;

/// What a job's mapper and reducer are, which decides some verdicts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JobCode {
    Streaming,
    /// A built-in job, or one written on the library.
    Rust,
}

/// The candidate within a slip or two of `word`.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_ascii_lowercase();
    let allowed = (word.len() / 4).clamp(1, 2) + usize::from(word.len() > 24);
    let close = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed);
    let distances = close.map(|candidate| (strsim::osa_distance(&word, &candidate.to_ascii_lowercase()), candidate));
    distances.min().filter(|(distance, _)| *distance <= allowed).map(|(_, candidate)| candidate)
}

/// Fails on a setting that would change the result, and that `mr` does not have.
/// A job that Hadoop's own classes will run has no need of this.
pub fn refuse_lacking(config: &Config, code: JobCode) -> Result<()> {
    for (name, entry) in config.entries() {
        if entry.value.chars().any(|character| carried_byte(character).is_some()) {
            return Err(config
                .wrong(name, "is not UTF-8")
                .advise("Hadoop's settings are text, so only a path may hold such bytes"));
        }
    }
    for row in verdicts::TABLE {
        let harmless = match row.verdict {
            Verdict::Refused { unless } => unless,
            Verdict::RefusedIn { job, unless } if job == code => unless,
            _ => continue,
        };
        for name in row.names() {
            let Some(value) = config.get(name)? else { continue };
            if !harmless.iter().any(|harmless| harmless.eq_ignore_ascii_case(value.trim())) {
                let error = config.wrong(name, "would change the result, and mr does not have it");
                return Err(error.detail(row.why).advise("leave it out, or run the job on Hadoop with mr submit"));
            }
        }
    }
    Ok(())
}

/// Warns of each of the user's settings that is misspelt, or that the job replaces.
pub fn warn_of_slips(config: &Config) {
    for (name, _) in config.entries() {
        if config.user_origin(name).is_none() {
            continue;
        }
        if let Some(row) = verdicts::find(name) {
            if row.verdict == Verdict::Replaced {
                config.events().warn_each("ignored-setting", format!("{name} is ignored: {}", row.why));
            }
        } else if let Some(meant) = meant_setting(name) {
            let message = format!("Hadoop has no setting {}; did you mean {meant}?", show(name));
            config.events().warn_each("misspelt-setting", message);
        }
    }
}

/// The setting that a name outside the table is close to.
fn meant_setting(name: &str) -> Option<&'static str> {
    if names::old_name(name).is_some() {
        return None;
    }
    let mut known: Vec<_> = verdicts::TABLE.iter().flat_map(|row| row.names()).collect();
    if verdicts::is_in_family(name) {
        // A family has many real names that differ in a letter or two, so only a slip that matters counts.
        known.retain(|known| verdicts::find(known).is_some_and(|row| row.verdict != Verdict::Harmless));
    } else {
        known.extend(names::RENAMED.iter().flat_map(|(old, new)| [*old, *new]));
    }
    known.retain(|known| !known.ends_with('*'));
    // People also mix the prefixes of the two generations.
    let mixed = [name.replacen("mapreduce.", "mapred.", 1), name.replacen("mapred.", "mapreduce.", 1)];
    let with_other_prefix = known.iter().copied().find(|known| mixed.iter().any(|mixed| mixed == known));
    nearest(name, known).or(with_other_prefix).map(names::current)
}
