//! Decides from the uses of static fields whether a job's tasks may run side by side.

use std::collections::{BTreeMap, BTreeSet};

use super::class_file::Member;
use super::effect::Effect;
use super::job_classes::{JobClasses, side_of_class};
use super::reach::{CallWalk, Party, ReachedUse};
use super::scope::{OwnCode, package_of};
use super::shared_field::SharedField;
use super::user_classes::UserClasses;

/// How a job uses its static fields. A field is named like `WordCount$Map.count`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Statics {
    /// No static field that tasks reach can change.
    Constant,
    /// Each task needs its own copy of the classes.
    PerTask {
        /// The packages to load anew for each task. The default package is `""`.
        packages: Vec<String>,
        /// The fields whose value would pass from task to task in local mode.
        carried: Vec<String>,
    },
    /// The driver and a task, or two kinds of task, use a field that can change.
    Shared {
        /// Those fields. A class file that cannot be read is listed as `Name.*`.
        fields: Vec<SharedField>,
    },
}

/// Scans the methods that the job reaches. In doubt, a field counts as one that can change.
pub fn scan_statics(classes: &UserClasses, job: &JobClasses) -> Statics {
    let own = OwnCode::new(classes, job);
    let driver = walk_driver(&own, job);
    let map = walk_tasks(&own, Party::Map, job.map.iter().chain(&job.other));
    let reduce = walk_tasks(&own, Party::Reduce, job.reduce.iter().chain(&job.other));
    let mut elsewhere: Vec<String> = driver
        .literals
        .iter()
        .map(|name| name.to_string())
        .collect();
    elsewhere.retain(|name| {
        !job.in_tasks().any(|named| named == name) && side_of_class(name, classes).is_some()
    });
    let other_jobs = walk_tasks(&own, Party::OtherJob, elsewhere.iter());

    let mut shared = BTreeMap::new();
    let mut by_field: BTreeMap<&Member, Vec<&ReachedUse>> = BTreeMap::new();
    for walk in [&driver, &map, &reduce, &other_jobs] {
        for class in &walk.malformed {
            let name = format!("{class}.*");
            shared.insert(name.clone(), SharedField::new(name, &[], classes));
        }
        for reached in &walk.uses {
            by_field
                .entry(&reached.usage.field)
                .or_default()
                .push(reached);
        }
    }
    by_field.retain(|_, uses| changes_for_tasks(uses));

    let mut carried = Vec::new();
    for (field, uses) in &by_field {
        let name = format!("{}.{}", field.class, field.name);
        if is_shared(uses, job) {
            shared.insert(name.clone(), SharedField::new(name, uses, classes));
        } else if is_carried(uses) {
            carried.push(name);
        }
    }
    if !shared.is_empty() {
        return Statics::Shared {
            fields: shared.into_values().collect(),
        };
    }
    if by_field.is_empty() {
        return Statics::Constant;
    }
    // Classes that pass objects to each other must come from one loader, so all are loaded anew.
    let reached = map.classes.union(&reduce.classes);
    let packages: BTreeSet<&str> = reached.map(|class| package_of(class)).collect();
    Statics::PerTask {
        packages: packages.into_iter().map(String::from).collect(),
        carried,
    }
}

fn walk_driver<'a>(own: &'a OwnCode<'a>, job: &JobClasses) -> CallWalk<'a> {
    let mut walk = CallWalk::new(own, Party::Driver);
    if let Some(driver) = &job.driver {
        walk.add_program(driver);
    }
    for class in job.in_tasks() {
        walk.add_submission(class);
    }
    walk.finish();
    walk
}

fn walk_tasks<'a, 'b>(
    own: &'a OwnCode<'a>,
    party: Party,
    classes: impl Iterator<Item = &'b String>,
) -> CallWalk<'a> {
    let mut walk = CallWalk::new(own, party);
    for class in classes {
        walk.add_task_class(class);
    }
    walk.finish();
    walk
}

fn changes_for_tasks(uses: &[&ReachedUse]) -> bool {
    let in_tasks = uses
        .iter()
        .any(|reached| matches!(reached.party, Party::Map | Party::Reduce));
    in_tasks
        && uses
            .iter()
            .any(|reached| reached.usage.effect != Effect::Read)
}

fn is_shared(uses: &[&ReachedUse], job: &JobClasses) -> bool {
    let parties: BTreeSet<Party> = uses.iter().map(|reached| reached.party).collect();
    if parties.len() == 1 {
        return false;
    }
    let driver_stores = uses.iter().any(|reached| {
        reached.party == Party::Driver
            && (reached.usage.assigns || reached.usage.effect == Effect::Update)
    });
    let is_scratch = uses
        .iter()
        .all(|reached| reached.usage.effect == Effect::Overwrite);
    let is_buffer = job.other.iter().any(|class| {
        uses.iter()
            .all(|reached| *reached.method.class == **class && !reached.in_static_method)
    });
    driver_stores || !(is_scratch || is_buffer)
}

/// Whether a task builds on the old value, and nothing starts it afresh.
fn is_carried(uses: &[&ReachedUse]) -> bool {
    let starts_afresh = uses.iter().any(|reached| {
        let in_setup = matches!(&*reached.method.name, "setup" | "configure");
        reached.usage.effect == Effect::Overwrite || (in_setup && reached.usage.assigns)
    });
    !starts_afresh
        && uses
            .iter()
            .any(|reached| reached.usage.effect == Effect::Update)
}
