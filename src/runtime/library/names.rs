//! Finds one of Hadoop's classes by its name.

use crate::base::error::{Cause, Error, Result};
use crate::base::text::{nearest, show};

pub const MAPRED: &str = "org.apache.hadoop.mapred.";
pub const LIB: &str = "org.apache.hadoop.mapred.lib.";

/// A class's package and name, and what it stands for.
pub type Class<T> = (&'static str, &'static str, T);

/// Finds a class by its full name. The error lists those that there are.
pub fn find<T>(role: &str, name: &str, classes: impl IntoIterator<Item = Class<T>>) -> Result<T> {
    let (mut known, simple) = (Vec::new(), name.rsplit('.').next().unwrap_or(name));
    for (package, class, meaning) in classes {
        if name.trim().strip_prefix(package) == Some(class) {
            return Ok(meaning);
        }
        known.extend((!package.is_empty()).then_some((package, class)));
    }
    let mut error = Error::new(
        Cause::Unsupported,
        format!("mr has no {role} class {}", show(name)),
    )
    .detail("it has these:");
    error = known.iter().fold(error, |error, (package, class)| {
        error.detail(format!("{package}{class}"))
    });
    let meant = nearest(simple, known.iter().map(|(_, class)| *class));
    Err(
        match known.iter().find(|(_, class)| Some(*class) == meant) {
            Some((package, class)) => error.advise(format!("did you mean {package}{class}?")),
            None => error
                .advise("mr runs no Java, and only a mapper, combiner or reducer can be a script")
                .advise("use one of these classes, or run the job on Hadoop with mr submit"),
        },
    )
}
