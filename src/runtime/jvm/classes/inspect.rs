//! The faults that a job's class files show before it runs.

use std::collections::BTreeSet;

use super::construction::check_construction;
use super::overrides::check_overrides;
use super::roles::JobRoles;
use super::user_classes::UserClasses;
use crate::base::finding::Finding;
use crate::hadoop::config::Config;

/// Finds classes that Hadoop cannot construct, and methods that it never calls.
pub fn inspect_job(classes: &UserClasses, config: &Config) -> Vec<Finding> {
    let roles = JobRoles::of(config);
    let mut findings = Vec::new();
    let mut seen = BTreeSet::new();
    for class in &roles.classes {
        // A reducer is often the combiner too.
        if seen.insert(&class.name) {
            findings.extend(check_construction(classes, &roles, class));
            findings.extend(check_overrides(classes, class));
        }
    }
    findings
}
