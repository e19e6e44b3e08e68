//! The Writable types.
//!
//! Inside `mr` a key or value is a *payload*: bytes with no length prefix, whose byte order is the
//! type's order. Only hashes, counters and files need Hadoop's own form of it.
//!
//! Every `match` here names all the kinds, so the compiler lists what a new kind has to say.

use std::io;

use super::digits::put_integer;
use super::escape::escape_into;
use super::hex::put_hex;
use super::typed_bytes::print;
use super::wire::{self, DataInput};
use super::{number, object};
use crate::base::sys;
use crate::hadoop::java;

/// The Hadoop class of a key or a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// `Text`.
    Text,
    /// `BytesWritable`.
    Bytes,
    /// `TypedBytesWritable`.
    Typed,
    /// `ByteWritable`.
    Byte,
    /// `ShortWritable`.
    Short,
    /// `IntWritable`.
    Int,
    /// `LongWritable`.
    Long,
    /// `VIntWritable`.
    VInt,
    /// `VLongWritable`.
    VLong,
    /// `FloatWritable`.
    Float,
    /// `DoubleWritable`.
    Double,
    /// `BooleanWritable`.
    Boolean,
    /// `NullWritable`.
    Null,
    /// An `IntWritable` to Hadoop, held in 64 bits so that partial sums cannot wrap.
    Count,
    /// Two values, one after the other. Hadoop has no class for it.
    Pair(&'static [Kind; 2]),
    /// One of an enum's variants: its number as a `Byte`, and then its fields.
    Choice(&'static [Variant]),
    /// An object of a Java job's own class, with its text. Only the debugging tools meet one.
    #[doc(hidden)]
    Object,
}

/// A variant of a job's own enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    /// What is printed for it.
    pub name: &'static str,
    /// Its fields as nested pairs, or `Null` if it has none.
    pub fields: Kind,
}

impl Variant {
    /// The variant that a payload holds, and the payload of its fields.
    fn of<'a>(variants: &[Self], payload: &'a [u8]) -> (Self, &'a [u8]) {
        let (tag, fields) = payload.split_at(1);
        (variants[number::decode(tag) as usize], fields)
    }
}

/// The classes of a record's key and value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecordType {
    pub key: Kind,
    pub value: Kind,
}

impl RecordType {
    pub const fn new(key: Kind, value: Kind) -> Self {
        Self { key, value }
    }
}

/// Such as `(Text, IntWritable)`.
impl std::fmt::Display for RecordType {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({}, {})", self.key.name(), self.value.name())
    }
}

const CLASSES: [(Kind, &str); 13] = [
    (Kind::Text, "org.apache.hadoop.io.Text"),
    (Kind::Bytes, "org.apache.hadoop.io.BytesWritable"),
    (
        Kind::Typed,
        "org.apache.hadoop.typedbytes.TypedBytesWritable",
    ),
    (Kind::Byte, "org.apache.hadoop.io.ByteWritable"),
    (Kind::Short, "org.apache.hadoop.io.ShortWritable"),
    (Kind::Int, "org.apache.hadoop.io.IntWritable"),
    (Kind::Long, "org.apache.hadoop.io.LongWritable"),
    (Kind::VInt, "org.apache.hadoop.io.VIntWritable"),
    (Kind::VLong, "org.apache.hadoop.io.VLongWritable"),
    (Kind::Float, "org.apache.hadoop.io.FloatWritable"),
    (Kind::Double, "org.apache.hadoop.io.DoubleWritable"),
    (Kind::Boolean, "org.apache.hadoop.io.BooleanWritable"),
    (Kind::Null, "org.apache.hadoop.io.NullWritable"),
];

impl Kind {
    /// The kind with this full Java class name.
    pub fn from_class(name: &str) -> Option<Self> {
        CLASSES
            .iter()
            .find(|(_, class)| *class == name)
            .map(|(kind, _)| *kind)
    }

    /// The full Java class name.
    pub fn class(self) -> Option<&'static str> {
        let stored = if self == Self::Count { Self::Int } else { self };
        CLASSES
            .iter()
            .find(|(kind, _)| *kind == stored)
            .map(|(_, class)| *class)
    }

    /// The Java class name without its package.
    pub fn name(self) -> &'static str {
        if matches!(self, Self::Choice(_)) {
            return "an enum";
        }
        self.class()
            .and_then(|class| class.rsplit('.').next())
            .unwrap_or("a pair")
    }

    /// The payload's length, where that never varies.
    #[inline(always)]
    pub(crate) const fn width(&self) -> Option<usize> {
        match self {
            Self::Text | Self::Bytes | Self::Typed | Self::Object => None,
            Self::Null => Some(0),
            Self::Byte | Self::Boolean => Some(1),
            Self::Short => Some(2),
            Self::Int | Self::VInt | Self::Float => Some(4),
            Self::Long | Self::VLong | Self::Double | Self::Count => Some(8),
            Self::Pair(halves) => Self::pair_width(halves),
            Self::Choice(variants) => Self::choice_width(variants),
        }
    }

    const fn pair_width([first, second]: &[Self; 2]) -> Option<usize> {
        match (first.width(), second.width()) {
            (Some(first), Some(second)) => Some(first + second),
            _ => None,
        }
    }

    /// An enum without any fields is just its variant's number.
    const fn choice_width(mut variants: &[Variant]) -> Option<usize> {
        while let [variant, rest @ ..] = variants {
            if !matches!(variant.fields, Self::Null) {
                return None;
            }
            variants = rest;
        }
        Some(1)
    }

    /// False for a pair whose first half varies in length, which needs a sort key.
    pub(crate) fn orders_as_bytes(self) -> bool {
        match self {
            Self::Pair([first, second]) => first.width().is_some() && second.orders_as_bytes(),
            Self::Choice(variants) => variants.iter().all(|each| each.fields.orders_as_bytes()),
            Self::Text
            | Self::Bytes
            | Self::Typed
            | Self::Object
            | Self::Byte
            | Self::Short
            | Self::Int
            | Self::Long
            | Self::VInt
            | Self::VLong
            | Self::Count
            | Self::Float
            | Self::Double
            | Self::Boolean
            | Self::Null => true,
        }
    }

    /// The halves of a pair that starts with this kind. A half of varying length comes after its
    /// length.
    #[inline]
    pub(crate) fn split_pair<'a>(&self, payload: &'a [u8]) -> (&'a [u8], &'a [u8]) {
        Self::split_after(self.width(), payload)
    }

    /// The same, given the width of the first half.
    #[inline(always)]
    pub(crate) fn split_after(width: Option<usize>, payload: &[u8]) -> (&[u8], &[u8]) {
        if let Some(width) = width {
            return payload.split_at(width);
        }
        let (length, halves) = payload.split_first_chunk().unwrap_or((&[0; 4], &[]));
        halves.split_at(u32::from_be_bytes(*length) as usize)
    }

    /// Appends bytes that order as the payload does, whatever follows them.
    pub(crate) fn put_sort_key(self, payload: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::Pair([first, second]) if self.width().is_none() => {
                let (left, right) = first.split_pair(payload);
                first.put_sort_key(left, out);
                second.put_sort_key(right, out);
            }
            Self::Choice(variants) => {
                let (variant, fields) = Variant::of(variants, payload);
                out.push(payload[0]);
                variant.fields.put_sort_key(fields, out);
            }
            Self::Text | Self::Bytes | Self::Typed | Self::Object => escape_into(payload, out),
            Self::Byte
            | Self::Short
            | Self::Int
            | Self::Long
            | Self::VInt
            | Self::VLong
            | Self::Count
            | Self::Float
            | Self::Double
            | Self::Boolean
            | Self::Null
            | Self::Pair(_) => out.extend_from_slice(payload),
        }
    }

    /// Java's `hashCode`.
    #[inline]
    pub(crate) fn hash(self, payload: &[u8]) -> i32 {
        match self {
            Self::Text | Self::Bytes | Self::Typed | Self::Object => java::fold_hash(1, payload),
            Self::Float => number::decode_float(payload).to_bits() as i32,
            Self::Double => number::decode_double(payload).to_bits() as i32,
            Self::Boolean => i32::from(payload == [0]),
            Self::Null => 0,
            Self::Pair([first, second]) => {
                let (left, right) = first.split_pair(payload);
                first
                    .hash(left)
                    .wrapping_mul(31)
                    .wrapping_add(second.hash(right))
            }
            Self::Choice(variants) => {
                let (variant, fields) = Variant::of(variants, payload);
                let tag = Self::Byte.hash(&payload[..1]);
                tag.wrapping_mul(31)
                    .wrapping_add(variant.fields.hash(fields))
            }
            Self::Byte
            | Self::Short
            | Self::Int
            | Self::Long
            | Self::VInt
            | Self::VLong
            | Self::Count => number::decode(payload) as i32,
        }
    }

    /// The length of what [`Self::serialise`] appends.
    #[inline(always)]
    pub(crate) fn serialised_size(self, payload: &[u8]) -> usize {
        match self {
            Self::Text => wire::vint_size(payload.len() as i64) + payload.len(),
            Self::Bytes | Self::Typed => 4 + payload.len(),
            Self::VInt | Self::VLong => wire::vint_size(number::decode(payload)),
            Self::Count => 4,
            Self::Pair(kinds) if self.width().is_none() => Self::pair_size(kinds, payload),
            Self::Choice(variants) => Self::choice_size(variants, payload),
            Self::Byte
            | Self::Short
            | Self::Int
            | Self::Long
            | Self::Float
            | Self::Double
            | Self::Boolean
            | Self::Null
            | Self::Object
            | Self::Pair(_) => payload.len(),
        }
    }

    fn pair_size([first, second]: &[Self; 2], payload: &[u8]) -> usize {
        let (left, right) = first.split_pair(payload);
        first.serialised_size(left) + second.serialised_size(right)
    }

    fn choice_size(variants: &[Variant], payload: &[u8]) -> usize {
        let (variant, fields) = Variant::of(variants, payload);
        1 + variant.fields.serialised_size(fields)
    }

    /// `Writable.write`.
    pub(crate) fn serialise(&self, payload: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::Text => wire::put_text(out, payload),
            Self::Bytes | Self::Typed => wire::put_framed(out, payload),
            Self::VInt | Self::VLong => wire::put_vint(out, number::decode(payload)),
            Self::Float => out.extend(number::decode_float(payload).to_be_bytes()),
            Self::Double => out.extend(number::decode_double(payload).to_be_bytes()),
            Self::Boolean | Self::Null | Self::Object => out.extend_from_slice(payload),
            Self::Pair([first, second]) => {
                let (left, right) = first.split_pair(payload);
                first.serialise(left, out);
                second.serialise(right, out);
            }
            Self::Choice(variants) => {
                let (variant, fields) = Variant::of(variants, payload);
                Self::Byte.serialise(&payload[..1], out);
                variant.fields.serialise(fields, out);
            }
            Self::Byte | Self::Short | Self::Int | Self::Long | Self::Count => {
                let bytes = number::decode(payload).to_be_bytes();
                out.extend_from_slice(&bytes[bytes.len() - self.serialised_size(payload)..]);
            }
        }
    }

    /// `Writable.readFields` on exactly one stored value. A number's payload is built in `scratch`.
    #[inline]
    pub(crate) fn deserialise<'a>(
        self,
        mut stored: &'a [u8],
        scratch: &'a mut [u8; 8],
    ) -> io::Result<&'a [u8]> {
        let input = &mut stored;
        let mut keep = |payload: &[u8]| scratch[..payload.len()].copy_from_slice(payload);
        // How many bytes must follow what is read here.
        let mut length = 0;
        match self {
            Self::Text => length = input.vint()?,
            Self::Bytes | Self::Typed => length = input.int()?.into(),
            Self::Byte => keep(&number::encode::<1>(
                i8::from_be_bytes(input.array()?).into(),
            )),
            Self::Short => keep(&number::encode::<2>(
                i16::from_be_bytes(input.array()?).into(),
            )),
            Self::Int => keep(&number::encode::<4>(input.int()?.into())),
            Self::Long => keep(&number::encode::<8>(input.long()?)),
            Self::VInt => keep(&number::encode::<4>(input.vint()?)),
            Self::VLong => keep(&number::encode::<8>(input.vint()?)),
            Self::Float => keep(&number::encode_float(f32::from_be_bytes(input.array()?))),
            Self::Double => keep(&number::encode_double(f64::from_be_bytes(input.array()?))),
            Self::Boolean => keep(&[u8::from(input.array::<1>()? != [0])]),
            // Null has no bytes, and no file names the others as its class.
            Self::Null | Self::Count | Self::Object | Self::Pair(_) | Self::Choice(_) => {}
        }
        if length != stored.len() as i64 {
            return Err(wire::damaged(format!(
                "a {} does not fill the bytes stored for it",
                self.name()
            )));
        }
        Ok(self.width().map_or(stored, |width| &scratch[..width]))
    }

    /// Java's `toString`, except that Text keeps its bytes.
    #[inline(always)]
    pub(crate) fn put_text(&self, payload: &[u8], out: &mut Vec<u8>) {
        match self {
            Self::Text => sys::append(out, payload),
            Self::Object => out.extend_from_slice(object::text(payload)),
            Self::Bytes => put_hex(payload, " ", out),
            Self::Typed => print::put_text(payload, out),
            Self::Float => java::put_float(number::decode_float(payload), out),
            Self::Double => java::put_float(number::decode_double(payload), out),
            Self::Boolean => out.extend_from_slice(if payload == [0] { b"false" } else { b"true" }),
            Self::Null => out.extend_from_slice(b"(null)"),
            Self::Pair(_) => self.put_fields_text(payload, out),
            Self::Choice(variants) => Self::put_variant_text(variants, payload, out),
            Self::Byte
            | Self::Short
            | Self::Int
            | Self::Long
            | Self::VInt
            | Self::VLong
            | Self::Count => put_integer(number::decode(payload), out),
        }
    }

    /// A struct is a pair whose second half is a pair again, and so on.
    fn put_fields_text(&self, mut payload: &[u8], out: &mut Vec<u8>) {
        let mut rest = self;
        while let Self::Pair([first, second]) = rest {
            let (left, right) = first.split_pair(payload);
            first.put_text(left, out);
            out.push(b'\t');
            rest = second;
            payload = right;
        }
        rest.put_text(payload, out);
    }

    fn put_variant_text(variants: &[Variant], payload: &[u8], out: &mut Vec<u8>) {
        let (variant, fields) = Variant::of(variants, payload);
        out.extend_from_slice(variant.name.as_bytes());
        if variant.fields != Self::Null {
            out.push(b'\t');
            variant.fields.put_fields_text(fields, out);
        }
    }

    /// What [`Self::put_text`] appends.
    pub(crate) fn text(self, payload: &[u8]) -> Vec<u8> {
        let mut text = Vec::new();
        self.put_text(payload, &mut text);
        text
    }
}
