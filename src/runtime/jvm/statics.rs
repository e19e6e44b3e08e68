//! Decides how a job's tasks get their static fields, and so whether they may run side by side.

use super::classes::{JobClasses, Statics, UserClasses, scan_statics};
use super::submission::JavaSubmission;
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show;

/// A library inside the job's jar can have hundreds of such fields.
const MAX_WARNINGS: usize = 5;

/// How the tasks of one job share the user's classes.
pub struct StaticsPlan {
    /// The packages that each task loads anew.
    pub fresh_packages: Vec<String>,
    /// Whether tasks must run one at a time, as in Hadoop's local mode.
    pub is_one_at_a_time: bool,
}

/// Finds out how a job uses its static fields.
pub fn scan_job(submission: &JavaSubmission, classes: &UserClasses, main_class: &str) -> Statics {
    let settings = submission.settings.iter();
    let settings = settings.map(|setting| (setting.name.as_str(), setting.value.as_str()));
    let driver = Some(main_class).filter(|class| is_users(class));
    let mut job = JobClasses::from_settings(driver, settings, classes);
    for list in [&mut job.map, &mut job.reduce, &mut job.other] {
        list.retain(|class| is_users(class));
    }
    scan_statics(classes, &job)
}

impl StaticsPlan {
    /// `is_apart` says that the tasks run apart from the driver, and so cannot share its fields.
    pub fn of(statics: &Statics, classes: &UserClasses, is_apart: bool) -> Self {
        if matches!(statics, Statics::Shared { .. }) && !is_apart {
            return Self {
                fresh_packages: Vec::new(),
                is_one_at_a_time: true,
            };
        }
        Self {
            fresh_packages: packages_of_each_task(statics, classes),
            is_one_at_a_time: false,
        }
    }

    /// Tells where this plan differs from local mode, or from a cluster.
    pub fn warn(&self, statics: &Statics, submission: &JavaSubmission, reporter: &Reporter) {
        match statics {
            Statics::PerTask { carried, .. } if !submission.splits.is_empty() => {
                for field in carried {
                    warn_of_carried(field, reporter);
                }
            }
            Statics::Shared { fields, .. } => {
                for field in fields.iter().take(MAX_WARNINGS) {
                    self.warn_of_shared(&field.name, reporter);
                }
            }
            _ => {}
        }
    }

    fn warn_of_shared(&self, field: &str, reporter: &Reporter) {
        let outcome = if self.is_one_at_a_time {
            "tasks run one at a time and share it and all other static fields, as in Hadoop's \
             local mode, but on a cluster each task has its own"
        } else {
            "here, as on a cluster, each task has its own"
        };
        let message = format!(
            "the static field {} can change, and is used by the driver and a task, or by two kinds \
             of task; {outcome}",
            show(field)
        );
        reporter.warn_each(Rule::SharedStatic, message);
    }
}

/// The packages that a task must load anew to have static fields of its own, as on a cluster.
pub fn packages_of_each_task(statics: &Statics, classes: &UserClasses) -> Vec<String> {
    match statics {
        Statics::Constant => Vec::new(),
        Statics::PerTask { packages, .. } => packages.clone(),
        Statics::Shared { .. } => users_packages(classes),
    }
}

/// A jar may hold a copy of Hadoop, whose classes look after their own static fields.
fn is_users(class: &str) -> bool {
    !class.starts_with("org.apache.hadoop.") || class.starts_with("org.apache.hadoop.examples.")
}

pub fn users_packages(classes: &UserClasses) -> Vec<String> {
    let mut packages = Vec::new();
    for class in classes.names() {
        if is_users(&class) {
            let package = class.rsplit_once('.').map_or("", |(package, _)| package);
            packages.push(package.to_owned());
        }
    }
    packages.sort();
    packages.dedup();
    packages
}

fn warn_of_carried(field: &str, reporter: &Reporter) {
    let message = format!(
        "the static field {} starts fresh in each task, as on a cluster; Hadoop's local mode would \
         carry its value from task to task",
        show(field)
    );
    reporter.warn_each(Rule::CarriedStatic, message);
}
