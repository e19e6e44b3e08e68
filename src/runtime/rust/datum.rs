//! The Rust types that can be keys and values.

use crate::hadoop::record::{Kind, number};

/// A type of key or value. It hashes, sorts and prints as its Hadoop class does.
///
/// `mr` implements it for [`Text`], [`Bytes`], [`Count`], `i8` to `i64`, `f32`, `f64`, `bool`, `()` and pairs.
pub trait Datum: 'static {
    /// What the job's code gets and gives: `&[u8]` for text, and the value itself for a number.
    type Ref<'a>: Copy;
    /// What a fold works on. It is the value itself for a [`Fixed`] type.
    type Held: Copy + Default + Send + 'static;
    /// The Hadoop class.
    const KIND: Kind;

    #[doc(hidden)]
    fn encode<T>(value: Self::Ref<'_>, take: impl FnOnce(&[u8]) -> T) -> T;
    #[doc(hidden)]
    fn decode(payload: &[u8]) -> Self::Ref<'_>;
    #[doc(hidden)]
    fn hold(value: Self::Ref<'_>) -> Self::Held;
    #[doc(hidden)]
    fn release<'a>(held: Self::Held) -> Self::Ref<'a>;
}

/// A type that borrows nothing, so it can be folded and its values form an iterator.
pub trait Fixed: Datum {}

/// Hadoop's `Text`: bytes, which nothing checks to be UTF-8.
pub struct Text;

/// Hadoop's `BytesWritable`.
pub struct Bytes;

/// An `IntWritable` to Hadoop, but an `i64` to the job, so that sums cannot wrap on the way to the reducer.
pub struct Count;

/// Stands for classes that are known only when the job runs. Such records can be sorted but not looked at.
pub struct Raw;

macro_rules! borrowed {
    ($($name:ident),*) => {$(
        impl Datum for $name {
            type Ref<'a> = &'a [u8];
            type Held = ();
            const KIND: Kind = Kind::$name;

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

borrowed!(Text, Bytes);

macro_rules! fixed {
    ($($name:ty, $value:ty, $kind:ident, $encode:expr, $decode:expr;)*) => {$(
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
    i8, i8, Byte, |value| number::encode::<1>(value.into()), |payload| number::decode(payload) as i8;
    i16, i16, Short, |value| number::encode::<2>(value.into()), |payload| number::decode(payload) as i16;
    i32, i32, Int, |value| number::encode::<4>(value.into()), |payload| number::decode(payload) as i32;
    i64, i64, Long, number::encode::<8>, number::decode;
    Count, i64, Count, number::encode::<8>, number::decode;
    f32, f32, Float, number::encode_float, number::decode_float;
    f64, f64, Double, number::encode_double, number::decode_double;
    bool, bool, Boolean, |value| [u8::from(value)], |payload| payload != [0];
    (), (), Null, |()| [0u8; 0], |_| ();
}

impl<A: Fixed, B: Fixed> Fixed for (A, B) {}

/// Pairs sort by their first half and then their second, and print with a tab between.
impl<A: Datum, B: Datum> Datum for (A, B) {
    type Ref<'a> = (A::Ref<'a>, B::Ref<'a>);
    type Held = (A::Held, B::Held);
    const KIND: Kind = Kind::Pair(&[A::KIND, B::KIND]);

    #[inline(always)]
    fn encode<T>((first, second): Self::Ref<'_>, take: impl FnOnce(&[u8]) -> T) -> T {
        A::encode(first, |first| {
            B::encode(second, |second| {
                let length = (first.len() as u32).to_be_bytes();
                let pieces = [
                    &length[..if const { A::KIND.width().is_some() } {
                        0
                    } else {
                        4
                    }],
                    first,
                    second,
                ];
                let (mut joined, mut filled) = ([0; 128], 0);
                if pieces.iter().map(|piece| piece.len()).sum::<usize>() > joined.len() {
                    return take(&pieces.concat());
                }
                for piece in pieces {
                    joined[filled..][..piece.len()].copy_from_slice(piece);
                    filled += piece.len();
                }
                take(&joined[..filled])
            })
        })
    }

    #[inline(always)]
    fn decode(payload: &[u8]) -> Self::Ref<'_> {
        let (first, second) = A::KIND.split_pair(payload);
        (A::decode(first), B::decode(second))
    }

    #[inline(always)]
    fn hold((first, second): Self::Ref<'_>) -> Self::Held {
        (A::hold(first), B::hold(second))
    }

    #[inline(always)]
    fn release<'a>((first, second): Self::Held) -> Self::Ref<'a> {
        (A::release(first), B::release(second))
    }
}
