//! `teragen`: rows from a 128-bit linear congruential generator, which can jump to any row.

use super::{KEY, ROW, write_rows};
use crate::{Arguments, Chain, Emit, Error, Input, Result, Text};

/// The map `x -> a * x + c`.
#[derive(Clone, Copy)]
struct Step {
    a: u128,
    c: u128,
}

const STEP: Step = Step {
    a: 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645,
    c: 0x4a69_6d47_7261_7952_4950_2020_2020_2001,
};

impl Step {
    fn apply(self, x: u128) -> u128 {
        self.a.wrapping_mul(x).wrapping_add(self.c)
    }
}

/// The generator's state after so many steps from 0.
fn state_after(steps: u64) -> u128 {
    let (mut state, mut jump) = (0, STEP);
    for bit in 0..u64::BITS - steps.leading_zeros() {
        if steps >> bit & 1 == 1 {
            state = jump.apply(state);
        }
        jump = Step {
            a: jump.a.wrapping_mul(jump.a),
            c: jump.apply(jump.c),
        };
    }
    state
}

fn hex_digit(number: u64, place: usize) -> u8 {
    b"0123456789ABCDEF"[(number >> (4 * place)) as usize & 15]
}

fn row(number: u64, random: u128) -> [u8; ROW] {
    let mut row = [b'0'; ROW];
    row[..KEY].copy_from_slice(&random.to_be_bytes()[..KEY]);
    row[10..12].copy_from_slice(&[0x00, 0x11]);
    (0..16).for_each(|place| row[43 - place] = hex_digit(number, place));
    row[44..48].copy_from_slice(&[0x88, 0x99, 0xaa, 0xbb]);
    (0..12).for_each(|place| row[92 - 4 * place..][..4].fill(hex_digit(random as u64, place)));
    row[96..].copy_from_slice(&[0xcc, 0xdd, 0xee, 0xff]);
    row
}

fn parse_rows(text: &str) -> Option<u64> {
    let suffixes = [('k', 3), ('m', 6), ('b', 9), ('t', 12)];
    let scaled = suffixes
        .iter()
        .find_map(|(suffix, power)| Some((text.strip_suffix(*suffix)?, *power)));
    let (digits, power) = scaled.unwrap_or((text, 0));
    digits
        .parse::<i64>()
        .ok()?
        .checked_mul(10i64.pow(power))?
        .try_into()
        .ok()
}

pub fn generate(arguments: &mut Arguments) -> Result<Chain> {
    let [rows, output] = arguments.exactly()?;
    let wrong = || {
        Error::usage(format!(
            "{rows:?} is not a number of rows; write digits, and k, m, b or t if you like"
        ))
    };
    let made = Input::row_numbers(parse_rows(&rows).ok_or_else(wrong)?).map_blocks(
        |numbers, out: &mut Emit<Text, Text>| {
            let (mut state, mut checksum, crc) = (None, 0, crc32fast::Hasher::new());
            numbers.for_each(|number, ()| {
                let random = STEP.apply(state.unwrap_or_else(|| state_after(number as u64)));
                let (row, mut crc) = (row(number as u64, random), crc.clone());
                crc.update(&row);
                (state, checksum) = (Some(random), checksum + i64::from(crc.finalize()));
                out.emit(&row[..KEY], &row[KEY..]);
            });
            out.count(
                "org.apache.hadoop.examples.terasort.TeraGen$Counters",
                "CHECKSUM",
                checksum,
            );
        },
    );
    Ok(made
        .sorted()
        .reducers(0)
        .write(write_rows(output, arguments)?))
}
