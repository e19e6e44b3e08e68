//! Tells the lower layers how the program was called, so that their advice fits.

use std::env;

use clap::Parser;

use super::options::{SharedOptions, options_of};
use crate::base::error::{Error, Result};
use crate::base::shell_quote::posix_word;
use crate::base::text::show;
use crate::base::way_in::{OPTIONS_VARIABLE, OptionPlace, WayIn};
use crate::engine::Session;

/// The way in through one of `mr`'s verbs.
pub fn through_verb(session: &Session, verb: &str, place: OptionPlace) -> WayIn {
    WayIn {
        name: session.name.clone(),
        file_shell: format!("{} fs", session.name),
        options: options_of(verb).to_vec(),
        place,
        hdfs_root: session.home.hdfs(),
    }
}

/// The way in through one of Hadoop's names, such as `bin/mapred`.
pub fn as_hadoop(session: &Session, typed_name: &str) -> WayIn {
    // The `hadoop` on PATH may be a real one, so the typed folder is kept.
    let hadoop = match typed_name.rsplit_once('/') {
        Some((folder, _)) => posix_word(&format!("{folder}/hadoop")),
        None => "hadoop".to_owned(),
    };
    WayIn {
        file_shell: format!("{hadoop} fs"),
        ..through_verb(session, "jar", OptionPlace::Variable)
    }
}

/// The options for a job that is started under one of Hadoop's names.
pub fn options_from_variable() -> Result<SharedOptions> {
    let text = env::var_os(OPTIONS_VARIABLE).unwrap_or_default();
    let text = text.to_string_lossy();
    let wrong = |problem: &str| {
        Error::usage(format!("{OPTIONS_VARIABLE} is wrong: {}", show(problem))).advise(format!(
            "write options of a run, as in {OPTIONS_VARIABLE}='--memory 4G'"
        ))
    };
    let mut words = vec![OPTIONS_VARIABLE];
    words.extend(text.split_whitespace());
    let options = SharedOptions::try_parse_from(words).map_err(|error| {
        let text = error.to_string();
        let first_line = text.lines().next().unwrap_or_default();
        wrong(first_line.trim_start_matches("error: "))
    })?;
    if options.json || options.quiet || options.cluster_java.is_some() {
        return Err(wrong("it cannot hold --json, --quiet or --cluster-java"));
    }
    Ok(options)
}
