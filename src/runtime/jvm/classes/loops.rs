//! Finds a second loop over the iterator that an old-API `reduce` gets.
//!
//! A running task cannot tell such a loop from a harmless `if (values.hasNext())`.

use super::bytecode::Operation;
use super::place::place_in;
use super::reached_code::{MethodCode, ReachedCode};
use super::user_classes::UserClasses;
use crate::base::id::Phase;
use crate::hadoop::config::Config;

/// Variable 0 is `this`, and 1 is the key.
const VALUES: u16 = 2;

/// A jump from one offset of a method's code to another.
struct PlacedJump {
    from: i64,
    to: i64,
}

/// A `while (values.hasNext())`, from its test up to the code that follows it.
struct ValueLoop {
    start: i64,
    end: i64,
}

/// The places of loops that start when an earlier loop has surely used the values up.
pub fn second_loops(classes: &UserClasses, config: &Config, phase: Phase) -> Vec<String> {
    let mut places = Vec::new();
    for method in ReachedCode::of_phase(classes, config, phase).methods {
        if &*method.id.name != "reduce" || !method.id.descriptor.contains("Ljava/util/Iterator;") {
            continue;
        }
        let jumps = jumps_of(&method);
        for pair in value_loops(&method, &jumps).windows(2) {
            if leaves_nothing_for(&pair[0], &pair[1], &jumps) {
                places.push(place_in(classes, &method.id, pair[1].start));
            }
        }
    }
    places
}

fn jumps_of(method: &MethodCode) -> Vec<PlacedJump> {
    let mut jumps = Vec::new();
    for placed in &method.operations {
        if let Operation::Branch { distances, .. } = &placed.operation {
            for &distance in distances {
                jumps.push(PlacedJump {
                    from: placed.offset,
                    to: placed.offset + i64::from(distance),
                });
            }
        }
    }
    jumps
}

fn value_loops(method: &MethodCode, jumps: &[PlacedJump]) -> Vec<ValueLoop> {
    let mut loops = Vec::new();
    for steps in method.operations.windows(3) {
        let start = steps[0].offset;
        if let Operation::LoadLocal(VALUES) = steps[0].operation
            && let Operation::Call { method: called, .. } = &steps[1].operation
            && &*called.name == "hasNext"
            && let Some(exit) = jumps.iter().find(|jump| jump.from == steps[2].offset)
            && jumps
                .iter()
                .any(|jump| jump.to == start && jump.from > start)
        {
            loops.push(ValueLoop {
                start,
                end: exit.to,
            });
        }
    }
    loops
}

/// Whether the only way to the second loop is through the first one's own test.
fn leaves_nothing_for(first: &ValueLoop, second: &ValueLoop, jumps: &[PlacedJump]) -> bool {
    let lands_between = |jump: &&PlacedJump| (first.end..=second.start).contains(&jump.to);
    let from_before = jumps.iter().filter(|jump| jump.from < first.end);
    first.start < first.end && from_before.filter(lands_between).count() == 1
}
