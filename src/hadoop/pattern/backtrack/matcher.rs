//! The state of a search: the registers that hold the groups, and the stack of open choices.

use std::collections::HashSet;
use std::ops::Range;

use crate::hadoop::pattern::program::{Compiled, Label, RigidLoop};
use crate::hadoop::pattern::set::{CaseFolding, fold};
use crate::hadoop::pattern::text::{self, Symbol};
use crate::hadoop::pattern::tree::Reference;

/// The limit for a match that starts at one position.
const MAX_STEPS: usize = 100_000_000;
const MAX_FRAMES: usize = 2_000_000;

/// The value of a register that was never set.
pub(super) const UNSET: usize = usize::MAX;

/// The match took more than `MAX_STEPS` or `MAX_FRAMES`.
pub struct GaveUp;

/// `None` is a failure to match.
pub(super) type Tried<T> = Result<Option<T>, GaveUp>;

/// An instruction, and a position in the text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Position {
    pub label: Label,
    pub at: usize,
}

/// What is to be done when the match fails back to this point.
pub(super) enum Frame<'a> {
    Resume(Position),
    Restore {
        register: usize,
        value: usize,
    },
    /// Goes on one character earlier, but not before `floor`.
    GiveBack {
        from: Position,
        floor: usize,
    },
    /// Goes on after a round of a rigid loop, whose group is then pinned.
    ResumePinned {
        next: Label,
        group: usize,
        round: Range<usize>,
    },
    /// Does nothing on failure. On success it sets the group again: in Java, the first pass through
    /// a rigid loop overwrites what later passes captured.
    Pin {
        group: usize,
        round: Range<usize>,
    },
    /// Tries one more round of a lazy rigid loop.
    Extend {
        rigid: &'a RigidLoop,
        rounds: u32,
        at: usize,
    },
    /// Notes a round that is not worth trying again.
    Failed(Position),
}

/// Searches one text.
pub struct Matcher<'a> {
    pub(super) program: &'a Compiled,
    pub(super) text: &'a [u8],
    /// Group `n` has its start and end at `2 * n` and `2 * n + 1`. The loops have the rest.
    pub(super) registers: Vec<usize>,
    pub(super) stack: Vec<Frame<'a>>,
    pub(super) failed_rounds: HashSet<Position>,
    pub(super) steps: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(program: &'a Compiled, text: &'a [u8]) -> Self {
        Self {
            program,
            text,
            registers: Vec::new(),
            stack: Vec::new(),
            failed_rounds: HashSet::new(),
            steps: 0,
        }
    }

    pub(super) fn count_step(&mut self) -> Result<(), GaveUp> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.stack.len() > MAX_FRAMES {
            Err(GaveUp)
        } else {
            Ok(())
        }
    }

    pub(super) fn drop_choices(&mut self, base: usize) {
        while self.stack.len() > base {
            if let Some(Frame::Pin { group, round }) = self.stack.pop() {
                self.overwrite_group(group, round);
            }
        }
    }

    /// Sets a register until the match fails back past this point.
    pub(super) fn set(&mut self, register: usize, value: usize) {
        self.stack.push(Frame::Restore {
            register,
            value: self.registers[register],
        });
        self.registers[register] = value;
    }

    pub(super) fn set_group(&mut self, group: usize, range: Range<usize>) {
        self.set(2 * group, range.start);
        self.set(2 * group + 1, range.end);
    }

    pub(super) fn overwrite_group(&mut self, group: usize, range: Range<usize>) {
        self.registers[2 * group] = range.start;
        self.registers[2 * group + 1] = range.end;
    }

    pub(super) fn group(&self, group: usize) -> Option<Range<usize>> {
        if group > self.program.groups || self.registers[2 * group] == UNSET {
            return None;
        }
        Some(self.registers[2 * group]..self.registers[2 * group + 1])
    }

    pub(super) fn match_reference(&self, reference: Reference, at: usize) -> Option<usize> {
        let group = self.group(reference.group)?;
        let mut original = group.start;
        let mut copy = at;
        let mut end = at;
        // Where it ignores case, Java 17 compares as many whole characters as the group has UTF-16
        // units.
        for _ in 0..text::units(self.text, group.clone()) {
            end = text::forward(self.text, end, false)?;
            if original >= group.end && reference.folding == CaseFolding::None {
                continue;
            }
            let wanted = text::next(self.text, original)?;
            let seen = text::next(self.text, copy)?;
            if folded(wanted.symbol, reference.folding) != folded(seen.symbol, reference.folding) {
                return None;
            }
            original = wanted.to;
            copy = seen.to;
        }
        Some(end)
    }
}

fn folded(symbol: Symbol, folding: CaseFolding) -> Symbol {
    match (symbol, folding) {
        (Symbol::Character(character), CaseFolding::Ascii) => {
            Symbol::Character(character.to_ascii_lowercase())
        }
        (Symbol::Character(character), CaseFolding::Unicode) => Symbol::Character(fold(character)),
        _ => symbol,
    }
}
