//! What the picture of a job consists of. The fields' names are those of `mr trace --json`.

use serde::Serialize;

use crate::base::id::{JobId, TaskId};
use crate::base::text::show;
use crate::hadoop::config::Secrets;

const MAX_TEXT_BYTES: usize = 200;

/// A job's records, phase by phase.
#[derive(Serialize)]
pub struct Picture {
    pub job: JobId,
    /// Whether every record is shown. If not, a note says what is.
    pub is_whole: bool,
    pub notes: Vec<String>,
    pub maps: Vec<MapPicture>,
    pub reducers: Vec<ReducePicture>,
}

/// One map task.
#[derive(Serialize)]
pub struct MapPicture {
    pub task: TaskId,
    pub split: String,
    pub reads: Vec<RecordCell>,
    /// Whether the split has more records than those.
    pub reads_more: bool,
    pub emits: RecordCells,
    /// The same records by partition and key, unless the job has no reducers.
    pub sorts: Option<RecordCells>,
    pub combines: Option<RecordCells>,
}

/// One reduce task.
#[derive(Serialize)]
pub struct ReducePicture {
    pub task: TaskId,
    pub gets: Vec<ShownGroup>,
    pub writes: RecordCells,
    /// Why it wrote nothing, if it failed.
    pub failure: Option<String>,
}

/// The values of one call of a reducer.
#[derive(Serialize)]
pub struct ShownGroup {
    pub key: String,
    /// A value has a key of its own only if the keys of the group differ.
    pub values: RecordCells,
}

/// The first of some records.
#[derive(Default, Serialize)]
pub struct RecordCells {
    pub shown: Vec<RecordCell>,
    /// How many are left out.
    pub more: u64,
}

/// A record in one phase.
#[derive(Clone, Serialize)]
pub struct RecordCell {
    pub id: usize,
    /// The ids of the cells of the phase before from which it comes.
    pub from: Vec<usize>,
    pub key: Option<String>,
    pub value: String,
    /// The reducer to which it is sent.
    pub partition: Option<usize>,
}

/// Numbers the cells, and makes their texts fit to be shown.
pub struct Canvas<'a> {
    secrets: &'a Secrets,
    cells: usize,
}

impl<'a> Canvas<'a> {
    pub fn new(secrets: &'a Secrets) -> Self {
        Self { secrets, cells: 0 }
    }

    pub fn cell(&mut self, key: Option<&[u8]>, value: &[u8], from: Vec<usize>) -> RecordCell {
        self.cells += 1;
        RecordCell {
            id: self.cells,
            from,
            key: key.map(|key| self.text(key)),
            value: self.text(value),
            partition: None,
        }
    }

    /// The same record in the next phase.
    pub fn follower(&mut self, earlier: &RecordCell) -> RecordCell {
        self.cells += 1;
        RecordCell {
            id: self.cells,
            from: vec![earlier.id],
            ..earlier.clone()
        }
    }

    pub fn text(&self, bytes: &[u8]) -> String {
        let masked = self.secrets.mask_bytes(bytes);
        if masked.len() <= MAX_TEXT_BYTES {
            return show(masked);
        }
        show(&masked[..MAX_TEXT_BYTES]) + "…"
    }
}
