//! Explains a failed task by the type arguments of the job's mapper, combiner and reducer.

use super::generics::{PairTypes, task_types};
use super::place::{place_of_class, simple_name};
use super::roles::{Ancestry, ClassRole, JobRoles};
use super::user_classes::UserClasses;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::hadoop::config::Config;

const LONG: &str = "org.apache.hadoop.io.LongWritable";
const TEXT: &str = "org.apache.hadoop.io.Text";
const OPEN_TYPES: [&str; 4] = [
    "java.lang.Object",
    "org.apache.hadoop.io.Writable",
    "org.apache.hadoop.io.WritableComparable",
    "org.apache.hadoop.io.BinaryComparable",
];

/// The first place on a record's way where two classes disagree. Type arguments can be wrong in a
/// job that works, so this is only for a job whose task has failed over a class.
pub fn explain_wrong_classes(classes: &UserClasses, config: &Config) -> Option<Finding> {
    let job = TypedJob {
        classes,
        roles: JobRoles::of(config),
    };
    job.check_mappers()
        .or_else(|| job.check_reducers())
        .or_else(|| job.check_output())
}

/// Two classes that should be one.
struct Mismatch {
    /// `Key` or `Value`, as in the names of setters.
    half: &'static str,
    given: String,
    wanted: String,
}

/// A job's classes and their roles.
struct TypedJob<'a> {
    classes: &'a UserClasses,
    roles: JobRoles<'a>,
}

impl TypedJob<'_> {
    fn check_mappers(&self) -> Option<Finding> {
        let mappers = self.roles.named(ClassRole::Mapper);
        if mappers.is_empty() {
            return self.check_map_output("the default mapper", &self.input());
        }
        for mapper in mappers {
            let types = task_types(self.classes, mapper, "Mapper");
            let subject = self.subject("mapper", mapper);
            if let Some(Mismatch {
                half,
                given,
                wanted,
            }) = self.mismatch(&self.input(), &types.input)
            {
                let half = half.to_lowercase();
                let summary = format!(
                    "{subject} takes {wanted} as its {half}, but the input format gives {given}"
                );
                let fix = format!(
                    "make the input {half} {given}, in the mapper's type arguments and in map"
                );
                return Some(Finding::new(Rule::WrongClasses, summary).with_fix(fix));
            }
            if let Some(finding) = self.check_map_output(&subject, &types.output) {
                return Some(finding);
            }
        }
        None
    }

    fn check_map_output(&self, subject: &str, written: &PairTypes) -> Option<Finding> {
        if self.roles.reducers == 0 {
            return None;
        }
        let mismatch = self.mismatch(written, &self.shuffled())?;
        Some(undeclared(subject, &mismatch, "setMapOutput"))
    }

    fn check_reducers(&self) -> Option<Finding> {
        for role in [ClassRole::Combiner, ClassRole::Reducer] {
            for name in self.roles.named(role) {
                let types = task_types(self.classes, name, "Reducer");
                let subject = self.subject(role.noun(), name);
                if let Some(Mismatch {
                    half,
                    given,
                    wanted,
                }) = self.mismatch(&self.shuffled(), &types.input)
                {
                    let half = half.to_lowercase();
                    let summary = format!(
                        "{subject} takes {wanted} as its {half}, but the maps write {given}"
                    );
                    let fix = format!(
                        "make the input {half} {given}, in the {}'s type arguments and in reduce",
                        role.noun()
                    );
                    return Some(Finding::new(Rule::WrongClasses, summary).with_fix(fix));
                }
                if role == ClassRole::Combiner
                    && let Some(mismatch) = self.mismatch(&types.output, &self.shuffled())
                {
                    return Some(changed_by_combiner(&subject, &mismatch));
                }
            }
        }
        None
    }

    /// Of Hadoop's output formats, only those for binary files look at the declared classes.
    fn check_output(&self) -> Option<Finding> {
        let formats = self.roles.named(ClassRole::Format);
        let is_typed = |format: &&str| {
            format.ends_with(".SequenceFileOutputFormat")
                || format.ends_with(".MapFileOutputFormat")
        };
        if !formats.iter().any(is_typed) {
            return None;
        }
        let (role, kind) = match self.roles.reducers {
            0 => (ClassRole::Mapper, "Mapper"),
            _ => (ClassRole::Reducer, "Reducer"),
        };
        let name = *self.roles.named(role).first()?;
        let declared = declared_types(
            self.roles
                .setting(&["mapreduce.job.output.key.class"])
                .as_deref(),
            self.roles
                .setting(&["mapreduce.job.output.value.class"])
                .as_deref(),
        );
        let mismatch = self.mismatch(&task_types(self.classes, name, kind).output, &declared)?;
        Some(undeclared(
            &self.subject(role.noun(), name),
            &mismatch,
            "setOutput",
        ))
    }

    /// What the input format gives, if it is one of Hadoop's for text.
    fn input(&self) -> PairTypes {
        let format = self.roles.setting(&[
            "mapreduce.job.inputformat.class",
            "mapred.input.format.class",
        ]);
        match simple_name(format.as_deref().unwrap_or("TextInputFormat")).as_str() {
            "TextInputFormat" | "NLineInputFormat" | "CombineTextInputFormat" => {
                declared_types(Some(LONG), Some(TEXT))
            }
            "KeyValueTextInputFormat" => declared_types(Some(TEXT), Some(TEXT)),
            _ => PairTypes::default(),
        }
    }

    fn shuffled(&self) -> PairTypes {
        declared_types(
            self.roles.named(ClassRole::Key).first().copied(),
            self.roles.named(ClassRole::Value).first().copied(),
        )
    }

    fn mismatch(&self, given: &PairTypes, wanted: &PairTypes) -> Option<Mismatch> {
        let halves = [
            ("Key", &given.key, &wanted.key),
            ("Value", &given.value, &wanted.value),
        ];
        for (half, given, wanted) in halves {
            if let (Some(given), Some(wanted)) = (given, wanted)
                && !self.may_hold(given, wanted)
                && !self.may_hold(wanted, given)
            {
                return Some(Mismatch {
                    half,
                    given: simple_name(given),
                    wanted: simple_name(wanted),
                });
            }
        }
        None
    }

    /// Whether a variable of the first type may hold an object of the second.
    fn may_hold(&self, variable: &str, object: &str) -> bool {
        variable == object
            || OPEN_TYPES.contains(&variable)
            || Ancestry::of(self.classes, object).inherits(variable)
    }

    fn subject(&self, noun: &str, name: &str) -> String {
        match self.classes.class(name) {
            Some(class) => format!("the {noun} {}", place_of_class(&class)),
            None => format!("the {noun} {}", simple_name(name)),
        }
    }
}

/// These classes, or else Hadoop's defaults.
fn declared_types(key: Option<&str>, value: Option<&str>) -> PairTypes {
    PairTypes {
        key: Some(key.unwrap_or(LONG).to_owned()),
        value: Some(value.unwrap_or(TEXT).to_owned()),
    }
}

fn undeclared(subject: &str, mismatch: &Mismatch, setter: &str) -> Finding {
    let Mismatch {
        half,
        given,
        wanted,
    } = mismatch;
    let summary = format!(
        "{subject} writes {given} as its {}, but the job expects {wanted}",
        half.to_lowercase()
    );
    Finding::new(Rule::WrongClasses, summary).with_fix(format!(
        "in the driver, call job.{setter}{half}Class({given}.class)"
    ))
}

fn changed_by_combiner(subject: &str, mismatch: &Mismatch) -> Finding {
    let Mismatch {
        half,
        given,
        wanted,
    } = mismatch;
    let half = half.to_lowercase();
    let summary =
        format!("{subject} writes {given} as its {half}, but must write {wanted}, as the maps do");
    let fix =
        format!("remove setCombinerClass, or write a combiner whose output {half} is {wanted}");
    Finding::new(Rule::WrongClasses, summary).with_fix(fix)
}
