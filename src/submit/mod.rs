//! Hands a job to the user's own Hadoop client, so that their cluster's settings and login apply.

mod carry;
mod client;
mod client_log;
mod node;
mod task_logs;

use std::path::{Path, PathBuf};

pub use client::{Client, STAND_IN_LINE, SUBMITTING};
pub use node::serve;

use crate::commit::{self, Building, Overwrite};
use crate::engine::{Defined, Prepared, Session};
use crate::error::{Cause, Error, Result, show};
use crate::event::{Event, TaskId};
use crate::history::{ClusterJob, JobFolder, Record, State, log_file, now};
use crate::storage::{self, Namespace};
use crate::streaming::{self, Options};
use client_log::ClientLog;

/// The job that stands for `JAR ARGUMENTS…`, which goes to `hadoop jar` as it is.
pub const JAR_JOB: &str = "jar";

pub struct Choices {
    pub upload: bool,
    pub fetch: bool,
    /// A build for the cluster's nodes, to ship in place of this program.
    pub binary: Option<PathBuf>,
    /// Settings that `mr`'s own options stand for.
    pub settings: Vec<(&'static str, String)>,
}

/// Every command of one submission, each as the words after the client's name.
pub struct Submission<'a> {
    defined: &'a Defined,
    pub client: Client,
    uploads: Vec<Vec<String>>,
    jobs: Vec<Vec<String>>,
    output: String,
    fetch_to: Option<PathBuf>,
    /// The local files and folders that are uploaded.
    sources: Vec<PathBuf>,
    /// A folder of ours on the cluster, for uploads and a chain's output between jobs.
    scratch: Option<String>,
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(str::to_owned).into()
}

fn local_uri(path: &Path) -> String {
    format!("file://{}", carry::percent_encoded(&path.to_string_lossy()))
}

impl<'a> Submission<'a> {
    pub fn new(defined: &'a Defined, client: Client, choices: &Choices) -> Result<Self> {
        let (request, chain) = (&defined.request, &defined.chain.jobs);
        let (name, namespace) = (request.words[0].as_str(), &request.namespace);
        let scratch = format!("mr-{}-{}", now(), std::process::id());
        let (mut inputs, output, mut uploads) =
            (chain[0].inputs.clone(), chain[chain.len() - 1].output.clone(), Vec::new());
        if name == JAR_JOB && (choices.upload || choices.fetch || !choices.settings.is_empty()) {
            return Err(Error::usage("a jar goes to Hadoop as it is, without mr's options"));
        }
        let mut sources = Vec::new();
        for (number, input) in inputs.iter_mut().enumerate().filter(|_| choices.upload) {
            let folder = format!("{scratch}/input{number}");
            let block_size = choices
                .settings
                .iter()
                .filter(|(name, _)| *name == crate::config::keys::DFS_BLOCK_SIZE)
                .map(|(name, size)| format!("-D{name}={size}"));
            let matched = storage::expand(&namespace.place(input)?)?;
            uploads.push(words(["fs", "-mkdir", "-p", &folder]));
            uploads.push(
                words(["fs"])
                    .into_iter()
                    .chain(block_size)
                    .chain(words(["-put"]))
                    .chain(matched.iter().map(|path| local_uri(path)))
                    .chain([folder.clone()])
                    .collect(),
            );
            *input = folder + "/*";
            sources.extend(matched);
        }
        let ours: Vec<_> =
            choices.settings.iter().flat_map(|(name, value)| words(["-D", &format!("{name}={value}")])).collect();
        let generic = [&request.words[1..request.words.len() - request.own], &ours].concat();
        let jobs = match name {
            JAR_JOB => vec![[&words(["jar"]), request.own_words()].concat()],
            streaming::NAME => {
                vec![[client.streaming(), generic, streaming_words(defined, choices, &inputs)?].concat()]
            }
            _ => {
                let between = |step: usize| format!("{scratch}/step{step}");
                let carried = |step: usize| {
                    let inputs = step.checked_sub(1).map_or(inputs.clone(), |earlier| vec![between(earlier)]);
                    let output = if step + 1 == chain.len() { output.clone() } else { between(step) };
                    Ok([
                        client.streaming(),
                        carry::streaming_words(defined, step, &generic, &inputs, &output, choices.binary.as_deref())?,
                    ]
                    .concat())
                };
                (0..chain.len()).map(carried).collect::<Result<_>>()?
            }
        };
        let local_name = if Namespace::split_uri(&output).0.is_some() {
            output.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
        } else {
            &output
        };
        let fetch_to = choices.fetch.then(|| namespace.path(local_name)).transpose()?;
        let scratch = (choices.upload || chain.len() > 1).then_some(scratch);
        Ok(Self { defined, client, uploads, jobs, output, fetch_to, sources, scratch })
    }

    fn clean_up(&self) -> Option<Vec<String>> {
        self.scratch.as_ref().map(|scratch| words(["fs", "-rm", "-r", "-f", "-skipTrash", scratch]))
    }

    /// The commands as a user would type them.
    pub fn commands(&self) -> Vec<Vec<String>> {
        let fetch = self.fetch_to.iter().map(|local| words(["fs", "-get", &self.output, &local.to_string_lossy()]));
        self.uploads
            .iter()
            .chain(&self.jobs)
            .cloned()
            .chain(fetch)
            .chain(self.clean_up())
            .map(|words| self.client.command_line(&words))
            .collect()
    }

    /// Returns the record of each job that was started; only the last can have failed.
    pub fn run(&self, session: &Session) -> Result<Vec<Record>> {
        let request = &self.defined.request;
        let overwrite = request.overwrite.then(|| {
            let sent = self.sources.iter().chain(request.shipped.iter().map(|item| &item.path));
            let inputs = sent.flat_map(walkdir::WalkDir::new).flatten().map(|entry| entry.into_path()).collect();
            Overwrite { inputs, ..Overwrite::default() }
        });
        self.fetch_to.iter().try_for_each(|local| commit::check(local, overwrite.as_ref()))?;
        let records = self.run_all(session, overwrite.as_ref());
        // This must happen after Ctrl-C too, so it does not listen to the job's events.
        if let Some(Err(error)) = self.clean_up().map(|words| self.client.call(&words, None)) {
            session.events.warn("left-on-cluster", || {
                format!("{} is left on the cluster: {error}", self.scratch.as_deref().unwrap_or_default())
            });
        }
        records
    }

    fn run_all(&self, session: &Session, overwrite: Option<&Overwrite>) -> Result<Vec<Record>> {
        let (events, mut records) = (&session.events, Vec::<Record>::new());
        if !self.uploads.is_empty() {
            events.emit(Event::Note("uploading the input".to_owned()));
        }
        self.uploads.iter().try_for_each(|words| self.client.call(words, Some(events)).map(drop))?;
        for (step, words) in self.jobs.iter().enumerate() {
            records.push(self.run_job(session, &self.defined.prepare(step, 1, &events.muted())?, words)?);
            if records[step].error.is_some() {
                return Ok(records);
            }
        }
        if let Some(local) = &self.fetch_to {
            let building = Building::begin(local)?;
            let parts = format!("{}/*", self.output.trim_end_matches('/'));
            let fetched = self.client.call(&words(["fs", "-get", &parts, &local_uri(&building.folder)]), Some(events));
            fetched.map_err(|error| {
                error.detail(format!("the job succeeded, and its output is in {} on the cluster", show(&self.output)))
            })?;
            building.commit(false, false, overwrite)?;
            events.emit(Event::Note(format!("fetched the output into {}", crate::error::show_path(local))));
            if let Some(conclude) = &self.defined.chain.conclusion {
                events.emit(Event::Printed(conclude(local)?));
            }
        }
        Ok(records)
    }

    fn run_job(&self, session: &Session, job: &Prepared, words: &[String]) -> Result<Record> {
        let (events, secrets) = (&session.events, &self.defined.secrets);
        let (folder, _, _temporary_home) = session.in_new_folder(|folder| job.write_job_xml(folder))?;
        let mut record = Record {
            started: Some(now()),
            cluster: Some(ClusterJob::default()),
            ..job.new_record(&folder, self.output.as_ref(), State::Running)?
        };
        let (mut log, is_jar) = (ClientLog::default(), self.defined.request.words[0] == JAR_JOB);
        let _ = folder.save(&record);
        let status = self.client.run(words, Some(events), |line| {
            if let Some(note) = log.take(line) {
                record.cluster = Some(log.job.clone());
                let _ = folder.save(&record);
                events.emit(Event::Note(note));
            } else if is_jar && ClientLog::is_printed(line) {
                events.emit(Event::Printed(line.to_owned()));
            }
        });
        let error = match status {
            Ok(status) if status.success() => None,
            Ok(_) => Some(self.failure(&log, &folder, session)),
            Err(error) => Some(match log.job.id.iter().try_for_each(|id| self.client.kill(id)) {
                Ok(()) => error,
                Err(unkilled) => error.detail(format!("it may still run on the cluster: {unkilled}")),
            }),
        };
        (record.maps, record.statistics.counters, record.cluster) = (log.maps, log.counters, Some(log.job));
        record.end(error.map(|error| error.rewrite(|text| secrets.mask(text))));
        let _ = folder.save(&record);
        session.home.prune(&folder);
        Ok(record)
    }

    /// Says why the client failed, with the stderr of the task that did.
    fn failure(&self, log: &ClientLog, folder: &JobFolder, session: &Session) -> Error {
        let Some((attempt, reason)) = &log.failed_attempt else {
            let error =
                log.last_lines().fold(Error::new(Cause::Refused, "Hadoop did not complete the job"), Error::detail);
            let is_here = self.uploads.is_empty()
                && self.defined.chain.jobs[0].inputs.iter().all(|input| Path::new(input).exists());
            return if is_here && log.last_lines().any(|line| line.contains("does not exist")) {
                error.advise("the paths are the cluster's; --upload sends your local input")
            } else {
                error
            };
        };
        let task = TaskId::parse(attempt).unwrap_or(TaskId::map(0));
        let error = Error::new(Cause::TaskFailed, format!("{attempt} failed on the cluster: {reason}")).in_task(task);
        let application = log.job.id.as_deref().unwrap_or_default().replacen("job_", "application_", 1);
        let Some(stderr) = task_logs::failed_stderr(&self.client, &application, &session.events) else {
            return error.advise(format!(
                "its stderr could not be had; try yarn logs -applicationId {}, or the job's link",
                show(application)
            ));
        };
        let stderr = self.defined.secrets.mask(&stderr);
        let _ = storage::private_folder(&folder.logs())
            .and_then(|()| std::fs::write(log_file(&folder.logs(), task), &stderr));
        let is_foreign = ["GLIBC_", "Exec format error", "cannot execute binary"]
            .iter()
            .any(|sign| stderr.contains(sign) || reason.contains(sign));
        let advice = if is_foreign {
            "the nodes cannot run this binary; ship a static build for them with --binary PATH"
        } else {
            "mr check, on a sample here, finds the record or the missing file"
        };
        streaming::with_stderr(error, stderr.as_bytes()).advise(advice)
    }
}

/// A streaming job's own words: as they are, but for uploaded input and `--reducers`.
fn streaming_words(defined: &Defined, choices: &Choices, inputs: &[String]) -> Result<Vec<String>> {
    let sets_reducers = choices.settings.iter().any(|(name, _)| *name == crate::config::keys::REDUCES);
    if !choices.upload && !sets_reducers {
        return Ok(defined.request.own_words().to_vec());
    }
    let options = Options::parse(defined.request.own_words(), &defined.config.events().muted())?.0.into_iter();
    let is_reducers = |name: &str, value: &str| match (name, value.split_once('=')) {
        ("jobconf", Some((setting, _))) => crate::config::current_name(setting) == crate::config::keys::REDUCES,
        _ => name == "numReduceTasks",
    };
    let kept = options.filter(|(name, value)| *name != "input" && !(sets_reducers && is_reducers(name, value)));
    let all = inputs.iter().map(|input| ("input", input.clone())).chain(kept);
    Ok(all
        .flat_map(|(name, value)| [format!("-{name}")].into_iter().chain(Options::takes_value(name).then_some(value)))
        .collect())
}
