//! Names classes, methods and lines as a Java programmer writes them.

use super::class_file::{ClassFile, Member};
use super::descriptor::split_descriptor;
use super::user_classes::UserClasses;
use crate::base::text::show;

/// `Join$Reduce.reduce (Join.java:41)`, for the instruction at this offset of the method's code.
pub fn place_in(classes: &UserClasses, method: &Member, offset: i64) -> String {
    let name = format!("{}.{}", method.class, method.name);
    match source_line(classes, method, offset) {
        Some(line) => show(format!("{name} ({line})")),
        None => show(name),
    }
}

fn source_line(classes: &UserClasses, method: &Member, offset: i64) -> Option<String> {
    let class = classes.class(&method.class)?;
    let file = class.source_file.as_ref()?;
    let declared = class.method(&method.name, &method.descriptor)?;
    Some(match declared.lines.range(..=offset).next_back() {
        Some((_, line)) => format!("{file}:{line}"),
        None => file.to_string(),
    })
}

/// `Join$Reduce (Join.java)`.
pub fn place_of_class(class: &ClassFile) -> String {
    match &class.source_file {
        Some(file) => show(format!("{} ({file})", class.name)),
        None => show(&*class.name),
    }
}

/// `Reduce` for `a.Join$Reduce`.
pub fn simple_name(class: &str) -> String {
    show(class.rsplit(['.', '/', '$']).next().unwrap_or(class))
}

/// `reduce(Text, Iterator, Context)`.
pub fn written_signature(method: &Member) -> String {
    let (parameters, _) = split_descriptor(&method.descriptor).unwrap_or_default();
    let types: Vec<String> = parameters.into_iter().map(written_type).collect();
    format!("{}({})", show(&*method.name), types.join(", "))
}

fn written_type(descriptor: &str) -> String {
    let element = descriptor.trim_start_matches('[');
    let name = match element {
        "B" => "byte",
        "C" => "char",
        "D" => "double",
        "F" => "float",
        "I" => "int",
        "J" => "long",
        "S" => "short",
        "Z" => "boolean",
        _ => element
            .strip_prefix('L')
            .unwrap_or(element)
            .trim_end_matches(';'),
    };
    simple_name(name) + &"[]".repeat(descriptor.len() - element.len())
}
