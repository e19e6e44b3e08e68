//! The Rust types that can be keys and values.

use crate::base::sys;
use crate::hadoop::record::{Kind, RecordType, number};

/// A type of key or value. It hashes, sorts and prints as its Hadoop class does.
///
/// `mr` implements it for [`Text`], `&str`, `&[u8]`, [`Bytes`], [`Count`], the integers of up to 64
/// bits, `f32`, `f64`, `bool`, `()` and pairs of these. Your own types [derive it](derive@crate::Datum).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a key or a value",
    note = "for text use `&'a str` or `&'a [u8]`, and give your own types `#[derive(Clone, Copy, mr::Datum)]`"
)]
pub trait Datum: 'static {
    /// What the job's code gets and gives: `&[u8]` for text, and the value itself for a number.
    type Ref<'a>: Copy;
    /// What a fold works on. It is the value itself for a [`Fixed`] type.
    type Held: Copy + Default + Send + 'static;
    /// The Hadoop class.
    const KIND: Kind;

    /// Lends the value's bytes to `take`, so that they need no allocation.
    #[doc(hidden)]
    fn encode<T>(value: Self::Ref<'_>, take: impl FnOnce(&[u8]) -> T) -> T;

    /// Appends the same bytes. A type of several fields appends each, and so copies them only once.
    #[doc(hidden)]
    #[inline(always)]
    fn put(value: Self::Ref<'_>, out: &mut Vec<u8>) {
        Self::encode(
            value,
            #[inline(always)]
            |payload| match const { Self::KIND.width() } {
                Some(_) => out.extend_from_slice(payload),
                None => sys::append(out, payload),
            },
        );
    }

    /// The value's size in Hadoop's own form, which the counters report.
    #[doc(hidden)]
    #[inline(always)]
    fn serialised_size(value: Self::Ref<'_>) -> usize {
        Self::encode(
            value,
            #[inline(always)]
            |payload| Self::KIND.serialised_size(payload),
        )
    }

    /// Reads the bytes that `encode` made.
    #[doc(hidden)]
    fn decode(payload: &[u8]) -> Self::Ref<'_>;

    /// Makes a value that borrows nothing. Only a [`Fixed`] type keeps its contents.
    #[doc(hidden)]
    fn hold(value: Self::Ref<'_>) -> Self::Held;

    /// Undoes `hold`.
    #[doc(hidden)]
    fn release<'a>(held: Self::Held) -> Self::Ref<'a>;
}

/// A type that borrows nothing, so it can be folded and its values form an iterator.
#[diagnostic::on_unimplemented(
    note = "a type of your own that borrows nothing needs `#[datum(fixed)]` and `Default` for this"
)]
pub trait Fixed: Datum {}

/// Hadoop's `Text`: bytes, which nothing checks to be UTF-8.
pub struct Text;

/// Hadoop's `BytesWritable`.
pub struct Bytes;

/// An `IntWritable` to Hadoop, but an `i64` to the job, so that sums cannot wrap on their way to
/// the reducer.
pub struct Count;

/// Stands for classes that are known only when the job runs. Such records can be sorted, but the
/// job's code cannot look at them.
pub struct Raw;

/// The Hadoop classes of records with these types.
#[inline(always)]
pub fn record_type<K: Datum, V: Datum>() -> RecordType {
    RecordType::new(K::KIND, V::KIND)
}

/// Implements [`Datum`] for types whose values are their bytes.
macro_rules! borrowed {
    ($($name:ty: $kind:ident),*) => {$(
        impl Datum for $name {
            type Ref<'a> = &'a [u8];
            type Held = ();
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn encode<T>(value: &[u8], take: impl FnOnce(&[u8]) -> T) -> T {
                take(value)
            }

            #[inline(always)]
            fn decode(payload: &[u8]) -> &[u8] {
                payload
            }

            fn hold(_: &[u8]) {}

            fn release<'a>((): ()) -> Self::Ref<'a> {
                &[]
            }
        }
    )*};
}

borrowed!(Text: Text, Bytes: Bytes, &'static [u8]: Text);

/// Hadoop's `Text`. A task that reads one from a file fails if it is not UTF-8.
impl Datum for &'static str {
    type Ref<'a> = &'a str;
    type Held = ();
    const KIND: Kind = Kind::Text;

    #[inline(always)]
    fn encode<T>(value: &str, take: impl FnOnce(&[u8]) -> T) -> T {
        take(value.as_bytes())
    }

    #[inline(always)]
    fn decode(payload: &[u8]) -> &str {
        sys::as_str(payload).expect("a text is not UTF-8; read it as &[u8]")
    }

    fn hold(_: &str) {}

    fn release<'a>((): ()) -> Self::Ref<'a> {
        ""
    }
}

/// Java has no unsigned integers, so each is stored in the next larger class.
#[inline(always)]
fn unsigned<T: TryFrom<i64>>(payload: &[u8]) -> T {
    let value = T::try_from(number::decode(payload)).ok();
    value.expect("a stored number does not fit the unsigned type that it is read as")
}

#[inline(always)]
fn long_of(value: u64) -> [u8; 8] {
    let value = i64::try_from(value).expect("a u64 is too large for Hadoop's LongWritable");
    number::encode::<8>(value)
}

/// Implements [`Datum`] and [`Fixed`]. Each entry names a type, the values that the job's code sees
/// for it, its Hadoop class, and the functions that turn a value into bytes and back.
macro_rules! fixed {
    ($($name:ty: $value:ty, $kind:ident { encode: $encode:expr, decode: $decode:expr, })*) => {$(
        impl Fixed for $name {}

        impl Datum for $name {
            type Ref<'a> = $value;
            type Held = $value;
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn encode<T>(value: $value, take: impl FnOnce(&[u8]) -> T) -> T {
                let encode: fn($value) -> _ = $encode;
                take(&encode(value))
            }

            #[inline(always)]
            fn decode(payload: &[u8]) -> $value {
                let decode: fn(&[u8]) -> $value = $decode;
                decode(payload)
            }

            #[inline(always)]
            fn hold(value: $value) -> $value {
                value
            }

            #[inline(always)]
            fn release<'a>(held: $value) -> Self::Ref<'a> {
                held
            }
        }
    )*};
}

fixed! {
    i8: i8, Byte {
        encode: |value| number::encode::<1>(value.into()),
        decode: |payload| number::decode(payload) as i8,
    }
    i16: i16, Short {
        encode: |value| number::encode::<2>(value.into()),
        decode: |payload| number::decode(payload) as i16,
    }
    i32: i32, Int {
        encode: |value| number::encode::<4>(value.into()),
        decode: |payload| number::decode(payload) as i32,
    }
    i64: i64, Long {
        encode: number::encode::<8>,
        decode: number::decode,
    }
    u8: u8, Short {
        encode: |value| number::encode::<2>(value.into()),
        decode: unsigned,
    }
    u16: u16, Int {
        encode: |value| number::encode::<4>(value.into()),
        decode: unsigned,
    }
    u32: u32, Long {
        encode: |value| number::encode::<8>(value.into()),
        decode: unsigned,
    }
    u64: u64, Long {
        encode: long_of,
        decode: unsigned,
    }
    Count: i64, Count {
        encode: number::encode::<8>,
        decode: number::decode,
    }
    f32: f32, Float {
        encode: number::encode_float,
        decode: number::decode_float,
    }
    f64: f64, Double {
        encode: number::encode_double,
        decode: number::decode_double,
    }
    bool: bool, Boolean {
        encode: |value| [u8::from(value)],
        decode: |payload| payload != [0],
    }
    (): (), Null {
        encode: |()| [0u8; 0],
        decode: |_| (),
    }
}
