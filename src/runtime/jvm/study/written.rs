//! Reads the files that studied attempts have written.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use crate::base::error::{At, Result};
use crate::base::id::{Phase, TaskId};
use crate::hadoop::record::{Batch, Kind, RecordType, Sink};
use crate::hadoop::storage::{self, InputFile, ScratchLayer};
use crate::mapreduce::read::print_file;
use crate::mapreduce::task::Attempt;
use crate::runtime::jvm::layers::{is_in_attempt_folder, name_in_attempt_folder};

/// The kind of the notice for a stream that a task has not closed.
pub const LEFT_OPEN: &str = "left-open";

/// The text of each file that some attempts have left outside their own folders.
pub type SideTexts = BTreeMap<PathBuf, Vec<u8>>;

/// Gives the sink each line of the files in the attempt's own folder, as `name:TAB line`.
pub fn emit_own_files(layer: &ScratchLayer, attempt: &Attempt, sink: &mut dyn Sink) -> Result<()> {
    // A file that was left open ends anywhere, and so would differ in every experiment.
    if attempt.notices.iter().any(|seen| seen.kind == LEFT_OPEN) {
        return Ok(());
    }
    let attempt_name = attempt.name();
    let mut lines = Batch::new(RecordType::new(Kind::Text, Kind::Null), Batch::SMALL);
    for file in layer.written_files() {
        let Some(name) = name_in_attempt_folder(&file) else {
            continue;
        };
        if is_hidden(name) || !file.to_string_lossy().contains(&attempt_name) {
            continue;
        }
        let Some(text) = text_of(&layer.for_examining(&file)?) else {
            continue;
        };
        let name = name.to_string_lossy().replace(&attempt_name, "attempt");
        let label = without_task_number(&name, attempt.task) + ":\t";
        for line in text.lines() {
            lines.push(&[label.as_bytes(), line].concat(), &[]);
            if lines.is_full() {
                sink.accept(&mut lines)?;
            }
        }
    }
    if lines.is_empty() {
        return Ok(());
    }
    sink.accept(&mut lines)
}

/// A file that is not text stands as one line, with a hash of its bytes.
pub fn side_texts(layer: &ScratchLayer) -> Result<SideTexts> {
    let mut texts = SideTexts::new();
    for file in layer.written_files() {
        if is_in_attempt_folder(&file) || file.extension().is_some_and(|end| end == "crc") {
            continue;
        }
        let place = layer.for_examining(&file)?;
        let text = match text_of(&place) {
            Some(text) => text,
            None => summary_of(&place)?.into_bytes(),
        };
        texts.insert(file, text);
    }
    Ok(texts)
}

fn summary_of(file: &Path) -> Result<String> {
    // Each SequenceFile has sync markers of its own, so only its length can be compared.
    if storage::first_bytes(file, 3).at("read", file)? == b"SEQ" {
        let length = fs::metadata(file).at("read", file)?.len();
        return Ok(format!("a SequenceFile of {length} bytes"));
    }
    let mut hasher = DefaultHasher::new();
    fs::read(file).at("read", file)?.hash(&mut hasher);
    Ok(format!("bytes with the hash {:x}", hasher.finish()))
}

/// What `mr cat` would print. `None` if the file is binary, or cannot be decoded.
fn text_of(file: &Path) -> Option<Vec<u8>> {
    let metadata = fs::metadata(file).ok()?;
    let file = Arc::new(InputFile::on_disk(file.to_owned(), &metadata));
    let mut text = Vec::new();
    let keep = |piece: &[u8]| {
        text.extend_from_slice(piece);
        Ok(())
    };
    print_file(&file, 1, keep).ok()?;
    if text.contains(&0) { None } else { Some(text) }
}

/// Whether the next job's input format would pass over the file.
fn is_hidden(name: &Path) -> bool {
    let is_hidden_step = |step: &str| step.starts_with(['.', '_']);
    name.to_string_lossy().split('/').any(is_hidden_step)
}

/// `oslo` for `oslo-r-00003`, so that a line reads the same whichever task has written it.
fn without_task_number(name: &str, task: TaskId) -> String {
    let letter = match task.phase {
        Phase::Map => 'm',
        Phase::Reduce => 'r',
    };
    let number = task.number;
    name.replace(&format!("-{letter}-{number:05}"), "")
        .replace(&format!("_{letter}_{number:06}"), "")
        .replace(&format!("-{number:05}"), "")
}
