//! Fills a new job's folder, in the order of Hadoop's `JobSubmitter`.

use std::path::{Path, PathBuf};

use super::input_format::input_format_class;
use super::job_xml::write_job_xml;
use super::report::{NameSource, ShippedCopy, StagingReport};
use super::split_files;
use crate::base::error::{At, Result};
use crate::engine::history::{JobFolder, now};
use crate::engine::step::{ChainStep, Plan};
use crate::hadoop::cache;
use crate::hadoop::config::{Config, Shipment, keys};
use crate::hadoop::storage::{self, Namespace};
use crate::mapreduce::split::Api;

pub const JOB_JAR: &str = "job.jar";
const REPORTED_SPLITS: usize = 3;

/// Returns the job's settings with those that staging adds, and an account of what was done.
pub fn fill_folder(
    step: &ChainStep,
    folder: &JobFolder,
    plan: &Plan,
    output: &Path,
) -> Result<(Config, StagingReport)> {
    let namespace = step.namespace();
    let spec = &step.job.spec;
    let mut config = step.config().clone();
    config.set("mapreduce.job.id", folder.id);
    config.set("mapreduce.job.dir", uri(namespace, &folder.path));

    let shipped = copy_shipped(step, &folder.path, &mut config)?;
    let jar = copy_jar(namespace, &folder.path, &mut config)?;
    let (name, name_source) = choose_name(step, jar.as_deref(), &mut config)?;

    let working_uri = uri(namespace, &namespace.path(".")?);
    config.set("mapreduce.job.user.name", storage::user_name());
    config.set("mapreduce.job.submithostname", storage::host_name());
    config.set("mapreduce.job.submithostaddress", "127.0.0.1");
    let mut java_format = None;
    if spec.own_formats.is_some() {
        java_format = Some(input_format_class(spec.api, &config)?);
    } else {
        // A job with its own formats has said all this itself.
        config.set("mapreduce.job.working.dir", &working_uri);
        describe_formats(step, plan, output, &mut config);
    }
    let split_bytes =
        split_files::write(&folder.path, &plan.splits, spec.api, spec.method, namespace)?;
    config.set(keys::MAPS, plan.splits.len());

    let queue = config.text(keys::QUEUE, "default")?;
    let admins_setting = format!("mapred.queue.{queue}.acl-administer-jobs");
    let queue_admins = config.text(&admins_setting, " ")?;
    config.set(&admins_setting, &queue_admins);

    let settings = write_job_xml(step, &config, folder)?;

    let report = StagingReport {
        api: spec.api,
        plays_cluster: step.invocation().model.cluster,
        ignored_cluster: None,
        id: folder.id,
        folder: folder.path.clone(),
        user: storage::user_name(),
        host: storage::host_name(),
        shipped,
        jar,
        name,
        name_source,
        working_uri,
        output: output.to_owned(),
        output_exists: namespace.for_examining(output)?.exists(),
        has_new_output: step.has_new_output(),
        java_format,
        input_files: plan.listing.files.len(),
        input_bytes: plan.listing.bytes(),
        maps: plan.splits.len(),
        first_splits: plan.splits.iter().take(REPORTED_SPLITS).cloned().collect(),
        split_bytes,
        reducers: step.job.reducers,
        queue,
        queue_admins,
        settings,
    };
    Ok((config, report))
}

/// Sets what Hadoop's file formats and its two APIs would set.
fn describe_formats(step: &ChainStep, plan: &Plan, output: &Path, config: &mut Config) {
    let namespace = step.namespace();
    config.set(keys::OUTPUT_DIR, uri(namespace, output));
    let inputs: Vec<String> = plan
        .inputs
        .iter()
        .map(|input| uri(namespace, input).replace(',', "\\,"))
        .collect();
    config.set(keys::INPUT_DIR, inputs.join(","));
    config.set(
        "mapreduce.input.fileinputformat.numinputfiles",
        plan.listing.files.len(),
    );
    let is_new_api = step.job.spec.api == Api::New;
    config.set("mapred.mapper.new-api", is_new_api);
    config.set("mapred.reducer.new-api", is_new_api);
}

fn uri(namespace: &Namespace, path: &Path) -> String {
    String::from_utf8_lossy(&namespace.uri(path)).into_owned()
}

/// Copies the shipped files, and lists them in the settings as Hadoop's distributed cache does.
fn copy_shipped(step: &ChainStep, folder: &Path, config: &mut Config) -> Result<Vec<ShippedCopy>> {
    let shipped = &step.invocation().shipped;
    cache::ship(shipped, folder)?;
    let lists = [
        (Shipment::File, keys::CACHE_FILES),
        (Shipment::Archive, keys::CACHE_ARCHIVES),
        (Shipment::Jar, "mapreduce.job.classpath.files"),
    ];
    let mut copies = Vec::new();
    for (how, setting) in lists {
        let mut uris = Vec::new();
        let mut sizes = Vec::new();
        for item in shipped.iter().filter(|item| item.how == how) {
            let path = cache::staged_path(folder, item);
            let size = storage::tree_size(&path);
            uris.push(uri(step.namespace(), &path));
            sizes.push(size.to_string());
            copies.push(ShippedCopy {
                item: item.clone(),
                size,
            });
        }
        config.set(setting, uris.join(","));
        config.set(&format!("{setting}.filesizes"), sizes.join(","));
        config.set(
            &format!("{setting}.timestamps"),
            vec![now().to_string(); uris.len()].join(","),
        );
        config.set(
            &format!("{setting}.visibilities"),
            vec!["false"; uris.len()].join(","),
        );
    }
    Ok(copies)
}

/// Copies the jar that the settings name, if they name one, and returns where it came from.
fn copy_jar(namespace: &Namespace, folder: &Path, config: &mut Config) -> Result<Option<PathBuf>> {
    let Some(named) = config.get(keys::JOB_JAR)? else {
        return Ok(None);
    };
    let jar = namespace.with_local_default().path(&named)?;
    let jar = namespace.for_examining(&jar)?;
    cache::refuse_special(&jar)?;
    let copy = folder.join(JOB_JAR);
    std::fs::copy(&jar, &copy).at("copy the job's jar", &jar)?;
    config.set(keys::JOB_JAR, uri(namespace, &copy));
    Ok(Some(jar))
}

fn choose_name(
    step: &ChainStep,
    jar: Option<&Path>,
    config: &mut Config,
) -> Result<(String, NameSource)> {
    if let Some(given) = config.get(keys::JOB_NAME)? {
        return Ok((given, NameSource::Setting));
    }
    let (name, source) = match jar.and_then(Path::file_name) {
        Some(jar_name) => (jar_name.to_string_lossy().into_owned(), NameSource::Jar),
        None => (step.invocation().name().to_owned(), NameSource::Program),
    };
    config.set(keys::JOB_NAME, &name);
    Ok((name, source))
}
