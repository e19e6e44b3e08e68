//! Which classes the scan reads, and what names and types mean among them.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::bytecode::{Operation, decode};
use super::class_file::{ClassFile, Member};
use super::job_classes::JobClasses;
use super::known;
use super::user_classes::UserClasses;

/// How many levels of final fields are followed to show that a class is immutable.
const MAX_FIELD_DEPTH: usize = 3;

/// The user's own classes: those on the class path, less the libraries.
pub struct OwnCode<'a> {
    pub classes: &'a UserClasses,
    /// Packages of the job's own that look like a library's, each with a final dot.
    own_packages: Vec<String>,
    /// The answers of `owns`, which is asked at every call and may have to look on disk.
    owned: RefCell<HashMap<String, bool>>,
}

/// The package of a class, which is empty for the default package.
pub fn package_of(class: &str) -> &str {
    class.rsplit_once('.').map_or("", |(package, _)| package)
}

impl<'a> OwnCode<'a> {
    pub fn new(classes: &'a UserClasses, job: &JobClasses) -> Self {
        let in_tasks = job.in_tasks().filter(|class| !known::is_framework(class));
        let named = job.driver.iter().chain(in_tasks);
        let own_packages = named
            .map(|class| format!("{}.", package_of(class)))
            .collect();
        OwnCode {
            classes,
            own_packages,
            owned: RefCell::default(),
        }
    }

    pub fn owns(&self, class: &str) -> bool {
        if let Some(&owned) = self.owned.borrow().get(class) {
            return owned;
        }
        let in_own_package = self
            .own_packages
            .iter()
            .any(|package| class.starts_with(package));
        let owned = (in_own_package || !known::is_library(class)) && self.classes.contains(class);
        self.owned.borrow_mut().insert(class.to_string(), owned);
        owned
    }

    /// The class and its supertypes, as far as they are the user's.
    pub fn lineage(&self, class: &str) -> Vec<Arc<ClassFile>> {
        if !self.owns(class) {
            return Vec::new();
        }
        let mut lineage = self.classes.lineage(class);
        lineage.retain(|class| self.owns(&class.name));
        lineage
    }

    /// The user's field that code means. Code may name it by a class that inherits it.
    pub fn field(&self, named: &Member) -> Option<Member> {
        if known::is_generated(&named.name) {
            return None;
        }
        let lineage = self.lineage(&named.class);
        let mut fields = lineage.iter().flat_map(|class| &class.fields);
        Some(fields.find(|field| field.id.name == named.name)?.id.clone())
    }

    /// The user's method that a call names, which may be inherited.
    pub fn method(&self, named: &Member) -> Option<Member> {
        let lineage = self.lineage(&named.class);
        let method = lineage
            .iter()
            .find_map(|class| class.method(&named.name, &named.descriptor))?;
        Some(method.id.clone())
    }

    /// Before Java 11, a nested class reads a private field through a method like `access$000`.
    /// This gives the field, if `method` is one of those.
    pub fn field_behind(&self, method: &Member) -> Option<Member> {
        if !method.name.starts_with("access$") {
            return None;
        }
        let class = self.classes.class(&method.class)?;
        let code = decode(
            &class,
            &class.method(&method.name, &method.descriptor)?.code,
        )?;
        match code.as_slice() {
            [first, _return] => match &first.operation {
                Operation::GetStatic(field) => Some(field.clone()),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether no value of the type with this descriptor can change.
    pub fn is_immutable(&self, descriptor: &str) -> bool {
        self.is_immutable_within(descriptor, MAX_FIELD_DEPTH)
    }

    fn is_immutable_within(&self, descriptor: &str, depth: usize) -> bool {
        let Some(class) = descriptor.strip_prefix('L') else {
            return !descriptor.starts_with('[');
        };
        let class = class.trim_end_matches(';').replace('/', ".");
        if known::is_immutable(&class) {
            return true;
        }
        if depth == 0 || !self.owns(&class) {
            return false;
        }
        let Some(class) = self.classes.class(&class) else {
            return false;
        };
        let superclass = class.supertypes.first().map_or("", |name| name);
        // Any other class may have a subclass with more fields.
        let is_closed = matches!(superclass, "java.lang.Enum" | "java.lang.Record")
            || (superclass == "java.lang.Object" && class.is_final);
        let mut fields = class.fields.iter().filter(|field| !field.is_static());
        is_closed
            && fields.all(|field| {
                let is_fixed = field.is_final() || superclass == "java.lang.Enum";
                is_fixed && self.is_immutable_within(&field.id.descriptor, depth - 1)
            })
    }
}
