//! The messages between `mr` and a JVM. `Message.java` and `Connection.java` are the other side.
//!
//! A frame is a tag, the length of its content as a big-endian `u32`, and that content. In the
//! content, a number or a flag is a big-endian `i64`, and a text or a list starts with its length.

use std::io::{BufReader, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::base::cancel::Cancel;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;

/// How long a read waits before it looks whether the work should stop.
const PATIENCE: Duration = Duration::from_millis(50);

/// What a frame means. The order is that of `Tag.java`, which says what each holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    Hello,
    Submit,
    Staged,
    Refused,
    Ended,
    Kill,
    OpenJob,
    CommitJob,
    AbortJob,
    Begin,
    WatchReads,
    Read,
    MayCut,
    Rank,
    Mismatches,
    Compare,
    Hash,
    StaticFields,
    Lines,
    Map,
    Combine,
    Reduce,
    CommitAttempt,
    Records,
    More,
    Notice,
    Log,
    Status,
    Done,
    Failed,
    Locate,
    Weights,
}

/// The tags that a JVM sends.
const INCOMING: &[Tag] = &[
    Tag::Records,
    Tag::Lines,
    Tag::More,
    Tag::Notice,
    Tag::Done,
    Tag::Log,
    Tag::Status,
    Tag::Failed,
    Tag::Hello,
    Tag::Submit,
    Tag::Kill,
    Tag::Locate,
    Tag::Weights,
];

/// A frame that is being put together.
pub struct Message {
    tag: Tag,
    content: Vec<u8>,
}

impl Message {
    pub fn new(tag: Tag) -> Self {
        Self {
            tag,
            content: Vec::new(),
        }
    }

    pub fn number(mut self, number: u64) -> Self {
        self.content.extend(number.to_be_bytes());
        self
    }

    pub fn flag(self, flag: bool) -> Self {
        self.number(flag.into())
    }

    pub fn bytes(self, bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        let mut message = self.number(bytes.len() as u64);
        message.content.extend_from_slice(bytes);
        message
    }

    pub fn path(self, path: &Path) -> Self {
        self.bytes(path.as_os_str().as_encoded_bytes())
    }

    pub fn texts(self, texts: &[String]) -> Self {
        let mut message = self.number(texts.len() as u64);
        for text in texts {
            message = message.bytes(text);
        }
        message
    }
}

/// The fields of a frame that are still to be read.
pub struct MessageFields<'a> {
    rest: &'a [u8],
}

impl<'a> MessageFields<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(out_of_step)
    }

    /// The bytes that have not been read.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub fn signed(&mut self) -> Result<i64> {
        let bytes = self.take(size_of::<i64>())?;
        let bytes = bytes.try_into().map_err(|_| out_of_step())?;
        Ok(i64::from_be_bytes(bytes))
    }

    /// A count or a length. A job's own classes may give a negative one, which counts as 0.
    pub fn number(&mut self) -> Result<u64> {
        Ok(self.signed()?.max(0) as u64)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.signed()? != 0)
    }

    pub fn bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.number()?;
        self.take(length as usize)
    }

    pub fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.bytes()?).into_owned())
    }

    pub fn path(&mut self) -> Result<PathBuf> {
        Ok(self.text()?.into())
    }

    /// A count, and then so many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.number()? {
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// A socket to a JVM, with the latest frame that has come on it.
pub struct Connection {
    stream: BufReader<UnixStream>,
    content: Vec<u8>,
}

impl Connection {
    pub fn new(stream: UnixStream) -> Result<Self> {
        stream.set_nonblocking(false).map_err(|_| jvm_is_gone())?;
        let patience = stream.set_read_timeout(Some(PATIENCE));
        patience.map_err(|_| jvm_is_gone())?;
        Ok(Self {
            stream: BufReader::new(stream),
            content: Vec::new(),
        })
    }

    pub fn open(socket: &Path) -> Result<Self> {
        Self::new(UnixStream::connect(socket).map_err(|_| jvm_is_gone())?)
    }

    pub fn socket(&self) -> &UnixStream {
        self.stream.get_ref()
    }

    /// Whether bytes have been read ahead, so that polling the socket would miss them.
    pub fn has_unread_bytes(&self) -> bool {
        !self.stream.buffer().is_empty()
    }

    pub fn send(&self, message: &Message) -> Result<()> {
        self.send_bytes(message.tag, &message.content)
    }

    pub fn send_bytes(&self, tag: Tag, content: &[u8]) -> Result<()> {
        let mut frame = vec![tag as u8];
        frame.extend((content.len() as u32).to_be_bytes());
        frame.extend_from_slice(content);
        self.socket().write_all(&frame).map_err(|_| jvm_is_gone())
    }

    /// Waits for the next frame, which [`Self::fields`] and [`Self::content`] then show.
    pub fn receive(&mut self, cancel: &Cancel) -> Result<Tag> {
        let mut header = [0; 5];
        read_fully(&mut self.stream, &mut header, cancel)?;
        let [tag, length @ ..] = header;
        self.content.resize(u32::from_be_bytes(length) as usize, 0);
        read_fully(&mut self.stream, &mut self.content, cancel)?;
        let known = INCOMING.iter().copied().find(|known| *known as u8 == tag);
        known.ok_or_else(out_of_step)
    }

    pub fn content(&self) -> &[u8] {
        &self.content
    }

    pub fn fields(&self) -> MessageFields<'_> {
        MessageFields {
            rest: &self.content,
        }
    }
}

fn read_fully(stream: &mut impl Read, mut unfilled: &mut [u8], cancel: &Cancel) -> Result<()> {
    while !unfilled.is_empty() {
        cancel.check()?;
        match stream.read(unfilled) {
            Ok(0) => return Err(jvm_is_gone()),
            Ok(length) => unfilled = &mut unfilled[length..],
            Err(error) if is_worth_waiting(error.kind()) => {}
            Err(_) => return Err(jvm_is_gone()),
        }
    }
    Ok(())
}

fn is_worth_waiting(kind: ErrorKind) -> bool {
    matches!(
        kind,
        ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
    )
}

fn jvm_is_gone() -> Error {
    Error::new(
        Cause::CannotStart,
        "the JVM ended while the job was running",
    )
    .with_how(How::JvmEnded)
    .advise(
        "unless it was killed, look for System.exit in a task, or in a driver that does not \
             wait for its job",
    )
}

pub fn out_of_step() -> Error {
    Error::new(Cause::Io, "the JVM has sent a message that mr cannot read")
}
