//! The `${name}` references in a setting's value.

use std::env;
use std::ops::Range;

use crate::hadoop::storage::user_name;

/// Where the leftmost `${name}` with no space or `$` inside stands, with its braces.
pub fn find_reference(value: &str) -> Option<Range<usize>> {
    for (start, opening) in value.match_indices("${") {
        let name_start = start + opening.len();
        let name_end = name_start + value[name_start..].find(['}', '$', ' '])?;
        if name_end > name_start && value[name_end..].starts_with('}') {
            return Some(start..name_end + 1);
        }
    }
    None
}

/// What the environment or Java would give for a name. That outranks a setting of the same name.
pub fn outside_value(name: &str) -> Option<String> {
    match name.strip_prefix("env.") {
        Some(variable) => environment_value(variable),
        None => java_property(name),
    }
}

/// Reads `NAME`, `NAME-fallback` (if it is unset) or `NAME:-fallback` (if it is unset or empty).
fn environment_value(reference: &str) -> Option<String> {
    let Some((name, fallback)) = reference.split_once('-') else {
        return env::var(reference).ok();
    };
    match env::var(name.trim_end_matches(':')) {
        Ok(value) if !(value.is_empty() && name.ends_with(':')) => Some(value),
        _ => Some(fallback.to_owned()),
    }
}

/// The system properties of Java's that settings commonly refer to.
fn java_property(name: &str) -> Option<String> {
    match name {
        "user.name" => Some(user_name()),
        "user.home" => env::var("HOME").ok(),
        "user.dir" => env::current_dir()
            .ok()
            .map(|folder| folder.display().to_string()),
        "java.io.tmpdir" => Some(env::temp_dir().display().to_string()),
        "file.separator" => Some("/".to_owned()),
        "line.separator" => Some("\n".to_owned()),
        _ => None,
    }
}
