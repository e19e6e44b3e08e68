//! The grammar of the command line.
//!
//! A job's words follow Hadoop's rules, not clap's. So our own long options are first lifted out from among them,
//! and the rest are handed to the verb as they are.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::console::Console;
use crate::base::error::{At, Error, Result};
use crate::base::memory::{MAX_THREADS, MIN_MEMORY};
use crate::base::units;
use crate::hadoop::storage::{IfExists, write_file};

/// Runs Hadoop MapReduce jobs on this machine, with Hadoop's splits, part files and counters.
///
/// A job is a name, then Hadoop's generic options (-D, -conf, -files, -archives), then the job's own arguments.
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
    verb: Verb,
    #[command(flatten)]
    options: Options,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// Threads, and streaming children at once [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = threads)]
    pub threads: Option<usize>,
    /// The memory budget [default: a quarter of the machine's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = memory)]
    pub memory: Option<usize>,
    /// The maps hint, as a cluster would take it
    #[arg(long, global = true, value_name = "N")]
    pub maps: Option<u64>,
    /// The number of reducers
    #[arg(long, global = true, value_name = "N")]
    pub reducers: Option<u32>,
    /// The block size [default: 32M, or 128M with --cluster]
    #[arg(long, global = true, value_name = "SIZE", value_parser = positive_size)]
    pub block_size: Option<u64>,
    /// Split as a default cluster does: a hint of 2, and 128M blocks
    #[arg(long, global = true)]
    pub cluster: bool,
    /// Replace an earlier job's output once the new job has succeeded
    #[arg(long, global = true)]
    pub overwrite: bool,
    /// Let the output appear before it has reached the disk: faster, but a power cut may lose it
    #[arg(long, global = true)]
    pub no_sync: bool,
    /// Run tasks in a folder that holds only the shipped files
    #[arg(long, global = true)]
    pub isolate: bool,
    /// Where spills go [default: under MR_HOME]
    #[arg(long, global = true, value_name = "DIR", value_parser = path)]
    pub scratch: Option<PathBuf>,
    /// Print only warnings and errors
    #[arg(long, global = true)]
    pub quiet: bool,
    /// Tell each step of submission, and every counter
    #[arg(long, global = true)]
    pub verbose: bool,
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Verb {
    /// Run a job here. With no job, list the jobs
    #[command(after_help = "Example:\n  mr run wordcount -D mapreduce.job.reduces=2 in out")]
    Run {
        /// The job's name, generic options and arguments
        job: Vec<String>,
    },
    /// Find what would break a job, or change its answer, on a cluster
    #[command(
        after_help = "Example:\n  mr check streaming -files map.py,reduce.py -input in -output out -mapper map.py -reducer reduce.py"
    )]
    Check(super::check::CheckArgs),
    /// Run one task of a past job again, alone
    #[command(after_help = "Example:\n  mr replay m_000002 --bisect")]
    Replay(super::replay::ReplayArgs),
    /// Follow one key of a past job from its maps to its output
    #[command(after_help = "Example:\n  mr trace apple")]
    Trace(super::replay::TraceArgs),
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
    Splits(super::splits::SplitsArgs),
    /// Look at, start, stop or clear past, staged and running jobs
    #[command(after_help = "Example:\n  mr job show")]
    Job {
        #[command(subcommand)]
        action: Option<super::job::Action>,
    },
    /// Print files or output folders as text, whatever their compression or format
    #[command(after_help = "Example:\n  mr cat out")]
    Cat {
        /// Files, folders or patterns
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<String>,
    },
    /// Run a job on a cluster, through your own Hadoop client
    #[command(after_help = "Example:\n  mr submit --upload --fetch wordcount in out")]
    Submit(super::submit::SubmitArgs),
    /// As `hadoop jar`, for the streaming and examples jars. Paths are in a private HDFS
    #[command(after_help = "Example:\n  mr jar hadoop-mapreduce-examples.jar wordcount in out")]
    Jar {
        /// The jar, which need not exist, and its arguments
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
        #[arg(value_parser = path)]
        folder: PathBuf,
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
        #[arg(value_parser = path)]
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

pub fn path(text: &str) -> Result<PathBuf, String> {
    if text.is_empty() {
        return Err("a path cannot be empty".into());
    }
    Ok(crate::base::os_text::to_os(text).into())
}

fn threads(text: &str) -> Result<usize, String> {
    let allowed = |threads: &usize| (1..=MAX_THREADS).contains(threads);
    text.parse()
        .ok()
        .filter(allowed)
        .ok_or(format!("write a number from 1 to {MAX_THREADS}"))
}

fn memory(text: &str) -> Result<usize, String> {
    Some(units::parse_size(text)? as usize)
        .filter(|size| *size >= MIN_MEMORY)
        .ok_or("the least is 1M".into())
}

pub fn positive_size(text: &str) -> Result<u64, String> {
    Some(units::parse_size(text)?)
        .filter(|size| *size > 0)
        .ok_or("the least is 1 byte".into())
}

pub fn completions(shell: clap_complete::Shell, program: &str) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut CommandLine::command(),
        program.rsplit('/').next().unwrap_or(program),
        &mut script,
    );
    script
}

pub fn write_man_pages(folder: &std::path::Path) -> Result<()> {
    std::fs::create_dir_all(folder).at("write to", folder)?;
    let mut command = CommandLine::command().disable_help_subcommand(true);
    command.build();
    write_man_page_tree(&command, folder)
}

fn write_man_page_tree(command: &clap::Command, folder: &std::path::Path) -> Result<()> {
    for verb in command.get_subcommands().filter(|verb| !verb.is_hide_set()) {
        write_man_page_tree(verb, folder)?;
    }
    let page = clap_mangen::Man::new(command.clone());
    let path = folder.join(page.get_filename());
    write_file(&path, IfExists::Overwrite, |file| page.render(file)).at("write", &path)
}

/// Puts a verb's own options first, then `--`, then the job's words.
fn lift_options(command: &clap::Command, words: &[OsString]) -> Vec<OsString> {
    let (mut ours, mut job) = (Vec::new(), Vec::new());
    let mut verb: Option<&clap::Command> = None;
    let mut rest = words.iter().cloned();
    ours.extend(rest.next());
    while let Some(word) = rest.next() {
        let text = word.to_string_lossy().into_owned();
        let name = text
            .strip_prefix("--")
            .map(|name| name.split('=').next().unwrap_or(name));
        let mut options = command
            .get_arguments()
            .chain(verb.into_iter().flat_map(clap::Command::get_arguments));
        match options.find(|option| name.is_some() && option.get_long() == name) {
            Some(option) => {
                ours.push(word);
                ours.extend(
                    (option.get_action().takes_values() && !text.contains('='))
                        .then(|| rest.next())
                        .flatten(),
                );
            }
            None if verb.is_none() => {
                let takes_job = |verb: &&clap::Command| {
                    verb.get_positionals()
                        .any(|positional| positional.get_id() == "job")
                };
                verb = command.find_subcommand(&word).filter(takes_job);
                ours.push(word);
                if verb.is_none() {
                    return ours.into_iter().chain(rest).collect();
                }
            }
            // After one of its commands, `--` belongs to `fs`.
            None if text == "--"
                && !job.is_empty()
                && verb.is_some_and(|verb| verb.get_name() == "fs") =>
            {
                job.push(word);
                job.extend(rest.by_ref());
            }
            None if text == "--" => job.extend(rest.by_ref()),
            None if job.is_empty() && matches!(&*text, "--help" | "-h") => ours.push(word),
            None => job.push(word),
        }
    }
    ours.into_iter()
        .chain(verb.map(|_| "--".into()))
        .chain(job)
        .collect()
}

/// `None` if help or the version was asked for, and has been printed.
pub fn parse(words: &[OsString], console: &Console) -> Result<Option<(Options, Verb)>> {
    let command = CommandLine::command();
    let words = lift_options(&command, words);
    let json = words
        .iter()
        .take_while(|word| *word != "--")
        .any(|word| word == "--json");
    console.configure(&Options {
        json,
        ..Options::default()
    });
    match command
        .try_get_matches_from(words)
        .and_then(|matches| CommandLine::from_arg_matches(&matches))
    {
        Ok(CommandLine { options, verb }) => {
            console.configure(&options);
            Ok(Some((options, verb)))
        }
        Err(help) if !help.use_stderr() => Ok(help.print().ok().and(None)),
        Err(error) => {
            let text = error.to_string();
            let mut lines = text
                .trim_start_matches("error: ")
                .lines()
                .filter(|line| !line.is_empty());
            let first = match error.kind() {
                clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
                    "no command is given"
                }
                _ => lines.next().unwrap_or_default(),
            };
            Err(lines.fold(Error::usage(first), Error::detail))
        }
    }
}
