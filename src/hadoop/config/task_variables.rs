//! The environment variables that settings give to a task, as a cluster does.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::settings::Config;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::id::Phase;
use crate::base::rule::Rule;

const OF_ADMIN: &str = "mapreduce.admin.user.env";
const OF_BOTH_PHASES: &str = "mapred.child.env";

/// Values by name.
type Variables = BTreeMap<String, String>;

/// `$NAME`, `${NAME}`, or YARN's own `{{NAME}}`.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    let name = "([A-Za-z_][A-Za-z0-9_]*)";
    Regex::new(&[r"\$", name, r"|\$\{", name, r"\}|\{\{", name, r"\}\}"].concat())
        .expect("the pattern is valid")
});

/// The variables of this phase's tasks. A combiner has those of the task that it runs in.
pub fn task_variables(config: &Config, phase: Phase, reporter: &Reporter) -> Result<Variables> {
    let of_phase = if phase == Phase::Map {
        "mapreduce.map.env"
    } else {
        "mapreduce.reduce.env"
    };
    // A phase's own list takes the place of the common one.
    let list = if config.get(of_phase)?.is_some() {
        of_phase
    } else {
        OF_BOTH_PHASES
    };
    let mut of_user = listed(config, list, reporter)?;
    of_user.extend(named_singly(config, OF_BOTH_PHASES)?);
    of_user.extend(named_singly(config, of_phase)?);
    let mut of_admin = listed(config, OF_ADMIN, reporter)?;
    of_admin.extend(named_singly(config, OF_ADMIN)?);

    let mut variables = Variables::new();
    for (name, value) in of_admin.into_iter().chain(of_user) {
        let mut value = expand(&value, &variables);
        // YARN treats every variable as a search path, and adds the user's value to the admin's.
        if let Some(earlier) = variables.get(&name) {
            value = format!("{earlier}:{value}");
        }
        variables.insert(name, value);
    }
    Ok(variables)
}

/// Reads `A=1,B=2`.
fn listed(config: &Config, setting: &str, reporter: &Reporter) -> Result<Variables> {
    let mut variables = Variables::new();
    for (index, piece) in config.text(setting, "")?.split(',').enumerate() {
        match piece.split_once('=') {
            Some((name, value)) if is_variable_name(name) => {
                variables.insert(name.to_owned(), value.to_owned());
            }
            _ if piece.is_empty() => {}
            _ => {
                let message = format!(
                    "item {} of {setting} is not NAME=VALUE, so Hadoop ignores it; {setting}.NAME takes a value with commas",
                    index + 1
                );
                reporter.warn_each(Rule::IgnoredSetting, message);
            }
        }
    }
    Ok(variables)
}

/// Reads the settings `SETTING.NAME`.
fn named_singly(config: &Config, setting: &str) -> Result<Variables> {
    let prefix = format!("{setting}.");
    let mut variables = Variables::new();
    for (full_name, _) in config.entries() {
        if let Some(name) = full_name.strip_prefix(&prefix) {
            if !is_variable_name(name) {
                let error = config.wrong(full_name, "does not end in a variable's name");
                return Err(error.advise("use only letters, digits and _ in that name"));
            }
            variables.insert(name.to_owned(), config.text(full_name, "")?);
        }
    }
    Ok(variables)
}

fn is_variable_name(name: &str) -> bool {
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    starts_well
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

fn expand(value: &str, earlier: &Variables) -> String {
    let replacement = |found: &Captures| {
        let (_, [name]) = found.extract();
        match earlier.get(name) {
            Some(value) => value.clone(),
            // The task's own folder is meant, and not the one that mr was started in.
            None if name == "PWD" => ".".to_owned(),
            None => std::env::var(name).unwrap_or_default(),
        }
    };
    REFERENCE.replace_all(value, replacement).into_owned()
}
