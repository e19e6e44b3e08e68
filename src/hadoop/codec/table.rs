//! The codecs that `mr` has: their names, and the memory that they need.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::base::units::MIB;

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

/// What is known about a codec.
struct CodecFacts {
    codec: Codec,
    extension: &'static str,
    class: &'static str,
    /// Its everyday name.
    name: &'static str,
}

/// In the order of the variants.
const CODECS: [CodecFacts; 6] = [
    CodecFacts {
        codec: Codec::Deflate,
        extension: ".deflate",
        class: "DefaultCodec",
        name: "zlib",
    },
    CodecFacts {
        codec: Codec::Gzip,
        extension: ".gz",
        class: "GzipCodec",
        name: "gzip",
    },
    CodecFacts {
        codec: Codec::Bzip2,
        extension: ".bz2",
        class: "BZip2Codec",
        name: "bzip2",
    },
    CodecFacts {
        codec: Codec::Snappy,
        extension: ".snappy",
        class: "SnappyCodec",
        name: "Hadoop's snappy",
    },
    CodecFacts {
        codec: Codec::Lz4,
        extension: ".lz4",
        class: "Lz4Codec",
        name: "Hadoop's lz4",
    },
    CodecFacts {
        codec: Codec::Zstd,
        extension: ".zst",
        class: "ZStandardCodec",
        name: "zstd",
    },
];

impl Codec {
    /// The codec that a file's last extension names, in any letter case.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        let name = path.as_os_str().as_bytes();
        let extension = &name[memchr::memrchr(b'.', name)?..];
        let facts = CODECS
            .iter()
            .find(|facts| extension.eq_ignore_ascii_case(facts.extension.as_bytes()))?;
        Some(facts.codec)
    }

    pub(crate) fn from_class(class: &str) -> Option<Self> {
        let name = class
            .trim()
            .strip_prefix(PACKAGE)?
            .replace("DeflateCodec", "DefaultCodec");
        let facts = CODECS.iter().find(|facts| facts.class == name)?;
        Some(facts.codec)
    }

    pub(crate) fn known_classes() -> String {
        format!(
            "the codecs are {PACKAGE}{{{}}}",
            CODECS.map(|facts| facts.class).join(",")
        )
    }

    pub(crate) fn extension(self) -> &'static str {
        CODECS[self as usize].extension
    }

    pub(crate) fn class(self) -> String {
        format!("{PACKAGE}{}", CODECS[self as usize].class)
    }

    pub(crate) fn name(self) -> &'static str {
        CODECS[self as usize].name
    }

    /// About how much memory a thread needs to decode, with the blocks that wait for their reader.
    pub(crate) fn decoder_bytes(self) -> usize {
        match self {
            Self::Deflate | Self::Gzip | Self::Snappy | Self::Lz4 => MIB,
            // zstd's largest window without the options --ultra and --long is 8 MiB.
            Self::Bzip2 | Self::Zstd => 9 * MIB,
        }
    }

    /// About how much memory a thread needs to encode, with the blocks that wait for it.
    pub(crate) fn encoder_bytes(self) -> usize {
        match self {
            Self::Deflate | Self::Gzip | Self::Snappy | Self::Lz4 => 5 * MIB,
            Self::Bzip2 | Self::Zstd => 10 * MIB,
        }
    }
}

/// How many threads that each need `bytes_each` may work under a budget of `memory`. One always
/// may.
///
/// Records can fill the budget itself. The process may pass it by a quarter and 32 MB, and codecs
/// get most of that.
pub fn workers_within(memory: usize, bytes_each: usize) -> usize {
    let room = memory / 4 + 16 * MIB;
    (room / bytes_each.max(1)).max(1)
}
