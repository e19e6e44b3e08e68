//! The finding for each kind of thing that a node lacks, with a fix that supplies it.

use std::env;
use std::path::Path;

use super::paths::Mention;
use super::python::{ItemOrigin, LoadedItem};
use super::trial::Trial;
use super::variables;
use crate::base::finding::Finding;
use crate::base::remedy::{JobChange, Remedy};
use crate::base::rule::Rule;
use crate::base::shell_quote::posix_word;
use crate::base::text::show;
use crate::hadoop::config::Secrets;

/// For a file or folder of the launch folder.
pub fn entry(trial: &Trial, name: &str) -> Finding {
    let path = trial.launch().join(name);
    // The look at the command has named such a script in these words, so the two become one.
    let scripts = trial.code().started_scripts();
    let is_inside = |script: &&&str| {
        Path::new(script).starts_with(name) && trial.launch().join(script).is_file()
    };
    let needed = scripts.iter().find(is_inside).unwrap_or(&name);

    let mut changes = vec![ship(name)];
    if name.ends_with(".py") || path.join("__init__.py").exists() {
        changes.push(export("PYTHONPATH", "."));
    }
    let mut purpose = "ship it".to_owned();
    let shipped = trial.lab.step.task_files(None).shipped;
    let is_within = |source: &Path| trial.launch().join(source).starts_with(&path);
    if let Some(item) = shipped.iter().find(|item| is_within(&item.path)) {
        let name = show(&item.name);
        purpose = format!("open the shipped {name} by that name alone, or ship its folder");
    }
    unshipped(trial, &show(needed)).with_remedy(Remedy::new(&purpose, changes))
}

fn ship(path: &str) -> JobChange {
    let path = path.to_owned();
    JobChange::Ship { path }
}

fn export(name: &str, value: &str) -> JobChange {
    let assignment = format!("{name}={value}");
    JobChange::Export { assignment }
}

pub fn variable(trial: &Trial, name: &str) -> Finding {
    let summary = format!(
        "{} needs the variable {} of your shell, which the job does not pass on",
        trial.lab.title(trial.role),
        show(name)
    );
    let finding = Finding::new(Rule::ShellVariable, summary);
    let paths = variables::own_paths_in(name);
    if !paths.is_empty() {
        let mut changes: Vec<JobChange> = paths.iter().map(|path| ship(&whole(path))).collect();
        let names: Vec<String> = paths.iter().map(|path| base_name(path)).collect();
        changes.push(export(name, &names.join(":")));
        return finding.with_remedy(Remedy::new("ship what it names", changes));
    }
    let value = env::var(name).unwrap_or_default();
    if Secrets::is_sensitive(name) || show(&value) != value {
        return finding.with_fix(format!("add -cmdenv {0}=\"${0}\"", show(name)));
    }
    finding.with_remedy(Remedy::new("pass it on", [export(name, &value)]))
}

pub fn loaded(trial: &Trial, item: &LoadedItem) -> Finding {
    match item.origin {
        ItemOrigin::Data => by_path(trial, &item.path),
        ItemOrigin::Module => {
            let path = whole(&item.path);
            let is_archive = item.path.is_file()
                && item.path.file_stem() != Some(item.module.as_ref())
                && item.path.extension() != Some("so".as_ref());
            let search_path = if is_archive {
                base_name(&item.path)
            } else {
                ".".to_owned()
            };
            let changes = [ship(&path), export("PYTHONPATH", &search_path)];
            unshipped(trial, &show(path)).with_remedy(Remedy::new("ship it", changes))
        }
        ItemOrigin::PrivatePackage | ItemOrigin::CommonPackage => package(trial, item),
    }
}

fn package(trial: &Trial, item: &LoadedItem) -> Finding {
    let module = show(&item.module);
    let summary = format!(
        "{} needs the Python package {module}, which the job does not ship",
        trial.lab.title(trial.role)
    );
    let fix = format!(
        "install it on every node, or ship it: run pip install --target deps with the package \
         that holds {module}, then add deps to -files, and add -cmdenv PYTHONPATH=deps"
    );
    Finding::new(Rule::UnshippedPackage, summary)
        .with([format!("here it is {}", show(whole(&item.path)))])
        .with_fix(fix)
        .fault_if(item.origin == ItemOrigin::PrivatePackage)
}

pub fn mention(trial: &Trial, mention: &Mention) -> Finding {
    let finding = by_path(trial, &mention.path);
    if Path::new(&mention.spelling) == mention.path {
        return finding;
    }
    finding.with([format!("the job spells it {}", show(&mention.spelling))])
}

fn by_path(trial: &Trial, path: &Path) -> Finding {
    let shipped = trial.lab.step.task_files(None).shipped;
    let source = whole(path);
    if let Some(item) = shipped
        .iter()
        .find(|item| trial.launch().join(&item.path) == path)
    {
        let title = trial.lab.title(trial.role);
        let summary = format!("{title} needs {}, a path on this machine", show(source));
        let fix = format!("write ./{} in place of that path", show(&item.name));
        return Finding::new(Rule::UnshippedFile, summary).with_fix(fix);
    }
    let fix = format!(
        "add {} to -files, and write ./{} in place of that path",
        word(&source),
        show(base_name(path))
    );
    unshipped(trial, &show(source)).with_fix(fix)
}

fn unshipped(trial: &Trial, what: &str) -> Finding {
    let title = trial.lab.title(trial.role);
    let summary = format!("{title} needs {what}, which the job does not ship");
    Finding::new(Rule::UnshippedFile, summary)
}

fn word(text: &str) -> String {
    show(posix_word(text).as_bytes())
}

fn whole(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn base_name(path: &Path) -> String {
    whole(path.file_name().unwrap_or_default().as_ref())
}
