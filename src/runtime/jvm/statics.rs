//! Decides how a job's tasks get their static fields, and so whether they may run side by side.

use super::classes::{JobClasses, SharedField, Statics, UserClasses, scan_statics};
use super::submission::JavaSubmission;
use crate::base::event::Reporter;
use crate::base::rule::Rule;
use crate::base::text::show;

/// How the tasks of one job share the user's classes.
#[derive(Default)]
pub struct StaticsPlan {
    /// The packages that each task loads anew.
    pub fresh_packages: Vec<String>,
    /// Whether tasks must run one at a time, as in Hadoop's local mode.
    pub is_one_at_a_time: bool,
}

pub fn plan_statics(
    submission: &JavaSubmission,
    classes: &UserClasses,
    main_class: &str,
    is_isolated: bool,
    reporter: &Reporter,
) -> StaticsPlan {
    let settings = submission.settings.iter();
    let settings = settings.map(|setting| (setting.name.as_str(), setting.value.as_str()));
    let driver = Some(main_class).filter(|class| is_users(class));
    let mut job = JobClasses::from_settings(driver, settings, classes);
    for list in [&mut job.map, &mut job.reduce, &mut job.other] {
        list.retain(|class| is_users(class));
    }
    match scan_statics(classes, &job) {
        Statics::Constant => StaticsPlan::default(),
        Statics::PerTask { packages, carried } => {
            for field in carried {
                warn_of_carried(&field, submission, reporter);
            }
            StaticsPlan {
                fresh_packages: packages,
                is_one_at_a_time: false,
            }
        }
        Statics::Shared { fields } if is_isolated => {
            warn_of_shared(
                &fields,
                "under --isolate, as on a cluster, each task has its own",
                reporter,
            );
            StaticsPlan {
                fresh_packages: users_packages(classes),
                is_one_at_a_time: false,
            }
        }
        Statics::Shared { fields } => {
            let outcome = "tasks run one at a time and share it and all other static fields, as in \
                           Hadoop's local mode, but on a cluster each task has its own";
            warn_of_shared(&fields, outcome, reporter);
            StaticsPlan {
                fresh_packages: Vec::new(),
                is_one_at_a_time: true,
            }
        }
    }
}

/// A jar may hold a copy of Hadoop, whose classes look after their own static fields.
fn is_users(class: &str) -> bool {
    !class.starts_with("org.apache.hadoop.") || class.starts_with("org.apache.hadoop.examples.")
}

fn users_packages(classes: &UserClasses) -> Vec<String> {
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

fn warn_of_carried(field: &str, submission: &JavaSubmission, reporter: &Reporter) {
    if submission.splits.is_empty() {
        return;
    }
    let message = format!(
        "the static field {} starts fresh in each task, as on a cluster; Hadoop's local mode would \
         carry its value from task to task",
        show(field)
    );
    reporter.warn_each(Rule::CarriedStatic, message);
}

fn warn_of_shared(fields: &[SharedField], outcome: &str, reporter: &Reporter) {
    for field in fields {
        let message = format!(
            "the static field {} can change, and is used by the driver and a task, or by two kinds \
             of task; {outcome}",
            show(&field.name)
        );
        reporter.warn_each(Rule::SharedStatic, message);
    }
}
