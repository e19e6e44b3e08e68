//! The files in which a staged job keeps its splits.
//!
//! | File | Module | What it holds |
//! | --- | --- | --- |
//! | `job.split` | [`splits`] | Each split's class and ranges, in Hadoop's bytes. |
//! | `job.splitmetainfo` | [`index`] | Each split's hosts and place in `job.split`, likewise. |
//! | `job.inputs` | [`inputs`] | What `mr` needs and Hadoop's two files lack. |
//! | `job.ownsplits` | [`own`] | The same, in its place, if the job's own format made the splits. |

mod index;
mod inputs;
mod own;
mod splits;

use std::fs;
use std::path::Path;

pub use index::{INDEX_HEADER, parse_index};
pub use splits::{SPLITS_HEADER, StoredRange, parse_splits};

use crate::base::error::{At, Result};
use crate::hadoop::storage::Namespace;
use crate::mapreduce::split::{Api, Method, Split};

pub const SPLITS: &str = "job.split";
pub const INDEX: &str = "job.splitmetainfo";
const INPUTS: &str = "job.inputs";
const OWN_SPLITS: &str = "job.ownsplits";

/// Writes the three files. Returns the size of the entries in `job.split`, which Hadoop reports as
/// the counter "Input split bytes".
pub fn write(
    folder: &Path,
    splits: &[Split],
    api: Api,
    method: Method,
    namespace: &Namespace,
) -> Result<u64> {
    let mut splits_bytes = SPLITS_HEADER.to_vec();
    let mut index_bytes = index::start(splits.len());
    let mut inputs_bytes = Vec::new();
    let mut own_bytes = Vec::new();
    for split in splits {
        let offset = splits_bytes.len();
        splits::put_split(&mut splits_bytes, split, api, method, namespace);
        index::put_entry(&mut index_bytes, split, method, offset);
        match &split.own_form {
            Some(own) => own::put_entry(&mut own_bytes, split, own),
            None => inputs::put_entry(&mut inputs_bytes, split),
        }
    }
    save(&folder.join(SPLITS), &splits_bytes)?;
    save(&folder.join(INDEX), &index_bytes)?;
    if own_bytes.is_empty() {
        save(&folder.join(INPUTS), &inputs_bytes)?;
    } else {
        save(&folder.join(OWN_SPLITS), &own_bytes)?;
    }
    Ok((splits_bytes.len() - SPLITS_HEADER.len()) as u64)
}

fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::write(path, bytes).at("write", path)
}

/// Reads the splits of a staged job, with each file as it was when the job was staged.
pub fn read(folder: &Path, namespace: &Namespace) -> Result<Vec<Split>> {
    let splits_path = folder.join(SPLITS);
    let splits_bytes = fs::read(&splits_path).at("read", &splits_path)?;
    let own_path = folder.join(OWN_SPLITS);
    if own_path.exists() {
        let own_bytes = fs::read(&own_path).at("read", &own_path)?;
        return own::restore(&splits_bytes, &own_bytes).at("read", &own_path);
    }
    let stored = parse_splits(&splits_bytes).at("read", &splits_path)?;

    let inputs_path = folder.join(INPUTS);
    let inputs_bytes = fs::read(&inputs_path).at("read", &inputs_path)?;
    inputs::restore(&stored, &inputs_bytes, namespace).at("read", &inputs_path)
}
