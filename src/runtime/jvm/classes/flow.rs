//! Simulates one method, to see what it does with the static fields that it loads.

use std::collections::BTreeMap;

use super::bytecode::{Operation, PlacedOperation};
use super::class_file::Member;
use super::descriptor::{slots_of, split_descriptor};
use super::effect::{Effect, FieldUse, effect_on_receiver};
use super::frame::{MethodFrame, Origins};
use super::known;
use super::scope::OwnCode;

/// Compiled code settles in two or three passes.
const MAX_PASSES: usize = 32;

/// The uses of static fields in a method, or `None` if its code is malformed. What follows an
/// overwrite in the same method counts as part of the overwrite.
pub fn field_uses(
    own: &OwnCode,
    method: &Member,
    code: &[PlacedOperation],
) -> Option<Vec<FieldUse>> {
    let mut simulation = Simulation {
        own,
        method,
        frame: MethodFrame::default(),
        at_targets: BTreeMap::new(),
        in_handlers: MethodFrame::default(),
        uses: Vec::new(),
        may_run_job: false,
    };
    // A loop carries values backwards, so passes repeat until they find nothing new.
    for _ in 0..MAX_PASSES {
        let before = simulation.at_targets.clone();
        simulation.pass(code)?;
        if simulation.uses.is_empty() || simulation.at_targets == before {
            return Some(simulation.uses);
        }
    }
    None
}

/// A walk through one method's code.
struct Simulation<'a> {
    own: &'a OwnCode<'a>,
    method: &'a Member,
    frame: MethodFrame,
    at_targets: BTreeMap<i64, MethodFrame>,
    /// An exception can come at any time, so a handler sees all that the variables ever held.
    in_handlers: MethodFrame,
    uses: Vec<FieldUse>,
    /// Whether a call so far may have run a job, whose tasks can undo an overwrite.
    may_run_job: bool,
}

impl Simulation<'_> {
    fn pass(&mut self, code: &[PlacedOperation]) -> Option<()> {
        self.uses.clear();
        self.may_run_job = false;
        self.frame = MethodFrame::default();
        let mut falls_in = true;
        for placed in code {
            match self.at_targets.get(&placed.offset) {
                Some(arriving) if falls_in => self.frame.join(arriving),
                Some(arriving) => self.frame = arriving.clone(),
                None if falls_in => {}
                None => self.frame = self.in_handlers.clone(),
            }
            self.step(placed)?;
            falls_in = !matches!(
                placed.operation,
                Operation::Leave { .. }
                    | Operation::Branch {
                        falls_through: false,
                        ..
                    }
            );
        }
        Some(())
    }

    fn step(&mut self, placed: &PlacedOperation) -> Option<()> {
        match &placed.operation {
            Operation::Plain { pops, pushes } => {
                self.consume(*pops, Effect::Read);
                self.frame.push(Origins::new(), *pushes);
            }
            Operation::LoadLocal(local) => {
                let origins = self.frame.locals.get(local).cloned().unwrap_or_default();
                self.frame.push(origins, 1);
            }
            Operation::StoreLocal(local) => self.store_local(*local),
            Operation::Duplicate { count, under } => self.frame.duplicate(*count, *under),
            Operation::Swap => {
                self.frame.duplicate(1, 1);
                self.frame.pop(1);
            }
            Operation::Discard => {
                self.consume(1, Effect::Read);
            }
            Operation::LoadElement => self.load_element(),
            Operation::StoreElement { slots } => {
                self.consume(*slots, Effect::Unknown);
                self.change_part(2);
            }
            Operation::GetStatic(field) => self.get_static(field),
            Operation::PutStatic(field) => self.put_static(field),
            Operation::GetField(field) => {
                let origins = self.consume(1, Effect::Read);
                self.push_typed(origins, &field.descriptor);
            }
            Operation::PutField(field) => {
                self.hand_over(&field.descriptor, Effect::Unknown);
                self.change_part(1);
            }
            Operation::Call {
                method,
                has_receiver,
            } => self.call(method, *has_receiver)?,
            Operation::CallSite { site, targets, .. } => self.call_site(site, targets)?,
            Operation::New(_) | Operation::ClassLiteral(_) | Operation::StringLiteral(_) => {
                self.frame.push(Origins::new(), 1)
            }
            Operation::Cast(class) => self.cast(class),
            Operation::Branch {
                pops, distances, ..
            } => self.branch(*pops, placed.offset, distances),
            Operation::Leave {
                with_reference: true,
            } => self.leave()?,
            Operation::Leave {
                with_reference: false,
            } => {}
        }
        Some(())
    }

    fn note(&mut self, field: &Member, mut effect: Effect, assigns: bool) {
        let is_read =
            |earlier: &FieldUse| earlier.field == *field && earlier.effect == Effect::Read;
        let reads_after_job = self.may_run_job && matches!(effect, Effect::Read | Effect::Unknown);
        if self.frame.overwritten.contains(field) {
            effect = Effect::Overwrite;
        } else if effect == Effect::Overwrite && self.uses.iter().any(is_read) {
            effect = Effect::Update;
        } else if effect == Effect::Overwrite {
            self.frame.overwritten.insert(field.clone());
        }
        self.uses.push(FieldUse {
            field: field.clone(),
            effect,
            assigns,
            reads_after_job,
        });
    }

    fn consume(&mut self, slots: usize, effect: Effect) -> Origins {
        let origins = self.frame.pop(slots);
        for field in &origins {
            self.note(field, effect, false);
        }
        origins
    }

    /// Gives the top value to code that takes it as this type.
    fn hand_over(&mut self, descriptor: &str, effect: Effect) -> Origins {
        let origins = self.frame.pop(slots_of(descriptor));
        if !origins.is_empty() && !self.own.is_immutable(descriptor) {
            for field in &origins {
                self.note(field, effect, false);
            }
        }
        origins
    }

    fn push_typed(&mut self, mut origins: Origins, descriptor: &str) {
        if !origins.is_empty() && self.own.is_immutable(descriptor) {
            origins.clear();
        }
        self.frame.push(origins, slots_of(descriptor));
    }

    /// A store to one element or field. `counts[i]++` has read the object just before.
    fn change_part(&mut self, slots: usize) {
        for field in self.frame.pop(slots) {
            let was_read = self
                .uses
                .iter()
                .any(|earlier| earlier.field == field && earlier.effect == Effect::Read);
            let effect = if was_read {
                Effect::Update
            } else {
                Effect::Unknown
            };
            self.note(&field, effect, false);
        }
    }

    fn store_local(&mut self, local: u16) {
        let origins = self.frame.pop(1);
        if origins.is_empty() {
            self.frame.locals.remove(&local);
        } else {
            self.in_handlers
                .locals
                .entry(local)
                .or_default()
                .extend(origins.iter().cloned());
            self.frame.locals.insert(local, origins);
        }
    }

    fn load_element(&mut self) {
        let mut origins = self.consume(2, Effect::Read);
        origins.retain(|field| {
            let element = field.descriptor.strip_prefix('[');
            !element.is_some_and(|element| self.own.is_immutable(element))
        });
        self.frame.push(origins, 1);
    }

    fn cast(&mut self, class: &str) {
        let origins = self.frame.pop(1);
        self.push_typed(origins, &format!("L{class};"));
    }

    fn branch(&mut self, pops: usize, offset: i64, distances: &[i32]) {
        self.consume(pops, Effect::Read);
        for &distance in distances {
            let target = self.at_targets.entry(offset + i64::from(distance));
            target
                .or_insert_with(|| self.frame.clone())
                .join(&self.frame);
        }
    }

    fn leave(&mut self) -> Option<()> {
        let method = self.method;
        let (_, result) = split_descriptor(&method.descriptor)?;
        self.hand_over(result, Effect::Unknown);
        Some(())
    }

    fn get_static(&mut self, named: &Member) {
        let mut origins = Origins::new();
        if let Some(field) = self.own.field(named) {
            if self.own.is_immutable(&field.descriptor) {
                self.note(&field, Effect::Read, false);
            } else {
                origins.insert(field);
            }
        }
        self.frame.push(origins, slots_of(&named.descriptor));
    }

    fn put_static(&mut self, named: &Member) {
        self.hand_over(&named.descriptor, Effect::Unknown);
        if let Some(field) = self.own.field(named) {
            self.note(&field, Effect::Overwrite, true);
        }
    }

    fn call(&mut self, method: &Member, has_receiver: bool) -> Option<()> {
        if let Some(field) = self.own.field_behind(method) {
            self.get_static(&field);
            return Some(());
        }
        let (parameters, result) = split_descriptor(&method.descriptor)?;
        // The user's methods need not do what their names suggest.
        let is_library = self.own.method(method).is_none();
        self.may_run_job |= !is_library || known::runs_job(method);
        let wraps = known::wraps_argument(method);
        let only_reads = is_library && (wraps || known::reads_arguments(method));
        let mut returned = Origins::new();
        for parameter in parameters.iter().rev() {
            let effect = if only_reads {
                Effect::Read
            } else {
                Effect::Unknown
            };
            let origins = self.hand_over(parameter, effect);
            if wraps {
                returned.extend(origins);
            }
        }
        if has_receiver {
            for field in self.frame.pop(1) {
                let effect = if known::is_cursor(&field) {
                    Effect::Update
                } else {
                    effect_on_receiver(method, is_library)
                };
                self.note(&field, effect, false);
                returned.insert(field);
            }
        }
        self.push_typed(returned, result);
        Some(())
    }

    fn call_site(&mut self, site: &Member, targets: &[Member]) -> Option<()> {
        let (parameters, result) = split_descriptor(&site.descriptor)?;
        // Joining strings has no target, and `WORDS::contains` only reads.
        let only_reads = targets
            .iter()
            .all(|target| known::reads_receiver(target) && target.descriptor.ends_with('Z'));
        let effect = if only_reads {
            Effect::Read
        } else {
            Effect::Unknown
        };
        for parameter in parameters.iter().rev() {
            self.hand_over(parameter, effect);
        }
        self.frame.push(Origins::new(), slots_of(result));
        Some(())
    }
}
