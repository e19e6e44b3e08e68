//! Does the driver pass data to its tasks in a system property?
//!
//! Such tasks work in the driver's JVM only. The check's other JVM also has another folder, so the
//! first guess is that they lack a file.

use super::variation::at_places;
use crate::base::finding::Finding;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::engine::ChainStep;
use crate::runtime::jvm::JavaStudy;
use crate::runtime::jvm::classes::{callers_of, opens_local_files, sets_system_property};

/// Corrects that guess, if the tasks open no file and read a property instead.
pub fn blame_properties(study: &JavaStudy, step: &ChainStep, findings: &mut [Finding]) {
    let is_guess = |finding: &&mut Finding| finding.rule == Rule::UnshippedFile;
    let Some(guess) = findings.iter_mut().find(is_guess) else {
        return;
    };
    let Some(java) = &step.invocation().java else {
        return;
    };
    let classes = study.classes();
    let config = step.config();
    if opens_local_files(classes, config) || !sets_system_property(classes, &java.main_class) {
        return;
    }
    let mut places = Vec::new();
    for phase in Phase::BOTH {
        let owner = ["java.lang.System"];
        places.extend(callers_of(classes, config, phase, &owner, "getProperty"));
    }
    if places.is_empty() {
        return;
    }
    let summary = "a system property carries data from the driver into a task";
    let mut finding = Finding::new(Rule::SharedStatic, summary)
        .with(at_places("System.getProperty is called", &places))
        .with_fix("set the value on the job's Configuration, and read it there in setup");
    finding.cause = "on a cluster each task has a JVM, and so properties, of its own".to_owned();
    *guess = finding.fault_if(true);
}
