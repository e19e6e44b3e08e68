//! How far back Java lets a look-behind start.
//!
//! Java adds the lengths in 32 bits, and `*` counts as the largest number. The sum often wraps, and
//! that decides both which patterns are accepted and what they match, so it wraps here too.

use super::syntax::{Parsed, lacking};
use super::tree::{Greed, MAX_COUNT, Node, Reach, Repeats, Style};

pub fn reach(body: &Node, whole_characters: bool) -> Parsed<Reach> {
    let longest = longest(body, 0).ok_or("has a look-behind without an obvious maximum length")?;
    let mut reach = Reach {
        min: body.min_length(),
        max: usize::MAX,
        min_position: 0,
        whole_characters,
    };
    match usize::try_from(longest) {
        Ok(max) => reach.max = max,
        Err(_) if whole_characters => {
            return lacking("an endless look-behind with a character above U+FFFF");
        }
        // Subtracted from a position that is large enough, a negative length wraps again.
        Err(_) => reach.min_position = longest.abs_diff(i32::MIN) as usize,
    }
    Ok(reach)
}

/// The longest match of `node` added to `before`, if Java can tell it.
fn longest(node: &Node, before: i32) -> Option<i32> {
    let mut sum = Sum {
        to_last_choice: 0,
        since_last_choice: before,
    };
    sum.add(node)?;
    Some(sum.to_last_choice.wrapping_add(sum.since_last_choice))
}

/// A length in two parts, since Java notices an overflow only in the second.
struct Sum {
    to_last_choice: i32,
    since_last_choice: i32,
}

impl Sum {
    fn add(&mut self, node: &Node) -> Option<()> {
        match node {
            Node::Set(_) => self.add_length(1),
            Node::LineBreak => self.add_length(2),
            Node::Anchor(_) | Node::Look { .. } => {}
            Node::Reference(_) => return None,
            Node::Sequence(_) | Node::Group { .. } => {
                for child in node.children() {
                    self.add(child)?;
                }
            }
            Node::Alternatives(choices) => {
                let mut max = -1;
                for choice in choices {
                    max = max.max(longest(choice, 0)?);
                }
                self.add_choice(max);
            }
            Node::Atomic(body) => self.since_last_choice = longest(body, self.since_last_choice)?,
            Node::Repeat { count, body } => self.add_repeat(*count, body)?,
        }
        Some(())
    }

    fn add_length(&mut self, length: i32) {
        self.since_last_choice = self.since_last_choice.wrapping_add(length);
    }

    fn add_choice(&mut self, length: i32) {
        self.add_length(length);
        self.to_last_choice = self.to_last_choice.wrapping_add(self.since_last_choice);
        self.since_last_choice = 0;
    }

    fn add_repeat(&mut self, count: Repeats, body: &Node) -> Option<()> {
        match (count.style(body), body) {
            (Style::Flexible, _) => return None,
            (Style::Optional, Node::Group { .. }) if count.greed != Greed::Possessive => {
                self.add_choice(longest(body, 0)?.max(0));
            }
            (Style::Optional, _) => self.since_last_choice = longest(body, self.since_last_choice)?,
            (Style::Rigid, Node::Set(_))
                if count.greed == Greed::Greedy && count.max == MAX_COUNT =>
            {
                self.add_length(i32::MAX);
            }
            (Style::Rigid, _) => {
                let before = self.since_last_choice;
                self.add_length(longest(body, 0)?.wrapping_mul(count.max as i32));
                if self.since_last_choice < before {
                    return None;
                }
            }
        }
        Some(())
    }
}
