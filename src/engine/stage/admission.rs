//! Makes the checks with which a cluster admits or refuses a job.

use crate::base::error::{Cause, Error, Result};
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::engine::step::ChainStep;
use crate::hadoop::config::{Config, keys};

const QUEUE_NAMES: &str = "mapred.queue.names";
const ROOT_QUEUES: &str = "yarn.scheduler.capacity.root.queues";

/// Refuses what a tracker would: an unknown queue, or more memory than the cluster allows.
pub fn check_admission(config: &Config) -> Result<()> {
    check_queue(config)?;
    for phase in Phase::BOTH {
        check_memory(config, phase)?;
    }
    Ok(())
}

fn check_queue(config: &Config) -> Result<()> {
    let queue = config.text(keys::QUEUE, "default")?;
    let leaf = queue.rsplit('.').next().unwrap_or(&queue);
    let queues = config.text(QUEUE_NAMES, &config.text(ROOT_QUEUES, "default")?)?;
    let mut known: Vec<&str> = queues.split(',').collect();
    for (name, entry) in config.entries() {
        if name.starts_with("yarn.scheduler.capacity.") && name.ends_with(".queues") {
            known.extend(entry.value.split(','));
        }
    }
    if known
        .iter()
        .any(|name| name.trim() == queue || name.trim() == leaf)
    {
        return Ok(());
    }
    let error = refusal(config, keys::QUEUE, "is not a queue that the tracker knows");
    Err(error.advise(format!(
        "the queues are {}; {QUEUE_NAMES} lists them",
        show(&queues)
    )))
}

fn check_memory(config: &Config, phase: Phase) -> Result<()> {
    let phase = phase.name();
    let asked = format!("mapreduce.{phase}.memory.mb");
    let limits = [
        format!("mapred.cluster.max.{phase}.memory.mb"),
        format!("mapreduce.jobtracker.max{phase}memory.mb"),
        "yarn.scheduler.maximum-allocation-mb".to_owned(),
    ];
    for limit in limits {
        let Some(allowed @ 1..) = config.number::<i64>(&limit)? else {
            continue;
        };
        if config
            .number::<i64>(&asked)?
            .is_some_and(|megabytes| megabytes > allowed)
        {
            let error = refusal(
                config,
                &asked,
                &format!("is over the {allowed} MB that {limit} allows"),
            );
            return Err(error.advise("ask for less, or ask the cluster's admins for more"));
        }
    }
    Ok(())
}

fn refusal(config: &Config, setting: &str, problem: &str) -> Error {
    Error::new(Cause::Refused, config.wrong(setting, problem).message())
}

/// Warns if the settings name a cluster, since the job runs here all the same. Returns its name.
pub fn warn_of_named_cluster(step: &ChainStep) -> Result<Option<String>> {
    // Where `mr` stands in for Hadoop, a cluster's settings are to be expected.
    if step.namespace().bare_is_hdfs {
        return Ok(None);
    }
    for setting in [keys::TRACKER, keys::FRAMEWORK] {
        if let Some(cluster) = step.config().get(setting)?
            && cluster != "local"
        {
            let message = format!(
                "the settings name a cluster ({}), but the job runs here; mr submit sends it there",
                show(&cluster)
            );
            step.reporter.warn_each(Rule::IgnoredSetting, message);
            return Ok(Some(cluster));
        }
    }
    Ok(None)
}
