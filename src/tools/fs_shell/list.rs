//! `-ls`.

use std::cmp::Ordering;

use super::entry::PathEntry;
use super::shell::{Shell, paths_or};
use super::space::size_text;
use super::status::Status;
use crate::base::error::Result;
use crate::hadoop::storage::sort_key;
use crate::tools::report::local_time;

const MIN_SIZE_WIDTH: usize = 10;

/// The widths of the columns. They grow with each folder, and never shrink.
struct Widths {
    owner: usize,
    group: usize,
    size: usize,
}

/// An entry, and what its line says about it.
struct ListedEntry {
    entry: PathEntry,
    status: Status,
}

pub fn ls(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    let mut widths = Widths {
        owner: 0,
        group: 0,
        size: MIN_SIZE_WIDTH,
    };
    shell.each(&paths_or(patterns, "."), |shell, entry| {
        if entry.is_folder() && !shell.has("d") {
            return list_folder(shell, entry, &mut widths);
        }
        let row = ListedEntry::measured(entry.clone(), &mut widths)?;
        print_row(shell, &row, &widths)
    })
}

impl ListedEntry {
    /// Makes the row, and widens the columns to fit it.
    fn measured(entry: PathEntry, widths: &mut Widths) -> Result<Self> {
        let status = Status::of(&entry)?;
        widths.owner = widths.owner.max(status.owner.chars().count());
        widths.group = widths.group.max(status.group.chars().count());
        widths.size = widths.size.max(entry.size().to_string().len());
        Ok(Self { entry, status })
    }

    fn time(&self, shell: &Shell) -> i64 {
        if shell.has("u") {
            self.status.accessed
        } else {
            self.status.modified
        }
    }
}

fn list_folder(shell: &mut Shell, folder: &PathEntry, widths: &mut Widths) -> Result<()> {
    let mut rows = Vec::new();
    for child in folder.children(&shell.namespace)? {
        rows.push(ListedEntry::measured(child, widths)?);
    }
    // Hadoop neither counts nor reorders a recursive listing.
    if !shell.has("R") {
        rows.sort_by(|a, b| {
            if shell.has("r") {
                compare(shell, b, a)
            } else {
                compare(shell, a, b)
            }
        });
        if !shell.has("C") && !rows.is_empty() {
            shell.line(&format!("Found {} items", rows.len()))?;
        }
    }
    for row in &rows {
        print_row(shell, row, widths)?;
        if shell.has("R") && row.entry.is_folder() {
            let outcome = list_folder(shell, &row.entry, widths);
            shell.report(outcome)?;
        }
    }
    Ok(())
}

/// The newest first, the largest first, or by name.
fn compare(shell: &Shell, a: &ListedEntry, b: &ListedEntry) -> Ordering {
    if shell.has("t") {
        b.time(shell).cmp(&a.time(shell))
    } else if shell.has("S") {
        b.entry.size().cmp(&a.entry.size())
    } else {
        sort_key(a.entry.name().as_ref()).cmp(&sort_key(b.entry.name().as_ref()))
    }
}

fn print_row(shell: &mut Shell, row: &ListedEntry, widths: &Widths) -> Result<()> {
    let ListedEntry { entry, status } = row;
    if shell.has("C") {
        return shell.line(&entry.shown);
    }
    let kind = if entry.is_folder() { 'd' } else { '-' };
    let replicas = if entry.is_folder() { '-' } else { '1' };
    let rights = status.rights();
    let owner = format!("{:1$}", status.owner, widths.owner);
    let group = format!("{:1$}", status.group, widths.group);
    let size = format!("{:>1$}", size_text(shell, entry.size()), widths.size);
    let time = local_time(row.time(shell));
    let minute = &time[..time.len() - ":00".len()];
    let name = if shell.has("q") {
        entry.shown.replace(char::is_control, "?")
    } else {
        entry.shown.clone()
    };
    shell.line(&format!(
        "{kind}{rights}   {replicas} {owner} {group} {size} {minute} {name}"
    ))
}
