//! Reads the type arguments that a class gives to Hadoop's `Mapper` or `Reducer`.

use std::collections::HashMap;

use super::user_classes::UserClasses;

/// Damaged classes may extend each other in a circle.
const MAX_DEPTH: usize = 16;
const TASK_TYPES: [&str; 4] = [
    "org.apache.hadoop.mapreduce.Mapper",
    "org.apache.hadoop.mapreduce.Reducer",
    "org.apache.hadoop.mapred.Mapper",
    "org.apache.hadoop.mapred.Reducer",
];

/// The classes of a record's two halves. One that the code leaves open is `None`.
#[derive(Clone, Default)]
pub struct PairTypes {
    pub key: Option<String>,
    pub value: Option<String>,
}

/// What a mapper or a reducer takes and writes.
#[derive(Default)]
pub struct TaskTypes {
    pub input: PairTypes,
    pub output: PairTypes,
}

/// `kind` is `Mapper` or `Reducer`, since a class of the old API can be both.
pub fn task_types(classes: &UserClasses, class: &str, kind: &str) -> TaskTypes {
    let found = arguments_for(classes, class, &[], kind, MAX_DEPTH).unwrap_or_default();
    let argument = |place: usize| found.get(place).cloned().flatten();
    TaskTypes {
        input: PairTypes {
            key: argument(0),
            value: argument(1),
        },
        output: PairTypes {
            key: argument(2),
            value: argument(3),
        },
    }
}

/// Climbs from a class that was `given` type arguments to Hadoop's type.
fn arguments_for(
    classes: &UserClasses,
    name: &str,
    given: &[Option<String>],
    kind: &str,
    depth: usize,
) -> Option<Vec<Option<String>>> {
    if TASK_TYPES.contains(&name) && name.ends_with(kind) {
        return Some(given.to_vec());
    }
    let depth = depth.checked_sub(1)?;
    let class = classes.class(name)?;
    let Some(signature) = &class.signature else {
        return arguments_for(classes, class.supertypes.first()?, &[], kind, depth);
    };
    let (parameters, supertypes) = split_parameters(signature)?;
    let bound: HashMap<&str, &Option<String>> = parameters.into_iter().zip(given).collect();
    for supertype in split_types(supertypes) {
        let inside = supertype.split_once('<').map_or("", |(_, inside)| inside);
        let mut arguments = Vec::new();
        for argument in split_types(inside) {
            arguments.push(match argument.strip_prefix('T') {
                Some(variable) => bound.get(variable).and_then(|&class| class.clone()),
                None => class_of(argument),
            });
        }
        let found = arguments_for(classes, &class_of(supertype)?, &arguments, kind, depth);
        if found.is_some() {
            return found;
        }
    }
    None
}

/// Splits `<K:Bound;V:Bound;>Supertypes;` into the parameters' names and the supertypes.
fn split_parameters(signature: &str) -> Option<(Vec<&str>, &str)> {
    let mut names = Vec::new();
    let Some(mut rest) = signature.strip_prefix('<') else {
        return Some((names, signature));
    };
    while !rest.starts_with('>') {
        let bounded = *split_types(rest).first()?;
        // A further bound of the same parameter has no name before its colon.
        let (name, _) = bounded.split_once(':')?;
        if !name.is_empty() {
            names.push(name);
        }
        rest = &rest[bounded.len() + 1..];
    }
    Some((names, &rest[1..]))
}

/// The types up to an unmatched `>`, each without its semicolon.
fn split_types(text: &str) -> Vec<&str> {
    let mut types = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (place, letter) in text.char_indices() {
        match letter {
            '<' => depth += 1,
            '>' if depth == 0 => break,
            '>' => depth -= 1,
            ';' if depth == 0 => {
                types.push(&text[start..place]);
                start = place + 1;
            }
            _ => {}
        }
    }
    types
}

fn class_of(signature: &str) -> Option<String> {
    let name = signature.strip_prefix('L')?.split('<').next()?;
    Some(name.replace('/', "."))
}
