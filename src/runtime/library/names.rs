//! Finds one of Hadoop's classes by its name.

use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::base::text::{nearest, show};

pub const MAPRED: &str = "org.apache.hadoop.mapred.";
pub const LIB: &str = "org.apache.hadoop.mapred.lib.";

/// A Java class that `mr` has an equivalent of.
pub struct KnownClass<T> {
    /// With its final dot.
    package: &'static str,
    name: &'static str,
    /// Whether Hadoop also finds the class without its package.
    has_short_name: bool,
    /// What the class stands for in `mr`.
    meaning: T,
}

pub fn class<T>(package: &'static str, name: &'static str, meaning: T) -> KnownClass<T> {
    KnownClass {
        package,
        name,
        has_short_name: false,
        meaning,
    }
}

impl<T> KnownClass<T> {
    /// Lets the class be named without its package too.
    pub fn or_short_name(mut self) -> Self {
        self.has_short_name = true;
        self
    }

    fn is_named(&self, name: &str) -> bool {
        name == self.full_name() || (self.has_short_name && name == self.name)
    }

    fn full_name(&self) -> String {
        format!("{}{}", self.package, self.name)
    }
}

/// Finds what a class stands for. `role` says in an error what the class was wanted as.
pub fn find<T>(
    role: &str,
    name: &str,
    classes: impl IntoIterator<Item = KnownClass<T>>,
) -> Result<T> {
    let mut others = Vec::new();
    for class in classes {
        if class.is_named(name.trim()) {
            return Ok(class.meaning);
        }
        others.push(class);
    }
    Err(unknown_class(role, name, &others))
}

fn unknown_class<T>(role: &str, name: &str, known: &[KnownClass<T>]) -> Error {
    let message = format!("mr has no {role} class {}", show(name));
    let mut error = Error::new(Cause::Unsupported, message).detail("it has these:");
    for class in known {
        error = error.detail(class.full_name());
    }
    let short_name = name.rsplit('.').next().unwrap_or(name);
    let meant = nearest(short_name, known.iter().map(|class| class.name));
    match known.iter().find(|class| Some(class.name) == meant) {
        Some(class) => error.advise(format!("did you mean {}?", class.full_name())),
        None => {
            let class = name.trim().to_owned();
            error
                .with_how(How::LacksClass { class })
                .advise("use one of these classes, or name the jar of your own with -libjars")
        }
    }
}
