//! What a check does for a Java job, beside all that it does for any job.

mod borders;
mod cure;
mod failures;
mod file_notices;
mod file_systems;
mod generators;
mod late_settings;
mod local_files;
mod local_mode;
mod objects;
mod probes;
mod properties;
mod second_loop;
mod side_files;
mod statics;
mod variation;
mod wording;

pub use cure::explain_by_cure;
pub use failures::{explain_failure, unshipped_class};
pub use generators::{excuse_generator, too_large_to_try};
pub use local_mode::explain_by_statics;
pub use probes::probe_classes;
pub use properties::blame_properties;
pub use wording::reword;

use variation::at_places;

use super::experiments::Experiment;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::engine::ChainStep;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::{drops_job_result, inspect_jar, inspect_job};

pub const JAVA_EXPERIMENTS: &[Experiment] = &[
    statics::run,
    borders::run,
    local_files::run,
    side_files::run,
    file_systems::unclosed_output,
    file_systems::closed_file_system,
    objects::reused,
    objects::stale_bytes,
    second_loop::run,
    late_settings::run,
    probes::of_final_output,
];

/// The findings that the job's class files give.
pub fn inspect_classes(study: &JavaStudy, step: &ChainStep) -> Vec<Finding> {
    let mut findings = inspect_job(study.classes(), step.config());
    findings.extend(study.inspect_default_files(step.config()));
    findings.extend(inspect_jar(study.classes(), step.invocation().cluster_java));
    findings.extend(dropped_result(study, step));
    findings
}

/// This is only advice until a job really fails.
fn dropped_result(study: &JavaStudy, step: &ChainStep) -> Option<Finding> {
    let main_class = &step.invocation().java.as_ref()?.main_class;
    let places = drops_job_result(study.classes(), main_class);
    if places.is_empty() || main_class.starts_with("org.apache.hadoop.") {
        return None;
    }
    let summary = "the driver does not look at whether its job has succeeded";
    let finding = Finding::new(Rule::IgnoredFailure, summary).fault_if(false);
    Some(finding.with(at_places("the result is dropped", &places)))
}
