//! The splits that a Java job's own input format has made, and whether `mr` can explain them.

use std::sync::Arc;

use crate::base::error::Result;
use crate::engine::LoadedChain;
use crate::engine::stage::input_format_class;
use crate::hadoop::config::{Config, keys};
use crate::hadoop::seqfile;
use crate::hadoop::storage::{InputFile, Listing};
use crate::mapreduce::read::{FileFormat, Rendering};
use crate::mapreduce::split::{Api, Method, Model, Split, SplitRules};

/// The packages of Hadoop's own input formats.
const FORMAT_PACKAGES: [&str; 4] = [
    "org.apache.hadoop.mapreduce.lib.input",
    "org.apache.hadoop.mapred",
    "org.apache.hadoop.mapred.lib",
    "org.apache.hadoop.streaming",
];

/// The settings by which those formats list files, cut them and read records.
const FORMAT_SETTINGS: [&str; 10] = [
    keys::RECURSIVE,
    keys::IGNORE_SUBDIRS,
    keys::MIN_SIZE,
    keys::MAX_SIZE,
    keys::LINES_PER_MAP,
    keys::MIN_PER_NODE,
    keys::MIN_PER_RACK,
    keys::DELIMITER,
    keys::KEY_VALUE_SEPARATOR,
    keys::LINE_LIMIT,
];

/// Submission replaces the maps hint with the number of splits, so `Splits.java` notes it here.
const NOTED_HINT: &str = "mr.maps.hint";

/// What a Java job has submitted.
pub struct JavaSplits {
    pub api: Api,
    pub model: Model,
    /// The class of its input format.
    pub format: String,
    /// In the order of the maps.
    pub splits: Vec<Split>,
    /// Those of its settings that Hadoop's own formats go by.
    pub config: Config,
    /// Whether the driver has written some of the input into a scratch layer, which is gone.
    has_scratch_input: bool,
}

/// How one of Hadoop's own formats cuts files, and how it reads them.
pub struct KnownFormat {
    pub method: Method,
    pub records: FileFormat,
}

impl JavaSplits {
    pub fn of(job: &LoadedChain) -> Result<Self> {
        let spec = &job.chain.jobs[0];
        let model = job.invocation.model;
        let formats = spec.own_formats.as_ref();
        let mut splits = formats.map(|own| own.splits()).unwrap_or_default();
        let mut has_scratch_input = false;
        for range in splits.iter_mut().flat_map(|split| &mut split.ranges) {
            let name = job.invocation.namespace.real_name(&range.file.path);
            if name != range.file.path {
                has_scratch_input = true;
                range.file = Arc::new(InputFile::sized(name, range.file.size));
            }
        }
        Ok(Self {
            api: spec.api,
            model,
            format: input_format_class(spec.api, &job.config)?,
            splits,
            has_scratch_input,
            config: format_settings(&job.config, model)?,
        })
    }

    /// The files that the splits read, in the order in which the format listed them.
    pub fn listing(&self) -> Listing {
        let mut in_listing_order: Vec<&Split> = self.splits.iter().collect();
        in_listing_order.sort_by_key(|split| split.listed);
        let mut listing = Listing::default();
        for range in in_listing_order.iter().flat_map(|split| &split.ranges) {
            if range.start == 0 {
                listing.files.push(Arc::clone(&range.file));
            }
        }
        listing
    }

    /// The job's format, if `mr` knows its rule and that rule gives these very splits.
    pub fn explaining_format(&self) -> Option<KnownFormat> {
        if self.has_scratch_input {
            return None;
        }
        let known = known_format(&self.format)?;
        let rules = SplitRules::new(self.api, known.method, self.model, &self.config).ok()?;
        let mut by_rule = rules.splits(&self.listing()).ok()?;
        rules.sort(&mut by_rule);
        let mut pairs = by_rule.iter().zip(&self.splits);
        if by_rule.len() == self.splits.len() && pairs.all(|(ours, its)| are_alike(ours, its)) {
            Some(known)
        } else {
            None
        }
    }

    /// Why the splits are only listed, and not explained.
    pub fn why_unexplained(&self) -> &'static str {
        if self.has_scratch_input {
            "The driver wrote this input itself, and mr splits keeps nothing that a driver writes."
        } else if known_format(&self.format).is_some() {
            "mr's rule for this format gives other splits, so it cannot say why these were made."
        } else if self.format.ends_with(".DelegatingInputFormat") {
            "MultipleInputs has each path cut by its own format; mr splits PATH explains one."
        } else {
            "mr does not know this format's rule, so it cannot say why these were made."
        }
    }
}

fn format_settings(all: &Config, model: Model) -> Result<Config> {
    let mut names = FORMAT_SETTINGS.to_vec();
    // Otherwise it is `mr` that has set this, for one of its options.
    if !model.cluster && model.block_size.is_none() {
        names.push(keys::LOCAL_BLOCK_SIZE);
    }
    let mut config = all.only(&names);
    if let Some(hint) = all.get(NOTED_HINT)? {
        config.set(keys::MAPS, hint);
    }
    if let Some(inputs) = all.get(keys::INPUT_DIR)? {
        config.set_from(keys::INPUT_DIR, inputs, "the driver");
    }
    Ok(config)
}

fn known_format(class: &str) -> Option<KnownFormat> {
    let (package, name) = class.rsplit_once('.')?;
    if !FORMAT_PACKAGES.contains(&package) {
        return None;
    }
    let of_sequences = Method::Files {
        floor: seqfile::SYNC_INTERVAL,
        codecs: false,
    };
    let known = |method, records| Some(KnownFormat { method, records });
    match name {
        "TextInputFormat" => known(Method::TEXT, FileFormat::Lines),
        "KeyValueTextInputFormat" => known(Method::TEXT, FileFormat::KeyValue),
        "NLineInputFormat" => known(Method::NLine, FileFormat::Lines),
        "CombineTextInputFormat" => known(Method::Combine, FileFormat::Lines),
        "SequenceFileInputFormat" => known(of_sequences, FileFormat::Sequence(Rendering::Typed)),
        "SequenceFileAsTextInputFormat" => {
            known(of_sequences, FileFormat::Sequence(Rendering::Text))
        }
        "SequenceFileAsBinaryInputFormat" => {
            known(of_sequences, FileFormat::Sequence(Rendering::Binary))
        }
        _ => None,
    }
}

/// Whether two splits have the same bytes of the same files, in the same order.
fn are_alike(first: &Split, second: &Split) -> bool {
    let mut pairs = first.ranges.iter().zip(&second.ranges);
    first.ranges.len() == second.ranges.len()
        && pairs
            .all(|(a, b)| a.file.path == b.file.path && a.start == b.start && a.end() == b.end())
}
