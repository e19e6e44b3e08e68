//! The decoded methods that a driver or a task can run.

use super::bytecode::{Operation, PlacedOperation, decode};
use super::class_file::Member;
use super::job_classes::JobClasses;
use super::reach::{CallWalk, Party};
use super::roles::{ClassRole, JobRoles};
use super::scope::OwnCode;
use super::user_classes::UserClasses;
use crate::base::id::Phase;
use crate::hadoop::config::Config;

/// A method and its instructions.
pub struct MethodCode {
    pub id: Member,
    pub operations: Vec<PlacedOperation>,
}

/// A call, or a method reference, at an offset of its caller's code.
pub struct PlacedCall<'a> {
    pub offset: i64,
    pub target: &'a Member,
}

impl MethodCode {
    pub fn read(classes: &UserClasses, id: &Member) -> Option<Self> {
        let class = classes.class(&id.class)?;
        let declared = class.method(&id.name, &id.descriptor)?;
        Some(MethodCode {
            id: id.clone(),
            operations: decode(&class, &declared.code)?,
        })
    }

    pub fn calls(&self) -> Vec<PlacedCall<'_>> {
        let mut calls = Vec::new();
        for placed in &self.operations {
            let targets = match &placed.operation {
                Operation::Call { method, .. } => std::slice::from_ref(method),
                Operation::CallSite { targets, .. } => targets,
                _ => continue,
            };
            for target in targets {
                calls.push(PlacedCall {
                    offset: placed.offset,
                    target,
                });
            }
        }
        calls
    }
}

/// The user's methods that are reached from some start.
pub struct ReachedCode {
    pub methods: Vec<MethodCode>,
    /// Whether every class on the way could be read.
    pub is_complete: bool,
}

impl ReachedCode {
    pub fn of_driver(classes: &UserClasses, main_class: &str) -> Self {
        let job = JobClasses {
            driver: Some(main_class.to_owned()),
            ..JobClasses::default()
        };
        let own = OwnCode::new(classes, &job);
        let mut walk = CallWalk::new(&own, Party::Driver);
        walk.add_program(main_class);
        Self::of_walk(classes, walk)
    }

    pub fn of_phase(classes: &UserClasses, config: &Config, phase: Phase) -> Self {
        let settings = config
            .entries()
            .map(|(name, entry)| (name, entry.value.as_str()));
        let job = JobClasses::from_settings(None, settings, classes);
        let mut starts = job.other;
        if phase == Phase::Map {
            starts.extend(job.map);
            let roles = JobRoles::of(config);
            starts.extend(
                roles
                    .named(ClassRole::Combiner)
                    .into_iter()
                    .map(String::from),
            );
        } else {
            starts.extend(job.reduce);
        }
        Self::of_objects(classes, starts)
    }

    /// Starts from every method of the objects of these classes.
    pub fn of_objects(classes: &UserClasses, names: Vec<String>) -> Self {
        let job = JobClasses {
            other: names,
            ..JobClasses::default()
        };
        let own = OwnCode::new(classes, &job);
        let mut walk = CallWalk::new(&own, Party::Map);
        for class in &job.other {
            walk.add_task_class(class);
        }
        Self::of_walk(classes, walk)
    }

    fn of_walk(classes: &UserClasses, mut walk: CallWalk) -> Self {
        walk.finish();
        let ids = walk.methods().into_iter();
        ReachedCode {
            methods: ids.filter_map(|id| MethodCode::read(classes, id)).collect(),
            is_complete: walk.malformed.is_empty(),
        }
    }

    pub fn calls_any(&self, is_wanted: impl Fn(&Member) -> bool) -> bool {
        let mut calls = self.methods.iter().flat_map(MethodCode::calls);
        calls.any(|call| is_wanted(call.target))
    }
}
