//! Works out every command of one submission, and runs none.

use std::path::PathBuf;

use super::carry;
use super::carry::local_uri;
use super::client::Client;
use super::jar_arguments::JarArguments;
use super::target::{Cluster, JAR_JOB};
use crate::base::error::{Error, Result};
use crate::base::event::Reporter;
use crate::base::os_text::to_text;
use crate::base::text::show;
use crate::engine::history::now;
use crate::engine::{Invocation, LoadedChain};
use crate::hadoop::config::keys;
use crate::hadoop::storage::Namespace;
use crate::hadoop::{config, storage};
use crate::runtime::streaming;
use crate::runtime::streaming::{OptionValue, Options};

/// What the options of `mr submit` ask for.
pub struct Choices {
    pub upload: bool,
    pub fetch: bool,
    /// A build for the cluster's nodes, to ship in place of this program.
    pub binary: Option<PathBuf>,
    pub reducers: Option<u64>,
    pub maps: Option<u64>,
    pub block_size: Option<u64>,
}

impl Choices {
    /// The `-D` options that `mr`'s own options stand for.
    fn settings(&self) -> Vec<String> {
        let mut words = Vec::new();
        let given = [
            (keys::REDUCES, self.reducers),
            (keys::MAPS, self.maps),
            (keys::DFS_BLOCK_SIZE, self.block_size),
        ];
        for (name, value) in given {
            if let Some(value) = value {
                words.extend(["-D".to_owned(), format!("{name}={value}")]);
            }
        }
        words
    }
}

/// The commands of one submission, each as the words after the client's name.
pub struct SubmitPlan {
    pub(super) cluster: Cluster,
    pub(super) uploads: Vec<Vec<String>>,
    pub(super) jobs: Vec<Vec<String>>,
    pub(super) output: String,
    pub(super) fetch_to: Option<PathBuf>,
    /// The local files and folders that are uploaded.
    pub(super) sources: Vec<PathBuf>,
    /// A folder of ours on the cluster, for uploads and a chain's output between jobs.
    pub(super) scratch: Option<String>,
    /// What has been taken for granted about a Java program's arguments, as sentences.
    pub assumptions: Vec<String>,
    /// Whether the client leaves the job running, as `-background` tells it to.
    pub(super) in_background: bool,
}

impl SubmitPlan {
    pub fn new(loaded: &LoadedChain, client: Client, choices: &Choices) -> Result<Self> {
        let invocation = &loaded.invocation;
        let chain = &loaded.chain.jobs;
        let in_background = invocation.words[0] == streaming::NAME
            && own_options(loaded)?.first("background").is_some();
        if in_background && choices.fetch {
            return Err(Error::usage(
                "--fetch needs the job's end, and -background does not wait for it",
            )
            .advise("leave one of them out"));
        }
        let mut plan = Self {
            cluster: Cluster::named_by(invocation, client)?,
            uploads: Vec::new(),
            jobs: Vec::new(),
            output: chain[chain.len() - 1].output.clone(),
            fetch_to: None,
            sources: Vec::new(),
            scratch: None,
            assumptions: Vec::new(),
            in_background,
        };
        let scratch = format!("mr-{}-{}", now(), std::process::id());
        if invocation.words[0] == JAR_JOB {
            plan.add_jar(invocation, choices, &scratch)?;
        } else {
            let mut inputs = chain[0].inputs.clone();
            if choices.upload {
                inputs = plan.add_uploads(loaded, choices, &scratch)?;
            }
            plan.add_jobs(loaded, choices, inputs, &scratch)?;
        }
        if choices.fetch {
            plan.fetch_to = Some(invocation.namespace.path(local_name(&plan.output))?);
        }
        if choices.upload || chain.len() > 1 {
            plan.scratch = Some(scratch);
        }
        Ok(plan)
    }

    /// A Java program is one command, however many jobs it submits.
    fn add_jar(&mut self, invocation: &Invocation, choices: &Choices, scratch: &str) -> Result<()> {
        if !choices.settings().is_empty() {
            let settings = choices.settings().join(" ");
            let message = "--reducers, --maps and --block-size cannot reach a driver on a cluster";
            return Err(Error::usage(message).advise(format!(
                "if it reads generic options, put {settings} before its arguments"
            )));
        }
        let mut words = invocation.own_words().to_vec();
        if choices.upload || choices.fetch {
            let arguments = JarArguments::read(invocation.own_words())?;
            self.output = arguments.output.to_owned();
            let output = show(&self.output);
            self.assumptions
                .push(format!("{output} is taken for the program's output"));
            if choices.upload {
                let inputs = arguments.local_inputs(&invocation.namespace)?;
                for (number, input) in inputs.into_iter().enumerate() {
                    let word = &mut words[input.place];
                    self.assumptions
                        .push(format!("{} is taken for an input", show(&word)));
                    let folder = format!("{scratch}/input{number}");
                    *word = self.upload_argument(input.paths, &folder);
                }
            }
        }
        words.insert(0, JAR_JOB.to_owned());
        self.jobs.push(words);
        Ok(())
    }

    /// Returns the argument that stands for these paths on the cluster. One path keeps its name,
    /// since a driver may open it as a file, or go by its name.
    fn upload_argument(&mut self, paths: Vec<PathBuf>, folder: &str) -> String {
        let mut put = vec!["-put".to_owned()];
        put.extend(paths.iter().map(|path| local_uri(path)));
        put.push(folder.to_owned());
        self.uploads
            .push(self.cluster.words("fs", &["-mkdir", "-p", folder]));
        self.uploads.push(self.cluster.words("fs", &put));
        let name = match &paths[..] {
            [only] => literal_pattern(&to_text(only.file_name().unwrap_or_default())),
            _ => "*".to_owned(),
        };
        self.sources.extend(paths);
        format!("{folder}/{name}")
    }

    /// Returns the patterns under which the job finds its input on the cluster.
    fn add_uploads(
        &mut self,
        loaded: &LoadedChain,
        choices: &Choices,
        scratch: &str,
    ) -> Result<Vec<String>> {
        for input in &loaded.chain.jobs[0].inputs {
            self.sources
                .extend(storage::expand(&loaded.invocation.namespace.place(input)?)?);
        }
        let mut make_folders = vec!["-mkdir".to_owned(), "-p".to_owned()];
        let mut patterns = Vec::new();
        // Paths share a folder while their names rise. So no two names collide, and the files keep
        // their order.
        let batches = self
            .sources
            .chunk_by(|earlier, later| earlier.file_name() < later.file_name());
        for (number, batch) in batches.enumerate() {
            let folder = format!("{scratch}/input{number}");
            let mut put = Vec::new();
            if let Some(size) = choices.block_size {
                put.push(format!("-D{}={size}", keys::DFS_BLOCK_SIZE));
            }
            put.push("-put".to_owned());
            put.extend(batch.iter().map(|path| local_uri(path)));
            put.push(folder.clone());
            self.uploads.push(self.cluster.words("fs", &put));
            patterns.push(format!("{folder}/*"));
            make_folders.push(folder);
        }
        self.uploads
            .insert(0, self.cluster.words("fs", &make_folders));
        Ok(patterns)
    }

    fn add_jobs(
        &mut self,
        loaded: &LoadedChain,
        choices: &Choices,
        mut inputs: Vec<String>,
        scratch: &str,
    ) -> Result<()> {
        let invocation = &loaded.invocation;
        let start = self.cluster.client.streaming();
        let mut generic = invocation.words[1..invocation.words.len() - invocation.own].to_vec();
        generic.extend(choices.settings());
        if invocation.words[0] == streaming::NAME {
            let own = own_streaming_words(loaded, choices, &inputs)?;
            self.jobs.push([start, generic, own].concat());
            return Ok(());
        }
        let steps = loaded.chain.jobs.len();
        for step in 0..steps {
            let output = if step + 1 == steps {
                self.output.clone()
            } else {
                format!("{scratch}/step{step}")
            };
            let words = carry::streaming_words(
                loaded,
                step,
                &generic,
                &inputs,
                &output,
                choices.binary.as_deref(),
            )?;
            self.jobs.push([start.clone(), words].concat());
            inputs = vec![output];
        }
        Ok(())
    }

    /// The output as `hadoop fs` must be given it, which takes every source for a pattern.
    pub(super) fn output_pattern(&self) -> String {
        let (_, path) = Namespace::split_uri(&self.output);
        let server = self.output.strip_suffix(path).unwrap_or_default();
        format!("{server}{}", literal_pattern(path))
    }

    /// The commands as a user would type them.
    pub fn commands(&self) -> Vec<Vec<String>> {
        let mut commands = self.uploads.clone();
        commands.extend_from_slice(&self.jobs);
        if let Some(local) = &self.fetch_to {
            commands.push(
                self.cluster
                    .words("fs", &["-get", &self.output_pattern(), &local_uri(local)]),
            );
        }
        if let Some(scratch) = &self.scratch
            && !self.in_background
        {
            commands.push(self.cluster.removal(scratch));
        }
        commands
            .iter()
            .map(|words| self.cluster.client.command_line(words))
            .collect()
    }
}

/// The pattern that matches this path and no other.
fn literal_pattern(path: &str) -> String {
    let mut pattern = String::new();
    for character in path.chars() {
        if r"\*?[]{}".contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
    }
    pattern
}

/// The name under which an output is fetched: as it was typed, or the last part of a URI.
fn local_name(output: &str) -> &str {
    match Namespace::split_uri(output) {
        (Some(_), _) => output
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default(),
        (None, _) => output,
    }
}

fn own_options(loaded: &LoadedChain) -> Result<Options> {
    Options::parse(loaded.invocation.own_words(), &Reporter::muted())
}

fn sets_reducers(option: &str, value: &str) -> bool {
    match (option, value.split_once('=')) {
        ("jobconf", Some((setting, _))) => config::current_name(setting) == keys::REDUCES,
        _ => option == "numReduceTasks",
    }
}

/// A streaming job's own words: as they are, but for uploaded input and `--reducers`.
fn own_streaming_words(
    loaded: &LoadedChain,
    choices: &Choices,
    inputs: &[String],
) -> Result<Vec<String>> {
    if !choices.upload && choices.reducers.is_none() {
        return Ok(loaded.invocation.own_words().to_vec());
    }
    let mut words = Vec::new();
    for input in inputs {
        words.extend(["-input".to_owned(), input.clone()]);
    }
    for OptionValue { name, value } in own_options(loaded)?.given {
        if name == "input" || (choices.reducers.is_some() && sets_reducers(name, &value)) {
            continue;
        }
        words.push(format!("-{name}"));
        if Options::takes_value(name) {
            words.push(value);
        }
    }
    Ok(words)
}
