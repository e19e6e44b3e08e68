//! Keeps a job's decoders and encoders within the memory budget, by limiting how many work at once.

use super::Prepared;
use crate::memory::Resources;
use crate::split::Split;

impl Prepared<'_> {
    /// How many threads may decode input, and how many may encode output, at one time.
    pub(super) fn codec_workers(&self, splits: &[Split], resources: Resources) -> usize {
        let parts = splits.iter().flat_map(|split| &split.parts);
        let decoder_bytes = parts.map(|part| self.reading.decoder_bytes(&part.file)).max().unwrap_or(0);
        crate::codec::workers_within(resources.memory, decoder_bytes + self.writing.encoder_bytes())
    }

    /// Shares the threads for decoding among the splits that are read at once.
    pub fn share_threads(&mut self, splits: &[Split], resources: Resources) {
        let workers = self.codec_workers(splits, resources);
        self.reading.share_threads(splits.len(), workers);
    }
}
