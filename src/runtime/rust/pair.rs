//! Pairs as keys and values.
//!
//! A pair's bytes are those of its first half and then those of its second. If the first half has
//! no fixed width, its length comes before it as a u32.

use super::datum::{Datum, Fixed};
use crate::hadoop::record::Kind;

/// A pair of up to this size is put together on the stack, without an allocation.
const MAX_STACK_BYTES: usize = 128;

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
                let has_fixed_width = const { A::KIND.width().is_some() };
                let prefix: &[u8] = if has_fixed_width { &[] } else { &length };
                let fields = [prefix, first, second];
                if prefix.len() + first.len() + second.len() > MAX_STACK_BYTES {
                    return take(&fields.concat());
                }
                let mut joined = [0; MAX_STACK_BYTES];
                let mut filled = 0;
                for field in fields {
                    joined[filled..][..field.len()].copy_from_slice(field);
                    filled += field.len();
                }
                take(&joined[..filled])
            })
        })
    }

    #[inline(always)]
    fn put((first, second): Self::Ref<'_>, out: &mut Vec<u8>) {
        if const { A::KIND.width().is_some() } {
            A::put(first, out);
        } else {
            let start = out.len() + size_of::<u32>();
            out.extend_from_slice(&[0; size_of::<u32>()]);
            A::put(first, out);
            let length = (out.len() - start) as u32;
            out[start - size_of::<u32>()..start].copy_from_slice(&length.to_be_bytes());
        }
        B::put(second, out);
    }

    #[inline(always)]
    fn serialised_size((first, second): Self::Ref<'_>) -> usize {
        A::serialised_size(first) + B::serialised_size(second)
    }

    #[inline(always)]
    fn decode(payload: &[u8]) -> Self::Ref<'_> {
        let (first, second) = Kind::split_after(const { A::KIND.width() }, payload);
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
