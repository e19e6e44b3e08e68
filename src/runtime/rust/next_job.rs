//! The step that leads from the end of one job to the start of the next.

use super::datum::Datum;
use super::input::Input;
use super::reduced::Reduced;
use crate::mapreduce::write::OutputFormat;

impl<K: Datum, V: Datum> Reduced<K, V> {
    /// Completes the job, and starts another whose input is this job's records.
    pub fn next_job(mut self) -> Input<K, V> {
        self.spec.output_format = OutputFormat::HandOver;
        self.earlier.push(self.spec);
        Input::after(self.earlier)
    }
}
