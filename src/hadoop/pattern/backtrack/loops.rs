//! How the matcher runs quantifiers.

use std::ops::Range;

use super::{Attempt, Frame, GaveUp, Matcher, State};
use crate::hadoop::pattern::program::{FlexibleLoop, Label, RigidLoop};
use crate::hadoop::pattern::set::Set;
use crate::hadoop::pattern::text;
use crate::hadoop::pattern::tree::{Count, Greed};

impl<'a> Matcher<'a> {
    /// Takes as many characters of a set as it may. One frame stands for all the shorter runs.
    pub(super) fn take_run(
        &mut self,
        set: &Set,
        count: Count,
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
                from: State { label: next, at },
                floor,
            });
        }
        Some(at)
    }

    pub(super) fn give_back(&mut self, from: State, floor: usize) -> Option<State> {
        let at = text::previous(self.text, from.at)?.to.max(floor);
        let state = State {
            label: from.label,
            at,
        };
        if at > floor {
            self.stack.push(Frame::GiveBack { from: state, floor });
        }
        Some(state)
    }

    /// Returns the position from which the rest of the pattern is tried first.
    pub(super) fn enter_rigid_loop(
        &mut self,
        rigid: &'a RigidLoop,
        mut at: usize,
    ) -> Attempt<usize> {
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
    fn extra_round(&mut self, rigid: &RigidLoop, at: usize) -> Attempt<Range<usize>> {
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

    /// The frame that gives `round` back. Java pins the round before it only if the two are equally long.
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
        Frame::Resume(State {
            label: rigid.next,
            at: round.start,
        })
    }

    pub(super) fn extend_lazily(
        &mut self,
        rigid: &'a RigidLoop,
        rounds: u32,
        at: usize,
    ) -> Attempt<State> {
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
        Ok(Some(State {
            label: rigid.next,
            at,
        }))
    }

    /// An empty round ends a flexible loop, even one that is short of its required rounds.
    pub(super) fn end_round(&mut self, flexible: &FlexibleLoop, at: usize) -> Label {
        if at == self.registers[flexible.round_start] {
            return flexible.next;
        }
        self.choose_round(flexible, self.registers[flexible.rounds], at)
    }

    /// Chooses between another round and the rest of the pattern, and leaves the other on the stack.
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
        let round = State {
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
        self.stack.push(Frame::Resume(State {
            label: flexible.next,
            at,
        }));
        if remembers {
            self.stack.push(Frame::Failed(round));
        }
        flexible.round
    }
}
