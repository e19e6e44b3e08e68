//! Does a task leave a stream open, or close the `FileSystem` that it shares with Hadoop?
//!
//! A local disk forgives the second. HDFS refuses every later call on that object, and on the
//! streams that it has opened: even the closing of a map's input.

use std::path::Path;

use super::file_notices::{by_whom, file_name, of_kind};
use crate::base::error::Result;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::text::show_path;
use crate::mapreduce::task::Notice;
use crate::runtime::jvm::classes::{callers_of, literals_of};
use crate::runtime::jvm::study::{JavaStudy, LEFT_OPEN};
use crate::tools::check::baseline::Baseline;
use crate::tools::check::lab::Lab;

const FILE_SYSTEM: &str = "org.apache.hadoop.fs.FileSystem";
const PATH: &str = "org.apache.hadoop.fs.Path";
const MULTIPLE_OUTPUTS: [&str; 2] = [
    "org.apache.hadoop.mapreduce.lib.output.MultipleOutputs",
    "org.apache.hadoop.mapred.lib.MultipleOutputs",
];

/// The kinds of notice that tell of a use after the closing, each with what the task then does.
const LATER_USES: [(&str, &str); 3] = [
    ("read-after-close", "is still reading"),
    ("written-after-close", "then writes to"),
    ("used-after-close", "then asks the same object for"),
];

pub fn unclosed_output(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let notices = of_kind(baseline, LEFT_OPEN);
    let (Some(study), Some(notice)) = (&lab.java, notices.first()) else {
        return Ok(None);
    };
    let name = Path::new(&notice.subject).file_name().unwrap_or_default();
    let summary = format!(
        "{} opens {}, which is still open when the task ends",
        by_whom(lab, notice),
        show_path(Path::new(name))
    );
    let mut what = "the stream, or the writer around it,";
    for method in ["write", "getCollector"] {
        if calls(lab, study, notice, &MULTIPLE_OUTPUTS, method).contains(&notice.place) {
            what = "the MultipleOutputs";
        }
    }
    let fix = format!("close {what} in cleanup (in close, under the old API)");
    Ok(Some(
        Finding::new(Rule::UnclosedOutput, summary).with_fix(fix),
    ))
}

pub fn closed_file_system(lab: &Lab, baseline: &Baseline) -> Result<Option<Finding>> {
    let Some(study) = &lab.java else {
        return Ok(None);
    };
    // Without the cache, each caller on a cluster gets an object of its own.
    let config = &lab.run.job.config;
    if config
        .flag("fs.hdfs.impl.disable.cache", false)
        .unwrap_or(false)
    {
        return Ok(None);
    }
    let is_hdfs = |notice: &&Notice| !may_mean_local_disk(lab, study, notice);
    let finding = |notice: &Notice| {
        let summary = format!("{} closes the shared FileSystem", by_whom(lab, notice));
        Finding::new(Rule::ClosedFileSystem, summary)
    };
    for (kind, action) in LATER_USES {
        if let Some(notice) = of_kind(baseline, kind).into_iter().find(is_hdfs) {
            let file = match notice.subject.as_str() {
                "" => "its part of the output".to_owned(),
                path => file_name(lab, Path::new(path)),
            };
            let line = format!("the task {action} {file}, which fails on HDFS");
            return Ok(Some(finding(notice).with([line])));
        }
    }
    let Some(notice) = of_kind(baseline, "closed").into_iter().find(is_hdfs) else {
        return Ok(None);
    };
    let line = "on this sample the task makes no later use of it, so HDFS would let it pass";
    Ok(Some(
        finding(notice).with([line.to_owned()]).fault_if(false),
    ))
}

/// Whether the code behind a notice may have asked for the node's own disk. Here that is the same
/// object as the default file system, so only the class files can tell.
pub fn may_mean_local_disk(lab: &Lab, study: &JavaStudy, notice: &Notice) -> bool {
    let literals = literals_of(study.classes(), &lab.run.job.config, notice.task.phase);
    if literals.iter().any(|text| text.starts_with("file:/")) {
        return true;
    }
    let local = calls(lab, study, notice, &[FILE_SYSTEM], "getLocal");
    let in_same_method = |place: &String| method_of(place) == method_of(&notice.place);
    let asks_for_other = askers_for_other(lab, study, notice)
        .iter()
        .any(in_same_method);
    local.iter().any(in_same_method) || (!local.is_empty() && !asks_for_other)
}

/// Whether the class behind a notice asks for the node's own disk, and for no other file system.
pub fn means_local_disk(lab: &Lab, study: &JavaStudy, notice: &Notice) -> bool {
    let in_same_class = |place: &String| class_of(place) == class_of(&notice.place);
    let local = calls(lab, study, notice, &[FILE_SYSTEM], "getLocal");
    local.iter().any(in_same_class) && askers_for_other(lab, study, notice).is_empty()
}

fn askers_for_other(lab: &Lab, study: &JavaStudy, notice: &Notice) -> Vec<String> {
    let mut places = calls(lab, study, notice, &[PATH], "getFileSystem");
    for method in ["get", "newInstance"] {
        places.extend(calls(lab, study, notice, &[FILE_SYSTEM], method));
    }
    places
}

/// Where the tasks of the notice's phase call a method.
fn calls(lab: &Lab, study: &JavaStudy, notice: &Notice, of: &[&str], method: &str) -> Vec<String> {
    let config = &lab.run.job.config;
    callers_of(study.classes(), config, notice.task.phase, of, method)
}

/// `Join$Reduce.reduce` for `Join$Reduce.reduce (Join.java:41)`.
fn method_of(place: &str) -> &str {
    place.split(' ').next().unwrap_or(place)
}

fn class_of(place: &str) -> &str {
    method_of(place)
        .rsplit_once('.')
        .map_or("", |(class, _)| class)
}
