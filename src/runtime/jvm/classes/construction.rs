//! Finds classes of which Hadoop cannot make a working object by reflection.

use super::class_file::ClassFile;
use super::place::{place_in, place_of_class, simple_name};
use super::reached_code::MethodCode;
use super::roles::{Ancestry, ClassInRole, ClassRole, JobRoles};
use super::user_classes::UserClasses;
use crate::base::finding::Finding;
use crate::base::rule::Rule;

const COMPARATOR: &str = "org.apache.hadoop.io.WritableComparator";
const WRITABLE_SERIALIZATION: &str = "org.apache.hadoop.io.serializer.WritableSerialization";

pub fn check_construction(
    classes: &UserClasses,
    roles: &JobRoles,
    named: &ClassInRole,
) -> Option<Finding> {
    let ancestry = Ancestry::of(classes, &named.name);
    if matches!(named.role, ClassRole::Key | ClassRole::Value) {
        if let Some(finding) = check_bare_array(named) {
            return Some(finding);
        }
        if !is_read_as_writable(&ancestry, roles) {
            return None;
        }
    }
    let class = ancestry.0.first()?;
    if let Some(finding) = check_constructor(class, named.role) {
        return Some(finding);
    }
    // The old API groups by comparing objects, which needs no buffers.
    let compares_bytes = named.role == ClassRole::SortComparator
        || (named.role == ClassRole::GroupingComparator && roles.has_new_reducer_api());
    if compares_bytes {
        return check_comparator(classes, roles, &ancestry);
    }
    None
}

/// Other serializations, such as Avro's and Java's, make their objects in other ways.
fn is_read_as_writable(ancestry: &Ancestry, roles: &JobRoles) -> bool {
    let serializations = roles.setting(&["io.serializations"]);
    let mut supertypes = ancestry.0.iter().flat_map(|class| &class.supertypes);
    serializations.is_none_or(|list| list.starts_with(WRITABLE_SERIALIZATION))
        && supertypes.any(|name| name.starts_with("org.apache.hadoop.io."))
}

fn check_bare_array(named: &ClassInRole) -> Option<Finding> {
    let name = named.name.strip_prefix("org.apache.hadoop.io.")?;
    if !matches!(name, "ArrayWritable" | "TwoDArrayWritable") {
        return None;
    }
    let summary = format!(
        "the {} {name} has no constructor without arguments",
        named.role.noun()
    );
    let fix = format!(
        "write and declare a subclass that names the elements' class, such as: static class Texts \
         extends {name} {{ Texts() {{ super(Text.class); }} }}"
    );
    Some(Finding::new(Rule::CannotConstruct, summary).with_fix(fix))
}

fn check_constructor(class: &ClassFile, role: ClassRole) -> Option<Finding> {
    let name = simple_name(&class.name);
    let subject = format!("the {} {}", role.noun(), place_of_class(class));
    let finding =
        |problem: &str| Finding::new(Rule::CannotConstruct, format!("{subject} {problem}"));
    if class.is_abstract {
        let fix = format!("name a concrete subclass in the job, or take abstract off {name}");
        return Some(finding("is abstract").with_fix(fix));
    }
    if class.method("<init>", "()V").is_some() {
        return None;
    }
    if class.is_inner {
        let fix = format!("declare it as a static member of its outer class: static class {name}");
        let problem = "is an inner class, so its constructor needs an object of the outer class";
        return Some(finding(problem).with_fix(fix));
    }
    let mut fix = format!("add the constructor public {name}() {{}}");
    if !matches!(role, ClassRole::Key | ClassRole::Value) {
        fix += ", and pass its parameters in the job's Configuration";
    }
    Some(finding("has no constructor without arguments").with_fix(fix))
}

/// `WritableComparator` reads bytes into two keys, which it makes only if it is asked to.
fn check_comparator(
    classes: &UserClasses,
    roles: &JobRoles,
    ancestry: &Ancestry,
) -> Option<Finding> {
    if ancestry.declares("compare", "([BII[BII)I") {
        return None;
    }
    let class = ancestry.0.first()?;
    let constructor = MethodCode::read(classes, &class.method("<init>", "()V")?.id)?;
    let calls = constructor.calls();
    let to_super = calls.iter().find(|call| &*call.target.name == "<init>")?;
    let makes_no_keys = matches!(&*to_super.target.descriptor, "()V" | "(Ljava/lang/Class;)V");
    if &*to_super.target.class != COMPARATOR || !makes_no_keys {
        return None;
    }
    let key = simple_name(
        roles
            .named(ClassRole::Key)
            .first()
            .unwrap_or(&"LongWritable"),
    );
    let summary = format!(
        "the comparator {} has no keys to read the shuffle's bytes into",
        place_of_class(class)
    );
    let place = place_in(classes, &constructor.id, to_super.offset);
    let fix = format!(
        "give it the constructor public {}() {{ super({key}.class, true); }}",
        simple_name(&class.name)
    );
    let mut finding = Finding::new(Rule::CannotConstruct, summary).with_fix(fix);
    finding.cause =
        "a WritableComparator makes its keys only if its constructor passes true".into();
    Some(finding.with([format!("{place} does not ask for them")]))
}
