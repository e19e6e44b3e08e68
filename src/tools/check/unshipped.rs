//! Guesses which of the user's files a task needs, where `node` cannot find that out, as for Java.

use std::fs;

use bstr::ByteSlice;

use super::lab::Lab;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::base::shell_quote::posix_word;
use crate::base::text::show;

/// Blames the entries of the launch folder that the evidence, or else a shipped script, mentions.
pub fn unshipped_file(lab: &Lab, role: Role, evidence: Vec<String>) -> Finding {
    let names = unshipped_names(lab);
    let mut suspects = mentioned(&names, evidence.join("\n").as_bytes());
    if suspects.is_empty() {
        let scripts = lab.step.task_files(None).scripts();
        let text: Vec<u8> = scripts.into_iter().flat_map(|script| script.text).collect();
        suspects = mentioned(&names, &text);
    }

    let title = lab.title(role);
    let needs = |what: &str| {
        let summary = format!("{title} needs {what}, which the job does not ship");
        Finding::new(Rule::UnshippedFile, summary).with(evidence)
    };
    if suspects.is_empty() {
        return needs("a file of the launch folder");
    }
    let mut fix = format!("add {} to -files", posix_word(&suspects.join(",")));
    if lab.java.is_some() {
        fix = format!(
            "call job.addCacheFile(new Path(\"{}\").toUri()), and open it by its base name",
            suspects[0]
        );
    }
    needs(&suspects.join(" and ")).with_fix(fix)
}

/// The names in the launch folder that the job does not ship, sorted.
pub fn unshipped_names(lab: &Lab) -> Vec<String> {
    let invocation = lab.step.invocation();
    let Ok(entries) = fs::read_dir(&invocation.namespace.working_folder) else {
        return Vec::new();
    };
    let mut names = Vec::new();
    for entry in entries.flatten() {
        if let Ok(name) = entry.file_name().into_string()
            && invocation.shipped.iter().all(|item| item.name != name)
        {
            names.push(name);
        }
    }
    names.sort();
    names
}

fn mentioned(names: &[String], text: &[u8]) -> Vec<String> {
    let is_mentioned = |name: &&String| spellings(name).iter().any(|form| text.contains_str(form));
    names.iter().filter(is_mentioned).map(show).collect()
}

/// The ways in which a script or a traceback names a file: as a Python module, or as a path.
fn spellings(name: &str) -> Vec<String> {
    let module = name.strip_suffix(".py").unwrap_or(name);
    let mut spellings = vec![
        format!("'{module}'"),
        format!("import {module}\n"),
        format!("from {module} "),
    ];
    // A name without a dot could be any word, so it counts only as the folder of a path.
    let after = if name.contains('.') { "" } else { "/" };
    for before in ["'", "\"", " ", "`", "./"] {
        spellings.push(format!("{before}{name}{after}"));
    }
    spellings
}
