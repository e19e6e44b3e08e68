//! Does a task read a file of the submitting machine, which a cluster's nodes do not have?
//!
//! An empty folder shows that only for a relative name. Here the JVM lists what the tasks read.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::file_notices::{file_name, of_kind};
use super::file_systems::means_local_disk;
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::mapreduce::task::Notice;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::opens_local_files;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::lab::{Lab, job_outcome};

/// Every node has these folders.
const SYSTEM_FOLDERS: [&str; 8] = [
    "/proc",
    "/sys",
    "/dev",
    "/etc",
    "/usr",
    "/lib",
    "/private/etc",
    "/System",
];

pub fn run(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(study) = &lab.java else {
        return Ok(None);
    };
    if !opens_local_files(study.classes(), &lab.run.job.config) {
        return Ok(None);
    }
    let mut reads = watch_tasks(lab, study, baseline)?;
    for notice in of_kind(baseline, "opened") {
        if means_local_disk(lab, study, notice) {
            reads.push(notice.clone());
        }
    }
    let on_nodes = files_on_nodes(lab);
    reads.retain(|read| !read.place.is_empty() && is_unshipped(read, &on_nodes, study.began()));
    reads.sort_by(|a, b| a.subject.cmp(&b.subject));
    reads.dedup_by(|a, b| a.subject == b.subject);
    if reads.is_empty() {
        return Ok(None);
    }
    Ok(Some(finding(lab, &reads)))
}

/// Runs the job once more while the JVM watches. A JVM without a flight recorder sees nothing.
fn watch_tasks(lab: &Lab, study: &JavaStudy, baseline: &Baseline) -> Result<Vec<Notice>> {
    let mut conditions = lab.conditions();
    JavaStudy::load_classes_afresh(&mut conditions.context);
    let run_job = || {
        let _ = job_outcome(lab.map(&conditions, &lab.sample.inputs))?;
        if lab.reducers() > 0 {
            let _ = job_outcome(lab.finish(&conditions, &baseline.records()))?;
        }
        Ok(())
    };
    let reads = job_outcome(study.watch_local_reads(&conditions.context, run_job))?;
    Ok(reads.unwrap_or_default())
}

/// The files and folders of this machine that a task on a cluster has too, without links.
fn files_on_nodes(lab: &Lab) -> Vec<PathBuf> {
    let mut places = SYSTEM_FOLDERS.map(PathBuf::from).to_vec();
    if lab.folder.is_separate() {
        places.push(lab.folder.path.clone());
    }
    for item in &lab.step.invocation().shipped {
        places.push(item.path.clone());
        places.push(lab.folder.path.join(&item.name));
    }
    let launch_folder = &lab.run.context.namespace.working_folder;
    let mut resolved: Vec<PathBuf> = places.iter().flat_map(fs::canonicalize).collect();
    // The user may work in a folder such as /usr/src/app.
    resolved.retain(|place| !launch_folder.starts_with(place));
    resolved
}

fn is_unshipped(read: &Notice, on_nodes: &[PathBuf], study_began: SystemTime) -> bool {
    let Ok(file) = fs::canonicalize(&read.subject) else {
        return false;
    };
    let Ok(metadata) = fs::metadata(&file) else {
        return false;
    };
    let is_made_by_task = metadata.modified().is_ok_and(|time| time > study_began);
    let is_library = file
        .extension()
        .is_some_and(|end| end == "jar" || end == "class");
    let is_on_nodes = on_nodes.iter().any(|place| file.starts_with(place));
    metadata.is_file() && !is_made_by_task && !is_library && !is_on_nodes
}

fn finding(lab: &Lab, reads: &[Notice]) -> Finding {
    let mut names = Vec::new();
    let mut evidence = Vec::new();
    for read in reads {
        let mut file = Path::new(&read.subject).to_owned();
        if let Ok(inside) = file.strip_prefix(&lab.folder.path) {
            file = lab.run.context.namespace.working_folder.join(inside);
        }
        let name = file_name(lab, &file);
        evidence.push(format!("{} reads {name} from the local disk", read.place));
        names.push(name);
    }
    let summary = format!(
        "the tasks need {}, which the job does not ship",
        names.join(" and ")
    );
    let fix = format!(
        "call job.addCacheFile(new Path(\"{}\").toUri()), and open it by its base name",
        names[0]
    );
    Finding::new(Rule::UnshippedFile, summary)
        .with(evidence)
        .with_fix(fix)
}
