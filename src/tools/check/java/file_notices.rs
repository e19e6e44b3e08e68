//! Picks and words the notices that tell of a task's files.

use std::path::Path;

use crate::base::failure::Role;
use crate::base::id::Phase;
use crate::base::text::show_path;
use crate::mapreduce::task::Notice;
use crate::tools::check::baseline::Baseline;
use crate::tools::check::lab::Lab;

/// The baseline's notices of one kind. Those of the earliest task come first.
pub fn of_kind<'a>(baseline: &'a Baseline, kind: &str) -> Vec<&'a Notice> {
    let all = baseline.observed.notices.iter();
    let mut notices: Vec<&Notice> = all.filter(|notice| notice.kind == kind).collect();
    notices.sort_by_key(|notice| (notice.task, &notice.subject));
    notices
}

/// The line to blame, or else the task's class.
pub fn by_whom(lab: &Lab, notice: &Notice) -> String {
    if !notice.place.is_empty() {
        return notice.place.clone();
    }
    lab.title(match notice.task.phase {
        Phase::Map => Role::Mapper,
        Phase::Reduce => Role::Reducer,
    })
}

/// A file as the user would name it: in HDFS, or from the launch folder.
pub fn file_name(lab: &Lab, file: &Path) -> String {
    let namespace = &lab.run.context.namespace;
    match namespace.hdfs_path(file) {
        Some(inside) => format!("hdfs://{}", show_path(&inside)),
        None => show_path(file.strip_prefix(&namespace.working_folder).unwrap_or(file)),
    }
}
