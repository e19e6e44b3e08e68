//! A matcher that tries a pattern's choices in Java's order.
//!
//! Open choices lie on a stack in the heap. Calls nest only as deep as the pattern does, however long the text is.

mod loops;

use std::collections::HashSet;
use std::ops::Range;

use super::program::{Instruction, Label, Program, RigidLoop};
use super::set::fold;
use super::text::Symbol;
use super::tree::{Folding, Reach, Reference};
use super::{Found, anchor, text};

/// The limit for a match that starts at one position.
const MAX_STEPS: usize = 100_000_000;
const MAX_FRAMES: usize = 2_000_000;

/// The value of a register that was never set.
const UNSET: usize = usize::MAX;

/// The match took more than `MAX_STEPS` or `MAX_FRAMES`.
pub struct GaveUp;

/// `None` is a failure to match.
type Attempt<T> = Result<Option<T>, GaveUp>;

/// An instruction, and a position in the text.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    label: Label,
    at: usize,
}

/// What is to be done when the match fails back to this point.
enum Frame<'a> {
    Resume(State),
    Restore {
        register: usize,
        value: usize,
    },
    /// Goes on one character earlier, but not before `floor`.
    GiveBack {
        from: State,
        floor: usize,
    },
    /// Goes on after a round of a rigid loop, whose group is then pinned.
    ResumePinned {
        next: Label,
        group: usize,
        round: Range<usize>,
    },
    /// Does nothing on failure. On success it sets the group again: in Java, the first pass through a rigid loop
    /// overwrites what later passes captured.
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
    Failed(State),
}

/// Searches one text.
pub struct Matcher<'a> {
    program: &'a Program,
    text: &'a [u8],
    registers: Vec<usize>,
    stack: Vec<Frame<'a>>,
    failed_rounds: HashSet<State>,
    steps: usize,
}

impl<'a> Matcher<'a> {
    pub fn new(program: &'a Program, text: &'a [u8]) -> Self {
        Self {
            program,
            text,
            registers: Vec::new(),
            stack: Vec::new(),
            failed_rounds: HashSet::new(),
            steps: 0,
        }
    }

    /// The first match that starts at `from` or later.
    pub fn find(&mut self, from: usize, group: usize) -> Attempt<Found> {
        // As in Java, groups are cleared for each search and not for each start.
        self.registers.clear();
        self.registers.resize(self.program.registers, UNSET);
        self.failed_rounds.clear();
        let mut start = Some(from);
        while let Some(at) = start {
            self.steps = 0;
            if let Some(end) = self.run(self.program.start, at, None)? {
                self.overwrite_group(0, at..end);
                return Ok(Some((at..end, self.group(group))));
            }
            start = text::forward(self.text, at, self.program.whole_characters);
        }
        Ok(None)
    }

    /// Runs a body to its first match, and returns where that ends. The groups that it set stay set, even if the match
    /// around it fails later.
    fn run(&mut self, label: Label, at: usize, required_end: Option<usize>) -> Attempt<usize> {
        let base = self.stack.len();
        let mut current = Some(State { label, at });
        loop {
            self.count_step()?;
            current = match current {
                Some(state)
                    if matches!(self.program.instructions[state.label], Instruction::Done) =>
                {
                    if required_end.is_none_or(|end| end == state.at) {
                        self.drop_choices(base);
                        return Ok(Some(state.at));
                    }
                    None
                }
                Some(state) => self.execute(state)?,
                None if self.stack.len() == base => return Ok(None),
                None => self.step_back()?,
            };
        }
    }

    fn count_step(&mut self) -> Result<(), GaveUp> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.stack.len() > MAX_FRAMES {
            Err(GaveUp)
        } else {
            Ok(())
        }
    }

    fn drop_choices(&mut self, base: usize) {
        while self.stack.len() > base {
            if let Some(Frame::Pin { group, round }) = self.stack.pop() {
                self.overwrite_group(group, round);
            }
        }
    }

    #[inline]
    fn execute(&mut self, State { label, at }: State) -> Attempt<State> {
        let (next, end) = match &self.program.instructions[label] {
            Instruction::Done => (label, Some(at)),
            Instruction::One { set, next } => (
                *next,
                text::next(self.text, at)
                    .filter(|step| set.contains(step.symbol))
                    .map(|step| step.to),
            ),
            Instruction::Run { set, count, next } => (*next, self.take_run(set, *count, *next, at)),
            Instruction::Anchor { anchor, next } => {
                (*next, anchor::holds(*anchor, self.text, at).then_some(at))
            }
            Instruction::Reference { reference, next } => {
                (*next, self.match_reference(*reference, at))
            }
            Instruction::Either { first, second } => {
                self.stack.push(Frame::Resume(State { label: *second, at }));
                (*first, Some(at))
            }
            Instruction::Open { register, next } => {
                self.set(*register, at);
                (*next, Some(at))
            }
            Instruction::Close {
                register,
                group,
                next,
            } => {
                self.set_group(*group, self.registers[*register]..at);
                (*next, Some(at))
            }
            Instruction::Atomic { body, next } => (*next, self.run(*body, at, None)?),
            Instruction::Look {
                behind,
                negated,
                body,
                next,
            } => {
                let found = match behind {
                    Some(reach) => self.look_behind(*body, *reach, at)?,
                    None => self.run(*body, at, None)?.is_some(),
                };
                (*next, (found != *negated).then_some(at))
            }
            Instruction::Rigid(rigid) => (rigid.next, self.enter_rigid_loop(rigid, at)?),
            Instruction::EnterLoop(flexible) => (self.choose_round(flexible, 0, at), Some(at)),
            Instruction::EndRound(flexible) => (self.end_round(flexible, at), Some(at)),
        };
        Ok(end.map(|at| State { label: next, at }))
    }

    /// Takes one frame off the stack.
    fn step_back(&mut self) -> Attempt<State> {
        match self.stack.pop() {
            Some(Frame::Resume(state)) => return Ok(Some(state)),
            Some(Frame::GiveBack { from, floor }) => return Ok(self.give_back(from, floor)),
            Some(Frame::Extend { rigid, rounds, at }) => {
                return self.extend_lazily(rigid, rounds, at);
            }
            Some(Frame::ResumePinned { next, group, round }) => {
                let at = round.end;
                self.stack.push(Frame::Pin { group, round });
                return Ok(Some(State { label: next, at }));
            }
            Some(Frame::Restore { register, value }) => self.registers[register] = value,
            Some(Frame::Failed(round)) => _ = self.failed_rounds.insert(round),
            Some(Frame::Pin { .. }) | None => {}
        }
        Ok(None)
    }

    /// Sets a register until the match fails back past this point.
    fn set(&mut self, register: usize, value: usize) {
        self.stack.push(Frame::Restore {
            register,
            value: self.registers[register],
        });
        self.registers[register] = value;
    }

    fn set_group(&mut self, group: usize, range: Range<usize>) {
        self.set(2 * group, range.start);
        self.set(2 * group + 1, range.end);
    }

    fn overwrite_group(&mut self, group: usize, range: Range<usize>) {
        self.registers[2 * group] = range.start;
        self.registers[2 * group + 1] = range.end;
    }

    fn group(&self, group: usize) -> Option<Range<usize>> {
        if group > self.program.groups || self.registers[2 * group] == UNSET {
            return None;
        }
        Some(self.registers[2 * group]..self.registers[2 * group + 1])
    }

    /// Tries the nearest start first.
    fn look_behind(&mut self, body: Label, reach: Reach, at: usize) -> Result<bool, GaveUp> {
        let text = self.text;
        let starts = || {
            std::iter::successors(Some(at), |start| {
                text::back(text, *start, reach.whole_characters)
            })
        };
        if reach.min_position > at || starts().nth(reach.min_position).is_none() {
            return Ok(false);
        }
        for start in starts().take(reach.max.saturating_add(1)).skip(reach.min) {
            if self.run(body, start, Some(at))?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn match_reference(&self, reference: Reference, at: usize) -> Option<usize> {
        let group = self.group(reference.group)?;
        let mut original = group.start;
        let mut copy = at;
        let mut end = at;
        // Where it ignores case, Java 17 compares as many whole characters as the group has UTF-16 units.
        for _ in 0..text::units(self.text, group.clone()) {
            end = text::forward(self.text, end, false)?;
            if original >= group.end && reference.folding == Folding::None {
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

fn folded(symbol: Symbol, folding: Folding) -> Symbol {
    match (symbol, folding) {
        (Symbol::Character(character), Folding::Ascii) => {
            Symbol::Character(character.to_ascii_lowercase())
        }
        (Symbol::Character(character), Folding::Unicode) => Symbol::Character(fold(character)),
        _ => symbol,
    }
}
