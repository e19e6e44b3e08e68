//! Who writes and who reads a static field that several parties use.

use super::effect::Effect;
use super::place::place_in;
use super::reach::{Party, ReachedUse};
use super::user_classes::UserClasses;

/// A static field that can change, and that more than one party uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SharedField {
    /// Such as `WordCount$Map.count`.
    pub name: String,
    /// The methods that change, or may change, the field or its object.
    pub writers: Vec<FieldUser>,
    /// The methods that depend, or may depend, on the value that they find in it.
    pub readers: Vec<FieldUser>,
}

/// A method that uses a field, and who runs it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FieldUser {
    pub party: Party,
    /// The method and its first line, such as `Join$Reduce.reduce (Join.java:41)`.
    pub place: String,
    /// False if the object only goes where the scan cannot follow it.
    pub is_certain: bool,
    /// Whether it is the driver, and has run a job earlier in the same method.
    pub is_after_job: bool,
}

impl SharedField {
    pub(super) fn new(name: String, uses: &[&ReachedUse], classes: &UserClasses) -> Self {
        let mut writers = Vec::new();
        let mut readers = Vec::new();
        for reached in uses {
            let effect = reached.usage.effect;
            let reads_result = reached.party == Party::Driver && reached.usage.reads_after_job;
            let user = FieldUser {
                is_after_job: reads_result,
                party: reached.party,
                place: place_in(classes, &reached.method, 0),
                is_certain: effect != Effect::Unknown,
            };
            if effect != Effect::Read {
                writers.push(user.clone());
            }
            // An update such as `list.add` only fills the field, unless a read comes with it.
            if matches!(effect, Effect::Read | Effect::Unknown) || reads_result {
                readers.push(user);
            }
        }
        for users in [&mut writers, &mut readers] {
            users.sort();
            users.dedup();
        }
        SharedField {
            name,
            writers,
            readers,
        }
    }

    /// Whether a task surely writes the field, and the driver reads it.
    pub fn flows_to_driver(&self) -> bool {
        let is_task_write = |writer: &FieldUser| writer.is_certain && writer.party != Party::Driver;
        self.writers.iter().any(is_task_write) && self.drivers_reader().is_some()
    }

    /// Where the driver reads what a task may have left. A driver that fills the field itself may
    /// only be reading its own value, unless it does so straight after a job.
    pub fn drivers_reader(&self) -> Option<&FieldUser> {
        let is_drivers = |user: &FieldUser| user.party == Party::Driver;
        let fills_it = self
            .writers
            .iter()
            .any(|writer| is_drivers(writer) && writer.is_certain);
        let mut readers = self.readers.iter();
        readers.find(|reader| is_drivers(reader) && (reader.is_after_job || !fills_it))
    }
}
