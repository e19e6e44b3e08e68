//! The simplest mapper and reducer, which a job has unless it names others.

use super::attempt::Attempt;
use super::code::{Parallelism, RawMapper, RawReducer, UserCode};
use super::output_buffer::OutputBuffer;
use super::reduce_input::ReduceInput;
use super::source::Source;
use crate::base::counters::Tally;
use crate::base::error::Result;
use crate::hadoop::record::{Kind, RecordType, Sink};

/// Passes every record on as it is.
pub struct Identity;

impl UserCode for Identity {
    fn parallelism(&self) -> Parallelism {
        Parallelism::Stateless
    }
}

impl RawMapper for Identity {
    fn map(
        &self,
        attempt: &mut Attempt,
        input: &mut dyn Source,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        let not_known_yet = RecordType::new(Kind::Null, Kind::Null);
        let mut out = OutputBuffer::new(sink, not_known_yet, attempt.context);
        input.read(&mut |chunk, tally| {
            out.set_record_type(chunk.record_type())?;
            chunk.try_for_each(|key, value| out.push(key, value))?;
            let emitted = out.take_tally();
            *tally += emitted;
            tally.records_in += emitted.records_out;
            Ok(())
        })?;
        out.finish()
    }
}

impl RawReducer for Identity {
    fn reduce(
        &self,
        attempt: &mut Attempt,
        input: &ReduceInput,
        sink: &mut dyn Sink,
    ) -> Result<Tally> {
        let mut out = OutputBuffer::new(sink, input.record_type(), attempt.context);
        input.read(|groups| groups.for_each(|key, value| out.push(key, value)))?;
        out.finish()
    }
}
