//! Finds the user's classes in a job's settings, and where each runs.

use super::user_classes::UserClasses;

/// The user's classes that a job names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JobClasses {
    /// The class whose `main` was started.
    pub driver: Option<String>,
    /// Mappers, map runners, input formats and partitioners.
    pub map: Vec<String>,
    /// Reducers and combiners.
    pub reduce: Vec<String>,
    /// Keys, values, comparators, output formats and the rest, which run in either kind of task.
    pub other: Vec<String>,
}

/// The kind of task that a class belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TaskSide {
    Map,
    Reduce,
}

impl JobClasses {
    /// Collects the classes that the values of `settings` name, alone or in lists.
    pub fn from_settings<'a>(
        driver: Option<&str>,
        settings: impl Iterator<Item = (&'a str, &'a str)>,
        classes: &UserClasses,
    ) -> JobClasses {
        let mut job = JobClasses {
            driver: driver.map(String::from),
            ..JobClasses::default()
        };
        for (setting, value) in settings {
            // A job is often named after its driver.
            if matches!(setting, "mapreduce.job.name" | "mapred.job.name") {
                continue;
            }
            for word in value.split([',', ';', ' ', '\n', '\t']) {
                if !word.starts_with(is_name_start) || !classes.contains(word) {
                    continue;
                }
                let list = match side_of_setting(setting).or_else(|| side_of_class(word, classes)) {
                    Some(TaskSide::Map) => &mut job.map,
                    Some(TaskSide::Reduce) => &mut job.reduce,
                    None => &mut job.other,
                };
                list.push(word.to_string());
            }
        }
        for list in [&mut job.map, &mut job.reduce, &mut job.other] {
            list.sort();
            list.dedup();
        }
        job
    }

    /// Every class but the driver.
    pub(super) fn in_tasks(&self) -> impl Iterator<Item = &String> {
        self.map.iter().chain(&self.reduce).chain(&self.other)
    }
}

fn is_name_start(letter: char) -> bool {
    letter.is_alphabetic() || matches!(letter, '_' | '$')
}

fn side_of_setting(setting: &str) -> Option<TaskSide> {
    match setting {
        "mapreduce.job.map.class"
        | "mapred.mapper.class"
        | "mapred.map.runner.class"
        | "mapreduce.job.inputformat.class"
        | "mapred.input.format.class"
        | "mapreduce.job.partitioner.class"
        | "mapred.partitioner.class"
        | "mapreduce.input.multipleinputs.dir.mappers"
        | "mapreduce.input.multipleinputs.dir.formats" => Some(TaskSide::Map),
        "mapreduce.job.reduce.class"
        | "mapred.reducer.class"
        | "mapreduce.job.combine.class"
        | "mapred.combiner.class" => Some(TaskSide::Reduce),
        // The mappers of a `ChainReducer` run in reduces.
        _ if setting.starts_with("mapreduce.chain.reducer.")
            || setting.starts_with("chain.reducer.") =>
        {
            Some(TaskSide::Reduce)
        }
        _ => None,
    }
}

/// Tells by the names of the class's supertypes in Hadoop and its libraries.
pub fn side_of_class(name: &str, classes: &UserClasses) -> Option<TaskSide> {
    const MAP_ENDINGS: [&str; 5] = [
        "Mapper",
        "MapRunnable",
        "MapRunner",
        "InputFormat",
        "Partitioner",
    ];
    for class in classes.lineage(name) {
        for supertype in &class.supertypes {
            if !supertype.starts_with("org.apache.") {
                continue;
            }
            if supertype.ends_with("Reducer") {
                return Some(TaskSide::Reduce);
            }
            if MAP_ENDINGS.iter().any(|ending| supertype.ends_with(ending)) {
                return Some(TaskSide::Map);
            }
        }
    }
    None
}
