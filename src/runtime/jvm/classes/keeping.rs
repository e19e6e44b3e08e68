//! Guesses where a task keeps a key or a value that Hadoop will fill again.

use std::collections::BTreeSet;

use super::bytecode::Operation;
use super::class_file::Member;
use super::descriptor::{slots_of, split_descriptor};
use super::known;
use super::place::place_in;
use super::reached_code::{MethodCode, ReachedCode};
use super::user_classes::UserClasses;
use crate::base::id::Phase;
use crate::hadoop::config::Config;

/// The places where a record's own object is stored, or else the `map` or `reduce` methods.
pub fn keepers(classes: &UserClasses, config: &Config, phase: Phase) -> Vec<String> {
    let mut stores = Vec::new();
    let mut methods = Vec::new();
    for method in ReachedCode::of_phase(classes, config, phase).methods {
        if !takes_records(classes, &method.id) {
            continue;
        }
        if &*method.id.name == phase.name() {
            methods.push(place_in(classes, &method.id, 0));
        }
        for offset in storing_offsets(&method) {
            stores.push(place_in(classes, &method.id, offset));
        }
    }
    stores.dedup();
    if stores.is_empty() { methods } else { stores }
}

fn takes_records(classes: &UserClasses, method: &Member) -> bool {
    let Some(class) = classes.class(&method.class) else {
        return false;
    };
    let declared = class.method(&method.name, &method.descriptor);
    matches!(&*method.name, "map" | "reduce")
        && declared.is_some_and(|declared| !declared.is_synthetic())
}

/// Reads the code from top to bottom, without following its jumps.
fn storing_offsets(method: &MethodCode) -> Vec<i64> {
    // Variable 0 is `this`, and the key and the value follow.
    let mut lent = LentObjects {
        stack: Vec::new(),
        locals: BTreeSet::from([1, 2]),
    };
    let mut offsets = Vec::new();
    for placed in &method.operations {
        if lent.step(&placed.operation) {
            offsets.push(placed.offset);
        }
    }
    offsets
}

/// Which slots of the stack, and which variables, hold an object of Hadoop's.
struct LentObjects {
    stack: Vec<bool>,
    locals: BTreeSet<u16>,
}

impl LentObjects {
    /// Tells whether the operation stores such an object.
    fn step(&mut self, operation: &Operation) -> bool {
        match operation {
            Operation::LoadLocal(local) => self.stack.push(self.locals.contains(local)),
            Operation::StoreLocal(local) => {
                self.locals.remove(local);
                if self.replace(1, 0) {
                    self.locals.insert(*local);
                }
            }
            Operation::Cast(class) if !known::is_immutable(class) => {}
            Operation::Duplicate { count: 1, under: 0 } => {
                self.stack.push(self.stack.last() == Some(&true))
            }
            Operation::PutField(field) | Operation::PutStatic(field) => {
                let is_kept = self.replace(slots_of(&field.descriptor), 0);
                self.stack.clear();
                return is_kept;
            }
            Operation::StoreElement { slots } => return self.replace(slots + 2, 0),
            Operation::Call {
                method,
                has_receiver,
            } => return self.call(method, *has_receiver),
            Operation::GetStatic(field) => self.push_other(slots_of(&field.descriptor)),
            Operation::New(_) | Operation::ClassLiteral(_) | Operation::StringLiteral(_) => {
                self.push_other(1)
            }
            Operation::Plain { pops, pushes } => {
                self.replace(*pops, *pushes);
            }
            Operation::GetField(field) => {
                self.replace(1, slots_of(&field.descriptor));
            }
            Operation::Cast(_) => {
                self.replace(1, 1);
            }
            _ => self.stack.clear(),
        }
        false
    }

    fn call(&mut self, method: &Member, has_receiver: bool) -> bool {
        let (parameters, result) = split_descriptor(&method.descriptor).unwrap_or_default();
        let passes_lent = self.replace(parameters.into_iter().map(slots_of).sum(), 0);
        let is_on_lent = self.replace(usize::from(has_receiver), 0);
        if is_on_lent && matches!(&*method.name, "iterator" | "next") {
            self.stack.push(true);
        } else {
            self.push_other(slots_of(result));
        }
        let is_adding = ["add", "put", "push", "offer", "set"]
            .iter()
            .any(|verb| method.name.starts_with(verb));
        passes_lent && is_adding && method.class.starts_with("java.util.")
    }

    /// Pops and pushes slots, and tells whether a popped one held an object of Hadoop's.
    fn replace(&mut self, pops: usize, pushes: usize) -> bool {
        let popped = self.stack.split_off(self.stack.len().saturating_sub(pops));
        self.push_other(pushes);
        popped.contains(&true)
    }

    fn push_other(&mut self, slots: usize) {
        self.stack.resize(self.stack.len() + slots, false);
    }
}
