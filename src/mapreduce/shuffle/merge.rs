//! Reads many sorted runs as one, with a tree of losers and offset-value codes.
//!
//! # The tree of losers
//!
//! The runs play a knockout tournament with their current keys, and the lesser key wins each match.
//! Every inner node remembers who *lost* there:
//!
//! ```text
//!                      winner: ant
//!                           │
//!                      node 1: bee
//!                 ┌─────────┴─────────┐
//!            node 2: cat         node 3: dog
//!            ┌────┴────┐         ┌────┴────┐
//! leaf       4         5         6         7
//! cursor   0: cat    1: ant    2: bee    3: dog
//! ```
//!
//! When `ant` has been read, cursor 1 steps to its next key, say `cow`. Only the matches on the way
//! from its leaf to the root are played again. At node 2, `cow` loses to `cat` and stays there. At
//! node 1, `cat` loses to `bee`, the new winner. So a record costs log₂(runs) matches.
//!
//! # Offset-value codes
//!
//! A key is read as digits of five bytes. Its *code* against a lesser key says at which digit the
//! two first differ (the offset), and what that digit is (the value). Two codes against the same
//! key order as their keys do: the key that differs later is less, and then the lesser digit is.
//! These are some codes against `inter|est`:
//!
//! ```text
//! key                 offset  digit   length
//! inter|est           (a repeat, whose code is 0)
//! inter|face          1       face    4
//! inter|natio|nal     1       natio   6, which means that the key goes on
//! inter|natio|nally   1       natio   6
//! into                0       into    4
//! ```
//!
//! All the losers on the last winner's way were beaten by it, and its successor in the run is
//! coded against it too. So a match is one comparison of integers, however long a prefix the keys
//! share, and the loser's code is also right against the new winner. Only equal codes of keys
//! that go on need the keys. Above, `inter|natio|nally` then loses to `inter|natio|nal`, and gets
//! a new code against it: offset 2, digit `nally`, length 5.
//!
//! A *player* is a code and its cursor's number in one `u64`. The number comes last, so that the
//! earlier run wins among equal keys.
//!
//! ```text
//! │ MAX_OFFSET - offset, 9 bits │ digit, 40 bits │ length, 3 bits │ cursor, 12 bits │
//! ```

use std::hint::select_unpredictable;

use super::cursor::Cursor;
use super::prefix::{common_prefix, leading_bytes};
use crate::base::error::{Error, Result};

const DIGIT_BYTES: usize = 5;
const DIGIT_BITS: u32 = 8 * DIGIT_BYTES as u32;
const LENGTH_BITS: u32 = 3;
const CURSOR_BITS: u32 = 12;
const OFFSET_SHIFT: u32 = DIGIT_BITS + LENGTH_BITS + CURSOR_BITS;
/// One less than the offset's bits can hold, so that every code is below [`EXHAUSTED`].
const MAX_OFFSET: usize = 510;

pub const MAX_CURSORS: usize = 1 << CURSOR_BITS;
const CURSOR_MASK: u64 = MAX_CURSORS as u64 - 1;

/// The code of a key that equals the one before it. It beats every other code.
const REPEATED: u64 = 0;
/// The code of keys that differ too late for an offset to say where. They always tie.
const DIFFERS_LATE: u64 = 1 << OFFSET_SHIFT | GOES_ON;
/// The code of a cursor that has no more records. It loses to every other code. Its own number
/// takes the place of a digit, so that two such cursors never tie.
const EXHAUSTED: u64 = u64::MAX << OFFSET_SHIFT;
/// The length in the code of a key that goes on. Both its bits are set in no other length.
const GOES_ON: u64 = (DIGIT_BYTES as u64 + 1) << CURSOR_BITS;

/// Stands for a code that has not been worked out.
const UNKNOWN: u64 = u64::MAX;

const ROOT: usize = 1;
/// The parent of the root, where a player has no match left to play.
const ABOVE_ROOT: usize = 0;

/// The node of a cursor, in a tree with so many leaves.
#[inline(always)]
fn leaf(leaves: usize, cursor: usize) -> usize {
    leaves + cursor
}

#[inline(always)]
fn parent(node: usize) -> usize {
    node / 2
}

fn left_child(node: usize) -> usize {
    2 * node
}

fn right_child(node: usize) -> usize {
    2 * node + 1
}

#[inline(always)]
fn cursor_of(player: u64) -> usize {
    (player & CURSOR_MASK) as usize
}

#[inline(always)]
fn offset_of(player: u64) -> usize {
    MAX_OFFSET - (player >> OFFSET_SHIFT) as usize
}

#[inline(always)]
fn exhausted(cursor: usize) -> u64 {
    EXHAUSTED | (cursor as u64) << (CURSOR_BITS + LENGTH_BITS)
}

/// The code of a key that first differs from a lesser one in the digit at `offset`.
#[inline(always)]
fn code_at(key: &[u8], offset: usize) -> u64 {
    if offset >= MAX_OFFSET - 1 {
        return DIFFERS_LATE;
    }
    let rest = &key[offset * DIGIT_BYTES..];
    let digit = leading_bytes(rest) >> (u64::BITS - DIGIT_BITS);
    // A short digit is padded with zeros, so only its length tells `a` from `a\0`.
    let length = rest.len().min(DIGIT_BYTES + 1) as u64;
    let value = digit << LENGTH_BITS | length;
    ((MAX_OFFSET - offset) as u64) << OFFSET_SHIFT | value << CURSOR_BITS
}

/// The code of `key` against a key that is no greater, and shares exactly `shared` bytes with it.
#[inline(always)]
fn code_after(lesser: &[u8], key: &[u8], shared: usize) -> u64 {
    debug_assert!(lesser <= key, "a run is not sorted");
    if shared == key.len() {
        return REPEATED;
    }
    // If the lesser key is a prefix of this one, they differ in the length of its last digit.
    let differing_byte = shared.min(lesser.len().saturating_sub(1));
    code_at(key, differing_byte / DIGIT_BYTES)
}

#[inline(always)]
fn code_against(lesser: &[u8], key: &[u8]) -> u64 {
    code_after(lesser, key, common_prefix(lesser, key, 0))
}

/// The records of several cursors, in the order of their keys.
pub struct Merge<'a> {
    /// At most [`MAX_CURSORS`], in the order of their runs.
    cursors: Vec<Cursor<'a>>,
    /// For each cursor, the code that its next key will have, if that is known. It is worked out a
    /// step early, so that the matches need not wait for it.
    next_codes: Vec<u64>,
    /// The player that lost at each inner node, coded against the one that beat it there. Index 0
    /// is unused, so the length is the number of leaves, which is a power of two.
    losers: Vec<u64>,
    /// The player with the least key, coded against the previous winner.
    winner: u64,
    bytes: u64,
    /// A failed read ends its cursor and waits here, so that a step need not return a `Result`.
    failure: Option<Error>,
}

impl<'a> Merge<'a> {
    /// Plays the whole tournament once, and stands on the least record.
    pub fn new(mut cursors: Vec<Cursor<'a>>) -> Result<Self> {
        debug_assert!(cursors.len() <= MAX_CURSORS);
        let leaves = cursors.len().next_power_of_two();
        let bytes = cursors.iter().map(Cursor::bytes_left).sum();

        let mut winners = vec![EXHAUSTED; leaves];
        winners.extend((0..leaves).map(exhausted));
        for (index, cursor) in cursors.iter_mut().enumerate() {
            let code = match cursor.step()? {
                Some(_) => code_at(cursor.key(), 0),
                None => exhausted(index),
            };
            winners[leaf(leaves, index)] = code | index as u64;
        }
        let mut losers = vec![EXHAUSTED; leaves];
        for node in (ROOT..leaves).rev() {
            let left = winners[left_child(node)];
            let right = winners[right_child(node)];
            let result = play(&cursors, left, right);
            winners[node] = result.winner;
            losers[node] = result.loser;
        }
        Ok(Self {
            next_codes: vec![UNKNOWN; cursors.len()],
            cursors,
            losers,
            winner: winners[ROOT],
            bytes,
            failure: None,
        })
    }

    /// The size of all the records, read or not.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    #[inline(always)]
    pub fn is_exhausted(&self) -> bool {
        self.winner >= EXHAUSTED
    }

    /// Whether the current key equals the one before it.
    #[inline(always)]
    pub fn repeats(&self) -> bool {
        self.winner <= REPEATED | CURSOR_MASK
    }

    /// The cursor that stands on the current record.
    #[inline(always)]
    pub fn current(&self) -> &Cursor<'a> {
        &self.cursors[cursor_of(self.winner)]
    }

    /// Steps the winner's cursor, and plays the matches from its leaf to the root again.
    #[inline(always)]
    pub fn advance(&mut self) {
        debug_assert!(!self.is_exhausted());
        let index = cursor_of(self.winner);
        let code = self.step_cursor(index);
        let mut winner = code | index as u64;
        // A repeat from the run that has just won still beats every other player.
        let mut node = if code == REPEATED {
            ABOVE_ROOT
        } else {
            parent(leaf(self.losers.len(), index))
        };
        let losers = &mut self.losers[..];
        let cursors = &self.cursors[..];
        while node > ABOVE_ROOT {
            let loser = &mut losers[node];
            let result = play(cursors, winner, *loser);
            winner = result.winner;
            *loser = result.loser;
            node = parent(node);
        }
        self.winner = winner;
    }

    /// Moves a cursor on, and returns the code of its new key against its previous one.
    #[inline(always)]
    fn step_cursor(&mut self, index: usize) -> u64 {
        let cursor = &mut self.cursors[index];
        match cursor.step() {
            Ok(Some(place)) => {
                cursor.prefetch();
                let key = cursor.key();
                let mut code = self.next_codes[index];
                if code == UNKNOWN {
                    code = code_against(cursor.previous_key(place), key);
                }
                self.next_codes[index] = match cursor.next_key() {
                    Some(next_key) => code_against(key, next_key),
                    None => UNKNOWN,
                };
                code
            }
            Ok(None) => exhausted(index),
            Err(error) => {
                self.failure = Some(error);
                exhausted(index)
            }
        }
    }

    /// Fails if a run could not be read. Until this is called, records may be missing unnoticed.
    pub fn finish(self) -> Result<()> {
        match self.failure {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }
}

/// The two players of a match, after it.
struct MatchResult {
    winner: u64,
    /// Its code is now against the winner.
    loser: u64,
}

/// Plays a match between two players whose codes are against the same key.
#[inline(always)]
fn play(cursors: &[Cursor], a: u64, b: u64) -> MatchResult {
    let winner = a.min(b);
    let loser = a.max(b);
    let difference = (a ^ b) & !CURSOR_MASK;
    let signs_of_an_end = !winner & GOES_ON;
    // One test tells whether the codes tie and the keys go on.
    if difference | signs_of_an_end == 0 {
        return compare_keys(cursors, winner, loser);
    }
    // Keys that end in equal codes are equal. A branch on that could not be predicted.
    let is_repeat = difference == 0;
    MatchResult {
        winner,
        loser: select_unpredictable(is_repeat, REPEATED | (loser & CURSOR_MASK), loser),
    }
}

/// Settles a tie of codes by the keys. `early` is from the earlier run, and wins if they are equal.
#[inline(never)]
fn compare_keys(cursors: &[Cursor], early: u64, late: u64) -> MatchResult {
    let early_key = cursors[cursor_of(early)].key();
    let late_key = cursors[cursor_of(late)].key();
    let shared = common_prefix(early_key, late_key, offset_of(early) * DIGIT_BYTES);
    if late_key.get(shared) < early_key.get(shared) {
        MatchResult {
            winner: late,
            loser: code_after(late_key, early_key, shared) | (early & CURSOR_MASK),
        }
    } else {
        MatchResult {
            winner: early,
            loser: code_after(early_key, late_key, shared) | (late & CURSOR_MASK),
        }
    }
}

#[cfg(test)]
mod tests;
