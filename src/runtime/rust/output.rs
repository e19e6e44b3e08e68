//! Where a job's records go.

use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use super::datum::{Datum, record_type};
use crate::base::error::Result;
use crate::base::event::Reporter;
use crate::hadoop::storage;
use crate::mapreduce::read;
use crate::mapreduce::write::OutputFormat;

/// A job's output folder and format.
///
/// Hadoop's compression settings apply to text and to SequenceFiles.
#[must_use]
pub struct Output<K, V> {
    pub(super) path: String,
    pub(super) format: OutputFormat,
    pub(super) durable: bool,
    types: PhantomData<(K, V)>,
}

impl<K, V> Output<K, V> {
    fn new(path: impl Into<String>, format: OutputFormat) -> Self {
        Self {
            path: path.into(),
            format,
            durable: false,
            types: PhantomData,
        }
    }

    /// Lines of key, tab and value. A side of type `()` is left out with the tab.
    pub fn text(path: impl Into<String>) -> Self {
        Self::new(path, OutputFormat::Text)
    }

    /// SequenceFiles.
    pub fn sequence_files(path: impl Into<String>) -> Self {
        Self::new(path, OutputFormat::Sequence)
    }

    /// Whether the parts must reach the disk before the job succeeds even under `--no-sync`.
    pub fn durable(self, durable: bool) -> Self {
        Self { durable, ..self }
    }
}

impl<K: Datum, V: Datum> Output<K, V> {
    /// A format of the job's own: `lay_out` appends the bytes of one record.
    pub fn custom(
        path: impl Into<String>,
        lay_out: impl Fn(K::Ref<'_>, V::Ref<'_>, &mut Vec<u8>) + Send + Sync + 'static,
    ) -> Self {
        let format = OutputFormat::Custom(Arc::new(move |batch, out| {
            assert!(
                batch.is_empty() || batch.record_type == record_type::<K, V>(),
                "this output format needs the reducer's records"
            );
            for (key, value) in batch.iter() {
                lay_out(K::decode(key), V::decode(value), out);
            }
        }));
        Self::new(path, format)
    }
}

/// Calls `each` with every line of a finished output folder, as `mr cat` would print it.
pub fn read_output(folder: &Path, mut each: impl FnMut(&[u8])) -> Result<()> {
    // The text comes in blocks that may end anywhere, so a line is gathered until its end is seen.
    let mut line = Vec::new();
    let listing = storage::list_folder(folder, &Reporter::muted())?;
    for file in listing.files {
        read::print_file(&file, 1, |text| {
            for bytes in text.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(bytes);
                if let Some(whole_line) = line.strip_suffix(b"\n") {
                    each(whole_line);
                    line.clear();
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}
