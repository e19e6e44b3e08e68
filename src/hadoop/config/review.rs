//! Holds the user's settings against the table of verdicts, and looks for slips of the keyboard.

use super::settings::{BY_COMMAND_LINE, BY_PROGRAM, Config, parse_flag};
use super::verdicts::{JobCode, SettingVerdict};
use super::{keys, names, verdicts};
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::os_text::carried_byte;
use crate::base::remedy::{JobChange, Remedy};
use crate::base::rule::Rule;
use crate::base::text::{nearest, quote, show};

/// Fails on a setting that would change the result, and that `mr` does not have.
/// A job that Hadoop's own classes will run has no need of this.
pub fn refuse_lacking(config: &Config, code: JobCode) -> Result<()> {
    for (name, entry) in config.entries() {
        if entry
            .value
            .chars()
            .any(|character| carried_byte(character).is_some())
        {
            return Err(config
                .wrong(name, "is not UTF-8")
                .advise("Hadoop's settings are text, so only a path may hold such bytes"));
        }
    }
    for row in verdicts::TABLE {
        let harmless = match row.verdict {
            SettingVerdict::Refused { unless } => unless,
            SettingVerdict::RefusedIn { job, unless } if job == code => unless,
            _ => continue,
        };
        for name in row.names() {
            let Some(value) = config.get(name)? else {
                continue;
            };
            if !harmless
                .iter()
                .any(|harmless| harmless.eq_ignore_ascii_case(value.trim()))
            {
                let error = config.wrong(name, "would change the result, and mr does not have it");
                return Err(error
                    .for_lack_of(&value)
                    .detail(row.why)
                    .advise("leave it out, or run the job on Hadoop with mr submit"));
            }
        }
    }
    Ok(())
}

/// The settings that `mr` reads as `true` or `false`.
const FLAGS: [&str; 9] = [
    keys::COMPRESS,
    keys::RECURSIVE,
    keys::IGNORE_SUBDIRS,
    keys::MARK_SUCCESS,
    "mapreduce.terasort.final.sync",
    "mapreduce.terasort.simplepartitioner",
    "mapreduce.terasort.use.terascheduler",
    "stream.map.input.ignoreKey",
    "stream.non.zero.exit.is.failure",
];

/// Warns of each of the user's settings that does not do what they must have meant.
pub fn review(config: &Config, reporter: &Reporter) -> Result<()> {
    warn_of_final_settings(config, reporter);
    warn_of_slips(config, reporter);
    for name in FLAGS {
        if let Some(value) = config.get(name)?
            && parse_flag(&value).is_none()
        {
            let message = format!(
                "{name} is {}, neither true nor false, so it keeps its default",
                quote(&value)
            );
            reporter.warn_each(Rule::IgnoredSetting, message);
        }
    }
    Ok(())
}

pub fn warn_of_final_settings(config: &Config, reporter: &Reporter) {
    for blocked in &config.blocked {
        let setter = match blocked.origin.as_str() {
            BY_COMMAND_LINE => "-D",
            BY_PROGRAM => "the job",
            other => other,
        };
        let fixed_in = show(&config.entries[&blocked.name].origin);
        let message = format!(
            "{} is final in {fixed_in}, so {} cannot set it",
            show(&blocked.name),
            show(setter)
        );
        reporter.warn_each(Rule::FinalSetting, message);
    }
}

/// Warns of each of the user's settings that is misspelt, or that the job replaces.
fn warn_of_slips(config: &Config, reporter: &Reporter) {
    for (name, _) in config.entries() {
        if config.user_origin(name).is_none() {
            continue;
        }
        if let Some(row) = verdicts::find(name) {
            if row.verdict == SettingVerdict::Replaced {
                reporter.warn_each(
                    Rule::IgnoredSetting,
                    format!("{name} is ignored: {}", row.why),
                );
            }
        } else if let Some(meant) = meant_setting(name) {
            let message = format!(
                "Hadoop has no setting {}; did you mean {meant}?",
                show(name)
            );
            let rename = JobChange::Rename {
                from: name.to_string(),
                to: meant.to_string(),
            };
            let remedy = Remedy::new("correct the name", [rename]);
            reporter.warn_with_remedy(Rule::MisspeltSetting, message, Some(remedy));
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
        // A family has many real names that differ in a letter or two, so only a slip that matters
        // counts.
        known.retain(|known| {
            verdicts::find(known).is_some_and(|row| row.verdict != SettingVerdict::Harmless)
        });
    } else {
        known.extend(names::RENAMED.iter().flat_map(|(old, new)| [*old, *new]));
    }
    known.retain(|known| !known.ends_with('*'));
    // People also mix the prefixes of the two generations.
    let mixed = [
        name.replacen("mapreduce.", "mapred.", 1),
        name.replacen("mapred.", "mapreduce.", 1),
    ];
    let with_other_prefix = known
        .iter()
        .copied()
        .find(|known| mixed.iter().any(|mixed| mixed == known));
    nearest(name, known)
        .or(with_other_prefix)
        .map(names::current)
}
