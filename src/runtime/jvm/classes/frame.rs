//! The state of a simulated method: which static fields its stack and variables lead to.

use std::collections::{BTreeMap, BTreeSet};

use super::class_file::Member;

/// The static fields whose object, or a part of it, a value may be. It is empty for most values.
pub type Origins = BTreeSet<Member>;

/// What is known at one place in a method.
#[derive(Clone, Default, PartialEq)]
pub struct MethodFrame {
    stack: Vec<Origins>,
    pub locals: BTreeMap<u16, Origins>,
    /// The fields that were overwritten on every path to this place.
    pub overwritten: Origins,
}

impl MethodFrame {
    pub fn push(&mut self, origins: Origins, slots: usize) {
        self.stack.resize(self.stack.len() + slots, origins);
    }

    /// An empty stack gives a plain value, which is right for the exception that a handler gets.
    pub fn pop(&mut self, slots: usize) -> Origins {
        let start = self.stack.len().saturating_sub(slots);
        self.stack.drain(start..).flatten().collect()
    }

    pub fn duplicate(&mut self, count: usize, under: usize) {
        let top = self.stack.len().saturating_sub(count);
        let copies = self.stack[top..].to_vec();
        let place = top.saturating_sub(under);
        self.stack.splice(place..place, copies);
    }

    /// Adds what is known on another path to the same place.
    pub fn join(&mut self, other: &MethodFrame) {
        for (mine, theirs) in self.stack.iter_mut().rev().zip(other.stack.iter().rev()) {
            mine.extend(theirs.iter().cloned());
        }
        for (&local, theirs) in &other.locals {
            self.locals
                .entry(local)
                .or_default()
                .extend(theirs.iter().cloned());
        }
        self.overwritten
            .retain(|field| other.overwritten.contains(field));
    }
}
