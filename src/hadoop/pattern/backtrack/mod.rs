//! A matcher that tries a pattern's choices in Java's order.
//!
//! Open choices lie on a stack in the heap. Calls nest only as deep as the pattern does, however
//! long the text is.

mod loops;
mod matcher;

pub use matcher::{GaveUp, Matcher};

use std::ops::Range;

use super::program::{Instruction, Label, RigidLoop};
use super::tree::{Greed, Reach};
use super::{anchor, text};
use matcher::{Frame, Position, Tried, UNSET};

/// Where a pattern matched.
pub struct Match {
    pub whole: Range<usize>,
    /// The wanted group, if it took part.
    pub group: Option<Range<usize>>,
}

impl<'a> Matcher<'a> {
    /// The first match that starts at `from` or later.
    pub fn find(&mut self, from: usize, group: usize) -> Tried<Match> {
        // As in Java, groups are cleared for each search and not for each start.
        self.registers.clear();
        self.registers.resize(self.program.registers, UNSET);
        self.failed_rounds.clear();
        let mut start = Some(from);
        while let Some(at) = start {
            self.steps = 0;
            if let Some(end) = self.run(self.program.start, at, None)? {
                self.overwrite_group(0, at..end);
                return Ok(Some(Match {
                    whole: at..end,
                    group: self.group(group),
                }));
            }
            start = text::forward(self.text, at, self.program.whole_characters);
        }
        Ok(None)
    }

    /// Runs a body to its first match, and returns where that ends. The groups that it set stay
    /// set, even if the match around it fails later.
    fn run(&mut self, label: Label, at: usize, required_end: Option<usize>) -> Tried<usize> {
        let base = self.stack.len();
        let mut current = Some(Position { label, at });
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

    #[inline]
    fn execute(&mut self, Position { label, at }: Position) -> Tried<Position> {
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
                self.stack
                    .push(Frame::Resume(Position { label: *second, at }));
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
        Ok(end.map(|at| Position { label: next, at }))
    }

    /// Takes one frame off the stack.
    fn step_back(&mut self) -> Tried<Position> {
        match self.stack.pop() {
            Some(Frame::Resume(state)) => return Ok(Some(state)),
            Some(Frame::GiveBack { from, floor }) => return Ok(self.give_back(from, floor)),
            Some(Frame::Extend { rigid, rounds, at }) => {
                return self.extend_lazily(rigid, rounds, at);
            }
            Some(Frame::ResumePinned { next, group, round }) => {
                let at = round.end;
                self.stack.push(Frame::Pin { group, round });
                return Ok(Some(Position { label: next, at }));
            }
            Some(Frame::Restore { register, value }) => self.registers[register] = value,
            Some(Frame::Failed(round)) => {
                self.failed_rounds.insert(round);
            }
            Some(Frame::Pin { .. }) | None => {}
        }
        Ok(None)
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

    /// Returns the position from which the rest of the pattern is tried first.
    fn enter_rigid_loop(&mut self, rigid: &'a RigidLoop, mut at: usize) -> Tried<usize> {
        if let Some(group) = rigid.group {
            // One record of the old value serves all the rounds that are never given back.
            self.set_group(
                group,
                self.registers[2 * group]..self.registers[2 * group + 1],
            );
        }
        for _ in 0..rigid.count.min {
            let Some(end) = self.run(rigid.body, at, None)? else {
                return Ok(None);
            };
            if let Some(group) = rigid.group {
                self.overwrite_group(group, at..end);
            }
            at = end;
        }
        if rigid.count.greed == Greed::Lazy {
            self.stack.push(Frame::Extend {
                rigid,
                rounds: rigid.count.min,
                at,
            });
            return Ok(Some(at));
        }
        self.extend_greedily(rigid, at).map(Some)
    }

    /// One round beyond the required ones. An empty round does not count.
    fn extra_round(&mut self, rigid: &RigidLoop, at: usize) -> Tried<Range<usize>> {
        Ok(self
            .run(rigid.body, at, None)?
            .filter(|end| *end > at)
            .map(|end| at..end))
    }

    fn extend_greedily(&mut self, rigid: &RigidLoop, mut at: usize) -> Result<usize, GaveUp> {
        let mut last_round = None;
        for _ in rigid.count.min..rigid.count.max {
            let Some(round) = self.extra_round(rigid, at)? else {
                break;
            };
            if rigid.count.greed == Greed::Greedy {
                self.stack
                    .push(self.frame_before(rigid, &round, last_round));
            }
            if let Some(group) = rigid.group {
                self.set_group(group, round.clone());
            }
            at = round.end;
            last_round = Some(round);
        }
        if let (Some(group), Some(round)) = (rigid.group, last_round) {
            self.stack.push(Frame::Pin { group, round });
        }
        Ok(at)
    }

    /// The frame that gives `round` back. Java pins the round before it only if the two are equally
    /// long.
    fn frame_before(
        &self,
        rigid: &RigidLoop,
        round: &Range<usize>,
        before: Option<Range<usize>>,
    ) -> Frame<'a> {
        if let (Some(group), Some(before)) = (rigid.group, before)
            && text::units(self.text, before.clone()) == text::units(self.text, round.clone())
        {
            return Frame::ResumePinned {
                next: rigid.next,
                group,
                round: before,
            };
        }
        Frame::Resume(Position {
            label: rigid.next,
            at: round.start,
        })
    }

    fn extend_lazily(&mut self, rigid: &'a RigidLoop, rounds: u32, at: usize) -> Tried<Position> {
        if rounds == rigid.count.max {
            return Ok(None);
        }
        let Some(round) = self.extra_round(rigid, at)? else {
            return Ok(None);
        };
        let at = round.end;
        if let Some(group) = rigid.group {
            self.overwrite_group(group, round);
        }
        self.stack.push(Frame::Extend {
            rigid,
            rounds: rounds + 1,
            at,
        });
        Ok(Some(Position {
            label: rigid.next,
            at,
        }))
    }
}
