//! Turns the streaming options that stand for settings into those settings.

use super::options::Options;
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::quote;
use crate::hadoop::config::{BY_COMMAND_LINE, Config, keys};

pub fn apply(options: &Options, config: &mut Config, reporter: &Reporter) -> Result<()> {
    if let Some(uri) = options.first("dfs") {
        config.set_default_fs(uri, "-dfs");
    }
    for pair in options.all("jobconf") {
        let Some((name, value)) = pair.split_once('=') else {
            return Err(Error::usage(format!("-jobconf {} has no =", quote(pair))));
        };
        config.set_from(name, value, BY_COMMAND_LINE);
    }
    if let Some(id) = options.first("io") {
        for side in ["map.input", "map.output", "reduce.input", "reduce.output"] {
            config.set_from(&format!("stream.{side}"), id, "-io");
        }
    }
    set_cached(options, "-cacheFile", keys::CACHE_FILES, config, reporter);
    set_cached(
        options,
        "-cacheArchive",
        keys::CACHE_ARCHIVES,
        config,
        reporter,
    );
    if let Some(count) = options.first("numReduceTasks") {
        config.set_from(keys::REDUCES, count, "-numReduceTasks");
    }
    if options.first("reducer") == Some("NONE") {
        config.set_from(keys::REDUCES, 0, "-reducer NONE");
    }
    set_commands(options, config, reporter);
    warn_of_format_settings(config, reporter);
    Ok(())
}

/// Sets the list of files or archives that `option` gives.
fn set_cached(
    options: &Options,
    option: &'static str,
    setting: &str,
    config: &mut Config,
    reporter: &Reporter,
) {
    let uris = options.all(option.trim_start_matches('-'));
    if uris.is_empty() {
        return;
    }
    if config
        .user_origin(setting)
        .is_some_and(|origin| origin != option)
    {
        let message = format!("{option} replaces {setting}, as in Hadoop");
        reporter.warn_each(Rule::IgnoredSetting, message);
    }
    config.set_from(setting, uris.join(","), option);
}

/// Puts each command into the setting where Hadoop keeps it, since a child can read it there.
fn set_commands(options: &Options, config: &mut Config, reporter: &Reporter) {
    for (option, setting) in [
        ("mapper", "stream.map.streamprocessor"),
        ("combiner", "stream.combine.streamprocessor"),
        ("reducer", "stream.reduce.streamprocessor"),
    ] {
        if config.user_origin(setting).is_some() {
            let message = format!("{setting} is ignored; use -{option}");
            reporter.warn_each(Rule::IgnoredSetting, message);
        }
        // A `${` is escaped, or it would be read as a reference to another setting.
        let command = options.first(option).unwrap_or_default();
        config.set(setting, command.replace("${", "%24{"));
    }
}

fn warn_of_format_settings(config: &Config, reporter: &Reporter) {
    for (option, setting) in [
        ("inputformat", "mapred.input.format.class"),
        ("outputformat", "mapred.output.format.class"),
    ] {
        if config.user_origin(setting).is_some() {
            let message = format!("streaming overwrites {setting}; use -{option}");
            reporter.warn_each(Rule::IgnoredSetting, message);
        }
    }
}
