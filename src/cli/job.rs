//! `mr job`: the history.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Subcommand;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::Cli;
use super::console::STRONG;
use super::run::{counter_lines, job_document};
use crate::base::error::{At, Cause, Error, Result};
use crate::base::id::{Phase, TaskId};
use crate::base::text::{show, show_path};
use crate::base::units;
use crate::base::units::{count, grouped};
use crate::engine::history::{JobFolder, JobRecord, State, now};
use crate::tools::report;
use crate::tools::report::JobView;

const LISTED_TASKS: usize = 20;
const MAX_WAIT_FOR_STOP: Duration = Duration::from_secs(60);

#[derive(Subcommand)]
pub enum Action {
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
        #[arg(long, value_name = "FILE", value_parser = super::args::path)]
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

/// Asks the process of a running job to stop, and waits for it.
fn stop_process(folder: &JobFolder, record: &JobRecord) -> Result<()> {
    if record.host != crate::hadoop::storage::host_name() {
        let message = format!("{} runs on {}", record.id, show(&record.host));
        return Err(Error::new(Cause::Refused, message).advise("kill it there"));
    }
    // The lock proves that the process is still the job's.
    if let Some(pid) = Pid::from_raw(record.pid as i32)
        && folder.is_live()
    {
        kill_process(pid, Signal::TERM).at("signal the process of", record.id.to_string())?;
    }
    let start = Instant::now();
    while folder.is_live() {
        if start.elapsed() > MAX_WAIT_FOR_STOP {
            let message = format!("{} was asked to stop, and still runs", record.id);
            return Err(
                Error::new(Cause::Refused, message).advise("mr job list shows when it has ended")
            );
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(())
}

impl Cli<'_> {
    pub(super) fn job(&self, action: Option<Action>) -> Result<u8> {
        let home = &self.session.home;
        match action.unwrap_or(Action::List) {
            Action::List => self.list_jobs(),
            Action::Show { id } => {
                self.show_job(&JobView::load(&home.find(id.as_deref(), |_| true)?)?)
            }
            Action::Logs { words } => self.print_logs(&words)?,
            Action::Report { id, html } => {
                let view = JobView::load(&home.find(id.as_deref(), |_| true)?)?;
                let path = html.unwrap_or_else(|| format!("{}.html", view.record.id).into());
                crate::tools::html::save(&path, &report::page(&view)?)?;
                self.answer(
                    json!({ "job": view.record.id, "page": path.to_string_lossy() }),
                    show_path(&path),
                );
            }
            Action::Start { id } => return self.start(id.as_deref()),
            Action::Kill { id } => self.kill_named(id.as_deref())?,
            Action::Clean { id } => self.clean(id.as_deref())?,
        }
        Ok(0)
    }

    fn answer(&self, document: serde_json::Value, text: String) {
        if self.options.json {
            self.console.document(document)
        } else {
            self.console.out(text)
        }
    }

    fn list_jobs(&self) {
        let records: Vec<_> = self
            .session
            .home
            .jobs()
            .iter()
            .filter_map(|folder| folder.record().ok())
            .collect();
        let row = |cells: [&str; 6]| {
            format!(
                "{:<22}{:<10}{:<17}{:>9}{:>7}  {}",
                cells[0], cells[1], cells[2], cells[3], cells[4], cells[5]
            )
        };
        let rows = records.iter().map(|record| {
            let (time, name) = (
                record.seconds().map(units::duration).unwrap_or_default(),
                show(&record.name),
            );
            row([
                &record.id.to_string(),
                &record.state.name(),
                &report::local_time(record.submitted)[..16],
                &time,
                &grouped(record.maps as u64),
                &name,
            ])
        });
        let lines: Vec<_> = [row(["JOB", "STATE", "SUBMITTED", "TIME", "MAPS", "NAME"])]
            .into_iter()
            .chain(rows)
            .collect();
        self.answer(
            json!({ "jobs": records.iter().map(job_document).collect::<Vec<_>>() }),
            lines.join("\n"),
        );
    }

    fn show_job(&self, view: &JobView) {
        let (record, all) = (&view.record, self.options.verbose);
        if self.options.json {
            let mut document = json!(record);
            (document["job"], document["settings"]) = (json!(record.id), json!(view.settings));
            return self.console.document(document);
        }
        self.console.out_labelled(
            STRONG,
            &record.id.to_string(),
            format!(" {}", record.state.name()),
        );
        view.facts()
            .iter()
            .for_each(|(name, value)| self.console.out(format!("  {name:<10} {value}")));
        let section = |title: &str, lines: Vec<String>| {
            if !lines.is_empty() {
                self.console.out_labelled(
                    STRONG,
                    &format!("\n{title}"),
                    format!("\n{}", lines.join("\n")),
                );
            }
        };
        let settings = view
            .settings
            .iter()
            .filter(|setting| all || setting.is_users);
        section(
            "Settings",
            settings
                .map(|setting| {
                    format!(
                        "  {} = {}  ({})",
                        setting.name, setting.value, setting.origin
                    )
                })
                .collect(),
        );
        section("Counters", counter_lines(&record.statistics.counters, true));
        let tasks = &record.statistics.tasks;
        let is_listed =
            |id: &TaskId| all || id.number < LISTED_TASKS / 2 || tasks.len() <= LISTED_TASKS;
        let mut rows: Vec<_> = tasks
            .iter()
            .filter(|task| is_listed(&task.id))
            .map(|task| {
                let time = if task.attempts == 0 {
                    "not run".to_owned()
                } else {
                    units::duration((task.end - task.start) as f64 / 1e6)
                };
                format!(
                    "  {}{time:>10}{:>13} in{:>13} out  {}",
                    task.id,
                    grouped(task.tally.records_in),
                    grouped(task.tally.records_out),
                    view.input_of(task)
                )
            })
            .collect();
        rows.extend((rows.len() < tasks.len()).then(|| {
            format!(
                "  and {} more; --verbose lists them, and every setting",
                grouped((tasks.len() - rows.len()) as u64)
            )
        }));
        section("Tasks", rows);
        section(
            "Warnings",
            record
                .warnings
                .iter()
                .map(|warning| format!("  {}", warning.message))
                .collect(),
        );
        let failure = record.error.iter().flat_map(|error| {
            [error.to_string()]
                .into_iter()
                .chain(error.details().iter().chain(error.next_steps()).cloned())
        });
        section("Failure", failure.map(|line| format!("  {line}")).collect());
    }

    fn print_logs(&self, words: &[String]) -> Result<()> {
        let (task, job) = match words
            .split_last()
            .and_then(|(last, rest)| Some((TaskId::parse(last)?, rest)))
        {
            Some((task, rest)) => (Some(task), rest.first()),
            None if words.len() > 1 => {
                return Err(Error::usage(format!("{} is not a task", show(&words[1])))
                    .advise("write m_000002, m2 or r0"));
            }
            None => (None, words.first()),
        };
        let folder = self.session.home.find(job.map(String::as_str), |_| true)?;
        if let Some(task) = task {
            let record = folder.record()?;
            if task.number
                >= if task.phase == Phase::Map {
                    record.maps
                } else {
                    record.reducers
                }
            {
                let message = format!("{} has no task {task}", folder.id);
                return Err(Error::usage(message).advise("mr job show lists the tasks"));
            }
        }
        let logs: Vec<_> = folder
            .logged_tasks()
            .into_iter()
            .filter(|logged| task.is_none_or(|task| task == *logged))
            .map(|task| (task, folder.log(task)))
            .collect();
        if self.options.json {
            self.console.document(
                json!({ "job": folder.id, "logs": logs.into_iter().collect::<std::collections::BTreeMap<_, _>>() }),
            );
            return Ok(());
        } else if logs.is_empty() {
            let who = task.map_or("the tasks".to_owned(), |task| format!("task {task}"));
            self.console
                .err(format!("{who} of {} wrote nothing to stderr", folder.id));
        }
        for (id, log) in logs {
            self.console.out_labelled(
                STRONG,
                &if task.is_none() {
                    format!("== {id}\n")
                } else {
                    String::new()
                },
                log.trim_end_matches('\n'),
            );
        }
        Ok(())
    }

    fn kill_named(&self, id: Option<&str>) -> Result<()> {
        let may_run = |record: &JobRecord| matches!(record.state, State::Running | State::Detached);
        let folder = match self.session.home.find(id, may_run) {
            Err(_) if id.is_none() => {
                return Err(Error::new(Cause::Refused, "no job is running")
                    .advise("to give up a staged one, name it"));
            }
            found => found?,
        };
        let record = self.kill(folder)?;
        let text = match record.state {
            State::Killed => format!("{} is now killed", record.id),
            other => format!("{} has already {}", record.id, other.name()),
        };
        self.answer(job_document(&record), text);
        Ok(())
    }

    /// Returns the job's record once it has ended, which need not be by this kill. Fails if it may still run.
    pub(super) fn kill(&self, mut folder: JobFolder) -> Result<JobRecord> {
        let record = folder.record()?;
        if record.state == State::Running {
            stop_process(&folder, &record)?;
        } else if record.state == State::Staged
            && folder.claim()
            && folder.record()?.state == State::Staged
        {
            folder.save(&JobRecord {
                state: State::Killed,
                finished: Some(now()),
                ..record
            })?;
        }
        if folder.record()?.state == State::Detached {
            crate::tools::cluster::kill_detached(&folder, &self.session.reporter)?;
        }
        folder.record()
    }

    fn clean(&self, id: Option<&str>) -> Result<()> {
        let home = &self.session.home;
        let jobs = if id.is_some() {
            vec![home.find(id, |_| true)?]
        } else {
            home.jobs()
        };
        let (ended, kept): (Vec<_>, Vec<_>) = jobs.into_iter().partition(JobFolder::is_disposable);
        if let Some(job) = kept.first().filter(|_| id.is_some()) {
            job.record()?;
            return Err(
                Error::new(Cause::Refused, format!("{} has not ended", job.id))
                    .advise(format!("mr job kill {} ends it", job.id)),
            );
        }
        let removed = ended
            .into_iter()
            .map(|mut job| job.remove().map(|()| job.id))
            .collect::<Result<Vec<_>>>()?;
        let unreadable = kept
            .iter()
            .filter(|job| !job.is_live() && job.record().is_err())
            .count();
        let rest: String = [
            (kept.len() - unreadable, "staged or running"),
            (unreadable, "that this release cannot read"),
        ]
        .into_iter()
        .filter(|(number, _)| *number > 0)
        .map(|(number, why)| format!(", and kept {number} {why}"))
        .collect();
        self.answer(
            json!({ "removed": removed }),
            format!("removed {}{rest}", count(removed.len() as u64, "job")),
        );
        Ok(())
    }
}
