//! The command line. Only this module prints or exits.
//!
//! `parse` reads the words with the help of `grammar` and `options`. Each verb is a function in
//! `verbs` that takes the `context` and returns an exit code, and `hadoop` holds Hadoop's own
//! spellings. `script` starts a command with `mr` as its Hadoop, and `checking` puts a check
//! before each job of a driver. Text reaches the terminal through `console`, and a job's bytes
//! through `data_out`.

mod binary;
mod checking;
mod console;
mod context;
mod data_out;
mod entrance;
mod findings;
mod grammar;
mod hadoop;
mod launch;
mod manual;
mod mending;
mod options;
mod parse;
mod progress;
mod render;
mod route;
mod script;
mod staging_lesson;
mod verbs;

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use signal_hook::consts::SIGINT;
use signal_hook::low_level::emulate_default_handler;

pub use self::binary::Binary;
use self::console::Console;
use self::context::{Cli, SIGNAL_EXIT_BASE};
use self::grammar::Verb;
use self::options::SharedOptions;
use self::script::ScriptContext;
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::memory::Resources;
use crate::base::shell_quote::shell_words;
use crate::base::{os_text, parallel};
use crate::engine::history::Home;
use crate::engine::{Program, Session};
use crate::hadoop::config::Secrets;
use crate::tools::fs_shell;

/// Like [`main!`](macro@crate::main), for a binary that does not tell its version.
pub fn main(programs: impl IntoIterator<Item = Program>) -> ExitCode {
    main_with(programs, std::env::args_os())
}

/// Like [`main`](fn@main), for a command line of your own. Its first word is the program's name.
pub fn main_with(
    programs: impl IntoIterator<Item = Program>,
    words: impl IntoIterator<Item: Into<OsString>>,
) -> ExitCode {
    run_words(None, programs, words)
}

impl Binary {
    /// Runs the process's command line, with `programs` as the jobs that it can name.
    pub fn main(self, programs: impl IntoIterator<Item = Program>) -> ExitCode {
        run_words(Some(self), programs, std::env::args_os())
    }
}

fn run_words(
    binary: Option<Binary>,
    programs: impl IntoIterator<Item = Program>,
    words: impl IntoIterator<Item: Into<OsString>>,
) -> ExitCode {
    let programs: Vec<Program> = programs.into_iter().collect();
    let words: Vec<String> = words
        .into_iter()
        .map(|word| os_text::to_text(word.into()))
        .collect();
    let console = Arc::new(Console::new(Secrets::of_words(&words)));
    let cancel = Cancel::default();
    let outcome = parallel::guarded(|| {
        let code = execute(binary, &programs, &words, &console, &cancel)?;
        console.check_written()?;
        Ok(code)
    });
    let code = outcome.unwrap_or_else(|error| console.fail(&error));
    // A shell goes on with its next command after Ctrl-C, unless this one dies of the signal.
    if code != 0 && cancel.signal() == Some(SIGINT as usize) && ScriptContext::is_present() {
        let _ = emulate_default_handler(SIGINT);
    }
    match cancel.signal() {
        Some(signal) if code != 0 => ExitCode::from(SIGNAL_EXIT_BASE + signal as u8),
        _ => ExitCode::from(code),
    }
}

/// Does what the words ask for, and returns the exit code.
fn execute(
    binary: Option<Binary>,
    programs: &[Program],
    words: &[String],
    console: &Arc<Console>,
    cancel: &Cancel,
) -> Result<u8> {
    let typed_name = words.first().map_or("mr", String::as_str);
    let arguments = words.get(1..).unwrap_or_default();
    let file_name = typed_name.rsplit('/').next().unwrap_or(typed_name);
    let stands_in = fs_shell::NAMES.contains(&file_name);
    let name = if stands_in || file_name == "mr" {
        "mr"
    } else {
        typed_name
    };
    let script = ScriptContext::from_environment()?;
    let context_with = |mut options: SharedOptions| {
        if let Some(script) = &script {
            options.inherit(&script.options);
        }
        let listener = Arc::clone(console);
        let session = Session {
            name: shell_words([name]),
            programs,
            home: locate_home(script.as_ref()),
            reporter: Reporter::new(move |event| listener.show(event)),
            cancel: cancel.clone(),
            resources: Resources::new(options.threads, options.memory),
            scratch: options.scratch.clone(),
        };
        Cli {
            session,
            options,
            console,
            script: script.as_ref(),
        }
    };
    if stands_in {
        let cli = context_with(entrance::options_from_variable()?);
        entrance::as_hadoop(&cli.session, typed_name).enter();
        return hadoop::stand_in(&cli, typed_name, arguments);
    }
    let command = binary::adopt(grammar::command(), binary, file_name, programs);
    let Some(parsed) = parse::parse(command, typed_name, arguments, console)? else {
        return Ok(0);
    };
    let cli = context_with(parsed.options);
    entrance::through_verb(&cli.session, &parsed.verb_name, parsed.option_place).enter();
    dispatch(&cli, parsed.verb)
}

/// The jobs of a checked script stay out of the user's history.
fn locate_home(script: Option<&ScriptContext>) -> Home {
    let home = Home::locate();
    match script.and_then(|script| script.history.clone()) {
        Some(folder) => home.with_history(folder),
        None => home,
    }
}

fn dispatch(cli: &Cli, verb: Verb) -> Result<u8> {
    match verb {
        Verb::Run { job } => verbs::run::run(cli, job),
        Verb::Stage { job } => verbs::stage::stage(cli, job),
        Verb::Splits(args) => verbs::splits::splits(cli, &args),
        Verb::Job { action } => verbs::job::job(cli, action),
        Verb::Check(args) => verbs::check::check(cli, &args),
        Verb::Replay(args) => verbs::replay::replay(cli, &args),
        Verb::Trace(args) => verbs::trace::trace(cli, &args),
        Verb::Submit(args) => verbs::submit::submit(cli, &args),
        Verb::Serve { role, step, words } => verbs::serve::serve(cli, &role, step, &words),
        Verb::Cat { paths } => verbs::cat::cat(cli, &paths),
        Verb::Diff(args) => verbs::diff::diff(cli, &args),
        Verb::Classpath => verbs::java::classpath(cli),
        Verb::Jar { job } => hadoop::jar(cli, &job),
        Verb::Streaming { job } => hadoop::streaming(cli, &job),
        Verb::Fs { job } => hadoop::fs(cli, &job, None),
        Verb::HadoopHome { folder, standalone } => hadoop::hadoop_home(cli, &folder, standalone),
        Verb::Completions { shell } => manual::print_completions(shell, &cli.session.name),
        Verb::Man { folder } => manual::write_man_pages(&folder),
    }
}
