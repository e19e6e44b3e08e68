//! `hdfs fsck` and `hdfs dfsadmin -report`: the blocks of each file, and the space that they take.

use std::os::unix::fs::MetadataExt;

use super::entry::PathEntry;
use super::shell::Terminal;
use super::space::{SpaceUsed, rounded_size};
use super::status::block_size;
use crate::base::error::{At, Error, Result};
use crate::base::text::{show, show_path};
use crate::hadoop::storage::Namespace;

const USAGE: &str = "write fsck PATH [-files [-blocks [-locations | -racks]]]";

/// These ask about damaged or open files, of which the private HDFS has none.
const IDLE_OPTIONS: [&str; 4] = ["-move", "-delete", "-openforwrite", "-showprogress"];

/// What one `fsck` is to print, and what it has counted.
#[derive(Default)]
struct BlockSurvey {
    shows_files: bool,
    shows_blocks: bool,
    shows_locations: bool,
    folders: u64,
    files: u64,
    blocks: u64,
    bytes: u64,
}

/// Returns the exit code.
pub fn fsck(words: &[String], namespace: &Namespace, terminal: &mut dyn Terminal) -> Result<u8> {
    let mut survey = BlockSurvey::default();
    let mut path = None;
    for word in words {
        match word.as_str() {
            "-files" => survey.shows_files = true,
            "-blocks" => survey.shows_blocks = true,
            "-locations" | "-racks" => survey.shows_locations = true,
            idle if IDLE_OPTIONS.contains(&idle) => {}
            other if other.starts_with('-') || path.is_some() => {
                let message = format!("fsck does not take {} here", show(other));
                return Err(Error::usage(message).advise(USAGE));
            }
            other => path = Some(other),
        }
    }
    let top = PathEntry::named(path.unwrap_or("/"), namespace)?;
    if top.is_local() {
        return Err(top
            .fault("Is a local path, and only files in HDFS have blocks")
            .advise("name a path in the private HDFS, as in hdfs:///user"));
    }
    top.existing()?;
    survey.visit(&top, namespace, terminal)?;
    terminal.out(survey.summary(&top).as_bytes())?;
    Ok(0)
}

impl BlockSurvey {
    fn visit(
        &mut self,
        entry: &PathEntry,
        namespace: &Namespace,
        terminal: &mut dyn Terminal,
    ) -> Result<()> {
        if !entry.is_folder() {
            return self.visit_file(entry, terminal);
        }
        self.folders += 1;
        if self.shows_files {
            terminal.out(format!("{} <dir>\n", entry.absolute().display()).as_bytes())?;
        }
        for child in entry.children(namespace)? {
            self.visit(&child, namespace, terminal)?;
        }
        Ok(())
    }

    fn visit_file(&mut self, file: &PathEntry, terminal: &mut dyn Terminal) -> Result<()> {
        let size = file.size();
        let block = block_size(file);
        let count = size.div_ceil(block);
        self.files += 1;
        self.blocks += count;
        self.bytes += size;
        if !self.shows_files {
            return Ok(());
        }
        let name = file.absolute().display();
        let head =
            format!("{name} {size} bytes, replicated: replication=1, {count} block(s):  OK\n");
        terminal.out(head.as_bytes())?;
        if !self.shows_blocks {
            return Ok(());
        }
        let id = file.existing()?.ino();
        let location = if self.shows_locations {
            "  [localhost]"
        } else {
            ""
        };
        for index in 0..count {
            let length = block.min(size - index * block);
            let line = format!("{index}. blk_{id}_{index} len={length} Live_repl=1{location}\n");
            terminal.out(line.as_bytes())?;
        }
        terminal.out(b"\n")
    }

    fn summary(&self, top: &PathEntry) -> String {
        let mut blocks = self.blocks.to_string();
        if let Some(average) = self.bytes.checked_div(self.blocks) {
            blocks += &format!(" (avg. block size {average} B)");
        }
        let lines = [
            "\nStatus: HEALTHY".to_owned(),
            format!(" Total dirs:\t\t\t{}", self.folders),
            "\nReplicated Blocks:".to_owned(),
            format!(" Total size:\t{} B", self.bytes),
            format!(" Total files:\t{}", self.files),
            format!(" Total blocks (validated):\t{blocks}"),
            " Default replication factor:\t1".to_owned(),
            " Missing blocks:\t\t0".to_owned(),
            " Corrupt blocks:\t\t0".to_owned(),
            "\nmr keeps each file whole, and once. Its blocks decide only its splits.".to_owned(),
            format!(
                "The filesystem under path '{}' is HEALTHY\n",
                top.absolute().display()
            ),
        ];
        lines.join("\n")
    }
}

/// The figures of `dfsadmin -report`, for the disk that holds the private HDFS.
pub fn capacity_report(namespace: &Namespace) -> Result<String> {
    let root = PathEntry::named("hdfs:///", namespace)?;
    let disk = rustix::fs::statvfs(root.for_reading()?).at("measure", &root.path)?;
    let used = SpaceUsed::of(&root, namespace)?.bytes;
    let remaining = disk.f_bavail * disk.f_frsize;
    let figure = |name: &str, bytes: u64| {
        let gap = if bytes < 1024 { " " } else { "" };
        format!("{name}: {bytes} ({}{gap}B)", rounded_size(bytes))
    };
    let share = 100.0 * used as f64 / (used + remaining).max(1) as f64;
    let lines = [
        figure("Configured Capacity", disk.f_blocks * disk.f_frsize),
        figure("Present Capacity", used + remaining),
        figure("DFS Remaining", remaining),
        figure("DFS Used", used),
        format!("DFS Used%: {share:.2}%"),
        format!(
            "\nThere are no datanodes, and no daemon is needed: HDFS is the folder {}.",
            show_path(&root.path)
        ),
    ];
    Ok(lines.join("\n"))
}
