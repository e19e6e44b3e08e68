//! The cluster that a job names. Every command other than the job itself is made here, so that none
//! goes elsewhere.

use super::client::Client;
use super::generic::GenericOption;
use super::{generic, process};
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::shell_quote::shell_words;
use crate::engine::Invocation;
use crate::engine::history::State;
use crate::hadoop::config::{Secrets, keys};
use crate::runtime::streaming;
use crate::runtime::streaming::Options;

/// The job that stands for `JAR ARGUMENTS…`, which goes to `hadoop jar` as it is.
pub const JAR_JOB: &str = "jar";

/// A client, and the job's options that point it at a cluster.
pub struct Cluster {
    pub client: Client,
    /// Any `-D` may name a server or a login, so all of them are here.
    pub options: Vec<GenericOption>,
}

/// A jar's generic options follow its main class or its program's name, if it has those.
fn options_of_jar(words: &[String]) -> Vec<GenericOption> {
    let start = words
        .iter()
        .position(|word| word.starts_with('-'))
        .unwrap_or(words.len());
    generic::leading_options(&words[start..])
}

/// The generic options among a jar's words, in their plain spelling.
pub fn generic_words_of_jar(words: &[String]) -> Vec<String> {
    generic::to_words(&options_of_jar(words))
}

/// Streaming's older ways to give a setting, which outrank the generic options.
fn older_settings(options: &Options) -> Vec<GenericOption> {
    let mut settings = Vec::new();
    if let Some(uri) = options.first("dfs") {
        settings.push(GenericOption::setting(format!(
            "{}={uri}",
            keys::DEFAULT_FS
        )));
    }
    for pair in options.all("jobconf") {
        settings.push(GenericOption::setting(pair.to_owned()));
    }
    settings
}

/// Reads one of Hadoop's names for a job's state.
pub fn parse_state(name: &str) -> Option<State> {
    match name {
        "PREP" | "RUNNING" => Some(State::Running),
        "SUCCEEDED" => Some(State::Succeeded),
        "FAILED" => Some(State::Failed),
        "KILLED" => Some(State::Killed),
        _ => None,
    }
}

impl Cluster {
    pub fn named_by(invocation: &Invocation, client: Client) -> Result<Self> {
        let name = invocation.words.first().map_or("", String::as_str);
        let mut options = generic::leading_options(invocation.words.get(1..).unwrap_or_default());
        if name == JAR_JOB {
            options = options_of_jar(invocation.own_words());
        } else if name == streaming::NAME {
            options.extend(older_settings(&Options::parse(
                invocation.own_words(),
                &Reporter::muted(),
            )?));
        }
        options.retain(|option| !option.ships_files());
        Ok(Self { client, options })
    }

    /// The words of `hadoop fs` or `mapred job`, with the options in their place before the tool's
    /// own arguments.
    pub fn words(&self, tool: &str, arguments: &[impl AsRef<str>]) -> Vec<String> {
        let mut words = vec![tool.to_owned()];
        words.extend(generic::to_words(&self.options));
        words.extend(
            arguments
                .iter()
                .map(|argument| argument.as_ref().to_owned()),
        );
        words
    }

    /// A command for the user to run.
    pub fn advice(&self, words: &[String], secrets: &Secrets) -> String {
        shell_words(
            self.client
                .command_line(words)
                .iter()
                .map(|word| secrets.mask(word)),
        )
    }

    /// Runs a command that must succeed. Without `cancel` it runs after Ctrl-C too.
    pub fn call(
        &self,
        words: &[String],
        purpose: &str,
        cancel: Option<&Cancel>,
    ) -> Result<Vec<String>> {
        process::call(self.client.command(words), purpose, cancel)
    }

    /// What the cluster says of a job, if it answers.
    pub fn state_of(&self, id: &str) -> Option<State> {
        let lines = self
            .call(&self.words("job", &["-status", id]), "find the job", None)
            .ok()?;
        let name = lines
            .iter()
            .find_map(|line| line.strip_prefix("Job state: "))?;
        parse_state(name.trim())
    }

    /// Kills a job, and returns the state in which it ended. Fails if it may still run.
    pub fn kill(&self, id: &str) -> Result<State> {
        let Err(refusal) = self.call(&self.words("job", &["-kill", id]), "kill the job", None)
        else {
            return Ok(State::Killed);
        };
        // Hadoop refuses to kill a job that has ended.
        match self.state_of(id) {
            Some(state) if state.is_over() => Ok(state),
            _ => Err(refusal),
        }
    }

    pub fn removal(&self, folder: &str) -> Vec<String> {
        self.words("fs", &["-rm", "-r", "-f", "-skipTrash", folder])
    }

    /// Removes a folder of ours, or warns that it is left.
    pub fn remove_scratch(&self, folder: &str, secrets: &Secrets, reporter: &Reporter) {
        if let Err(error) = self.call(&self.removal(folder), "remove it", None) {
            let reason = error
                .details()
                .last()
                .map_or(error.message(), String::as_str);
            self.warn_of_scratch(folder, &secrets.mask(reason), secrets, reporter);
        }
    }

    pub fn warn_of_scratch(
        &self,
        folder: &str,
        reason: &str,
        secrets: &Secrets,
        reporter: &Reporter,
    ) {
        let command = self.advice(&self.removal(folder), secrets);
        reporter.warn(Rule::LeftOnCluster, || {
            format!("{folder} is left on the cluster ({reason}); remove it later with: {command}")
        });
    }
}
