//! The sets that have a name: `\p{…}`, and `\d` with its relatives.

use super::set::Set;
use super::syntax::{Flags, Parsed, lacking};

pub const VERTICAL_SPACE: &str = r"\n-\r\x85\u2028\u2029";
const HORIZONTAL_SPACE: &str = r"\x20\t\xA0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000";
const ANY_CASE: &str = r"\p{Lowercase}\p{Uppercase}\p{Lt}";
const CATEGORIES: &str = "L LC Lu Ll Lt Lm Lo M Mn Me Mc N Nd Nl No Z Zs Zl Zp Cc Cf Co P Pd Ps Pe Pc Po Pi Pf S Sm Sc Sk So";

/// Members that properties gained or lost after Unicode 13, which Java 17 follows.
const CHANGES: [Change; 6] = [
    Change {
        property: r"\p{Alphabetic}",
        undo: r"--[\u0363-\u036f\u0c04\u0f82\u0f83\u1dd3-\u1de6\x{11080}\x{11081}]",
    },
    Change {
        property: r"\p{Lowercase}",
        undo: r"--[\u10fc\uab69]",
    },
    Change {
        property: r"\p{gc=Mc}",
        undo: r"--[\u1734\x{1171e}]",
    },
    Change {
        property: r"\p{gc=Mn}",
        undo: r"\u1734\x{1171e}",
    },
    Change {
        property: r"\p{sc=han}",
        undo: r"--[\x{16fe2}\x{16fe3}]",
    },
    Change {
        property: r"\p{sc=common}",
        undo: r"\x{16fe2}\x{16fe3}",
    },
];

/// A property, and what follows it in brackets to give its earlier members.
struct Change {
    property: &'static str,
    undo: &'static str,
}

/// The set of `\d`, `\w`, `\s`, `\h` or `\v`, or of the same in capitals.
pub fn shorthand(letter: char, flags: Flags) -> Option<Set> {
    let set = match letter.to_ascii_lowercase() {
        'd' if flags.unicode_classes => unicode(r"\d"),
        'w' if flags.unicode_classes => unicode(r"\w"),
        's' if flags.unicode_classes => unicode(r"\s"),
        'd' => Set::of("0-9"),
        'w' => Set::of("a-zA-Z0-9_"),
        's' => Set::of(r"\x20\t-\r"),
        'h' => Set::of(HORIZONTAL_SPACE),
        'v' => Set::of(VERTICAL_SPACE),
        _ => return None,
    };
    Some(if letter.is_ascii_uppercase() {
        set.negated()
    } else {
        set
    })
}

/// The set of `\p{name}`.
pub fn property(name: &str, flags: Flags) -> Parsed<Set> {
    let any_case = flags.ignore_case;
    let found = if let Some((key, value)) = name.split_once('=') {
        match key.to_ascii_lowercase().as_str() {
            "sc" | "script" => script(value),
            "gc" | "general_category" => plain(value, any_case),
            "blk" | "block" => return lacking("a Unicode block"),
            _ => None,
        }
    } else if let Some(bare) = name.strip_prefix("Is") {
        binary(bare, any_case)
            .or_else(|| plain(bare, any_case))
            .or_else(|| script(bare))
    } else if flags.unicode_classes {
        unicode_posix(name, any_case).or_else(|| plain(name, any_case))
    } else {
        plain(name, any_case)
    };
    match found {
        Some(set) => Ok(set),
        None if name.starts_with("In") || name.starts_with("java") => {
            lacking(&format!("\\p{{{}}}", name.escape_debug()))
        }
        None => Err(format!(
            "names the unknown property {}; scripts are written \\p{{IsGreek}}",
            name.escape_debug()
        )),
    }
}

/// A set of Unicode properties, as Java 17 has them.
pub fn unicode(members: &str) -> Set {
    Set::of(&as_in_java(members)).known()
}

fn as_in_java(members: &str) -> String {
    let mut members = members.to_owned();
    for Change { property, undo } in CHANGES {
        members = members.replace(property, &format!("[{property}{undo}]"));
    }
    members
}

fn script(name: &str) -> Option<Set> {
    if !name
        .chars()
        .all(|character| character.is_ascii_alphabetic() || character == '_')
    {
        return None;
    }
    let name = name.to_ascii_lowercase();
    let name = match name.as_str() {
        "unknown" | "zzzz" => return Some(unicode(r"\P{Cn}--\p{Co}").negated()),
        "hani" => "han",
        "zyyy" => "common",
        other => other,
    };
    Some(Set::parse(&as_in_java(&format!(r"\p{{sc={name}}}")))?.known())
}

/// A name that needs no prefix.
fn plain(name: &str, any_case: bool) -> Option<Set> {
    category(name, any_case)
        .or_else(|| ascii_posix(name, any_case))
        .or_else(|| java_method(name, any_case))
}

fn category(name: &str, any_case: bool) -> Option<Set> {
    let mut set = match name {
        "Lu" | "Ll" | "Lt" if any_case => unicode(r"\p{LC}"),
        "LD" => unicode(r"\p{L}\d"),
        "C" => unicode(r"\p{L}\p{M}\p{N}\p{P}\p{S}\p{Z}").negated(),
        "Cn" => unicode(r"\P{Cn}").negated(),
        "Cs" => unicode("a&&b"),
        "all" => unicode(r"a&&b").negated(),
        _ if CATEGORIES.split(' ').any(|category| category == name) => {
            unicode(&format!(r"\p{{gc={name}}}"))
        }
        _ => return None,
    };
    set.halves = matches!(name, "C" | "Cs" | "all");
    Some(set)
}

fn ascii_posix(name: &str, any_case: bool) -> Option<Set> {
    Some(match name {
        "L1" => Set::of(r"\x00-\xff"),
        "Lower" | "Upper" if any_case => Set::of("[:alpha:]"),
        "ASCII" | "Alnum" | "Alpha" | "Blank" | "Cntrl" | "Digit" | "Graph" | "Lower" | "Print"
        | "Punct" | "Space" | "Upper" | "XDigit" => {
            Set::of(&format!("[:{}:]", name.to_ascii_lowercase()))
        }
        _ => return None,
    })
}

fn unicode_posix(name: &str, any_case: bool) -> Option<Set> {
    Some(unicode(match name.to_ascii_lowercase().as_str() {
        "lower" | "upper" if any_case => ANY_CASE,
        "lower" => r"\p{Lowercase}",
        "upper" => r"\p{Uppercase}",
        "alpha" => r"\p{Alphabetic}",
        "alnum" => r"\p{Alphabetic}\d",
        "digit" => r"\d",
        "xdigit" => r"\d\p{Hex_Digit}",
        "space" => r"\s",
        "blank" => r"\p{Zs}\t",
        "punct" => r"\p{P}",
        "cntrl" => r"\p{Cc}",
        "graph" => r"^\p{Z}\p{Cc}\p{Cn}",
        "print" => r"^\p{Zl}\p{Zp}\p{Cc}\p{Cn}",
        _ => return None,
    }))
}

/// A name that follows `Is`, in any case.
fn binary(name: &str, any_case: bool) -> Option<Set> {
    Some(unicode(match name.to_ascii_lowercase().as_str() {
        "lowercase" | "uppercase" | "titlecase" if any_case => ANY_CASE,
        "lowercase" => r"\p{Lowercase}",
        "uppercase" => r"\p{Uppercase}",
        "titlecase" => r"\p{Lt}",
        "alphabetic" => r"\p{Alphabetic}",
        "letter" => r"\p{L}",
        "ideographic" => r"\p{Ideographic}",
        "control" => r"\p{Cc}",
        "punctuation" => r"\p{P}",
        "word" => r"\w",
        "whitespace" | "white_space" => r"\s",
        "hexdigit" | "hex_digit" => r"\d\p{Hex_Digit}",
        "joincontrol" | "join_control" => r"\p{Join_Control}",
        "noncharactercodepoint" | "noncharacter_code_point" => r"\p{Noncharacter_Code_Point}",
        "assigned" => return category("Cn", any_case).map(Set::negated),
        _ => return unicode_posix(name, any_case),
    }))
}

/// A name that stands for a method of `Character`.
fn java_method(name: &str, any_case: bool) -> Option<Set> {
    match name.strip_prefix("java")? {
        same @ ("LowerCase" | "UpperCase" | "TitleCase" | "Alphabetic" | "Ideographic"
        | "Letter" | "Digit") => binary(same, any_case),
        "Defined" => binary("Assigned", any_case),
        "LetterOrDigit" => category("LD", any_case),
        "SpaceChar" => category("Z", any_case),
        "ISOControl" => category("Cc", any_case),
        "Whitespace" => Some(unicode(r"\t-\r\x1c-\x1f[\p{Z}--[\xA0\u2007\u202f]]")),
        _ => None,
    }
}
