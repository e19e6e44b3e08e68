//! `-ls`, `-du`, `-count` and `-test`.

use std::os::unix::fs::MetadataExt;

use super::{Entry, Shell};
use crate::error::Result;
use crate::storage;

fn or_home(paths: &[String]) -> Vec<String> {
    if paths.is_empty() { vec![".".to_owned()] } else { paths.to_vec() }
}

impl Shell<'_> {
    /// `1300`, or with `-h` `1.3 K`.
    fn size_text(&self, bytes: u64) -> String {
        match bytes.max(1).ilog2() as usize / 10 {
            power @ 1.. if self.has("h") => {
                format!("{:.1} {}", bytes as f64 / (1u64 << (10 * power)) as f64, &"KMGTPE"[power - 1..power])
            }
            _ => bytes.to_string(),
        }
    }

    fn list_row(&mut self, entry: &Entry) -> Result<()> {
        if self.has("C") {
            return self.line(&entry.shown);
        }
        let (mode, replicas) = if entry.is_folder() { ("drwxr-xr-x", "-") } else { ("-rw-r--r--", "1") };
        let time = crate::report::local_time(1000 * entry.metadata.as_ref().map_or(0, MetadataExt::mtime));
        let (user, size) = (storage::user_name(), self.size_text(entry.size()));
        self.line(&format!("{mode}   {replicas} {user} supergroup {size:>10} {} {}", &time[..16], entry.shown))
    }

    fn list_folder(&mut self, folder: &Entry) -> Result<()> {
        let (recursive, mut children) = (self.has("R") || self.name == "lsr", folder.children(&self.namespace)?);
        if self.has("t") || self.has("S") {
            let rank = |entry: &Entry| {
                if self.has("t") { entry.metadata.as_ref().map_or(0, MetadataExt::mtime) } else { entry.size() as i64 }
            };
            children.sort_by_key(|entry| -rank(entry));
        }
        if self.has("r") {
            children.reverse();
        }
        if !recursive && !self.has("C") && !children.is_empty() {
            self.line(&format!("Found {} items", children.len()))?;
        }
        for child in &children {
            self.list_row(child)?;
            if recursive && child.is_folder() {
                self.list_folder(child)?;
            }
        }
        Ok(())
    }
}

pub fn ls(shell: &mut Shell, paths: &[String]) -> Result<()> {
    shell.each(&or_home(paths), |shell, entry| {
        if entry.is_folder() && !shell.has("d") { shell.list_folder(entry) } else { shell.list_row(entry) }
    })
}

pub fn du(shell: &mut Shell, paths: &[String]) -> Result<()> {
    shell.each(&or_home(paths), |shell, entry| {
        let is_summed = !entry.is_folder() || shell.has("s") || shell.name == "dus";
        let entries = if is_summed { vec![entry.clone()] } else { entry.children(&shell.namespace)? };
        let sizes: Vec<_> = entries.iter().map(|entry| shell.size_text(storage::tree_size(&entry.path))).collect();
        let width = sizes.iter().map(String::len).max().unwrap_or(0);
        entries
            .iter()
            .zip(sizes)
            .try_for_each(|(entry, size)| shell.line(&format!("{size:width$}  {size:width$}  {}", entry.shown)))
    })
}

pub fn count(shell: &mut Shell, paths: &[String]) -> Result<()> {
    shell.each(paths, |shell, entry| {
        let all: Vec<_> =
            walkdir::WalkDir::new(&entry.path).into_iter().flatten().map(|found| found.file_type().is_dir()).collect();
        let (folders, bytes) =
            (all.iter().filter(|is_folder| **is_folder).count(), shell.size_text(storage::tree_size(&entry.path)));
        shell.line(&format!("{folders:>12} {:>12} {bytes:>18} {}", all.len() - folders, entry.shown))
    })
}

/// Answers by the exit code alone.
pub fn test(shell: &mut Shell, paths: &[String]) -> Result<()> {
    let holds = |entry: &Entry| match shell.flags.first().copied() {
        Some("d") => entry.is_folder(),
        Some("f") => !entry.is_folder(),
        Some("s") => entry.size() > 0,
        Some("z") => entry.size() == 0,
        flag => flag.is_some(),
    };
    shell.failed = !Entry::matching(&paths[0], &shell.namespace).is_ok_and(|entries| entries.iter().all(holds));
    Ok(())
}
