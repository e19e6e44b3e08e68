//! A past job as people see it, in `mr job show` and on its page. Secrets are masked as it is loaded.

mod page;

use serde::Serialize;

pub use page::page;

use crate::base::error::Result;
use crate::base::id::{Phase, TaskId};
use crate::base::text::{show, show_path};
use crate::base::units;
use crate::base::units::count;
use crate::engine::history::{JobFolder, JobRecord, TaskReport};
use crate::engine::read_stored;
use crate::engine::stage::split_files;
use crate::hadoop::config::BY_COMMAND_LINE;
use crate::mapreduce::split::Split;

#[derive(Serialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub origin: String,
    #[serde(skip)]
    pub is_users: bool,
}

pub struct JobView {
    pub record: JobRecord,
    pub settings: Vec<Setting>,
    pub splits: Vec<Split>,
    /// The stderr of the task that failed, and of the first others that wrote any.
    pub logs: Vec<(TaskId, String)>,
}

/// `2027-01-02 08:15:30`, from milliseconds since 1970.
pub fn local_time(milliseconds: i64) -> String {
    let time = jiff::Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    time.to_zoned_datetime(jiff::tz::TimeZone::system())
        .strftime("%Y-%m-%d %H:%M:%S")
        .to_string()
}

impl JobView {
    pub fn load(folder: &JobFolder) -> Result<Self> {
        const MAX_LOGS: usize = 20;
        let mut record = folder.record()?;
        let (invocation, config) = read_stored(&folder.path)?;
        let secrets =
            crate::hadoop::config::Secrets::of_words(&invocation.words).with_settings(&config);
        record.command = secrets.mask(&record.command);
        record.queue = secrets.mask(&record.queue);
        record.error = record
            .error
            .map(|error| error.rewrite(|text| secrets.mask(text)));
        let setting = |(name, entry): (&str, &crate::hadoop::config::Entry)| Setting {
            name: show(name),
            value: show(secrets.mask_setting(name, &entry.value)),
            origin: show(if entry.origin == BY_COMMAND_LINE {
                "-D"
            } else {
                &entry.origin
            }),
            is_users: config.user_origin(name).is_some(),
        };
        let splits = if record.cluster.is_some() {
            Vec::new()
        } else {
            split_files::read(&folder.path, &invocation.namespace)?
        };
        let mut logged = folder.logged_tasks();
        let failed = record
            .error
            .as_ref()
            .and_then(|error| TaskId::parse(error.task()?));
        logged.sort_by_key(|task| Some(*task) != failed);
        let logs = logged
            .into_iter()
            .take(MAX_LOGS)
            .map(|task| (task, secrets.mask(&folder.log(task))))
            .collect();
        Ok(Self {
            settings: config.entries().map(setting).collect(),
            record,
            splits,
            logs,
        })
    }

    /// Who submitted what, where to, and how it went.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let record = &self.record;
        let (user, host, queue) = (show(&record.user), show(&record.host), show(&record.queue));
        let mut facts = vec![
            ("name", show(&record.name)),
            ("job", record.command.clone()),
            (
                "submitted",
                format!(
                    "{} by {user} on {host}, to the queue {queue}",
                    local_time(record.submitted)
                ),
            ),
            (
                "tasks",
                format!(
                    "{}, {}",
                    count(record.maps as u64, "map"),
                    count(record.reducers as u64, "reducer")
                ),
            ),
            ("output", show_path(&record.output)),
        ];
        facts.extend(
            record
                .seconds()
                .map(|seconds| ("time", units::duration(seconds))),
        );
        if let Some(cluster) = &record.cluster {
            facts.extend(
                [("cluster id", &cluster.id), ("link", &cluster.link)]
                    .into_iter()
                    .filter_map(|(name, value)| Some((name, show(value.as_ref()?)))),
            );
        }
        facts.extend(
            (!record.kept_files.is_empty()).then(|| ("kept", record.kept_files.join(", "))),
        );
        facts
    }

    pub fn input_of(&self, task: &TaskReport) -> String {
        match self
            .splits
            .get(task.id.number)
            .filter(|_| task.id.phase == Phase::Map)
        {
            Some(split) => split.to_string(),
            None => format!("{} of map output", units::size(task.bytes_in)),
        }
    }
}
