//! The SequenceFile layout, version 6, shared by reading and writing.

mod reader;
mod writer;

use std::io::{self, Read};

pub use reader::Reader;
pub use writer::{Writer, put_records};

use crate::codec::Codec;
use crate::error::{Cause, Error, show};
use crate::record::wire::{self, Input, checked_length, damaged};
use crate::record::{Kind, Kinds};

pub const MAGIC: &[u8; 3] = b"SEQ";
const VERSION: u8 = 6;

/// A writer leaves this many bytes between marks, and the input formats make no split smaller.
pub const SYNC_INTERVAL: u64 = 102_400;

/// An i32 -1 and the file's 16 random bytes.
type Mark = [u8; 20];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    None,
    Records(Codec),
    Blocks(Codec),
}

struct Header {
    kinds: Kinds,
    packing: Packing,
    mark: Mark,
}

impl Header {
    fn read(input: &mut impl Read) -> io::Result<Self> {
        let [magic @ .., version] = input.array::<4>()?;
        if magic != *MAGIC {
            return Err(damaged("it does not start with SEQ"));
        } else if version != VERSION {
            return Err(damaged(format!("it has version {version}, and mr reads version {VERSION}")));
        }
        let unknown = |what: &str, class: &[u8], advice: String| {
            let message = format!("mr cannot read the SequenceFile {what} {}", show(class));
            io::Error::from(Error::new(Cause::Unsupported, message).advise(advice))
        };
        let kind = |class: Vec<u8>| {
            let advice = "mr runs no Java, so only the standard Writables work; convert it with hadoop fs -text";
            Kind::from_class(&String::from_utf8_lossy(&class)).ok_or_else(|| unknown("class", &class, advice.into()))
        };
        let kinds = (kind(input.text()?)?, kind(input.text()?)?);
        let packing = match input.array()? {
            [0, _] => Packing::None,
            [_, blocks] => {
                let class = input.text()?;
                let codec = Codec::from_class(&String::from_utf8_lossy(&class));
                let codec = codec.ok_or_else(|| unknown("codec", &class, Codec::known_classes()))?;
                if blocks == 0 { Packing::Records(codec) } else { Packing::Blocks(codec) }
            }
        };
        for _metadata in 0..2 * checked_length(input.int()?)? {
            input.text()?;
        }
        let mut mark = [0xff; 20];
        input.read_exact(&mut mark[4..])?;
        Ok(Self { kinds, packing, mark })
    }

    fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut out = [&MAGIC[..], &[VERSION]].concat();
        for kind in [self.kinds.0, self.kinds.1] {
            let class = kind.class().ok_or_else(|| io::Error::other("Hadoop has no class for a pair"))?;
            wire::put_text(&mut out, class.as_bytes());
        }
        out.extend([self.packing != Packing::None, matches!(self.packing, Packing::Blocks(_))].map(u8::from));
        if let Packing::Records(codec) | Packing::Blocks(codec) = self.packing {
            wire::put_text(&mut out, codec.class().as_bytes());
        }
        out.extend([0; 4]);
        out.extend(&self.mark[4..]);
        Ok(out)
    }
}
