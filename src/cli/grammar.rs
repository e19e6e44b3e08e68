//! The verbs and their help texts, as clap reads them.

use std::path::PathBuf;

use clap::{Command, CommandFactory, Parser, Subcommand};

use super::options::{SharedOptions, parse_path, verbs_taking};
use super::verbs::check::CheckArgs;
use super::verbs::diff::DiffArgs;
use super::verbs::job::JobAction;
use super::verbs::replay::ReplayArgs;
use super::verbs::splits::SplitsArgs;
use super::verbs::submit::SubmitArgs;
use super::verbs::trace::TraceArgs;

/// Runs Hadoop MapReduce jobs on this machine, with Hadoop's splits, part files and counters.
///
/// A job is a name, then Hadoop's generic options (-D, -conf, -files, -archives), then the job's
/// own arguments. `mr COMMAND --help` lists the options of a command.
#[derive(Parser)]
#[command(
    name = "mr",
    version,
    args_override_self = true,
    max_term_width = 100,
    after_help = "Example:\n  mr run wordcount in out"
)]
pub struct CommandLine {
    #[command(subcommand)]
    pub verb: Verb,
}

const CHECK_HELP: &str = "\
Each job of a Java program or a script is checked and then really run. What the jobs, hadoop fs and \
Hadoop's file system write goes to a scratch layer that is thrown away. But the driver's own code \
does run: its shell commands and java.io calls touch real files, and do not see the scratch layer.

Examples:
  mr check streaming -files map.py,reduce.py -input in -output out -mapper map.py -reducer reduce.py
  mr check WordCount.java in out
  mr check script ./pipeline.sh
  mr check script python most_used_word.py -r hadoop books/";

/// What the user asks for. A field named `job` holds words that follow Hadoop's rules.
#[derive(Subcommand)]
pub enum Verb {
    /// Run a job here. With no job, list the jobs
    #[command(
        after_help = "Examples:\n  mr run wordcount -D mapreduce.job.reduces=2 in out\n  mr run WordCount.java in out\n  mr run --overwrite wc.jar WordCount in out\n  mr run script ./pipeline.sh"
    )]
    Run {
        /// The job's name, generic options and arguments. After a jar or .java files, every word is
        /// the program's. `script COMMAND` runs any command, with mr standing in for hadoop
        job: Vec<String>,
    },
    /// Find what would break a job, or change its answer, on a cluster
    #[command(
        after_help = CHECK_HELP
    )]
    Check(CheckArgs),
    /// Run one task of a past job again, alone
    #[command(after_help = "Example:\n  mr replay m_000002 --bisect\n  mr replay --bisect --debug")]
    Replay(ReplayArgs),
    /// Show a past job from its input lines to its output lines, or follow one of its keys
    #[command(
        after_help = "Examples:\n  mr trace\n  mr trace --html shuffle.html\n  mr trace apple"
    )]
    Trace(TraceArgs),
    /// Stage a job without running it, and explain each step of submission
    #[command(after_help = "Example:\n  mr stage wordcount in out\n  mr job start")]
    Stage {
        /// The job's name, generic options and arguments
        job: Vec<String>,
    },
    /// Show how input is cut into splits, and why
    #[command(
        after_help = "Examples:\n  mr splits in --records\n  mr splits wordcount in out\n  mr splits --size 1T --size big.gz=300M --block-size 128M"
    )]
    Splits(SplitsArgs),
    /// Look at, start, stop or clear past, staged and running jobs
    #[command(after_help = "Example:\n  mr job show")]
    Job {
        #[command(subcommand)]
        action: Option<JobAction>,
    },
    /// Print files or output folders as text, whatever their compression or format
    #[command(after_help = "Example:\n  mr cat out")]
    Cat {
        /// Files, folders or patterns. Before them, -libjars LIST names jars with your own classes
        #[arg(required = true, value_name = "PATH", allow_hyphen_values = true)]
        paths: Vec<String>,
    },
    /// Compare two outputs, whatever their parts, compression and line order
    #[command(
        after_help = "Exits with 0 if they are equal, 1 if they differ, and 2 after any trouble.\n\nExamples:\n  mr diff expected.txt out\n  mr diff --tolerance 1e-6 out from-cluster"
    )]
    Diff(DiffArgs),
    /// Print the class path to compile a Java job against
    #[command(after_help = "Example:\n  javac -cp \"$(mr classpath)\" WordCount.java")]
    Classpath,
    /// Run a job on a cluster, through your own Hadoop client
    #[command(after_help = "Example:\n  mr submit --upload --fetch wordcount in out")]
    Submit(SubmitArgs),
    /// As `hadoop jar`. Paths are in a private HDFS
    #[command(after_help = "Example:\n  mr jar hadoop-mapreduce-examples.jar wordcount in out")]
    Jar {
        /// The jar and its arguments. Hadoop's streaming and examples jars need not exist
        job: Vec<String>,
    },
    /// As `mapred streaming`. Paths are in a private HDFS
    #[command(after_help = "Example:\n  mr streaming -input in -output out -mapper cat")]
    Streaming {
        /// Streaming's options
        job: Vec<String>,
    },
    /// As `hadoop fs`, in a private HDFS. `mr fs -help` lists the commands
    #[command(after_help = "Example:\n  mr fs -put text in")]
    Fs {
        /// The command and its arguments
        #[arg(value_name = "COMMAND")]
        job: Vec<String>,
    },
    /// Lay out a HADOOP_HOME in which mr stands in for hadoop, mapred, hdfs and yarn
    #[command(after_help = "Example:\n  eval \"$(mr hadoop-home ~/hadoop)\"")]
    HadoopHome {
        /// A new folder
        #[arg(value_parser = parse_path)]
        folder: PathBuf,
        /// Make paths mean this machine's own files, as Hadoop's standalone mode does
        #[arg(long)]
        standalone: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(mr completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the man pages
    #[command(after_help = "Example:\n  mr man ~/.local/share/man/man1")]
    Man {
        /// The folder for them
        #[arg(value_parser = parse_path)]
        folder: PathBuf,
    },
    /// Be one task of a submitted job, on a cluster's node
    #[command(hide = true)]
    Serve {
        #[arg(value_parser = ["map", "reduce"])]
        role: String,
        step: usize,
        words: Vec<String>,
    },
}

/// The whole grammar, in which each verb lists the shared options that it takes.
pub fn command() -> Command {
    CommandLine::command().mut_subcommands(|verb| {
        let name = verb.get_name().to_owned();
        let verb = verb.mut_subcommands(|action| {
            let full_name = format!("{name} {}", action.get_name());
            with_shared_options(action, &full_name)
        });
        with_shared_options(verb, &name)
    })
}

fn with_shared_options(mut verb: Command, name: &str) -> Command {
    for option in SharedOptions::command().get_arguments() {
        let long_name = option.get_long().unwrap_or_default();
        if verbs_taking(long_name).contains(&name) {
            verb = verb.arg(option.clone().help_heading("Shared options"));
        }
    }
    verb
}
