//! `mr job`: looks at, starts, stops and clears the jobs in the history.

mod clean;
pub mod kill;
mod list;
mod logs;
mod show;
mod start;

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use crate::base::error::Result;
use crate::base::text::show_path;
use crate::cli::context::Cli;
use crate::cli::options::parse_path;
use crate::tools::html;
use crate::tools::report::{self, JobView};

/// What `mr job` is asked to do.
#[derive(Subcommand)]
pub enum JobAction {
    /// List the jobs, newest last
    #[command(after_help = "Example:\n  mr job list --json")]
    List,
    /// Show a job's state, settings, counters and tasks
    #[command(after_help = "Example:\n  mr job show --verbose")]
    Show {
        /// The job [default: the newest]
        id: Option<String>,
    },
    /// Print what a job's tasks wrote to stderr
    #[command(after_help = "Example:\n  mr job logs m_000002")]
    Logs {
        /// The job [default: the newest], and one task [default: all]
        #[arg(num_args = 0..=2, value_name = "[JOB_ID] [TASK]")]
        words: Vec<String>,
    },
    /// Write a page about a job
    #[command(after_help = "Example:\n  mr job report --html report.html")]
    Report {
        /// The job [default: the newest]
        id: Option<String>,
        /// Where to write it [default: JOB_ID.html]
        #[arg(long, value_name = "FILE", value_parser = parse_path)]
        html: Option<PathBuf>,
    },
    /// Run a staged job
    #[command(after_help = "Example:\n  mr job start")]
    Start {
        /// The job [default: the newest that is staged]
        id: Option<String>,
    },
    /// Stop a running job, or give up a staged one
    #[command(after_help = "Example:\n  mr job kill")]
    Kill {
        /// The job [default: the newest that is running]
        id: Option<String>,
    },
    /// Remove the history of jobs that have ended. Their output stays
    #[command(after_help = "Example:\n  mr job clean")]
    Clean {
        /// One job [default: all that have ended]
        id: Option<String>,
    },
}

pub fn job(cli: &Cli, action: Option<JobAction>) -> Result<u8> {
    match action.unwrap_or(JobAction::List) {
        JobAction::List => list::list(cli),
        JobAction::Show { id } => show::show(cli, &load_view(cli, id.as_deref())?),
        JobAction::Logs { words } => logs::logs(cli, &words)?,
        JobAction::Report { id, html } => write_report(cli, id.as_deref(), html)?,
        JobAction::Start { id } => return start::start(cli, id.as_deref()),
        JobAction::Kill { id } => kill::kill(cli, id.as_deref())?,
        JobAction::Clean { id } => clean::clean(cli, id.as_deref())?,
    }
    Ok(0)
}

fn load_view(cli: &Cli, id: Option<&str>) -> Result<JobView> {
    let folder = cli.session.home.find(id, |_| true)?;
    JobView::load(&cli.session.home, &folder)
}

fn write_report(cli: &Cli, id: Option<&str>, path: Option<PathBuf>) -> Result<()> {
    let view = load_view(cli, id)?;
    let path = path.unwrap_or_else(|| format!("{}.html", view.record.id).into());
    html::save(&path, &report::page(&view)?)?;
    let document = json!({ "job": view.record.id, "page": path.to_string_lossy() });
    cli.answer(document, show_path(&path));
    Ok(())
}
