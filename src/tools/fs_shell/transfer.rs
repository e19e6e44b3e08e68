//! What all copies and moves share: finding the sources, the destination, and each source's own
//! target.

use super::entry::{PathEntry, fault};
use super::shell::Shell;
use crate::base::error::{Cause, Error, Result};
use crate::base::text::show;
use crate::hadoop::storage::Namespace;

/// Parts the sources from the destination. A lone source goes to `.`.
pub fn split_arguments(arguments: &[String]) -> (&[String], &str) {
    match arguments {
        [sources @ .., destination] if !sources.is_empty() => (sources, destination),
        _ => (arguments, "."),
    }
}

/// A destination that may be a pattern with one match.
pub fn matched_destination(shell: &Shell, text: &str) -> Result<PathEntry> {
    let mut matches = PathEntry::matching(text, &shell.namespace)?;
    if matches.len() > 1 {
        return Err(fault(text, "Too many matches"));
    }
    Ok(matches.remove(0))
}

/// A local path is never a pattern: the user's own shell has expanded it already.
pub fn local_entry(shell: &Shell, text: &str) -> Result<PathEntry> {
    // Here two slashes are no sign of a host, as in any other local program.
    let text = if text.starts_with("//") {
        &format!("/{}", text.trim_start_matches('/'))
    } else {
        text
    };
    let mut entry = PathEntry::named(text, &shell.namespace.with_local_default())?;
    if entry.is_local() {
        // Hadoop's messages name it without `file:`.
        entry.shown = Namespace::split_uri(text).1.to_owned();
    }
    Ok(entry)
}

pub fn local_sources(shell: &mut Shell, texts: &[String]) -> Result<Vec<PathEntry>> {
    let mut sources = Vec::new();
    for text in texts {
        match local_source(shell, text) {
            Ok(source) => sources.push(source),
            Err(error) => shell.report(Err(error))?,
        }
    }
    Ok(sources)
}

/// Hadoop reads a local source as a URI, so scripts write `%20` for a space. A file with that very
/// name comes first.
fn local_source(shell: &Shell, text: &str) -> Result<PathEntry> {
    let source = local_entry(shell, text)?;
    if source.exists() {
        Ok(source)
    } else {
        local_entry(shell, &text.replace("%20", " "))
    }
}

/// Gives `action` each source with its own target: the destination, or the source's name inside
/// that folder.
pub fn each_pair(
    shell: &mut Shell,
    sources: &[PathEntry],
    destination: &PathEntry,
    action: impl Fn(&mut Shell, &PathEntry, &PathEntry) -> Result<()>,
) -> Result<()> {
    check_destination(shell, sources.len(), destination)?;
    shell.visit(sources, |shell, source| {
        source.existing()?;
        let target = target_for(source, destination, &shell.namespace)?;
        if source.is_folder() {
            refuse_nesting(source, &target, &shell.namespace)?;
        }
        action(shell, source, &target)
    })
}

fn check_destination(shell: &Shell, sources: usize, destination: &PathEntry) -> Result<()> {
    if destination.is_folder() {
        Ok(())
    } else if sources > 1 {
        destination.existing()?;
        Err(destination.fault("Is not a directory"))
    } else if !destination.exists() {
        destination.check_parent()
    } else if shell.has("f") {
        Ok(())
    } else {
        Err(destination.fault("File exists"))
    }
}

pub fn target_for(
    source: &PathEntry,
    destination: &PathEntry,
    namespace: &Namespace,
) -> Result<PathEntry> {
    if destination.is_folder() {
        destination.child(source.name(), namespace)
    } else {
        Ok(destination.clone())
    }
}

/// Refuses to put a folder onto or into itself, under whatever names links give them.
pub fn refuse_nesting(source: &PathEntry, target: &PathEntry, namespace: &Namespace) -> Result<()> {
    let Some(real_source) = source.without_links() else {
        return Ok(());
    };
    let Some(real_target) = target.without_links() else {
        return Ok(());
    };
    let message = if target.exists() && real_target == real_source {
        format!(
            "`{}' to `{}': are identical",
            source.shown,
            show(namespace.uri(&target.path))
        )
    } else if real_target.starts_with(&real_source) {
        format!(
            "`{}' to `{}': is a subdirectory of itself",
            source.shown, target.shown
        )
    } else {
        return Ok(());
    };
    Err(Error::new(Cause::Io, message))
}
