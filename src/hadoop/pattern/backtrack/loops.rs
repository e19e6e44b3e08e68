//! The quantifiers that need no nested match: repeated sets and flexible loops.

use super::matcher::{Frame, Matcher, Position};
use crate::hadoop::pattern::program::{FlexibleLoop, Label};
use crate::hadoop::pattern::set::Set;
use crate::hadoop::pattern::text;
use crate::hadoop::pattern::tree::{Greed, Repeats};

impl Matcher<'_> {
    /// Takes as many characters of a set as it may. One frame stands for all the shorter runs.
    pub(super) fn take_run(
        &mut self,
        set: &Set,
        count: Repeats,
        next: Label,
        mut at: usize,
    ) -> Option<usize> {
        let mut floor = at;
        let mut taken = 0;
        while taken < count.max
            && let Some(step) = text::next(self.text, at)
            && set.contains(step.symbol)
        {
            at = step.to;
            taken += 1;
            if taken == count.min {
                floor = at;
            }
        }
        if taken < count.min {
            return None;
        }
        if at > floor && count.greed == Greed::Greedy {
            self.stack.push(Frame::GiveBack {
                from: Position { label: next, at },
                floor,
            });
        }
        Some(at)
    }

    pub(super) fn give_back(&mut self, from: Position, floor: usize) -> Option<Position> {
        let at = text::previous(self.text, from.at)?.to.max(floor);
        let state = Position {
            label: from.label,
            at,
        };
        if at > floor {
            self.stack.push(Frame::GiveBack { from: state, floor });
        }
        Some(state)
    }

    /// An empty round ends a flexible loop, even one that is short of its required rounds.
    pub(super) fn end_round(&mut self, flexible: &FlexibleLoop, at: usize) -> Label {
        if at == self.registers[flexible.round_start] {
            return flexible.next;
        }
        self.choose_round(flexible, self.registers[flexible.rounds], at)
    }

    /// Chooses between another round and the rest of the pattern, and leaves the other on the
    /// stack.
    pub(super) fn choose_round(
        &mut self,
        flexible: &FlexibleLoop,
        rounds: usize,
        at: usize,
    ) -> Label {
        if rounds >= flexible.count.max as usize {
            return flexible.next;
        }
        self.set(flexible.rounds, rounds + 1);
        self.set(flexible.round_start, at);
        if rounds < flexible.count.min as usize {
            return flexible.round;
        }
        let round = Position {
            label: flexible.round,
            at,
        };
        if flexible.count.greed == Greed::Lazy {
            self.stack.push(Frame::Resume(round));
            return flexible.next;
        }
        // Remembering failures keeps patterns such as `(a+)+b` from taking exponential time.
        let remembers = flexible.remembers_failures && rounds > 0;
        if remembers && self.failed_rounds.contains(&round) {
            return flexible.next;
        }
        self.stack.push(Frame::Resume(Position {
            label: flexible.next,
            at,
        }));
        if remembers {
            self.stack.push(Frame::Failed(round));
        }
        flexible.round
    }
}
