//! A job as a Java driver submits it. `Submission.java` writes the message.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::wire::{MessageFields, out_of_step};
use crate::base::error::Result;
use crate::hadoop::config::{Config, Shipment, Shipped};
use crate::hadoop::record::{Kind, Prepared};
use crate::hadoop::storage::InputFile;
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
    pub shipped: Vec<CachedFile>,
    pub splits: Vec<Split>,
}

/// One setting of a submitted job.
pub struct JavaSetting {
    pub name: String,
    pub value: String,
    origin: String,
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

    fn value(&self, name: &str) -> Option<&str> {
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
        let settings = ["mapreduce.job.combine.class", "mapred.combiner.class"];
        settings.iter().any(|name| self.value(name).is_some())
    }

    /// How much of the shuffle's work needs the job's own classes, and so is done in the JVM.
    pub fn prepared(&self) -> Prepared {
        if self.known_key.is_none() {
            return Prepared::Sorted;
        }
        let partitioner = match self.api() {
            Api::New => self.value("mapreduce.job.partitioner.class"),
            Api::Old => self.value("mapred.partitioner.class"),
        };
        match partitioner {
            None
            | Some("org.apache.hadoop.mapreduce.lib.partition.HashPartitioner")
            | Some("org.apache.hadoop.mapred.lib.HashPartitioner") => Prepared::Nothing,
            Some(_) => Prepared::Partitioned,
        }
    }
}

fn known_kind(class: &str) -> Option<Kind> {
    if class.is_empty() {
        return Some(Kind::Long);
    }
    Kind::from_class(class).filter(|kind| KNOWN_KEYS.contains(kind))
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
            let file = Arc::new(InputFile::on_disk(path.clone(), &metadata));
            ranges.push(FileRange::new(&file, start, length));
            files.insert(path, file);
        }
    }
    let mut split = Split::new(ranges, Vec::new());
    split.own_form = Some(Arc::new(own_form));
    Ok(split)
}
