//! Turns a streaming command line into a job.

use std::sync::Arc;

use super::command::StreamCommand;
use super::launcher::Launcher;
use super::options::{HELP, Options};
use super::piped::Piped;
use super::protocol::Protocol;
use super::{classes, settings};
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::failure::How;
use crate::base::failure::Role;
use crate::base::id::{PerPhase, Phase};
use crate::base::text::show;
use crate::engine::{Arguments, Chain, Program};
use crate::hadoop::config::{Config, Shipment, keys, task_variables};
use crate::hadoop::record::{Kind, RecordType};
use crate::hadoop::storage;
use crate::mapreduce::job::JobSpec;
use crate::mapreduce::split::Api;
use crate::runtime::library::{aggregate, basic, key_fields};

pub const NAME: &str = "streaming";

/// The `streaming` job, which runs any program as mapper, combiner or reducer.
pub fn streaming() -> Program {
    let usage = "-input IN... -output OUT [-mapper CMD] [-reducer CMD] [OPTIONS]";
    let summary = "Runs scripts as mapper, combiner and reducer";
    Program::new(NAME, usage, summary, define).with_help(HELP)
}

/// The job with only its paths. It serves to submit a job whose classes only the cluster has.
pub fn paths_only() -> Program {
    Program::new(NAME, "", "", |arguments| {
        let options = read_options(arguments)?;
        Ok(Chain::of(job_with_paths(&options)?))
    })
}

fn define(arguments: &mut Arguments) -> Result<Chain> {
    let options = read_options(arguments)?;
    let config = &arguments.config;
    let reporter = &arguments.reporter;
    let mut job = job_with_paths(&options)?;
    classes::choose_input(&mut job, &options, config, reporter)?;
    classes::choose_output(&mut job, &options)?;

    let chooser = CodeChooser {
        options: &options,
        config,
        reporter,
        launcher: Arc::new(Launcher::new(options.variables(reporter))),
        is_plain_text: classes::reads_plain_text(&job),
    };
    let mapper_is_command = chooser.choose_mapper(&mut job)?;
    chooser.choose_combiner(&mut job)?;
    let reducer_is_command = chooser.choose_reducer(&mut job)?;
    let has_protocol = PerPhase {
        map: mapper_is_command || config.get("stream.map.output")?.is_some(),
        reduce: reducer_is_command || config.get("stream.reduce.output")?.is_some(),
    };
    declare_types(&mut job, &has_protocol, config, reporter)?;
    chooser.choose_partitioner_and_order(&mut job)?;

    for phase in [Phase::Map, Phase::Reduce] {
        // This reports a fault in those settings before any task starts.
        task_variables(config, phase, reporter)?;
    }
    Ok(Chain::of(job))
}

/// Parses the options, and applies those that stand for settings.
fn read_options(arguments: &mut Arguments) -> Result<Options> {
    let options = Options::parse(&arguments.words, &arguments.reporter)?;
    settings::apply(&options, &mut arguments.config, &arguments.reporter)?;
    Ok(options)
}

fn job_with_paths(options: &Options) -> Result<JobSpec> {
    let mut job = JobSpec::new(Api::Old);
    for list in options.required("input")? {
        for path in storage::split_list(list) {
            job.inputs.push(path.to_owned());
        }
    }
    job.output = options.required("output")?[0].to_owned();
    for list in options.all("file") {
        job.ships.push((Shipment::File, list.to_owned()));
    }
    Ok(job)
}

/// Gives a job the library classes and the commands that the options name.
struct CodeChooser<'a> {
    options: &'a Options,
    config: &'a Config,
    reporter: &'a Reporter,
    launcher: Arc<Launcher>,
    /// Whether the job's input is lines under their offsets.
    is_plain_text: bool,
}

impl CodeChooser<'_> {
    /// Returns whether the mapper is a command.
    fn choose_mapper(&self, job: &mut JobSpec) -> Result<bool> {
        let Some(text) = self.named("mapper")? else {
            return Ok(false);
        };
        if basic::is_class_name(&text) {
            job.mapper = basic::mapper(&text, self.is_plain_text, self.config, self.reporter)?;
            return Ok(false);
        }
        job.mapper = self.piped(Role::Mapper, &text)?;
        Ok(true)
    }

    fn choose_combiner(&self, job: &mut JobSpec) -> Result<()> {
        let Some(text) = self.named("combiner")? else {
            return Ok(());
        };
        if basic::is_class_name(&text) {
            job.combiner = Some(basic::reducer(&text, self.config, self.reporter)?);
        } else {
            job.combiner = Some(self.piped(Role::Combiner, &text)?);
        }
        Ok(())
    }

    /// Returns whether the reducer is a command.
    fn choose_reducer(&self, job: &mut JobSpec) -> Result<bool> {
        let Some(text) = self.named("reducer")? else {
            return Ok(false);
        };
        if text == "NONE" {
            return Ok(false);
        }
        if text.eq_ignore_ascii_case("aggregate") {
            job.combiner = Some(aggregate::combiner());
            job.reducer = aggregate::reducer();
            return Ok(false);
        }
        if basic::is_class_name(&text) {
            job.reducer = basic::reducer(&text, self.config, self.reporter)?;
            return Ok(false);
        }
        job.reducer = self.piped(Role::Reducer, &text)?;
        Ok(true)
    }

    fn choose_partitioner_and_order(&self, job: &mut JobSpec) -> Result<()> {
        let partitioner = self.named("partitioner")?;
        if let Some(name) = &partitioner {
            classes::refuse_script_as_partitioner(name)?;
        }
        key_fields::choose(job, partitioner.as_deref(), self.config, self.reporter)
    }

    /// The value of an option such as `-mapper`, or else of the setting that names such a class.
    fn named(&self, option: &str) -> Result<Option<String>> {
        let by_setting = self.config.get(&format!("mapred.{option}.class"))?;
        let by_option = self.options.first(option).map(str::to_owned);
        Ok(by_option.or(by_setting))
    }

    fn piped(&self, role: Role, text: &str) -> Result<Arc<Piped>> {
        let command = StreamCommand::parse(text, &self.options.all("file"), self.reporter)?;
        let piped = Piped::new(
            role,
            command,
            Arc::clone(&self.launcher),
            self.is_plain_text,
            self.config,
            self.reporter,
        )?;
        Ok(Arc::new(piped))
    }
}

/// Sets the classes of the map output and of the job's output. A phase that has an output protocol
/// gets that protocol's classes, and any other gets those that the settings declare.
fn declare_types(
    job: &mut JobSpec,
    has_protocol: &PerPhase<bool>,
    config: &Config,
    reporter: &Reporter,
) -> Result<()> {
    let is_map_only = config.number::<usize>(keys::REDUCES)? == Some(0);
    job.output_type = if has_protocol.reduce {
        Protocol::of_output(Phase::Reduce, config, reporter)?.record_type()
    } else if has_protocol.map && is_map_only {
        Protocol::of_output(Phase::Map, config, reporter)?.record_type()
    } else {
        RecordType::new(
            declared_kind(config, keys::KEY_CLASS, Kind::Long)?,
            declared_kind(config, keys::VALUE_CLASS, Kind::Text)?,
        )
    };
    job.map_output_type = if has_protocol.map {
        Protocol::of_output(Phase::Map, config, reporter)?.record_type()
    } else {
        RecordType::new(
            declared_kind(config, keys::MAP_KEY_CLASS, job.output_type.key)?,
            declared_kind(config, keys::MAP_VALUE_CLASS, job.output_type.value)?,
        )
    };
    Ok(())
}

fn declared_kind(config: &Config, setting: &str, default: Kind) -> Result<Kind> {
    let Some(class) = config.get(setting)? else {
        return Ok(default);
    };
    Kind::from_class(class.trim()).ok_or_else(|| {
        let problem = config.wrong(setting, "is not one of the standard Writables");
        let advice = format!("name the jar that holds {} with -libjars", show(&class));
        Error::new(Cause::Unsupported, problem.message())
            .with_how(How::LacksClass { class })
            .advise(advice)
    })
}
