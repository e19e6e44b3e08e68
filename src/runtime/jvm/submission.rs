//! A job as a Java driver submits it. `Submission.java` writes the message.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::wire::{MessageFields, out_of_step};
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::os_text::{to_os, to_text};
use crate::engine::JavaFacts;
use crate::hadoop::config::{BY_DEFAULT, Config, Shipment, Shipped, keys};
use crate::hadoop::record::{Kind, Prepared};
use crate::hadoop::storage::InputFile;
use crate::hadoop::storage::block_size;
use crate::mapreduce::split::{Api, FileRange, OwnSplit, Split};

/// The key classes whose order and hash `mr` knows. It leaves the others to the JVM.
const KNOWN_KEYS: [Kind; 8] = [
    Kind::Text,
    Kind::Bytes,
    Kind::Int,
    Kind::Long,
    Kind::VInt,
    Kind::VLong,
    Kind::Null,
    Kind::Boolean,
];

const HASH_PARTITIONERS: [&str; 2] = [
    "org.apache.hadoop.mapreduce.lib.partition.HashPartitioner",
    "org.apache.hadoop.mapred.lib.HashPartitioner",
];

/// The settings that staging points at its own copies of the shipped files.
const CACHE_LISTS: [&str; 3] = [
    keys::CACHE_FILES,
    keys::CACHE_ARCHIVES,
    "mapreduce.job.classpath.files",
];

/// What a driver tells `mr` of a job.
pub struct JavaSubmission {
    /// The driver's number for the job.
    pub token: u64,
    /// The output's place on this machine. It is empty if the job names none.
    pub output: PathBuf,
    pub is_output_new: bool,
    /// Whether its output formats write files or nothing, and not to a database, say.
    pub writes_files: bool,
    /// The class of the map's keys, if `mr` can sort them.
    pub known_key: Option<Kind>,
    /// The settings that differ from Hadoop's defaults.
    pub settings: Vec<JavaSetting>,
    /// What the driver has set too late for this job. It is watched only under `mr check`.
    pub missed_settings: Vec<MissedSetting>,
    pub shipped: Vec<CachedFile>,
    pub splits: Vec<Split>,
}

/// One setting of a submitted job.
pub struct JavaSetting {
    pub name: String,
    pub value: String,
    origin: String,
}

/// A value that the driver set on a `Configuration` after the job had copied that.
pub struct MissedSetting {
    pub name: String,
    pub value: String,
    /// The driver's call, as `Join.main (Join.java:41)`.
    pub place: String,
}

/// A file of the distributed cache.
pub struct CachedFile {
    pub item: Shipped,
    pub is_on_class_path: bool,
}

impl JavaSubmission {
    pub fn read(mut fields: MessageFields) -> Result<Self> {
        let token = fields.number()?;
        let output = fields.path()?;
        let is_output_new = fields.flag()?;
        let writes_files = fields.flag()?;
        let key_class = fields.text()?;
        let is_standard_order = fields.flag()?;
        let mut known_key = None;
        if is_standard_order {
            known_key = known_kind(&key_class);
        }
        let mut settings = Vec::new();
        for _ in 0..fields.number()? / 3 {
            settings.push(JavaSetting {
                name: fields.text()?,
                value: fields.text()?,
                origin: fields.text()?,
            });
        }
        let missed_settings = read_missed_settings(&mut fields)?;
        let shipped = fields.list(read_cached_file)?;
        let mut files = HashMap::new();
        let splits = fields.list(|fields| read_split(fields, &mut files))?;
        Ok(Self {
            token,
            output,
            is_output_new,
            writes_files,
            known_key,
            settings,
            missed_settings,
            shipped,
            splits,
        })
    }

    pub fn config(&self) -> Config {
        let mut config = Config::new();
        for setting in &self.settings {
            config.set_from(&setting.name, &setting.value, &setting.origin);
        }
        config
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        let setting = self.settings.iter().find(|setting| setting.name == name)?;
        Some(setting.value.trim())
    }

    pub fn api(&self) -> Api {
        match self.value("mapred.mapper.new-api") {
            Some("true") => Api::New,
            _ => Api::Old,
        }
    }

    pub fn has_combiner(&self) -> bool {
        self.class_of(Role::Combiner).is_some()
    }

    /// How much of the shuffle's work needs the job's own classes, and so is done in the JVM.
    pub fn prepared(&self) -> Prepared {
        if self.known_key.is_none() {
            return Prepared::Sorted;
        }
        if self.partitions_by_hash() {
            Prepared::Nothing
        } else {
            Prepared::Partitioned
        }
    }

    /// Whether a comparator of the job's own decides which keys form a group.
    pub fn may_group_different_keys(&self) -> bool {
        let grouping = self.value("mapreduce.job.output.group.comparator.class");
        self.known_key.is_none() || grouping.is_some()
    }

    pub fn partitions_by_hash(&self) -> bool {
        let partitioner = self.class_of(Role::Partitioner);
        partitioner.is_none_or(|class| HASH_PARTITIONERS.contains(&class))
    }

    /// The class that the job names for a role, if it names one.
    pub fn class_of(&self, role: Role) -> Option<&str> {
        let [new_api, old_api] = match role {
            Role::Mapper => ["mapreduce.job.map.class", "mapred.mapper.class"],
            Role::Combiner => ["mapreduce.job.combine.class", "mapred.combiner.class"],
            Role::Reducer => ["mapreduce.job.reduce.class", "mapred.reducer.class"],
            Role::Partitioner => [
                "mapreduce.job.partitioner.class",
                "mapred.partitioner.class",
            ],
            Role::KeyOrder => return self.value("mapreduce.job.output.key.comparator.class"),
        };
        match (role, self.api()) {
            (Role::Partitioner, Api::New) => self.value(new_api),
            (Role::Partitioner, Api::Old) => self.value(old_api),
            _ => self.value(old_api).or(self.value(new_api)),
        }
    }

    /// The shipped files that are on the tasks' class path.
    pub fn shipped_jars(&self) -> Vec<PathBuf> {
        let mut jars = Vec::new();
        for cached in &self.shipped {
            if cached.is_on_class_path {
                jars.push(cached.item.path.clone());
            }
        }
        jars
    }

    /// Notes what a job's folder would otherwise lack for [`Self::restore`]. The program's own
    /// facts must be there already.
    pub fn describe(&self, facts: &mut JavaFacts) {
        facts.output = to_text(&self.output);
        facts.is_output_new = self.is_output_new;
        facts.writes_files = self.writes_files;
        facts.known_key = self.known_key.and_then(Kind::class).map(str::to_owned);
        facts.shipped_jars = self.shipped_jars().iter().map(to_text).collect();
        facts.ships_own_jar = self.value(keys::JOB_JAR) == facts.jar.as_deref();
        for name in CACHE_LISTS {
            let value = self.value(name).unwrap_or_default();
            facts.cache_lists.push([name.to_owned(), value.to_owned()]);
        }
    }

    /// A stored job, as its driver once submitted it.
    pub fn restore(
        facts: &JavaFacts,
        config: &Config,
        shipped: &[Shipped],
        splits: Vec<Split>,
    ) -> Self {
        let mut settings = Vec::new();
        for (name, entry) in config.entries() {
            if entry.origin != BY_DEFAULT {
                settings.push(JavaSetting {
                    name: name.to_owned(),
                    value: entry.value.clone(),
                    origin: entry.origin.clone(),
                });
            }
        }
        let cached = shipped.iter().map(|item| CachedFile {
            is_on_class_path: facts.shipped_jars.contains(&to_text(&item.path)),
            item: item.clone(),
        });
        Self {
            token: 0,
            output: to_os(&facts.output).into(),
            is_output_new: facts.is_output_new,
            writes_files: facts.writes_files,
            known_key: facts.known_key.as_deref().and_then(known_kind),
            settings,
            missed_settings: Vec::new(),
            shipped: cached.collect(),
            splits,
        }
    }
}

fn known_kind(class: &str) -> Option<Kind> {
    if class.is_empty() {
        return Some(Kind::Long);
    }
    Kind::from_class(class).filter(|kind| KNOWN_KEYS.contains(kind))
}

fn read_missed_settings(fields: &mut MessageFields) -> Result<Vec<MissedSetting>> {
    let mut settings = Vec::new();
    for _ in 0..fields.number()? / 3 {
        settings.push(MissedSetting {
            name: fields.text()?,
            value: fields.text()?,
            place: fields.text()?,
        });
    }
    Ok(settings)
}

fn read_cached_file(fields: &mut MessageFields) -> Result<CachedFile> {
    let word = fields.text()?;
    let how = Shipment::ALL.into_iter().find(|how| how.word() == word);
    Ok(CachedFile {
        item: Shipped {
            how: how.ok_or_else(out_of_step)?,
            path: fields.path()?,
            name: fields.text()?,
        },
        is_on_class_path: fields.flag()?,
    })
}

/// `files` holds the files that earlier splits have named.
fn read_split(
    fields: &mut MessageFields,
    files: &mut HashMap<PathBuf, Arc<InputFile>>,
) -> Result<Split> {
    let listed = fields.number()? as usize;
    let own_form = OwnSplit {
        stored: fields.bytes()?.to_vec(),
        length: fields.number()?,
        label: fields.text()?,
    };
    let mut ranges = Vec::new();
    for _ in 0..fields.number()? {
        let path = fields.path()?;
        let start = fields.number()?;
        let length = fields.number()?;
        if let Some(file) = files.get(&path) {
            ranges.push(FileRange::new(file, start, length));
        } else if let Ok(metadata) = path.metadata()
            && metadata.is_file()
        {
            // Formats that make up their records name files that do not exist.
            let file = Arc::new(InputFile {
                block_size: block_size::of(&path),
                ..InputFile::on_disk(path.clone(), &metadata)
            });
            ranges.push(FileRange::new(&file, start, length));
            files.insert(path, file);
        }
    }
    let mut split = Split::new(ranges, Vec::new());
    split.listed = listed;
    split.own_form = Some(Arc::new(own_form));
    Ok(split)
}
