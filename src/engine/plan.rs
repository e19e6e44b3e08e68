//! One job of a chain with its settings read, and its splits.

use std::path::{Path, PathBuf};

use super::{Defined, JobSpec};
use crate::config::{self, Config, keys};
use crate::error::{At, Cause, Error, Result, show_path};
use crate::event::{Event, Events};
use crate::read::{Format, Reading};
use crate::split::{Method, Rules, Split};
use crate::storage::{self, InputFile, Listing, Namespace};
use crate::write::Writing;

const MOST_REDUCERS: usize = 100_000;

/// A job whose settings have been checked.
pub struct Prepared<'a> {
    pub defined: &'a Defined,
    pub step: usize,
    pub spec: JobSpec,
    pub config: Config,
    pub reducers: usize,
    pub rules: Rules,
    pub reading: Reading,
    pub writing: Writing,
}

pub struct Plan {
    /// The paths or patterns that were listed.
    pub inputs: Vec<PathBuf>,
    pub listing: Listing,
    /// In the order of the maps.
    pub splits: Vec<Split>,
}

impl Defined {
    /// Warnings go to `events`.
    pub fn prepare(&self, step: usize, threads: usize, events: &Events) -> Result<Prepared<'_>> {
        let (spec, mut config) = (self.chain.jobs[step].clone(), self.config.reporting_to(events));
        for (name, value) in &spec.settings {
            let before = config.clone();
            config.set(name, value);
            if let Some(origin) = before.user_origin(name)
                && step == 0
                && before.get(name)? != config.get(name)?
            {
                let message = format!("this job sets {name} to {value} itself, whatever {origin} says");
                events.warn_each("ignored-setting", message);
            }
        }
        let reducers = config.number(keys::REDUCES)?.unwrap_or(1);
        if reducers > MOST_REDUCERS {
            return Err(config.wrong(keys::REDUCES, &format!("is over the limit of {MOST_REDUCERS} reducers")));
        }
        let output_kinds =
            if reducers == 0 && spec.api == crate::split::Api::New { spec.map_kinds } else { spec.output_kinds };
        let mut of_writing = config.clone();
        // A cluster compresses the output itself, and may have codecs that we lack. A conclusion is read here.
        if self.request.namespace.allows_remote && self.chain.conclusion.is_none() {
            of_writing.set(keys::COMPRESS, false);
        }
        Ok(Prepared {
            defined: self,
            step,
            reducers,
            rules: Rules::new(spec.api, spec.method, self.request.model, &config)?,
            reading: Reading::new(&spec.input_format, spec.repair_utf8, &config, threads)?,
            writing: Writing::new(&spec.output_format, output_kinds, spec.api, spec.lazy_output, &of_writing)?,
            spec,
            config,
        })
    }
}

impl Prepared<'_> {
    pub fn namespace(&self) -> &Namespace {
        &self.defined.request.namespace
    }

    pub fn is_last(&self) -> bool {
        self.step + 1 == self.defined.chain.jobs.len()
    }

    /// Where the whole chain's output goes.
    pub fn final_output(&self) -> Result<PathBuf> {
        self.namespace().path(self.defined.chain.jobs.last().map_or("", |last| &last.output))
    }

    /// Lists the job's own inputs, or the output of the job before it.
    pub fn list(&self, earlier_output: Option<&Path>, threads: usize) -> Result<Listing> {
        let (descent, events) = (self.rules.descent, self.config.events());
        match earlier_output {
            _ if matches!(self.spec.method, Method::Rows(_)) => Ok(Listing::default()),
            Some(folder) => storage::list_folder(folder, events),
            None => storage::list(&self.spec.inputs, self.namespace(), descent, threads, events),
        }
    }

    pub fn plan(&self, earlier_output: Option<&Path>, threads: usize) -> Result<Plan> {
        let listing = self.list(earlier_output, threads)?;
        if matches!(self.spec.input_format, Format::Lines | Format::KeyValue | Format::Xml(_) | Format::Auto) {
            config::refuse_lacking_codecs(&self.config, &listing.files)?;
        }
        let mut splits = self.rules.splits(&listing)?;
        self.rules.sort(&mut splits);
        if let Some(most) =
            self.config.number::<i64>(keys::MOST_MAPS)?.filter(|most| (0..splits.len() as i64).contains(most))
        {
            let message = format!("the job has {} maps, and {} allows {most}", splits.len(), keys::MOST_MAPS);
            return Err(Error::new(Cause::Refused, message).advise("raise that setting, or the split size"));
        }
        for sentence in self.rules.ignored.iter().filter(|_| self.step == 0) {
            self.config.events().warn_each("ignored-setting", sentence.clone());
        }
        let own =
            || self.spec.inputs.iter().map(|input| Ok(self.namespace().place(input)?.path())).collect::<Result<_>>();
        Ok(Plan { inputs: earlier_output.map_or_else(own, |folder| Ok(vec![folder.to_owned()]))?, listing, splits })
    }
}

/// Fails if a file is not as it was when these splits were cut.
pub fn check_unchanged(splits: &[Split]) -> Result<()> {
    for then in splits.iter().flat_map(|split| &split.parts).filter(|part| !part.is_rows()).map(|part| &part.file) {
        let change = match then.path.metadata().map(|metadata| InputFile::on_disk(PathBuf::new(), &metadata)) {
            Err(_) => "is gone".to_owned(),
            Ok(now) if now.size != then.size => format!("has changed from {} to {} bytes", then.size, now.size),
            Ok(now) if now.modified != then.modified => "has been written to".to_owned(),
            Ok(now) => {
                // From here on the file must stay the very same.
                now.stamp.get().map(|stamp| then.stamp.set(*stamp));
                continue;
            }
        };
        let message = format!("the input {} {change} since the job was staged", show_path(&then.path));
        return Err(
            Error::new(Cause::InputChanged, message).advise("run the job again, so that its splits fit the input")
        );
    }
    Ok(())
}

/// What a job's planning step sees: the splits, before any map has run.
pub struct Planning<'a> {
    pub(crate) splits: Vec<&'a Split>,
    pub(crate) reading: &'a Reading,
    pub(crate) output_folder: &'a Path,
    /// The job's settings.
    pub config: &'a Config,
    /// The number of reducers.
    pub reducers: usize,
}

impl Planning<'_> {
    /// The length of each split, in listing order.
    pub fn split_lengths(&self) -> Vec<u64> {
        self.splits.iter().map(|split| split.length()).collect()
    }

    /// Writes a file that will be committed with the output.
    pub fn write_side_file(&self, name: &str, bytes: &[u8]) -> Result<()> {
        std::fs::write(self.output_folder.join(name), bytes).at("write", name)
    }

    /// Prints a line on standard output.
    pub fn print(&self, line: impl Into<String>) {
        self.config.events().emit(Event::Printed(line.into()));
    }
}
