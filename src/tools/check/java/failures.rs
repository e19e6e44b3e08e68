//! Finds the cause behind the exceptions that name a class.

use crate::base::error::Error;
use crate::base::failure::How;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::shell_quote::posix_word;
use crate::base::text::{show, show_path};
use crate::hadoop::config::keys;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::{explain_shadowed, explain_wrong_classes};
use crate::tools::check::evidence::brief;
use crate::tools::check::lab::Lab;

const LINKAGE_ERRORS: [&str; 5] = [
    "java.lang.NoSuchMethodError",
    "java.lang.NoSuchFieldError",
    "java.lang.IllegalAccessError",
    "java.lang.AbstractMethodError",
    "java.lang.IncompatibleClassChangeError",
];

/// The finding for a failure that no record is to blame for, if this is one.
pub fn explain_failure(lab: &Lab, error: &Error) -> Option<Finding> {
    let study = lab.java.as_ref()?;
    let Some(How::Threw { class, rule }) = error.how() else {
        return None;
    };
    let mut explained = None;
    if *rule == Rule::WrongClasses || class == "java.lang.ClassCastException" {
        explained = explain_wrong_classes(study.classes(), &lab.run.job.config);
    } else if LINKAGE_ERRORS.contains(&class.as_str()) {
        explained = explain_shadowed(study.classes(), study.hadoop_jars(), error.message());
    }
    match explained {
        Some(finding) => Some(finding.with(brief(error))),
        None if *rule != Rule::TaskFails => Some(Finding::of_failure(error)),
        None => None,
    }
}

/// The finding for tasks that fail with the shipped jars alone, if they lack a class.
pub fn unshipped_class(lab: &Lab, error: &Error) -> Option<Finding> {
    let study = lab.java.as_ref()?;
    let Some(How::Threw {
        rule: Rule::UnshippedClass,
        ..
    }) = error.how()
    else {
        return None;
    };
    let class = class_named_in(study, error.message())?;
    let summary = format!(
        "the tasks need {}, which the job does not ship",
        show(&class)
    );
    let finding = Finding::new(Rule::UnshippedClass, summary).with(brief(error));
    let has_jar = lab
        .run
        .job
        .config
        .get(keys::JOB_JAR)
        .ok()
        .flatten()
        .is_some();
    Some(match study.library_with(&class) {
        Some(library) => finding
            .with([format!("only HADOOP_CLASSPATH has {}", show_path(library))])
            .with_fix(format!(
                "put it in the jar's lib/, or pass -libjars {} to a driver that uses ToolRunner",
                posix_word(&show_path(library))
            )),
        None if has_jar => finding.with_fix("give setJarByClass a class of the same jar"),
        None => {
            let outer = class.split('$').next().unwrap_or(&class);
            let fix = format!(
                "call job.setJarByClass({}.class) in the driver",
                show(outer)
            );
            finding.with_fix(fix)
        }
    })
}

/// The first word of the message that is one of the user's classes.
fn class_named_in(study: &JavaStudy, message: &str) -> Option<String> {
    let mut words = message
        .split_whitespace()
        .map(|word| word.replace('/', "."));
    words.find(|word| study.classes().contains(word))
}
