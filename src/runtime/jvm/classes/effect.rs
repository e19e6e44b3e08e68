//! The ways in which code uses a static field.

use super::class_file::Member;
use super::known;

/// What a method does to a field or to the object in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    /// Replaces the value, whatever it was: `word.set(..)`.
    Overwrite,
    /// Builds on the old value: `count++`, `list.add(..)`.
    Update,
    /// Uses the object in a way that the scan cannot follow.
    Unknown,
}

/// One use of a static field.
pub struct FieldUse {
    pub field: Member,
    pub effect: Effect,
    /// Whether the field itself is assigned.
    pub assigns: bool,
    /// Whether it reads the field after a call that may have run a job.
    pub reads_after_job: bool,
}

/// What a call does to the object that it is made on, judged by the method's name.
pub fn effect_on_receiver(method: &Member, is_library: bool) -> Effect {
    if known::is_immutable(&method.class) || (is_library && known::reads_receiver(method)) {
        Effect::Read
    } else if known::overwrites_receiver(method) {
        Effect::Overwrite
    } else if known::updates_receiver(method) {
        Effect::Update
    } else {
        Effect::Unknown
    }
}
