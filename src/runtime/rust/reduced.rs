//! The last step of building a job: its settings and its output.

use std::marker::PhantomData;

use super::output::Output;
use crate::engine::Chain;
use crate::hadoop::config::keys;
use crate::mapreduce::job::JobSpec;

/// A job that lacks only its output.
#[must_use]
pub struct Reduced<K, V> {
    pub(super) spec: JobSpec,
    pub(super) earlier: Vec<JobSpec>,
    types: PhantomData<(K, V)>,
}

impl<K, V> Reduced<K, V> {
    pub(super) fn new(spec: JobSpec, earlier: Vec<JobSpec>) -> Self {
        Self {
            spec,
            earlier,
            types: PhantomData,
        }
    }

    /// Fixes the number of reducers, whatever the command line says. With 0, each map writes a
    /// part.
    pub fn reducers(self, reducers: usize) -> Self {
        self.setting(keys::REDUCES, reducers)
    }

    /// Fixes a setting for this job alone, and not for the others of its chain.
    pub fn setting(mut self, name: &str, value: impl ToString) -> Self {
        self.spec
            .settings
            .push((name.to_owned(), value.to_string()));
        self
    }

    /// Completes the job.
    pub fn write(mut self, output: Output<K, V>) -> Chain {
        self.earlier.push(JobSpec {
            output: output.path,
            output_format: output.format,
            durable: output.durable,
            ..self.spec
        });
        Chain {
            jobs: self.earlier,
            conclusion: None,
        }
    }
}
