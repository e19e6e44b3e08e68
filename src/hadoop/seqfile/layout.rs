//! What reading and writing share: the header, the sync marks and the blocks.

use std::io::{self, Read};

use crate::base::error::{Cause, Error};
use crate::base::text::show;
use crate::hadoop::codec::Codec;
use crate::hadoop::record::wire::{DataInput, checked_length, damaged};
use crate::hadoop::record::{Kind, RecordType, wire};

pub const MAGIC: &[u8; 3] = b"SEQ";
const VERSION: u8 = 6;

/// A writer leaves this many bytes between marks, and the input formats make no split smaller.
pub const SYNC_INTERVAL: u64 = 102_400;

/// An i32 -1 and the file's 16 random bytes.
pub(super) type SyncMark = [u8; 20];

/// What a file compresses: nothing, each value alone, or blocks of records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    None,
    Records(Codec),
    Blocks(Codec),
}

/// What the start of a file says about its records.
pub(super) struct Header {
    pub record_type: RecordType,
    pub packing: Packing,
    pub mark: SyncMark,
}

impl Header {
    pub(super) fn read(input: &mut impl Read) -> io::Result<Self> {
        let [magic @ .., version] = input.array::<4>()?;
        if magic != *MAGIC {
            return Err(damaged("it does not start with SEQ"));
        } else if version != VERSION {
            return Err(damaged(format!(
                "it has version {version}, and mr reads version {VERSION}"
            )));
        }
        let key_kind = read_kind(input)?;
        let value_kind = read_kind(input)?;
        let [is_compressed, is_in_blocks] = input.array()?;
        let packing = if is_compressed == 0 {
            Packing::None
        } else if is_in_blocks == 0 {
            Packing::Records(read_codec(input)?)
        } else {
            Packing::Blocks(read_codec(input)?)
        };
        for _metadata in 0..2 * checked_length(input.int()?)? {
            input.text()?;
        }
        let mut mark = [0xff; 20];
        input.read_exact(&mut mark[4..])?;
        Ok(Self {
            record_type: RecordType::new(key_kind, value_kind),
            packing,
            mark,
        })
    }

    pub(super) fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut out = [&MAGIC[..], &[VERSION]].concat();
        for kind in [self.record_type.key, self.record_type.value] {
            let class = kind
                .class()
                .ok_or_else(|| io::Error::other("Hadoop has no class for a pair"))?;
            wire::put_text(&mut out, class.as_bytes());
        }
        out.push(u8::from(self.packing != Packing::None));
        out.push(u8::from(matches!(self.packing, Packing::Blocks(_))));
        if let Packing::Records(codec) | Packing::Blocks(codec) = self.packing {
            wire::put_text(&mut out, codec.class().as_bytes());
        }
        // No metadata.
        out.extend([0; 4]);
        out.extend(&self.mark[4..]);
        Ok(out)
    }
}

fn read_kind(input: &mut impl Read) -> io::Result<Kind> {
    let class = input.text()?;
    let advice =
        "only a Java job reads your own Writables; mr cat -libjars or hadoop fs -text prints them";
    Kind::from_class(&String::from_utf8_lossy(&class))
        .ok_or_else(|| unknown("class", &class, advice))
}

fn read_codec(input: &mut impl Read) -> io::Result<Codec> {
    let class = input.text()?;
    Codec::from_class(&String::from_utf8_lossy(&class))
        .ok_or_else(|| unknown("codec", &class, &Codec::known_classes()))
}

fn unknown(what: &str, class: &[u8], advice: &str) -> io::Error {
    let message = format!("mr cannot read the SequenceFile {what} {}", show(class));
    Error::new(Cause::Unsupported, message)
        .advise(advice)
        .into()
}

/// The records of one block, in the four buffers that are compressed apart.
#[derive(Default)]
pub(super) struct RecordBlock {
    pub records: usize,
    pub key_lengths: Vec<u8>,
    pub keys: Vec<u8>,
    pub value_lengths: Vec<u8>,
    pub values: Vec<u8>,
}

impl RecordBlock {
    /// In the order in which they are stored.
    pub(super) fn buffers(&mut self) -> [&mut Vec<u8>; 4] {
        [
            &mut self.key_lengths,
            &mut self.keys,
            &mut self.value_lengths,
            &mut self.values,
        ]
    }
}
