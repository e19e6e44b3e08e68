//! Types as the JVM writes them, such as `(ILjava/lang/String;)V`.

/// Splits a method's descriptor into its parameters' types and its result's type.
pub fn split_descriptor(descriptor: &str) -> Option<(Vec<&str>, &str)> {
    let (mut rest, result) = descriptor.strip_prefix('(')?.split_once(')')?;
    let mut parameters = Vec::new();
    while !rest.is_empty() {
        let start = rest.find(|letter| letter != '[')?;
        let last = if rest[start..].starts_with('L') {
            rest.find(';')?
        } else {
            start
        };
        let (parameter, after) = rest.split_at_checked(last + 1)?;
        parameters.push(parameter);
        rest = after;
    }
    Some((parameters, result))
}

/// How many slots of the operand stack a value of this type takes.
pub fn slots_of(descriptor: &str) -> usize {
    match descriptor {
        "V" => 0,
        "J" | "D" => 2,
        _ => 1,
    }
}
