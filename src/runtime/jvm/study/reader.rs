//! Reads a split with the job's own input format. `ReadCall.java` is the other side.

use std::sync::Arc;

use super::sites::Sites;
use crate::base::error::Result;
use crate::base::id::TaskId;
use crate::hadoop::record::{Kind, RecordType, number};
use crate::hadoop::storage::InputFile;
use crate::mapreduce::read::{Chunk, SplitReader};
use crate::mapreduce::split::{FileRange, Split};
use crate::mapreduce::task::{Attempt, Context};
use crate::runtime::jvm::wire::{Message, MessageFields, Tag, out_of_step};

/// Gives the records of a Java job's splits, as their classes print them.
pub struct JvmReader {
    pub sites: Arc<Sites>,
    pub context: Context,
}

impl SplitReader for JvmReader {
    fn read(&self, split: &Split, each: &mut dyn FnMut(&Chunk) -> Result<bool>) -> Result<()> {
        let mut attempt = Attempt::new(&self.context, TaskId::map(0), Some(split));
        let mut in_jvm = self.sites.begin(&mut attempt)?;
        in_jvm.send(&request(Tag::Read, split)?)?;
        let mut chunk = Chunk::new(&range_to_name(split));
        loop {
            match in_jvm.next_frame(&mut attempt)? {
                (Tag::Records, fields) => fill(&mut chunk, fields)?,
                (Tag::Done, _) => return in_jvm.commit(&mut attempt),
                _ => return Err(out_of_step()),
            }
            if chunk.count() > 0 && !each(&chunk)? {
                return Ok(());
            }
        }
    }

    fn may_cut(&self, split: &Split) -> Result<bool> {
        let mut attempt = Attempt::new(&self.context, TaskId::map(0), Some(split));
        let mut in_jvm = self.sites.begin(&mut attempt)?;
        let request = request(Tag::MayCut, split)?;
        let may_cut = in_jvm.ask(&request, &mut attempt)?.flag()?;
        in_jvm.commit(&mut attempt)?;
        Ok(may_cut)
    }
}

fn request(tag: Tag, split: &Split) -> Result<Message> {
    let own_form = split.own_form.as_ref().ok_or_else(out_of_step)?;
    Ok(Message::new(tag).bytes(&own_form.stored))
}

/// The range by which messages name the place of a record.
fn range_to_name(split: &Split) -> FileRange {
    if let [only] = &split.ranges[..] {
        return only.clone();
    }
    let stand_in = InputFile::sized(split.to_string(), split.length());
    FileRange::new(&Arc::new(stand_in), 0, split.length())
}

fn fill(chunk: &mut Chunk, mut fields: MessageFields) -> Result<()> {
    chunk.start_records(RecordType::new(Kind::Text, Kind::Text));
    while !fields.rest().is_empty() {
        let offset = fields.signed()?;
        let key = fields.bytes()?;
        let value = fields.bytes()?;
        if offset < 0 {
            chunk.batch.push(key, value);
            continue;
        }
        chunk.batch.record_type.key = Kind::Long;
        chunk.batch.push(&number::encode::<8>(offset), value);
        chunk.offsets.push(offset as u64);
    }
    Ok(())
}
