//! `teragen`: makes rows with random keys.
//!
//! The random numbers come from a 128-bit linear congruential generator. It can jump straight to
//! any row, so the maps work independently and still make the rows of one sequence.

use crc32fast::Hasher;

use super::rows::{KEY_BYTES, ROW_BYTES, write_rows};
use crate::{Arguments, Block, Chain, Emit, Error, Input, Result, Text};

const COUNTER_GROUP: &str = "org.apache.hadoop.examples.terasort.TeraGen$Counters";

pub fn generate(arguments: &mut Arguments) -> Result<Chain> {
    let [rows, output] = arguments.exactly()?;
    let Some(row_count) = parse_row_count(&rows) else {
        return Err(Error::usage(format!(
            "{rows:?} is not a number of rows; write digits, and k, m, b or t if you like"
        )));
    };
    Ok(Input::row_numbers(row_count)
        .map_blocks(emit_rows)
        .sorted()
        .reducers(0)
        .write(write_rows(output, arguments)?))
}

/// Reads a number that may end in `k`, `m`, `b` or `t`, for thousands up to trillions.
fn parse_row_count(text: &str) -> Option<u64> {
    let mut digits = text;
    let mut factor = 1;
    for (suffix, power) in [('k', 3), ('m', 6), ('b', 9), ('t', 12)] {
        if let Some(rest) = text.strip_suffix(suffix) {
            digits = rest;
            factor = 10i64.pow(power);
        }
    }
    let number: i64 = digits.parse().ok()?;
    u64::try_from(number.checked_mul(factor)?).ok()
}

/// Makes the rows for a block of consecutive row numbers.
fn emit_rows(numbers: &Block<i64, ()>, out: &mut Emit<Text, Text>) {
    // A new hasher looks at the processor's features, so cloning one is faster.
    let fresh_crc = Hasher::new();
    let mut checksum = 0;
    let mut state = None;
    numbers.for_each(|number, ()| {
        let number = number as u64;
        // Only the block's first row needs a jump.
        let previous = state.unwrap_or_else(|| state_after(number));
        let random = ONE_ROW.apply(previous);
        state = Some(random);

        let row = make_row(number, random);
        let mut crc = fresh_crc.clone();
        crc.update(&row);
        checksum += i64::from(crc.finalize());
        out.emit(&row[..KEY_BYTES], &row[KEY_BYTES..]);
    });
    out.count(COUNTER_GROUP, "CHECKSUM", checksum);
}

/// Advances the generator by some number of rows: `state * multiplier + increment`.
#[derive(Clone, Copy)]
struct Jump {
    multiplier: u128,
    increment: u128,
}

const ONE_ROW: Jump = Jump {
    multiplier: 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645,
    increment: 0x4a69_6d47_7261_7952_4950_2020_2020_2001,
};

impl Jump {
    fn apply(self, state: u128) -> u128 {
        self.multiplier
            .wrapping_mul(state)
            .wrapping_add(self.increment)
    }

    /// The jump that goes twice as far.
    fn doubled(self) -> Self {
        Self {
            multiplier: self.multiplier.wrapping_mul(self.multiplier),
            increment: self.apply(self.increment),
        }
    }
}

/// The generator's state after so many rows. It takes one jump for each bit that is set in `rows`.
fn state_after(rows: u64) -> u128 {
    let mut state = 0;
    let mut jump = ONE_ROW;
    let mut bits = rows;
    while bits != 0 {
        if bits & 1 == 1 {
            state = jump.apply(state);
        }
        jump = jump.doubled();
        bits >>= 1;
    }
    state
}

/// Lays out one row.
///
/// | Bytes | Contents |
/// | --- | --- |
/// | `0..10` | The key, which is the top of the random number. |
/// | `12..44` | The row's number, as 32 hex digits. |
/// | `48..96` | The last 12 hex digits of the random number, each four times. |
/// | The rest | Fixed marks between those fields. |
fn make_row(number: u64, random: u128) -> [u8; ROW_BYTES] {
    let mut row = [b'0'; ROW_BYTES];
    row[..KEY_BYTES].copy_from_slice(&random.to_be_bytes()[..KEY_BYTES]);
    row[10..12].copy_from_slice(&[0x00, 0x11]);
    for place in 0..16 {
        row[43 - place] = hex_digit(number, place);
    }
    row[44..48].copy_from_slice(&[0x88, 0x99, 0xaa, 0xbb]);
    for place in 0..12 {
        let start = 92 - 4 * place;
        row[start..start + 4].fill(hex_digit(random as u64, place));
    }
    row[96..].copy_from_slice(&[0xcc, 0xdd, 0xee, 0xff]);
    row
}

/// One hex digit of a number. Place 0 is the least significant.
fn hex_digit(number: u64, place: usize) -> u8 {
    let digit = (number >> (4 * place)) & 0xf;
    b"0123456789ABCDEF"[digit as usize]
}
