//! The name and version under which a user's own binary shows itself.

use clap::Command;

use crate::engine::Program;

const UNKNOWN_VERSION: &str = concat!("(built with mr ", env!("CARGO_PKG_VERSION"), ")");

/// What `--version` and `--help` say. [`main!`](macro@crate::main) takes both from Cargo.
#[derive(Clone, Copy)]
pub struct Binary {
    /// The binary's name.
    pub name: &'static str,
    /// Its package's version.
    pub version: &'static str,
}

/// Runs the process's command line, with these programs as the jobs that it can name.
///
/// It returns the exit code. The binary shows the name and version that it has in `Cargo.toml`.
#[macro_export]
macro_rules! main {
    ($programs:expr $(,)?) => {
        $crate::Binary {
            name: option_env!("CARGO_BIN_NAME").unwrap_or(env!("CARGO_PKG_NAME")),
            version: env!("CARGO_PKG_VERSION"),
        }
        .main($programs)
    };
}

/// Makes the help speak of this binary and its jobs.
pub fn adopt(
    command: Command,
    binary: Option<Binary>,
    file_name: &str,
    programs: &[Program],
) -> Command {
    let name = binary.map_or(file_name, |binary| binary.name);
    if name == command.get_name() {
        return command;
    }
    let mut jobs = "Jobs:".to_owned();
    for job in programs {
        jobs += &format!(
            "\n  {name} run {} {}\n      {}",
            job.name, job.usage, job.about
        );
    }
    command
        .display_name(name)
        .version(binary.map_or(UNKNOWN_VERSION, |binary| binary.version))
        .about("Runs, checks and debugs the MapReduce jobs below")
        .long_about(None)
        .after_help(jobs)
}
