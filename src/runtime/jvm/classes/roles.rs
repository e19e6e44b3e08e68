//! What each class that a job's settings name is for, if Hadoop makes objects of it in this job.

use std::sync::Arc;

use super::class_file::ClassFile;
use super::known;
use super::user_classes::UserClasses;
use crate::hadoop::config::Config;

/// The part that a class plays in a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClassRole {
    Mapper,
    /// A mapper inside a `ChainMapper` or a `ChainReducer`.
    ChainedMapper,
    Combiner,
    Reducer,
    Partitioner,
    SortComparator,
    GroupingComparator,
    Key,
    Value,
    Format,
}

impl ClassRole {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Mapper | Self::ChainedMapper => "mapper",
            Self::Combiner => "combiner",
            Self::Reducer => "reducer",
            Self::Partitioner => "partitioner",
            Self::SortComparator => "sort comparator",
            Self::GroupingComparator => "grouping comparator",
            Self::Key => "key class",
            Self::Value => "value class",
            Self::Format => "format",
        }
    }
}

/// A class, which may be Hadoop's own, and its part.
pub struct ClassInRole {
    pub name: String,
    pub role: ClassRole,
}

/// The classes that a job uses.
pub struct JobRoles<'a> {
    config: &'a Config,
    pub reducers: u32,
    pub classes: Vec<ClassInRole>,
}

impl<'a> JobRoles<'a> {
    pub fn of(config: &'a Config) -> Self {
        let reducers = config.number("mapreduce.job.reduces").ok().flatten();
        let mut roles = JobRoles {
            config,
            reducers: reducers.unwrap_or(1),
            classes: Vec::new(),
        };
        roles.add_map_side();
        if roles.reducers > 0 {
            roles.add_shuffle();
            roles.add_reduce_side();
        }
        roles
    }

    fn add_map_side(&mut self) {
        self.add(
            ClassRole::Mapper,
            &["mapreduce.job.map.class", "mapred.mapper.class"],
        );
        self.add(
            ClassRole::Mapper,
            &["mapreduce.mapper.multithreadedmapper.mapclass"],
        );
        self.add_per_path(
            ClassRole::Mapper,
            "mapreduce.input.multipleinputs.dir.mappers",
        );
        self.add_chain("mapreduce.chain.mapper");
        self.add(
            ClassRole::Format,
            &[
                "mapreduce.job.inputformat.class",
                "mapred.input.format.class",
            ],
        );
        self.add_per_path(
            ClassRole::Format,
            "mapreduce.input.multipleinputs.dir.formats",
        );
        self.add(
            ClassRole::Format,
            &[
                "mapreduce.job.outputformat.class",
                "mapred.output.format.class",
            ],
        );
    }

    fn add_shuffle(&mut self) {
        self.add(
            ClassRole::Key,
            &[
                "mapreduce.map.output.key.class",
                "mapreduce.job.output.key.class",
            ],
        );
        self.add(
            ClassRole::Value,
            &[
                "mapreduce.map.output.value.class",
                "mapreduce.job.output.value.class",
            ],
        );
        self.add(
            ClassRole::Combiner,
            &["mapred.combiner.class", "mapreduce.job.combine.class"],
        );
        self.add(
            ClassRole::SortComparator,
            &["mapreduce.job.output.key.comparator.class"],
        );
        self.add(
            ClassRole::GroupingComparator,
            &["mapreduce.job.output.group.comparator.class"],
        );
        // For one reducer, Hadoop makes no partitioner.
        if self.reducers > 1 {
            self.add(
                ClassRole::Partitioner,
                &[
                    "mapreduce.job.partitioner.class",
                    "mapred.partitioner.class",
                ],
            );
        }
    }

    fn add_reduce_side(&mut self) {
        self.add(
            ClassRole::Reducer,
            &["mapreduce.job.reduce.class", "mapred.reducer.class"],
        );
        self.add(
            ClassRole::Reducer,
            &["mapreduce.chain.reducer.reducer.class"],
        );
        self.add_chain("mapreduce.chain.reducer");
    }

    /// Adds the class in the first of these settings that is set.
    fn add(&mut self, role: ClassRole, settings: &[&str]) {
        if let Some(name) = self.setting(settings) {
            self.classes.push(ClassInRole { name, role });
        }
    }

    /// `MultipleInputs` writes `path;class,path;class`.
    fn add_per_path(&mut self, role: ClassRole, setting: &str) {
        for pair in self.setting(&[setting]).unwrap_or_default().split(',') {
            if let Some((_, name)) = pair.rsplit_once(';') {
                self.classes.push(ClassInRole {
                    name: name.to_owned(),
                    role,
                });
            }
        }
    }

    fn add_chain(&mut self, prefix: &str) {
        let mut number = 0;
        while let Some(name) = self.setting(&[&format!("{prefix}.mapper.class.{number}")]) {
            self.classes.push(ClassInRole {
                name,
                role: ClassRole::ChainedMapper,
            });
            number += 1;
        }
    }

    /// The value of the first of these settings that is set.
    pub fn setting(&self, names: &[&str]) -> Option<String> {
        let value = names.iter().find_map(|name| self.config.get(name).ok()?)?;
        Some(value.trim().to_owned())
    }

    pub fn named(&self, role: ClassRole) -> Vec<&str> {
        let in_role = self.classes.iter().filter(|class| class.role == role);
        in_role.map(|class| class.name.as_str()).collect()
    }

    pub fn has_new_reducer_api(&self) -> bool {
        self.config
            .flag("mapred.reducer.new-api", false)
            .unwrap_or(false)
    }
}

/// A class and its supertypes, without Hadoop's own, of which a jar may hold copies.
pub struct Ancestry(pub Vec<Arc<ClassFile>>);

impl Ancestry {
    pub fn of(classes: &UserClasses, name: &str) -> Self {
        let mut lineage = classes.lineage(name);
        lineage.retain(|class| !known::is_framework(&class.name));
        Ancestry(lineage)
    }

    /// Whether one of the classes extends or implements this type directly.
    pub fn inherits(&self, supertype: &str) -> bool {
        let mut supertypes = self.0.iter().flat_map(|class| &class.supertypes);
        supertypes.any(|name| &**name == supertype)
    }

    pub fn declares(&self, name: &str, descriptor: &str) -> bool {
        self.0
            .iter()
            .any(|class| class.method(name, descriptor).is_some())
    }
}
