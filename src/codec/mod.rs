//! Hadoop's compression codecs, as streams and on small values.

mod blocks;
pub mod bzip2_blocks;
mod decode;
mod encode;

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub use decode::{Decoder, ValueDecoder};
pub use encode::{Encoder, ValueEncoder};

const PACKAGE: &str = "org.apache.hadoop.io.compress.";

/// A compression format that Hadoop reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// zlib, Hadoop's `DefaultCodec`.
    Deflate,
    /// gzip.
    Gzip,
    /// bzip2, the only one that can be split.
    Bzip2,
    /// Snappy in Hadoop's blocks.
    Snappy,
    /// LZ4 in Hadoop's blocks.
    Lz4,
    /// Zstandard.
    Zstd,
}

/// Each codec's extension, class and everyday name.
const CODECS: [(Codec, &str, &str, &str); 6] = [
    (Codec::Deflate, ".deflate", "DefaultCodec", "zlib"),
    (Codec::Gzip, ".gz", "GzipCodec", "gzip"),
    (Codec::Bzip2, ".bz2", "BZip2Codec", "bzip2"),
    (Codec::Snappy, ".snappy", "SnappyCodec", "Hadoop's snappy"),
    (Codec::Lz4, ".lz4", "Lz4Codec", "Hadoop's lz4"),
    (Codec::Zstd, ".zst", "ZStandardCodec", "zstd"),
];

impl Codec {
    /// The codec that a file's last extension names, in any letter case.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        let name = path.as_os_str().as_bytes();
        let extension = &name[memchr::memrchr(b'.', name)?..];
        CODECS.iter().find(|row| extension.eq_ignore_ascii_case(row.1.as_bytes())).map(|row| row.0)
    }

    pub(crate) fn from_class(class: &str) -> Option<Self> {
        let name = class.trim().strip_prefix(PACKAGE)?.replace("DeflateCodec", "DefaultCodec");
        CODECS.iter().find(|row| row.2 == name).map(|row| row.0)
    }

    pub(crate) fn known_classes() -> String {
        format!("the codecs are {PACKAGE}{{{}}}", CODECS.map(|row| row.2).join(","))
    }

    pub(crate) fn extension(self) -> &'static str {
        CODECS[self as usize].1
    }

    pub(crate) fn class(self) -> String {
        format!("{PACKAGE}{}", CODECS[self as usize].2)
    }

    pub(crate) fn name(self) -> &'static str {
        CODECS[self as usize].3
    }
}

/// The format that a file's first bytes announce, for explaining a failure. It never chooses a reader.
pub fn announced_format(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [0x1f, 0x8b, 8, ..] => "gzip",
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17, 0x41 | 0x72, ..] => "bzip2",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "zstd",
        [0x04, 0x22, 0x4d, 0x18, ..] => "the lz4 tool's frame format, which Hadoop cannot read",
        [0xff, 6, 0, 0, b's', b'N', ..] => "snappy's frame format, which Hadoop cannot read",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "xz, which Hadoop cannot read",
        [b'P', b'K', 3, 4, ..] => "a zip archive, which Hadoop cannot read as input",
        [b'S', b'E', b'Q', 0..=6, ..] => "a SequenceFile",
        _ => return None,
    })
}
