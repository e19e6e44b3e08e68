//! Loads what is shown of a past job, with its secrets masked.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::id::{JobId, Phase, TaskId};
use crate::base::text::{show, show_path};
use crate::base::units;
use crate::base::units::count;
use crate::engine::history::{Home, JobFolder, JobRecord, TaskReport};
use crate::engine::read_stored;
use crate::engine::stage::split_files;
use crate::hadoop::config::{BY_COMMAND_LINE, Config, Secrets};
use crate::mapreduce::split::Split;

const MAX_LOGS: usize = 20;

/// Each part that a class may play in a Java job, with its setting in the new and the old API.
#[rustfmt::skip]
const CLASS_SETTINGS: [(&str, [&str; 2]); 6] = [
    ("reads by", ["mapreduce.job.inputformat.class", "mapred.input.format.class"]),
    ("mapper", ["mapreduce.job.map.class", "mapred.mapper.class"]),
    ("combiner", ["mapreduce.job.combine.class", "mapred.combiner.class"]),
    ("partition", ["mapreduce.job.partitioner.class", "mapred.partitioner.class"]),
    ("reducer", ["mapreduce.job.reduce.class", "mapred.reducer.class"]),
    ("writes by", ["mapreduce.job.outputformat.class", "mapred.output.format.class"]),
];

/// One of a job's settings, ready to be shown.
#[derive(Serialize)]
pub struct Setting {
    pub name: String,
    pub value: String,
    pub origin: String,
    /// Whether the user gave it.
    #[serde(skip)]
    pub is_users: bool,
}

/// One of a driver's jobs, ready to be shown.
#[derive(Serialize)]
pub struct DriverJob {
    pub position: usize,
    pub job: JobId,
    pub name: String,
    pub state: String,
    pub time: String,
    pub output: String,
}

/// Everything that is shown of one job.
pub struct JobView {
    pub record: JobRecord,
    pub settings: Vec<Setting>,
    pub is_java: bool,
    pub splits: Vec<Split>,
    /// The stderr of the task that failed, and of the first others that wrote any.
    pub logs: Vec<(TaskId, String)>,
    /// All jobs of the same driver, if there are several.
    pub driver_jobs: Vec<DriverJob>,
}

/// `2027-01-02 08:15:30`, from milliseconds since 1970.
pub fn local_time(milliseconds: i64) -> String {
    let time = Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    time.to_zoned_datetime(TimeZone::system())
        .strftime("%Y-%m-%d %H:%M:%S")
        .to_string()
}

impl JobView {
    pub fn load(home: &Home, folder: &JobFolder) -> Result<Self> {
        let mut record = folder.record()?;
        let (invocation, config) = read_stored(&folder.path)?;
        let secrets = Secrets::of_words(&invocation.words).with_settings(&config);
        record.command = secrets.mask(&record.command);
        record.queue = secrets.mask(&record.queue);
        record.error = record
            .error
            .map(|error| error.rewrite(|text| secrets.mask(text)));
        let splits = if record.cluster.is_some() {
            Vec::new()
        } else {
            split_files::read(&folder.path, &invocation.namespace)?
        };
        let logs = read_logs(folder, &record, &secrets);
        Ok(Self {
            settings: masked_settings(&config, &secrets),
            is_java: invocation.is_java,
            driver_jobs: driver_jobs(home, &record),
            record,
            splits,
            logs,
        })
    }

    /// Who submitted what, where to, and how it went. Each fact is a name and a value.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let record = &self.record;
        let submitted = format!(
            "{} by {} on {}, to the queue {}",
            local_time(record.submitted),
            show(&record.user),
            show(&record.host),
            show(&record.queue)
        );
        let maps = count(record.maps as u64, "map");
        let reducers = count(record.reducers as u64, "reducer");
        let mut facts = vec![
            ("name", show(&record.name)),
            ("job", record.command.clone()),
            ("submitted", submitted),
        ];
        if self.is_java {
            facts.extend(self.classes());
        }
        let has_output = !record.output.as_os_str().is_empty();
        // The client's log of a submitted jar tells neither its reducers nor its output.
        if record.cluster.is_some() && !has_output {
            facts.push(("tasks", maps));
        } else {
            facts.push(("tasks", format!("{maps}, {reducers}")));
        }
        if has_output {
            facts.push(("output", show_path(&record.output)));
        }
        if let Some(driver) = &record.driver {
            facts.push((
                "driver",
                format!("job {} of {}", driver.position, show(&driver.command)),
            ));
        }
        if let Some(seconds) = record.seconds() {
            facts.push(("time", units::duration(seconds)));
        }
        if let Some(cluster) = &record.cluster {
            if let Some(id) = &cluster.id {
                facts.push(("cluster id", show(id)));
            }
            if let Some(link) = &cluster.link {
                facts.push(("link", show(link)));
            }
        }
        if !record.kept_files.is_empty() {
            facts.push(("kept", record.kept_files.join(", ")));
        }
        facts
    }

    /// The classes that a Java job has chosen, each with its part.
    fn classes(&self) -> Vec<(&'static str, String)> {
        let mut classes = Vec::new();
        for (part, names) in CLASS_SETTINGS {
            let mut settings = self.settings.iter();
            if let Some(chosen) = settings.find(|setting| names.contains(&setting.name.as_str())) {
                classes.push((part, chosen.value.clone()));
            }
        }
        classes
    }

    pub fn input_of(&self, task: &TaskReport, has_partitions: bool) -> String {
        if task.id.phase == Phase::Map
            && let Some(split) = self.splits.get(task.id.number)
        {
            return split.to_string();
        }
        if !has_partitions {
            return String::new();
        }
        format!("{} of map output", units::size(task.bytes_in))
    }
}

fn driver_jobs(home: &Home, record: &JobRecord) -> Vec<DriverJob> {
    let Some(driver) = &record.driver else {
        return Vec::new();
    };
    let mut jobs = Vec::new();
    for other in home.jobs_of_driver(&driver.id) {
        jobs.push(DriverJob {
            position: other.driver.as_ref().map_or(0, |place| place.position),
            job: other.id,
            name: show(&other.name),
            state: other.state.name(),
            time: other.seconds().map(units::duration).unwrap_or_default(),
            output: show_path(&other.output),
        });
    }
    if jobs.len() == 1 {
        jobs.clear();
    }
    jobs
}

fn masked_settings(config: &Config, secrets: &Secrets) -> Vec<Setting> {
    let mut settings = Vec::new();
    for (name, entry) in config.entries() {
        let origin = if entry.origin == BY_COMMAND_LINE {
            "-D"
        } else {
            &entry.origin
        };
        settings.push(Setting {
            name: show(name),
            value: show(secrets.mask_setting(name, &entry.value)),
            origin: show(origin),
            is_users: config.user_origin(name).is_some(),
        });
    }
    settings
}

fn read_logs(folder: &JobFolder, record: &JobRecord, secrets: &Secrets) -> Vec<(TaskId, String)> {
    let error = record.error.as_ref();
    let failed = error.and_then(|error| TaskId::parse(error.task()?));
    let mut tasks = folder.logged_tasks();
    // The task that failed comes first, since `false` sorts before `true`.
    tasks.sort_by_key(|task| Some(*task) != failed);
    tasks.truncate(MAX_LOGS);
    let mut logs = Vec::new();
    for task in tasks {
        logs.push((task, secrets.mask(&folder.log(task))));
    }
    logs
}
