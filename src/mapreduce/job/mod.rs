//! What a job consists of: its code and formats in a [`JobSpec`], and its settings.

mod own_formats;
mod planning;
mod spec;

pub use own_formats::OwnFormats;
pub use planning::Planning;
pub use spec::{JobSpec, PartitionHash};

use super::read::{FileFormat, InputReader, TextOptions};
use super::split::{Api, Model, SplitRules};
use super::task::{Attempt, Limits, UserCode};
use super::write::{OutputFormat, PartFormat};
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::failure::Role;
use crate::hadoop::config::{Config, keys};

const MAX_REDUCERS: usize = 100_000;

/// A job whose settings have been read and checked. It never changes, so its tasks share it freely.
#[derive(Clone)]
pub struct Job {
    pub spec: JobSpec,
    pub config: Config,
    /// The number of reduce tasks, and so of partitions. With 0, the maps write the parts.
    pub reducers: usize,
    pub limits: Limits,
    pub split_rules: SplitRules,
    pub part_format: PartFormat,
    text_options: TextOptions,
}

impl Job {
    /// `model` says whose splits to give: those of Hadoop's local mode, or a cluster's.
    pub fn new(spec: JobSpec, config: Config, model: Model) -> Result<Self> {
        let reducers = config.number(keys::REDUCES)?.unwrap_or(1);
        if reducers > MAX_REDUCERS {
            return Err(config.wrong(
                keys::REDUCES,
                &format!("is over the limit of {MAX_REDUCERS} reducers"),
            ));
        }
        let mut output_type = spec.output_type;
        if reducers == 0 && spec.api == Api::New {
            output_type = spec.map_output_type;
        }
        // The next job would take the mapper's bytes for the reducer's types.
        if matches!(spec.output_format, OutputFormat::HandOver) && output_type != spec.output_type {
            let reason = "leaves out the reducer whose records the chain's next job takes";
            return Err(config.wrong(keys::REDUCES, reason));
        }
        Ok(Self {
            reducers,
            limits: Limits::new(&config)?,
            split_rules: SplitRules::new(spec.api, spec.method, model, &config)?,
            text_options: TextOptions::new(&spec.input_format, spec.repair_utf8, &config)?,
            part_format: PartFormat::new(
                &spec.output_format,
                output_type,
                spec.api,
                spec.lazy_output,
                &config,
            )?,
            spec,
            config,
        })
    }

    /// The same job with other settings for its tasks to see, such as those that staging adds.
    pub fn with_config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// A reader of the job's input, which decodes on one thread.
    pub fn reader(&self, reporter: &Reporter, cancel: &Cancel) -> InputReader {
        InputReader::new(
            self.spec.input_format.clone(),
            self.text_options.clone(),
            reporter,
            cancel,
        )
    }

    /// Whether an input file's extension picks a codec for it.
    pub fn decodes_by_extension(&self) -> bool {
        matches!(
            self.spec.input_format,
            FileFormat::Lines | FileFormat::KeyValue | FileFormat::Xml(_) | FileFormat::Auto
        )
    }

    /// Lets a job with its own formats commit what an attempt has written with them.
    pub fn commit_attempt(&self, attempt: &mut Attempt) -> Result<()> {
        match &self.spec.own_formats {
            Some(formats) => formats.commit_attempt(attempt),
            None => Ok(()),
        }
    }

    /// The user's code that this job runs, with the role of each piece.
    pub fn user_code(&self) -> Vec<(Role, &dyn UserCode)> {
        let mut code: Vec<(Role, &dyn UserCode)> = vec![(Role::Mapper, &*self.spec.mapper)];
        if self.reducers > 0 {
            if let Some(combiner) = &self.spec.combiner {
                code.push((Role::Combiner, &**combiner));
            }
            code.push((Role::Reducer, &*self.spec.reducer));
        }
        code
    }
}
