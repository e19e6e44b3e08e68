//! Carries records between a JVM and the shuffle, a frame at a time.
//!
//! A frame holds records as a batch does, with each key and value as Hadoop serialises it. Only a
//! key of a class that `mr` knows is converted, so that its bytes sort. `Layout.java` says what
//! stands before each value.

use super::wire::{MessageFields, out_of_step};
use crate::base::error::Result;
use crate::base::units::KIB;
use crate::hadoop::record::{
    Batch, Kind, Layout, RecordType, Sink, WeighedGroup, Weight, put_record,
};
use crate::mapreduce::shuffle::{Groups, RunReader};

/// How many bytes of merged records go into one frame.
const FRAME_BYTES: usize = 96 * KIB;

/// The classes of a studied job's records.
pub const LABELLED_TYPE: RecordType = RecordType::new(Kind::Object, Kind::Object);

/// The classes under which the shuffle keeps a Java job's records.
pub fn shuffled_type(known_key: Option<Kind>) -> RecordType {
    RecordType::new(known_key.unwrap_or(Kind::Bytes), Kind::Bytes)
}

/// Takes the frames that a mapper or a combiner emits, and gives them to the shuffle.
pub struct Intake<'a> {
    sink: &'a mut dyn Sink,
    known_key: Option<Kind>,
    record_type: RecordType,
    /// It is made for the first frame, since a task that writes a part sends none.
    batch: Option<Batch>,
}

impl<'a> Intake<'a> {
    pub fn new(sink: &'a mut dyn Sink, known_key: Option<Kind>) -> Self {
        Self {
            sink,
            known_key,
            record_type: shuffled_type(known_key),
            batch: None,
        }
    }

    /// For a studied job, whose keys and values end with labels.
    pub fn of_labelled(sink: &'a mut dyn Sink) -> Self {
        Self {
            record_type: LABELLED_TYPE,
            ..Self::new(sink, None)
        }
    }

    /// Takes the final records of a studied job, which come as lines.
    pub fn take_lines(&mut self, frame: &[u8]) -> Result<()> {
        let mut lines = Batch::new(RecordType::new(Kind::Text, Kind::Null), Batch::SMALL);
        let mut start = 0;
        while let Some(record) = Layout::at(frame, start) {
            lines.push(frame.get(record.key()).ok_or_else(out_of_step)?, &[]);
            start = record.end;
        }
        self.sink.accept(&mut lines)
    }

    pub fn take(&mut self, frame: &[u8]) -> Result<()> {
        let record_type = self.record_type;
        let sink = &mut *self.sink;
        let batch = self.batch.get_or_insert_with(|| sink.batch(record_type));
        let mut scratch = [0; 8];
        let mut start = 0;
        while let Some(record) = Layout::at(frame, start) {
            let value = frame.get(record.value()).ok_or_else(out_of_step)?;
            let stored_key = &frame[record.key()];
            start = record.end;
            let Some(kind) = self.known_key else {
                batch.push(stored_key, value);
                continue;
            };
            let key = kind.deserialise(stored_key, &mut scratch);
            batch.push(key.map_err(|_| out_of_step())?, value);
            if batch.is_full() {
                sink.accept(batch)?;
            }
        }
        // The JVM has sorted such a frame by itself, so it is one run.
        if self.known_key.is_none() {
            sink.accept(batch)?;
        }
        Ok(())
    }

    /// Takes the weights of a mapper's keys. `KeyWeights.java` is the other side.
    pub fn take_weights(&mut self, mut fields: MessageFields) -> Result<()> {
        let weigher = self.sink.weigher().ok_or_else(out_of_step)?;
        if fields.flag()? {
            weigher.mark_as_estimate();
        }
        for _ in 0..fields.number()? {
            weigher.add_group(&WeighedGroup {
                identity: fields.bytes()?,
                partition: fields.number()? as usize,
                texts: [fields.bytes()?, fields.bytes()?],
                weight: Weight {
                    records: fields.number()?,
                    bytes: fields.number()?,
                    samples: fields.number()?,
                },
            });
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self.batch {
            Some(batch) => self.sink.accept_last(batch),
            None => Ok(()),
        }
    }
}

/// The sorted runs that a reducer or a combiner in a JVM asks for, a frame at a time.
pub trait RunSupply {
    fn run_count(&self) -> usize;

    /// The next bytes of a run, about `wanted` of them. There are none at its end.
    fn next_frame(&mut self, run: usize, wanted: usize) -> Result<&[u8]>;

    /// Uses the time in which the JVM works on the latest frame.
    fn work_ahead(&mut self) {}
}

/// The runs as they are, for a JVM that merges them with the job's comparator.
pub struct UnmergedRuns<'a> {
    readers: Vec<RunReader<'a>>,
    frame: Vec<u8>,
}

impl<'a> UnmergedRuns<'a> {
    pub fn new(readers: Vec<RunReader<'a>>) -> Self {
        Self {
            readers,
            frame: Vec::new(),
        }
    }
}

impl RunSupply for UnmergedRuns<'_> {
    fn run_count(&self) -> usize {
        self.readers.len()
    }

    fn next_frame(&mut self, run: usize, wanted: usize) -> Result<&[u8]> {
        let reader = self.readers.get_mut(run).ok_or_else(out_of_step)?;
        reader.read(wanted, &mut self.frame)?;
        Ok(&self.frame)
    }
}

/// One run, which `mr` merges while the JVM reads it.
pub struct MergedRun<'g, 'a> {
    groups: &'g mut Groups<'a>,
    /// The current group's key, as Hadoop serialises it.
    stored_key: Vec<u8>,
    frame: Vec<u8>,
    /// Whether `frame` holds records that have not been sent.
    is_frame_ready: bool,
}

impl<'g, 'a> MergedRun<'g, 'a> {
    pub fn new(groups: &'g mut Groups<'a>) -> Self {
        Self {
            groups,
            stored_key: Vec::new(),
            frame: Vec::new(),
            is_frame_ready: false,
        }
    }

    fn fill_frame(&mut self) {
        let kind = self.groups.record_type().key;
        self.frame.clear();
        while self.frame.len() < FRAME_BYTES {
            if !self.groups.next_value() {
                if !self.groups.next_group() {
                    break;
                }
                self.groups.next_value();
                let (key, _) = self.groups.record();
                self.stored_key.clear();
                kind.serialise(key, &mut self.stored_key);
            }
            let (mut key, value) = self.groups.record();
            // Labelled keys are stored as they are, and those of one group may differ.
            if kind != Kind::Object {
                key = &self.stored_key;
            }
            put_record(&mut self.frame, key, value);
        }
    }
}

impl RunSupply for MergedRun<'_, '_> {
    fn run_count(&self) -> usize {
        1
    }

    fn next_frame(&mut self, _run: usize, _wanted: usize) -> Result<&[u8]> {
        self.work_ahead();
        self.is_frame_ready = false;
        Ok(&self.frame)
    }

    fn work_ahead(&mut self) {
        if !self.is_frame_ready {
            self.fill_frame();
            self.is_frame_ready = true;
        }
    }
}
