//! Merges stretches of runs with a tree of losers and offset-value codes.
//!
//! A key is read as digits of five bytes. Its *code* says at which digit it first differs from the key that
//! beat it, and what that digit is. Two codes against the same winner order as their keys do, so most matches are
//! one integer comparison however long a prefix the keys share, and a repeated key is known by its code of 0.
//!
//! ```text
//! │ DEEPEST - digit's number, 11 bits │ digit, 40 bits │ its length, 3 bits │ cursor, 10 bits │
//! ```

use std::borrow::Cow;
use std::ops::Range;

use super::prefix::common_prefix;
use super::run::Run;
use crate::base::error::{Error, Result};
use crate::base::sys;
use crate::hadoop::record::Layout;

const CURSOR_BITS: u32 = 10;
pub const MAX_CURSORS: usize = 1 << CURSOR_BITS;
const CURSOR_MASK: u64 = MAX_CURSORS as u64 - 1;
const DIGIT: usize = 5;
const DEPTH_SHIFT: u32 = 53;
const DEEPEST: usize = 2046;
const REPEATED: u64 = 0;
const EXHAUSTED: u64 = !CURSOR_MASK;

#[inline(always)]
fn code_at(key: &[u8], digit: usize) -> u64 {
    if digit >= DEEPEST - 1 {
        // Too deep to tell apart by code: such keys always tie, and are then compared in full.
        return 1 << DEPTH_SHIFT;
    }
    let rest = &key[digit * DIGIT..];
    let bytes = (sys::padded_prefix(rest) as u64).swap_bytes() >> (64 - 8 * DIGIT);
    ((DEEPEST - digit) as u64) << DEPTH_SHIFT
        | (bytes << 3 | rest.len().min(DIGIT + 1) as u64) << CURSOR_BITS
}

/// The code of `key` against a key that is no greater, and shares exactly `shared` bytes with it.
#[inline(always)]
fn code_after(smaller: &[u8], key: &[u8], shared: usize) -> u64 {
    if shared == key.len() {
        return REPEATED;
    }
    // Where the smaller key ends, the lengths of its last digit differ.
    code_at(key, shared.min(smaller.len().saturating_sub(1)) / DIGIT)
}

/// Walks a stretch of one run: in place, or through a buffer if the run is on disk.
pub struct Cursor<'a> {
    data: Cow<'a, [u8]>,
    record: Layout,
    start: usize,
    run: &'a Run,
    /// What has not been brought into `data`.
    unread: Range<u64>,
    buffer_bytes: usize,
}

impl<'a> Cursor<'a> {
    /// Stands before the first record.
    pub fn new(run: &'a Run, span: Range<u64>, buffer_bytes: usize) -> Self {
        let (data, unread) = match run.in_memory() {
            Some(bytes) => (
                Cow::Borrowed(&bytes[span.start as usize..span.end as usize]),
                span.end..span.end,
            ),
            None => (Cow::Owned(Vec::new()), span),
        };
        Self {
            data,
            record: Layout::default(),
            start: 0,
            run,
            unread,
            buffer_bytes,
        }
    }

    #[inline(always)]
    pub fn key(&self) -> &[u8] {
        &self.data[self.record.key()]
    }

    #[inline(always)]
    pub fn value(&self) -> &[u8] {
        &self.data[self.record.value()]
    }

    /// The record with its header.
    pub fn whole(&self) -> &[u8] {
        &self.data[self.start..self.record.end]
    }

    /// Moves on, and returns where the previous key now lies. `None` at the end.
    #[inline(always)]
    pub fn step(&mut self) -> Result<Option<Range<usize>>> {
        loop {
            match Layout::at(&self.data, self.record.end) {
                Some(next) if next.end <= self.data.len() => {
                    self.start = self.record.end;
                    return Ok(Some(std::mem::replace(&mut self.record, next).key()));
                }
                _ if self.unread.is_empty() => return Ok(None),
                cut => self.refill(cut.map_or(0, |next| next.end - self.data.len()))?,
            }
        }
    }

    /// Keeps the current key, which the next code needs, and the part of the next record that is there.
    #[cold]
    fn refill(&mut self, missing: usize) -> Result<()> {
        let (buffer, key) = (self.data.to_mut(), self.record.key());
        let kept = key.len() + buffer.len() - self.record.end;
        buffer.copy_within(key.clone(), 0);
        buffer.copy_within(self.record.end.., key.len());
        self.record = Layout {
            key: 0,
            value: key.len(),
            end: key.len(),
        };
        let wanted = self.buffer_bytes.saturating_sub(kept).max(missing).max(16);
        let more = (wanted as u64).min(self.unread.end - self.unread.start);
        buffer.reserve_exact((kept + more as usize).saturating_sub(buffer.len()));
        buffer.resize(kept + more as usize, 0);
        self.run.read(self.unread.start, &mut buffer[kept..])?;
        self.unread.start += more;
        Ok(())
    }
}

pub struct Merge<'a> {
    cursors: Vec<Cursor<'a>>,
    /// The loser at each inner node, from index 1.
    losers: Vec<u64>,
    winner: u64,
    pub bytes: u64,
    /// A failed read ends its cursor. The owner must ask for this before it trusts the result.
    pub failure: Option<Error>,
}

impl<'a> Merge<'a> {
    /// Stands on the least record. Among equal keys, earlier cursors win.
    pub fn new(mut cursors: Vec<Cursor<'a>>) -> Result<Self> {
        let leaves = cursors.len().next_power_of_two();
        let bytes = cursors
            .iter()
            .map(|cursor| cursor.data.len() as u64 + cursor.unread.end - cursor.unread.start)
            .sum();
        let mut winners = vec![EXHAUSTED; 2 * leaves];
        for (index, cursor) in cursors.iter_mut().enumerate() {
            winners[leaves + index] = cursor
                .step()?
                .map_or(EXHAUSTED, |_| code_at(cursor.key(), 0))
                | index as u64;
        }
        let mut merge = Self {
            cursors,
            losers: vec![EXHAUSTED; leaves],
            winner: EXHAUSTED,
            bytes,
            failure: None,
        };
        for node in (1..leaves).rev() {
            (winners[node], merge.losers[node]) =
                play(&merge.cursors, winners[2 * node], winners[2 * node + 1]);
        }
        merge.winner = winners[1];
        Ok(merge)
    }

    #[inline(always)]
    pub fn is_exhausted(&self) -> bool {
        self.winner >= EXHAUSTED
    }

    /// Whether the current key equals the one before it.
    #[inline(always)]
    pub fn repeats(&self) -> bool {
        self.winner <= CURSOR_MASK
    }

    #[inline(always)]
    pub fn current(&self) -> &Cursor<'a> {
        &self.cursors[(self.winner & CURSOR_MASK) as usize]
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        let index = (self.winner & CURSOR_MASK) as usize;
        let cursor = &mut self.cursors[index];
        let code = match cursor.step() {
            Ok(Some(previous)) => {
                // There are too many runs for the processor to follow by itself.
                let ahead = cursor.data.as_ptr().wrapping_add(cursor.record.end + 128);
                [0, 64]
                    .into_iter()
                    .for_each(|line| sys::prefetch(ahead.wrapping_add(line)));
                let (previous, key) = (&cursor.data[previous], cursor.key());
                code_after(previous, key, common_prefix(previous, key, 0))
            }
            Ok(None) => EXHAUSTED,
            Err(error) => {
                self.failure = Some(error);
                EXHAUSTED
            }
        };
        let mut winner = code | index as u64;
        // A repeat from the run that just won still beats every other.
        let mut node = if code == REPEATED {
            0
        } else {
            (self.losers.len() + index) / 2
        };
        while node > 0 {
            let loser = &mut self.losers[node];
            (winner, *loser) = play(&self.cursors, winner, *loser);
            node /= 2;
        }
        self.winner = winner;
    }
}

/// The winner, and the loser with its code against the winner.
#[inline(always)]
fn play(cursors: &[Cursor], a: u64, b: u64) -> (u64, u64) {
    let (low, high) = (a.min(b), a.max(b));
    if (a ^ b) <= CURSOR_MASK && low > CURSOR_MASK && low < EXHAUSTED {
        compare(cursors, low, high)
    } else {
        (low, high)
    }
}

/// Settles a tie of codes by the keys. `early` is from the earlier run.
#[inline(never)]
fn compare(cursors: &[Cursor], early: u64, late: u64) -> (u64, u64) {
    let [early_key, late_key] =
        [early, late].map(|entry| cursors[(entry & CURSOR_MASK) as usize].key());
    let shared = common_prefix(
        early_key,
        late_key,
        (DEEPEST - (early >> DEPTH_SHIFT) as usize) * DIGIT,
    );
    let (winner, winner_key, loser, loser_key) = if late_key.get(shared) < early_key.get(shared) {
        (late, late_key, early, early_key)
    } else {
        (early, early_key, late, late_key)
    };
    (
        winner,
        code_after(winner_key, loser_key, shared) | loser & CURSOR_MASK,
    )
}
