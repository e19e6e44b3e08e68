//! Hadoop Streaming: child processes and Hadoop's library classes as mapper, combiner and reducer.

mod classes;
mod command;
mod environment;
mod launcher;
mod lint;
mod options;
mod piped;
mod protocol;
mod stderr;

use std::sync::Arc;

pub use environment::variable_name;
pub use options::Options;

use super::library::{aggregate, basic as library, key_fields};
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::failure::Role;
use crate::base::id::Phase;
use crate::base::text::show;
use crate::engine::{Arguments, Chain, Program};
use crate::hadoop::config::{Config, Shipment, keys};
use crate::hadoop::record::{Kind, RecordType};
use crate::hadoop::{config, storage};
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::split::Api;
use crate::mapreduce::task::{RawMapper, RawReducer};
use command::Command;
use launcher::Launcher;
use piped::Piped;
use protocol::Protocol;

pub const NAME: &str = "streaming";

/// The `streaming` job, which runs any program as mapper, combiner or reducer.
pub fn streaming() -> Program {
    let usage = "-input IN... -output OUT [-mapper CMD] [-reducer CMD] [OPTIONS]";
    Program::new(
        NAME,
        usage,
        "Runs scripts as mapper, combiner and reducer",
        define,
    )
    .with_help(options::HELP)
}

/// The job as far as its paths, for submitting one whose classes only the cluster has.
pub fn paths_only() -> Program {
    Program::new(NAME, "", "", |arguments| {
        Ok(Chain::of(with_paths(arguments)?.0))
    })
}

fn with_paths(arguments: &mut Arguments) -> Result<(JobSpec, Options)> {
    let config = &mut arguments.config;
    let reporter = &arguments.reporter;
    let options = Options::parse(&arguments.words, reporter)?;
    options.apply_to(config, reporter)?;
    let mut job = JobSpec::new(Api::Old);
    job.inputs = options
        .required("input")?
        .iter()
        .flat_map(|list| storage::split_list(list))
        .map(str::to_owned)
        .collect();
    job.output = options.required("output")?[0].to_owned();
    for list in options.all("file") {
        job.ships.push((Shipment::File, list.to_owned()));
    }
    Ok((job, options))
}

fn define(arguments: &mut Arguments) -> Result<Chain> {
    let (mut job, options) = with_paths(arguments)?;
    let config = &arguments.config;
    let reporter = &arguments.reporter;
    let is_plain_text = classes::choose_input(&mut job, &options, config, reporter)?;
    classes::choose_output(&mut job, &options)?;

    let launcher = Arc::new(Launcher::new(options.variables(reporter)));
    let piped = |role, text: &str| -> Result<_> {
        let command = Command::parse(text, &options.all("file"), reporter)?;
        Ok(Arc::new(Piped::new(
            role,
            command,
            Arc::clone(&launcher),
            is_plain_text,
            config,
            reporter,
        )?))
    };
    let named = |option: &str| {
        Ok::<_, crate::Error>(
            options
                .first(option)
                .map(str::to_owned)
                .or(config.get(&format!("mapred.{option}.class"))?),
        )
    };
    let reducer = |role, text: &str| -> Result<(Arc<dyn RawReducer>, bool)> {
        Ok(match library::reducer(text, config, reporter)? {
            Some(class) => (class, false),
            None => (piped(role, text)?, true),
        })
    };

    // For each side, whether its types are those of its wire.
    let mut on_wire = [
        config.get("stream.map.output")?.is_some(),
        config.get("stream.reduce.output")?.is_some(),
    ];
    if let Some(text) = named("mapper")? {
        job.mapper = match library::mapper(&text, is_plain_text, config, reporter)? {
            Some(class) => class,
            None => {
                on_wire[0] = true;
                piped(Role::Mapper, &text)? as Arc<dyn RawMapper>
            }
        };
    }
    if let Some(text) = named("combiner")? {
        job.combiner = Some(reducer(Role::Combiner, &text)?.0);
    }
    match named("reducer")? {
        Some(text) if text == "NONE" => {}
        Some(text) if text.eq_ignore_ascii_case("aggregate") => {
            (job.combiner, job.reducer) = aggregate::combiner_and_reducer()
        }
        Some(text) => {
            let (chosen, is_command) = reducer(Role::Reducer, &text)?;
            (job.reducer, on_wire[1]) = (chosen, on_wire[1] || is_command);
        }
        None => {}
    }
    (job.map_output_type, job.output_type) = declared_kinds(config, on_wire, reporter)?;
    let partitioner = named("partitioner")?;
    if let Some(name) = &partitioner {
        classes::refuse_script_as_partitioner(name)?;
    }
    key_fields::choose(&mut job, partitioner.as_deref(), config, reporter)?;
    for phase in [Phase::Map, Phase::Reduce] {
        // This reports a fault in those settings before any task starts.
        config::task_variables(config, phase, reporter)?;
    }
    Ok(Chain::of(job))
}

/// The classes of the map output and of the job's output.
fn declared_kinds(
    config: &Config,
    on_wire: [bool; 2],
    reporter: &Reporter,
) -> Result<(RecordType, RecordType)> {
    let class = |name: &str, default: Kind| match config.get(name)? {
        None => Ok(default),
        Some(class) => Kind::from_class(class.trim()).ok_or_else(|| {
            let problem = config.wrong(name, "is not one of the standard Writables");
            Error::new(Cause::Unsupported, problem.message()).advise(format!(
                "mr runs no Java, so it cannot load {}",
                show(class)
            ))
        }),
    };
    let wire = |phase| Protocol::of(phase, "output", config, reporter).map(Protocol::record_type);
    let map_only = config.number::<usize>(keys::REDUCES)? == Some(0);
    let output = match on_wire {
        [_, true] => wire(Phase::Reduce)?,
        [true, _] if map_only => wire(Phase::Map)?,
        _ => RecordType::new(
            class(keys::KEY_CLASS, Kind::Long)?,
            class(keys::VALUE_CLASS, Kind::Text)?,
        ),
    };
    let map = if on_wire[0] {
        wire(Phase::Map)?
    } else {
        RecordType::new(
            class(keys::MAP_KEY_CLASS, output.key)?,
            class(keys::MAP_VALUE_CLASS, output.value)?,
        )
    };
    Ok((map, output))
}
