//! The scratch layers that keep studied attempts from the user's files, and from one another's.
//!
//! | Layer, from the top | What it holds |
//! | --- | --- |
//! | An attempt's own | All that it writes. |
//! | The maps', for reducers only | What each map's first attempt left outside its own folder. |
//! | The study's | The job's output folder, which is empty. |
//! | The driver's, if it has one | What the program has written so far. |

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;

use super::submission::JavaSubmission;
use crate::base::error::{At, Result};
use crate::base::id::Phase;
use crate::hadoop::storage::{self, ScratchLayer, WriteIntent};
use crate::mapreduce::task::{Attempt, Context};

/// A setting with the number of a layer that several attempts are to use, one after another.
pub const SHARED_LAYER: &str = "mr.study.shared-layer";

/// Numbers the folders of layers, since several studies may have one scratch folder.
static NEXT_NUMBER: AtomicU64 = AtomicU64::new(0);

pub fn next_number() -> u64 {
    NEXT_NUMBER.fetch_add(1, Ordering::Relaxed)
}

/// The layers below the attempts of one study. They vanish when this is dropped.
pub struct StudyLayers {
    folder: PathBuf,
    below_maps: ScratchLayer,
    below_reducers: ScratchLayer,
    /// The maps whose files the reducers can see.
    published: Mutex<HashSet<usize>>,
}

/// The layer that takes one attempt's writes. It costs nothing until the first.
pub struct AttemptLayer {
    pub files: ScratchLayer,
    is_shared: bool,
    study: Arc<StudyLayers>,
}

impl StudyLayers {
    pub fn new(context: &Context, submission: &JavaSubmission) -> Result<Arc<Self>> {
        let name = format!("mr-study-{}-{}", std::process::id(), next_number());
        let folder = context.dirs.scratch.join(name);
        let folder = std::path::absolute(&folder).at("find", &folder)?;
        let below_maps = ScratchLayer::new(folder.join("job"), context.namespace.layer.as_ref());
        let layers = Self {
            below_reducers: ScratchLayer::new(folder.join("maps"), Some(&below_maps)),
            below_maps,
            folder,
            published: Mutex::default(),
        };
        if submission.is_output_new {
            // Under a replay, the real folder is full.
            let output = &submission.output;
            let entry = layers.below_maps.for_writing(output, WriteIntent::Entry)?;
            if entry.is_symlink() {
                fs::remove_file(&entry).at("remove", &entry)?;
            }
            fs::create_dir_all(&entry).at("create", &entry)?;
        }
        Ok(Arc::new(layers))
    }

    pub fn for_attempt(self: &Arc<Self>, attempt: &Attempt) -> Result<AttemptLayer> {
        let shared = attempt.context.config.number::<u64>(SHARED_LAYER)?;
        Ok(AttemptLayer {
            files: self.numbered(shared.unwrap_or_else(next_number), attempt.task.phase),
            is_shared: shared.is_some(),
            study: Arc::clone(self),
        })
    }

    pub fn numbered(&self, number: u64, phase: Phase) -> ScratchLayer {
        let below = match phase {
            Phase::Map => &self.below_maps,
            Phase::Reduce => &self.below_reducers,
        };
        ScratchLayer::new(self.folder.join(number.to_string()), Some(below))
    }
}

impl Drop for StudyLayers {
    fn drop(&mut self) {
        let _ = storage::remove_tree(&self.folder);
    }
}

impl AttemptLayer {
    /// Shows the reducers what this map has left, if it is the first to succeed with its number.
    pub fn publish(&self, attempt: &Attempt) -> Result<()> {
        let mut published = self.study.published.lock();
        if !published.insert(attempt.task.number) {
            return Ok(());
        }
        let for_reducers = &self.study.below_reducers;
        for file in self.files.written_files() {
            if is_in_attempt_folder(&file) {
                continue;
            }
            let copy = for_reducers.for_writing(&file, WriteIntent::Replace)?;
            fs::create_dir_all(copy.with_file_name("")).at("create", &copy)?;
            fs::copy(self.files.for_examining(&file)?, &copy).at("write", &copy)?;
        }
        Ok(())
    }
}

impl Drop for AttemptLayer {
    fn drop(&mut self) {
        if !self.is_shared {
            let _ = storage::remove_tree(self.files.root());
        }
    }
}

/// Whether a file lies in a folder that a committer keeps for one attempt.
pub fn is_in_attempt_folder(file: &Path) -> bool {
    name_in_attempt_folder(file).is_some()
}

/// The rest of the path after such a folder, which is the file's name in the job's output.
pub fn name_in_attempt_folder(file: &Path) -> Option<&Path> {
    let is_attempt_folder = |folder: &&Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let is_hidden = folder.iter().any(|step| step == "_temporary");
        is_hidden && name.trim_start_matches('_').starts_with("attempt_")
    };
    let folder = file.ancestors().skip(1).find(is_attempt_folder)?;
    file.strip_prefix(folder).ok()
}
