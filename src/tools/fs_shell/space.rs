//! `-du`, `-count` and `-df`.

use super::entry::PathEntry;
use super::shell::{Shell, paths_or};
use crate::base::error::{At, Result};
use crate::hadoop::storage::Namespace;

/// What lies under a path, the path itself included.
#[derive(Default)]
pub struct SpaceUsed {
    folders: u64,
    files: u64,
    pub bytes: u64,
}

impl SpaceUsed {
    pub fn of(entry: &PathEntry, namespace: &Namespace) -> Result<Self> {
        let mut totals = Self::default();
        let mut waiting = vec![entry.clone()];
        while let Some(next) = waiting.pop() {
            if next.is_folder() {
                totals.folders += 1;
                waiting.extend(next.children(namespace)?);
            } else {
                totals.files += 1;
                totals.bytes += next.size();
            }
        }
        Ok(totals)
    }
}

/// `1300`, or with `-h` `1.3 K`. A whole number of units has no decimal.
pub fn size_text(shell: &Shell, number: u64) -> String {
    if shell.has("h") {
        rounded_size(number)
    } else {
        number.to_string()
    }
}

pub fn rounded_size(number: u64) -> String {
    if number < 1024 {
        return number.to_string();
    }
    let number = u128::from(number);
    let mut unit = 1;
    for letter in "KMGTPE".chars() {
        unit *= 1024;
        let tenths = (number * 10 + unit / 2) / unit;
        if tenths >= 10 * 1024 {
            continue;
        }
        if number.is_multiple_of(unit) {
            return format!("{} {letter}", number / unit);
        }
        return format!("{}.{} {letter}", tenths / 10, tenths % 10);
    }
    number.to_string()
}

pub fn du(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    let mut rows = Vec::new();
    shell.each(&paths_or(patterns, "."), |shell, entry| {
        let is_summed = !entry.is_folder() || shell.has("s");
        let entries = if is_summed {
            vec![entry.clone()]
        } else {
            entry.children(&shell.namespace)?
        };
        shell.visit(&entries, |shell, entry| {
            let size = size_text(shell, SpaceUsed::of(entry, &shell.namespace)?.bytes);
            rows.push([size.clone(), size, entry.shown.clone()]);
            Ok(())
        })
    })?;
    if shell.has("v") && !rows.is_empty() {
        rows.insert(
            0,
            [
                "SIZE",
                "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS",
                "FULL_PATH_NAME",
            ]
            .map(String::from),
        );
    }
    let [size_width, space_width, _] = column_widths(&rows);
    for [size, space, name] in &rows {
        shell.line(&format!("{size:size_width$}  {space:space_width$}  {name}"))?;
    }
    Ok(())
}

pub fn count(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    if shell.has("x") && (shell.has("q") || shell.has("u")) {
        shell.line("q or u option is given, the -x option is ignored.")?;
    }
    if shell.has("v") {
        let quotas = ["QUOTA", "REM_QUOTA", "SPACE_QUOTA", "REM_SPACE_QUOTA"];
        print_count(
            shell,
            quotas,
            ["DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE"].map(String::from),
            "PATHNAME",
        )?;
    }
    shell.each(patterns, |shell, entry| {
        let totals = SpaceUsed::of(entry, &shell.namespace)?;
        let counts = [
            size_text(shell, totals.folders),
            size_text(shell, totals.files),
            size_text(shell, totals.bytes),
        ];
        print_count(shell, ["none", "inf", "none", "inf"], counts, &entry.shown)
    })
}

fn print_count(
    shell: &mut Shell,
    quotas: [&str; 4],
    counts: [String; 3],
    name: &str,
) -> Result<()> {
    let mut line = String::new();
    if shell.has("q") || shell.has("u") {
        let [names, names_left, space, space_left] = quotas;
        line += &format!("{names:>12} {names_left:>15} {space:>15} {space_left:>15} ");
    }
    if !shell.has("u") {
        let [folders, files, bytes] = counts;
        line += &format!("{folders:>12} {files:>12} {bytes:>18} ");
    }
    shell.line(&(line + name))
}

pub fn df(shell: &mut Shell, patterns: &[String]) -> Result<()> {
    let mut rows = Vec::new();
    shell.each(&paths_or(patterns, "/"), |shell, entry| {
        let disk = rustix::fs::statvfs(entry.for_reading()?).at("measure", &entry.shown)?;
        let size = disk.f_blocks * disk.f_frsize;
        let used = size.saturating_sub(disk.f_bfree * disk.f_frsize);
        let available = disk.f_bavail * disk.f_frsize;
        let share = format!("{:.0}%", 100.0 * used as f64 / size.max(1) as f64);
        rows.push([
            entry.file_system().to_owned(),
            size_text(shell, size),
            size_text(shell, used),
            size_text(shell, available),
            share,
        ]);
        Ok(())
    })?;
    if !rows.is_empty() {
        rows.insert(
            0,
            ["Filesystem", "Size", "Used", "Available", "Use%"].map(String::from),
        );
    }
    let widths = column_widths(&rows);
    for row in &rows {
        let mut line = format!("{:1$}", row[0], widths[0]);
        for (cell, width) in row.iter().zip(widths).skip(1) {
            line += &format!("  {cell:>width$}");
        }
        shell.line(&line)?;
    }
    Ok(())
}

fn column_widths<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> [usize; COLUMNS] {
    std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0))
}
