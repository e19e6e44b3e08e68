//! One job of a chain: its input, its splits, and the surroundings of its tasks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::invocation::Invocation;
use super::load::LoadedChain;
use crate::base::cancel::Cancel;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::id::JobId;
use crate::base::rule::Rule;
use crate::base::text::show_path;
use crate::hadoop::cache::{TaskFiles, WorkFolder};
use crate::hadoop::config::{self, Config, keys};
use crate::hadoop::storage::{self, Listing, Namespace, Stamp};
use crate::mapreduce::job::Job;
use crate::mapreduce::split::{Method, Split};
use crate::mapreduce::task::{ChildChanges, Context, Debugging, JobDirs};

/// The settings that say how many tasks there are, and what each may do.
const SCHEDULING_SETTINGS: [&str; 4] = [
    keys::REDUCES,
    keys::MAP_ATTEMPTS,
    keys::REDUCE_ATTEMPTS,
    keys::MAX_COUNTERS,
];

/// One job of a chain, with its own warnings and its own way to stop.
pub struct ChainStep<'a> {
    pub loaded: &'a LoadedChain,
    /// Its place in the chain, from 0.
    pub number: usize,
    pub job: Job,
    pub reporter: Reporter,
    pub cancel: Cancel,
}

/// A job's input files, and the splits that they are cut into.
pub struct Plan {
    /// The paths or patterns that were listed.
    pub inputs: Vec<PathBuf>,
    pub listing: Listing,
    /// In the order of the maps.
    pub splits: Vec<Split>,
}

impl Plan {
    /// The plan of a job whose own input format has made these splits.
    fn of_splits(splits: Vec<Split>) -> Self {
        let mut listing = Listing::default();
        for range in splits.iter().flat_map(|split| &split.ranges) {
            if range.start == 0 {
                listing.files.push(Arc::clone(&range.file));
            }
        }
        Self {
            inputs: Vec::new(),
            listing,
            splits,
        }
    }
}

impl<'a> ChainStep<'a> {
    /// Reads the settings of job `number`. The job's warnings go to `reporter`, and the job stops
    /// when `outer` does.
    pub fn new(
        loaded: &'a LoadedChain,
        number: usize,
        reporter: &Reporter,
        outer: &Cancel,
    ) -> Result<Self> {
        let spec = loaded.chain.jobs[number].clone();
        let mut config = loaded.config.clone();
        for (name, value) in &spec.settings {
            config.set(name, value);
            if let Some(origin) = loaded.config.user_origin(name)
                && number == 0
                && loaded.config.get(name)? != config.get(name)?
            {
                let message =
                    format!("this job sets {name} to {value} itself, whatever {origin} says");
                reporter.warn_each(Rule::IgnoredSetting, message);
            }
        }
        config::warn_of_final_settings(&config, reporter);

        // A cluster compresses the output itself, and may have codecs that we lack. But an output
        // that a conclusion is drawn from is read here.
        let mut checked = config.clone();
        if loaded.invocation.namespace.allows_remote && loaded.chain.conclusion.is_none() {
            checked.set(keys::COMPRESS, false);
        }
        // A job's own formats read their settings by themselves.
        if spec.own_formats.is_some() {
            checked = config.only(&SCHEDULING_SETTINGS);
        }
        let job = Job::new(spec, checked, loaded.invocation.model)?.with_config(config);
        Ok(Self {
            loaded,
            number,
            job,
            reporter: reporter.clone(),
            cancel: outer.child(),
        })
    }

    pub fn invocation(&self) -> &'a Invocation {
        &self.loaded.invocation
    }

    pub fn namespace(&self) -> &'a Namespace {
        &self.loaded.invocation.namespace
    }

    pub fn config(&self) -> &Config {
        &self.job.config
    }

    pub fn is_last(&self) -> bool {
        self.number + 1 == self.loaded.chain.jobs.len()
    }

    /// Where the whole chain's output goes. It is empty if a job's own format needs no folder.
    pub fn final_output(&self) -> Result<PathBuf> {
        let jobs = &self.loaded.chain.jobs;
        let last = &jobs[jobs.len() - 1];
        if last.own_formats.is_some() && last.output.is_empty() {
            return Ok(PathBuf::new());
        }
        self.namespace().path(&last.output)
    }

    /// The block size that the job's settings give its files, if `output` lies in the private HDFS.
    pub fn output_block_size(&self, output: &Path) -> Result<Option<u64>> {
        if !self.namespace().is_in_hdfs(output) {
            return Ok(None);
        }
        match config::new_block_size(self.config()) {
            // There the setting also stands for the input's blocks, which may have any size.
            Err(_) if self.invocation().model.cluster => Ok(None),
            other => other,
        }
    }

    /// Whether the output is a folder that this job makes.
    pub fn has_new_output(&self) -> bool {
        let formats = self.job.spec.own_formats.as_ref();
        formats.is_none_or(|formats| formats.has_new_output())
    }

    /// Lists the job's own inputs, or else the output of the job before it.
    pub fn list(&self, earlier_output: Option<&Path>, threads: usize) -> Result<Listing> {
        if matches!(self.job.spec.method, Method::Rows(_)) {
            return Ok(Listing::default());
        }
        match earlier_output {
            Some(folder) => storage::list_folder(folder, &self.reporter),
            None => {
                let descent = self.job.split_rules.descent;
                storage::list(
                    &self.job.spec.inputs,
                    self.namespace(),
                    descent,
                    threads,
                    &self.reporter,
                    &self.cancel,
                )
            }
        }
    }

    /// Lists the input, and cuts it into splits.
    pub fn plan(&self, earlier_output: Option<&Path>, threads: usize) -> Result<Plan> {
        if self.number == 0 && !self.namespace().allows_remote {
            config::warn_of_idle_tuning(self.config(), &self.reporter)?;
        }
        if let Some(formats) = &self.job.spec.own_formats {
            let splits = formats.splits();
            self.check_map_count(splits.len())?;
            return Ok(Plan::of_splits(splits));
        }
        let rules = &self.job.split_rules;
        let listing = self.list(earlier_output, threads)?;
        if self.job.decodes_by_extension() {
            config::refuse_lacking_codecs(self.config(), &listing.files)?;
        }
        let mut splits = rules.splits(&listing)?;
        rules.sort(&mut splits);
        self.check_map_count(splits.len())?;
        if self.number == 0 {
            for sentence in &rules.ignored {
                self.reporter
                    .warn_each(Rule::IgnoredSetting, sentence.clone());
            }
        }

        let mut inputs = Vec::new();
        if let Some(folder) = earlier_output {
            inputs.push(folder.to_owned());
        } else {
            for input in &self.job.spec.inputs {
                inputs.push(self.namespace().place(input)?.path());
            }
        }
        Ok(Plan {
            inputs,
            listing,
            splits,
        })
    }

    fn check_map_count(&self, maps: usize) -> Result<()> {
        // A negative limit means none.
        let limit = self.config().number::<i64>(keys::MAX_MAPS)?.unwrap_or(-1);
        if limit < 0 || maps as i64 <= limit {
            return Ok(());
        }
        let message = format!(
            "the job has {maps} maps, and {} allows {limit}",
            keys::MAX_MAPS
        );
        Err(Error::new(Cause::Refused, message).advise("raise that setting, or the split size"))
    }

    /// The files that the tasks should find: as they are now, or as they were `staged` in a folder.
    pub fn task_files<'f>(&'f self, staged: Option<&'f Path>) -> TaskFiles<'f> {
        TaskFiles {
            launch: &self.namespace().working_folder,
            shipped: &self.invocation().shipped,
            staged,
        }
    }

    /// The folder in which `mr run` runs this job's tasks. `root` is a private place for copies.
    pub fn work_folder(&self, root: PathBuf, staged: Option<&Path>) -> Result<WorkFolder> {
        let files = self.task_files(staged);
        if self.invocation().isolate {
            return WorkFolder::separate(root, files, true, &self.reporter);
        }
        // Under a scratch layer, a child's files must not land among the user's. A Java program's
        // own tasks stay in its JVM, which cannot change its folder.
        let starts_children = !self.invocation().is_java || self.invocation().name() == "streaming";
        if self.namespace().layer.is_some() && starts_children {
            return WorkFolder::separate(root, files, false, &self.reporter);
        }
        let mut scripts = Vec::new();
        for (_, code) in self.job.user_code() {
            scripts.extend(code.started_scripts());
        }
        WorkFolder::in_launch(root, files, &scripts, &self.reporter)
    }

    /// What the job's tasks see when they run under this id, in these folders.
    pub fn context(&self, id: JobId, dirs: JobDirs) -> Context {
        Context {
            id,
            config: self.job.config.clone(),
            limits: self.job.limits,
            secrets: self.loaded.secrets.clone(),
            namespace: self.namespace().clone(),
            dirs,
            reporter: self.reporter.clone(),
            cancel: self.cancel.child(),
            fold_room: None,
            debugging: Debugging::Off,
            child_changes: ChildChanges::default(),
            may_fork_children: false,
        }
    }
}

/// Fails if a file is not as it was when these splits were staged.
pub fn check_unchanged(splits: &[Split]) -> Result<()> {
    for range in splits.iter().flat_map(|split| &split.ranges) {
        if range.is_rows() {
            continue;
        }
        let then = &range.file;
        let change = match then.path.metadata().map(|metadata| Stamp::of(&metadata)) {
            Err(_) => "is gone".to_owned(),
            Ok(now) if now.size != then.size => {
                format!("has changed from {} to {} bytes", then.size, now.size)
            }
            Ok(now) if now.modified != then.modified => "has been written to".to_owned(),
            Ok(now) => {
                // From here on it must stay the very same file.
                then.stamp.get_or_init(|| now);
                continue;
            }
        };
        let message = format!(
            "the input {} {change} since the job was staged",
            show_path(&then.path)
        );
        return Err(Error::new(Cause::InputChanged, message)
            .advise("run the job again, so that its splits fit the input"));
    }
    Ok(())
}
