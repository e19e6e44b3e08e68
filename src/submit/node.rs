//! A Rust job's mapper or reducer as a streaming child on a cluster's node.
//!
//! Records travel as raw bytes, which Hadoop sorts bytewise and partitions by their hash. So the key on the wire
//! is the job's sort key, followed by four bytes chosen to make that hash pick the job's own partition.

use std::io::{self, BufRead, Write};
use std::sync::Arc;

use super::carry::{SETTINGS_VARIABLE, percent_decoded, writes_binary};
use crate::config::{BY_COMMAND_LINE, Config, keys};
use crate::debug::{Bench, Folder};
use crate::engine::{Defined, Prepared, Request, Runner, Session};
use crate::error::{At, Cause, Error, Result, quote};
use crate::event::{Counters, JobId, Phase, Tally, TaskId};
use crate::java::fold_hash;
use crate::read::Chunk;
use crate::record::wire::{self, Input};
use crate::record::{Batch, Kind, Sink, escape_into, hash_partition};
use crate::shuffle::{Shuffle, Stretch};
use crate::split::{Model, Part, Split};
use crate::storage::{InputFile, Namespace};
use crate::streaming::variable_name;
use crate::task::{Feed, Outlet, Source, Task, Visit};

const STDIN: &str = "standard input";

/// Reads the next key and value into `fields`. False at the end.
fn read_pair(input: &mut impl BufRead, fields: &mut [Vec<u8>; 2]) -> io::Result<bool> {
    if input.fill_buf()?.is_empty() {
        return Ok(false);
    }
    for field in fields {
        let length = wire::checked_length(input.int()?)?;
        field.clear();
        input.append(length, field)?;
    }
    Ok(true)
}

/// Appends four digits in base 31, which add any amount below 31⁴ to the key's hash.
fn steer(key: &mut Vec<u8>, partition: usize, partitions: usize) {
    let base = fold_hash(1, key).wrapping_mul(31 * 31 * 31 * 31);
    let direct = (partition + partitions - hash_partition(base, partitions)) % partitions;
    let until_wrap = (1 << 31) - (base & i32::MAX) as usize;
    let amount = if direct < until_wrap { direct } else { until_wrap + partition };
    key.extend([31 * 31 * 31, 31 * 31, 31, 1].map(|place| (amount / place % 31) as u8));
}

struct Records<'a, R> {
    input: R,
    job: &'a Prepared<'a>,
    part: &'a Part,
}

impl<R: BufRead> Source for Records<'_, R> {
    fn read(&mut self, each: &mut Visit) -> Result<()> {
        let (spec, mut chunk, mut fields) = (&self.job.spec, Chunk::new(self.part), Default::default());
        let is_text = !matches!(spec.input_format, crate::read::Format::Sequence(_));
        // Between the jobs of a chain, and for `BytesWritable`, Hadoop sends the payload itself.
        let is_payload = |kind| !is_text && self.job.step > 0 || matches!(kind, Kind::Bytes | Kind::Typed);
        let mut more = true;
        while more {
            chunk.start_records(spec.input_kinds);
            while !chunk.batch.is_full() && {
                more = read_pair(&mut self.input, &mut fields).at("read", STDIN)?;
                more
            } {
                let [key_scratch, value_scratch] = &mut [[0; 8]; 2];
                let payload = |kind: Kind, field, scratch| {
                    if is_payload(kind) { Ok(field) } else { kind.deserialise(field, scratch).at("read", STDIN) }
                };
                let (key, value) = (
                    payload(spec.input_kinds.0, &fields[0][..], key_scratch)?,
                    payload(spec.input_kinds.1, &fields[1][..], value_scratch)?,
                );
                if spec.repair_utf8 && is_text {
                    chunk.batch.push(key, crate::java::repair(value).as_bytes())
                } else {
                    chunk.batch.push(key, value)
                }
            }
            each(&chunk, &mut Tally::default())?;
        }
        Ok(())
    }
}

struct Wire<'a, W> {
    out: W,
    job: &'a Prepared<'a>,
    /// Present if the records go to reducers.
    shuffle: Option<&'a Shuffle>,
    bytes: Vec<u8>,
}

impl<W: Write + Send> Sink for Wire<'_, W> {
    fn accept(&mut self, batch: &mut Batch) -> Result<()> {
        let (mut sort_key, mut key, mut value) = (Vec::new(), Vec::new(), Vec::new());
        match self.shuffle {
            Some(shuffle) => {
                for record in batch.iter() {
                    shuffle.order.sort_key(batch.kinds.0, record.0, &mut sort_key);
                    [&mut key, &mut value].into_iter().for_each(Vec::clear);
                    escape_into(&sort_key, &mut key);
                    steer(&mut key, shuffle.partition_of(record.0)?, shuffle.partitions);
                    wire::put_text(&mut value, record.0);
                    value.extend_from_slice(record.1);
                    [&key, &value].into_iter().for_each(|field| wire::put_framed(&mut self.bytes, field));
                }
            }
            None if writes_binary(self.job) => {
                batch.iter().flat_map(<[_; 2]>::from).for_each(|field| wire::put_framed(&mut self.bytes, field))
            }
            None => {
                self.job.writing.lay_out(batch, &mut self.bytes)?;
                if let Some(line) = self.bytes.split(|byte| *byte == b'\n').find(|line| line.contains(&b'\r')) {
                    return Err(Error::new(
                        Cause::Unsupported,
                        format!("streaming cannot carry the CR in the output line {}", quote(line)),
                    ));
                }
            }
        }
        batch.clear();
        self.flush()
    }
}

impl<W: Write> Wire<'_, W> {
    fn flush(&mut self) -> Result<()> {
        self.out.write_all(&self.bytes).at("write", "standard output")?;
        self.bytes.clear();
        Ok(())
    }
}

fn variable(setting: &str) -> Option<String> {
    std::env::var(variable_name(setting)).ok()
}

/// The job again, from the words that `carry` put in the command and the variables that Hadoop set.
fn define(session: &Session, words: &[String]) -> Result<Defined> {
    let mut config = Config::new(&session.events);
    let names = std::env::var(SETTINGS_VARIABLE).unwrap_or_default();
    for name in names.split(',').map(percent_decoded).chain([keys::REDUCES.to_owned()]) {
        // Hadoop has shipped the files, and it compresses the output.
        let is_done_by_hadoop = crate::config::is_shipping_setting(&name) || name == keys::COMPRESS;
        variable(&name)
            .filter(|_| !is_done_by_hadoop)
            .into_iter()
            .for_each(|value| config.set_from(&name, value, BY_COMMAND_LINE));
    }
    let words = words.iter().map(|word| percent_decoded(word.trim_start_matches('+'))).collect();
    Defined::new(session.programs, Request::new(words, Namespace::local()?, Model::default()), config, |_| {})
}

/// Serves one task on these streams, and returns its counters.
pub fn serve(
    session: &Session,
    phase: Phase,
    step: usize,
    words: &[String],
    mut input: impl BufRead,
    out: impl Write + Send,
) -> Result<Counters> {
    let defined = define(session, words)?;
    if step >= defined.chain.jobs.len() {
        return Err(Error::usage("this binary's job has fewer steps than the one that was submitted"));
    }
    let job = &defined.prepare(step, 1, &session.events)?;
    let bench = Bench::new(session, job, Folder::AsRun)?;
    let number = |setting| variable(setting).and_then(|text| text.parse().ok()).unwrap_or(0);
    let file = Arc::new(InputFile::sized(variable("mapreduce.map.input.file").unwrap_or("-".to_owned()), 0));
    let splits = [Split::new(
        vec![Part::new(&file, number("mapreduce.map.input.start"), number("mapreduce.map.input.length"))],
        Vec::new(),
    )];
    let runner = Runner::new(JobId { minute: 0, number: 1 }, job, &splits, bench.places.clone(), session.resources)?;
    let id = TaskId { phase, number: number("mapreduce.task.partition") as usize };
    let mut task = Task::new(&runner.context, id, (phase == Phase::Map).then_some(&splits[0]));
    let shuffle = runner.shuffle_if_reducing()?;
    let mut wire = Wire { out, job, shuffle: shuffle.as_ref().filter(|_| phase == Phase::Map), bytes: Vec::new() };
    if phase == Phase::Map {
        // Hadoop drops what a reducer without keys writes, so the first map sends each one a record to pass over.
        for partition in (0..job.reducers).filter(|_| id.number == 0) {
            let mut key = Vec::new();
            steer(&mut key, partition, job.reducers);
            [&key[..], &[]].into_iter().for_each(|field| wire::put_framed(&mut wire.bytes, field));
        }
        wire.flush()?;
        runner.map_alone(
            &mut task,
            shuffle.as_ref(),
            &mut Records { input, job, part: &splits[0].parts[0] },
            &mut wire,
        )?;
    } else if let Some(shuffle) = shuffle.as_ref().map(|shuffle| shuffle.with_partitions(1)) {
        let (mut collector, mut fields) = (shuffle.collector(), Default::default());
        let mut records = Outlet::new(&mut collector, shuffle.kinds, &session.events);
        while read_pair(&mut input, &mut fields).at("read", STDIN)? {
            if let mut value @ [_, ..] = &fields[1][..] {
                let key = value
                    .vint()
                    .and_then(wire::checked_length)
                    .and_then(|length| wire::take(&mut value, length))
                    .at("read", STDIN)?;
                records.push(key, value)?;
            }
        }
        records.finish()?;
        let sorted = shuffle.seal(collector.take_runs()?, 1)?;
        job.spec.reducer.reduce(&mut task, &Feed::new(&sorted, Stretch::whole(0), 1), &mut wire)?;
    }
    wire.out.flush().at("write", "standard output")?;
    Ok(task.counters)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steered_key_hashes_to_its_partition() {
        for (seed, partitions) in (0..200_000u32).zip([1, 2, 3, 7, 1000, 99_991, 100_000].into_iter().cycle()) {
            let (mut key, partition) =
                (seed.wrapping_mul(2_654_435_761).to_le_bytes().to_vec(), seed as usize % partitions);
            steer(&mut key, partition, partitions);
            assert_eq!(hash_partition(fold_hash(1, &key), partitions), partition);
        }
    }
}
