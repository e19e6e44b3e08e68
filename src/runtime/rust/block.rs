//! Many input records at once, for mappers that are faster that way.

use std::marker::PhantomData;

use super::datum::{Datum, Text};
use crate::base::error::Result;
use crate::hadoop::pattern::Pattern;
use crate::hadoop::record::lines;
use crate::mapreduce::read::{Chunk, Form};

/// Some consecutive records of a split. Where blocks begin and end is not defined.
pub struct Block<'a, K, V> {
    chunk: &'a Chunk,
    types: PhantomData<(K, V)>,
}

impl<'a, K: Datum, V: Datum> Block<'a, K, V> {
    /// The chunk's records must be of the types `K` and `V`.
    pub(super) fn new(chunk: &'a Chunk) -> Self {
        Self {
            chunk,
            types: PhantomData,
        }
    }

    /// Calls `each` with every record.
    #[inline(always)]
    pub fn for_each(&self, mut each: impl FnMut(K::Ref<'_>, V::Ref<'_>)) {
        self.chunk
            .for_each(|key, value| each(K::decode(key), V::decode(value)));
    }
}

impl<K: Datum> Block<'_, K, Text> {
    /// Calls `each` with every word of every value, as [`words`](crate::words) finds them but
    /// several times as fast.
    #[inline(always)]
    pub fn for_each_word(&self, each: impl FnMut(&[u8])) {
        // A line end is white space too, so the text need not be cut into lines first.
        let mut text = self.chunk.text();
        let mut joined = Vec::new();
        if self.chunk.form != Form::Lines {
            self.chunk.for_each(|_, value| {
                joined.extend_from_slice(value);
                joined.push(b'\n');
            });
            text = &joined;
        }
        // With this as its only call, the job's closure is compiled into the loop.
        lines::for_each_word(text, each);
    }

    /// Calls `each` with the text of `group` in every match of `pattern` in every value.
    pub fn for_each_match(
        &self,
        pattern: &Pattern,
        group: usize,
        mut each: impl FnMut(&[u8]),
    ) -> Result<()> {
        match self.chunk.form {
            Form::Lines => pattern.for_each_match_in_lines(self.chunk.text(), group, each),
            _ => self
                .chunk
                .try_for_each(|_, line| pattern.for_each_match(line, group, &mut each)),
        }
    }
}
