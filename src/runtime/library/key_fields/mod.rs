//! `KeyFieldBasedPartitioner` and `KeyFieldBasedComparator`, which look at some fields of a key.
//!
//! The comparator becomes a sort key: bytes whose plain order is the order that it asks for.

mod decimal;
mod fields;
mod spec;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::names::{LIB, class, find};
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::base::remedy::{JobChange, Remedy};
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::hadoop::config::{Config, keys};
use crate::hadoop::record::{Kind, hash_partition};
use crate::mapreduce::job::{JobSpec, PartitionHash};
use fields::KeyFields;

const NEW_API_PACKAGE: &str = "org.apache.hadoop.mapreduce.lib.partition.";
const PARTITIONER: &str = "KeyFieldBasedPartitioner";
const COMPARATOR: &str = "KeyFieldBasedComparator";

/// The partitioners that the library has.
#[derive(PartialEq)]
enum LibraryPartitioner {
    Hash,
    KeyFieldBased,
}

/// Sets the job's partitioner and order as the options and settings name them.
pub fn choose(
    job: &mut JobSpec,
    partitioner: Option<&str>,
    config: &Config,
    reporter: &Reporter,
) -> Result<()> {
    if find_partitioner(partitioner)? == LibraryPartitioner::KeyFieldBased {
        partition_by_fields(job, config, reporter)?;
    } else {
        let needed = JobChange::option("-partitioner", format!("{LIB}{PARTITIONER}"));
        warn_if_set(keys::PARTITIONER_OPTIONS, &needed, config, reporter);
        warn_if_set(keys::PARTITION_FIELDS, &needed, config, reporter);
    }
    if let Some(comparator) = config.get(keys::COMPARATOR)? {
        let classes = [
            class(LIB, COMPARATOR, ()),
            class(NEW_API_PACKAGE, COMPARATOR, ()),
        ];
        find("comparator", &comparator, classes)?;
        sort_by_fields(job, config, reporter)?;
    } else {
        let needed = JobChange::set(keys::COMPARATOR, format!("{LIB}{COMPARATOR}"));
        warn_if_set(keys::COMPARATOR_OPTIONS, &needed, config, reporter);
    }
    Ok(())
}

fn find_partitioner(name: Option<&str>) -> Result<LibraryPartitioner> {
    let Some(name) = name else {
        return Ok(LibraryPartitioner::Hash);
    };
    let classes = [
        class(LIB, "HashPartitioner", LibraryPartitioner::Hash),
        class(LIB, PARTITIONER, LibraryPartitioner::KeyFieldBased),
    ];
    find("partitioner", name, classes)
}

fn partition_by_fields(job: &mut JobSpec, config: &Config, reporter: &Reporter) -> Result<()> {
    // An older setting gives only a number of fields, and it wins over the options.
    let options = match config.number::<u32>(keys::PARTITION_FIELDS)? {
        Some(0) => String::new(),
        Some(count) => format!("-k1,{count}"),
        None => config.text(keys::PARTITIONER_OPTIONS, "")?,
    };
    let fields = KeyFields::new(keys::PARTITIONER_OPTIONS, &options, config, reporter)?;
    let fields = Arc::new(fields);
    let key_kind = job.map_output_type.key;
    if !fields.is_empty() {
        let fields = Arc::clone(&fields);
        job.partition_fields = Some(Arc::new(move |key, out| {
            fields.put_text(&key_kind.text(key), out);
        }));
    }
    let hash = Arc::new(move |key: &[u8]| {
        if key_kind == Kind::Text {
            fields.hash(key)
        } else {
            fields.hash(&key_kind.text(key))
        }
    });
    let name = format!("{PARTITIONER} {}", show(&options));
    job.partition_hash = Some(PartitionHash {
        name: name.trim_end().to_owned(),
        hash: hash.clone(),
    });
    job.partitioner = Some(Arc::new(move |key, reducers| {
        Ok(hash_partition(hash(key), reducers))
    }));
    Ok(())
}

fn sort_by_fields(job: &mut JobSpec, config: &Config, reporter: &Reporter) -> Result<()> {
    let options = config.text(keys::COMPARATOR_OPTIONS, "")?;
    let fields = KeyFields::new(keys::COMPARATOR_OPTIONS, &options, config, reporter)?;
    let key_kind = job.map_output_type.key;
    // A job without reducers sorts nothing, so any key will do there.
    if key_kind != Kind::Text && config.number::<usize>(keys::REDUCES)? != Some(0) {
        let problem = format!(
            "compares Text, but the map output key is {}",
            key_kind.name()
        );
        return Err(config.wrong(keys::COMPARATOR, &problem));
    }
    if fields.is_empty() {
        return Ok(());
    }
    let reporter = reporter.clone();
    let has_warned = AtomicBool::new(false);
    job.order.groups_identical_keys = true;
    job.order.within = Some(Arc::new(move |key, out| {
        fields.put_sort_key(key, out, |field| {
            warn_of_odd_number(field, &has_warned, &reporter)
        });
    }));
    Ok(())
}

/// Warns of a setting that has no effect without the `needed` option.
fn warn_if_set(setting: &str, needed: &JobChange, config: &Config, reporter: &Reporter) {
    if config.user_origin(setting).is_some() {
        let message = format!("{setting} does nothing without {needed}");
        let remedy = Remedy::new("leave it out, or make it count", [needed.clone()]);
        reporter.warn_with_remedy(Rule::IgnoredSetting, message, Some(remedy));
    }
}

/// Every key may be odd, so `has_warned` spares all but the first a call to the reporter.
fn warn_of_odd_number(field: &[u8], has_warned: &AtomicBool, reporter: &Reporter) {
    if has_warned.load(Ordering::Relaxed) {
        return;
    }
    has_warned.store(true, Ordering::Relaxed);
    reporter.warn(Rule::OddNumber, || {
        format!(
            "{} is sorted as a number but is no plain decimal; \
             Hadoop's order of such fields can vary",
            quote(field)
        )
    });
}
