//! `mr job clean`: removes the history of jobs that have ended.

use serde_json::json;

use crate::base::error::{Cause, Error, Result};
use crate::base::units::count;
use crate::base::way_in;
use crate::cli::context::Cli;
use crate::engine::history::JobFolder;

pub fn clean(cli: &Cli, id: Option<&str>) -> Result<()> {
    let home = &cli.session.home;
    let jobs = match id {
        Some(_) => vec![home.find(id, |_| true)?],
        None => home.jobs(),
    };
    let (ended, kept): (Vec<_>, Vec<_>) = jobs.into_iter().partition(JobFolder::is_disposable);
    if id.is_some()
        && let Some(job) = kept.first()
    {
        // A record that cannot be read has a better error of its own.
        job.record()?;
        let error = Error::new(Cause::Refused, format!("{} has not ended", job.id));
        return Err(error.advise(format!(
            "{} {} ends it",
            way_in::command("job kill"),
            job.id
        )));
    }
    let mut removed = Vec::new();
    for mut job in ended {
        job.remove()?;
        removed.push(job.id);
    }

    let is_unreadable = |job: &&JobFolder| !job.is_live() && job.record().is_err();
    let unreadable = kept.iter().filter(is_unreadable).count();
    let unfinished = kept.len() - unreadable;
    let mut text = format!("removed {}", count(removed.len() as u64, "job"));
    if unfinished > 0 {
        text += &format!(", and kept {unfinished} staged or running");
    }
    if unreadable > 0 {
        text += &format!(", and kept {unreadable} that this release cannot read");
    }
    cli.answer(json!({ "removed": removed }), text);
    Ok(())
}
