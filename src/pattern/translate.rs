//! Rewrites a `java.util.regex` pattern so that Rust's engines match the same text.
//!
//! Flags are applied here and never passed on, since most mean something else in Rust.

use std::fmt::Write;

const TERMINATORS: &str = r"\n\r\x{85}\x{2028}\x{2029}";
const HORIZONTAL: &str = r"\x20\t\xA0\x{1680}\x{180e}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}";
const VERTICAL: &str = r"\n-\r\x{85}\x{2028}\x{2029}";
const MOST_DEPTH: usize = 60;

/// Java's name, its members, and its members under `(?U)`.
const PROPERTIES: [(&str, &str, &str); 21] = [
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("ASCII", r"\x00-\x7f", r"\x00-\x7f"),
    ("Alpha", "a-zA-Z", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\d"),
    ("Alnum", "a-zA-Z0-9", r"\p{Alphabetic}\d"),
    ("Punct", "[:punct:]", r"\p{P}"),
    ("Graph", "[:graph:]", r"[^\s\p{Cc}\p{Cn}]"),
    ("Print", "[:print:]", r"[^\p{Cc}\p{Cn}\x{2028}\x{2029}]"),
    ("Blank", r"\x20\t", r"\p{Zs}\t"),
    ("Cntrl", "[:cntrl:]", r"\p{Cc}"),
    ("XDigit", "0-9a-fA-F", r"\d\p{Hex_Digit}"),
    ("Space", r"\x20\t-\r", r"\s"),
    ("javaLowerCase", r"\p{Lowercase}", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}", r"\p{Uppercase}"),
    ("javaLetter", r"\p{L}", r"\p{L}"),
    ("javaDigit", r"\d", r"\d"),
    ("javaLetterOrDigit", r"\p{L}\d", r"\p{L}\d"),
    ("javaAlphabetic", r"\p{Alphabetic}", r"\p{Alphabetic}"),
    (
        "javaWhitespace",
        r"\t-\r\x1c-\x1f[\p{Z}--[\xA0\x{2007}\x{202f}]]",
        r"\t-\r\x1c-\x1f[\p{Z}--[\xA0\x{2007}\x{202f}]]",
    ),
    ("L1", r"\x00-\xff", r"\x00-\xff"),
];

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    unicode_case: bool,
    unicode_classes: bool,
    multiline: bool,
    dot_all: bool,
    unix_lines: bool,
    comments: bool,
}

pub struct Translation {
    pub pattern: String,
    /// Whether it uses look-around, back-references or possessive parts.
    pub backtracks: bool,
    /// Whether it has an anchor that Java's rarer line terminators would affect.
    pub anchored: bool,
    pub groups: usize,
}

enum Escape {
    Character(char),
    /// The inside of a set.
    Members(String),
}

type Parsed<T> = Result<T, String>;

struct Translator {
    input: std::iter::Peekable<std::vec::IntoIter<char>>,
    flags: Flags,
    by_lines: bool,
    depth: usize,
    out: Translation,
}

/// With `by_lines`, the result finds in a block of lines what Java finds in each line, provided that it does not
/// backtrack, cannot match nothing, and is not `anchored` in text with U+0085, U+2028 or U+2029.
pub fn translate(java: &str, by_lines: bool) -> Parsed<Translation> {
    let out = Translation { pattern: String::new(), backtracks: false, anchored: false, groups: 0 };
    let input = unquote(java).into_iter().peekable();
    let mut translator = Translator { input, flags: Flags::default(), by_lines, depth: 0, out };
    translator.out.pattern = translator.alternatives()?;
    if translator.input.next().is_some() { Err("has a ) that closes nothing".into()) } else { Ok(translator.out) }
}

fn hex_escape(character: char) -> String {
    format!("\\x{{{:x}}}", u32::from(character))
}

fn literal(character: char) -> String {
    if character.is_ascii_alphanumeric() { character.into() } else { hex_escape(character) }
}

/// Replaces `\Q…\E` with escapes.
fn unquote(java: &str) -> Vec<char> {
    let (mut out, mut rest) = (String::new(), java);
    while let Some((before, after)) = rest.split_once('\\') {
        out.push_str(before);
        let mut characters = after.chars();
        rest = match characters.next() {
            Some('Q') => {
                let (quoted, rest) = characters.as_str().split_once("\\E").unwrap_or((characters.as_str(), ""));
                out.extend(quoted.chars().map(hex_escape));
                rest
            }
            escaped => {
                out.extend(Some('\\').into_iter().chain(escaped));
                characters.as_str()
            }
        };
    }
    out.chars().chain(rest.chars()).collect()
}

fn lacking<T>(construct: &str) -> Parsed<T> {
    Err(format!("uses {construct}, which mr cannot carry over from Java"))
}

impl Translator {
    fn eat(&mut self, wanted: char) -> bool {
        self.input.next_if_eq(&wanted).is_some()
    }

    fn peek(&mut self) -> Option<char> {
        while self.flags.comments {
            if self.eat('#') {
                while self.input.next_if(|character| !matches!(character, '\n' | '\r')).is_some() {}
            } else if self.input.next_if(|character| matches!(character, ' ' | '\t'..='\r')).is_none() {
                break;
            }
        }
        self.input.peek().copied()
    }

    fn until(&mut self, end: char) -> Parsed<String> {
        let text = std::iter::from_fn(|| self.input.next_if(|character| *character != end)).collect();
        if self.eat(end) { Ok(text) } else { Err(format!("lacks a closing {end}")) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        let parsed =
            if self.depth > MOST_DEPTH { Err(format!("nests past the limit of {MOST_DEPTH}")) } else { parse(self) };
        self.depth -= 1;
        parsed
    }

    fn backtracking(&mut self, pattern: impl Into<String>) -> String {
        self.out.backtracks = true;
        pattern.into()
    }

    fn alternatives(&mut self) -> Parsed<String> {
        let mut pattern = String::new();
        while let Some(character) = self.peek().filter(|character| *character != ')') {
            self.input.next();
            if character == '|' {
                pattern.push('|');
            } else {
                let atom = self.atom(character)?;
                pattern += &self.repeated(atom)?;
            }
        }
        Ok(pattern)
    }

    fn repeated(&mut self, atom: String) -> Parsed<String> {
        let Some(first @ ('*' | '+' | '?' | '{')) = self.peek() else { return Ok(atom) };
        self.input.next();
        let mut times = String::from(first);
        if first == '{' {
            let counts = self.until('}')?;
            let (least, most) = counts.split_once(',').unwrap_or((&counts, ""));
            if least.parse::<u32>().is_err() || !most.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err("has a { that is not a count; write \\{ for the character".into());
            }
            times = format!("{{{counts}}}");
        }
        Ok(if self.eat('+') {
            self.backtracking(format!("(?>(?:{atom}){times})"))
        } else {
            format!("(?:{atom}){times}{}", if self.eat('?') { "?" } else { "" })
        })
    }

    fn atom(&mut self, first: char) -> Parsed<String> {
        let Flags { multiline, dot_all, unix_lines, .. } = self.flags;
        let terminators = if unix_lines { r"\n" } else { TERMINATORS };
        self.out.anchored |= first == '$' || first == '^' && multiline;
        Ok(match first {
            '(' => self.nested(Self::group)?,
            '[' => {
                let members = self.nested(Self::set)?;
                self.one_of(&members)
            }
            '.' => self.one_of(&if dot_all { r"\s\S".into() } else { format!("[^{terminators}]") }),
            '^' if self.by_lines => "(?mR:^)".into(),
            '$' if self.by_lines => "(?mR:$)".into(),
            '^' if multiline => self.backtracking(format!(r"(?:\A|(?<=[{terminators}])(?!(?<=\r)\n))(?!\z)")),
            '^' => r"\A".into(),
            '$' if multiline => self.backtracking(format!(r"(?:\z|(?=[{terminators}])(?!(?<=\r)\n))")),
            '$' => self.end_of_text(),
            '*' | '+' | '?' | '{' => return Err(format!("has a {first} with nothing to repeat")),
            '\\' => self.escaped_atom()?,
            character => self.character(character),
        })
    }

    fn end_of_text(&mut self) -> String {
        let general = format!(r"(?=(?:\r\n|(?<!\r)\n|[{TERMINATORS}&&[^\n]])?\z)");
        self.backtracking(if self.flags.unix_lines { r"(?=\n?\z)" } else { &general })
    }

    fn character(&mut self, character: char) -> String {
        if self.flags.ignore_case || matches!(character, '\n' | '\r') {
            return self.one_of(&self.range(character, character));
        }
        literal(character)
    }

    fn one_of(&self, members: &str) -> String {
        let set = if self.by_lines { format!(r"[[{members}]&&[^\r\n]]") } else { format!("[{members}]") };
        if self.flags.ignore_case && self.flags.unicode_case { format!("(?i:{set})") } else { set }
    }

    /// A range, with the other case of the ASCII letters in it where case is ignored.
    fn range(&self, low: char, high: char) -> String {
        let mut members = format!("{}-{}", literal(low), literal(high));
        for (first, last) in [('a', 'z'), ('A', 'Z')].into_iter().filter(|_| self.flags.ignore_case) {
            if low.max(first) <= high.min(last) {
                let [from, to] = [low.max(first), high.min(last)].map(|letter| char::from(letter as u8 ^ 0x20));
                let _ = write!(members, "{from}-{to}");
            }
        }
        members
    }

    fn group(&mut self) -> Parsed<String> {
        let outer = self.flags;
        let opening = if !self.eat('?') {
            self.out.groups += 1;
            "(".into()
        } else if let Some(kind) = self.input.next_if(|kind| matches!(kind, '=' | '!' | '>')) {
            self.backtracking(format!("(?{kind}"))
        } else if !self.eat('<') {
            self.read_flags();
            if self.eat(')') {
                return Ok(String::new());
            }
            self.eat(':').then(|| "(?:".into()).ok_or("has an unknown flag after (?")?
        } else if let Some(kind) = self.input.next_if(|kind| matches!(kind, '=' | '!')) {
            self.backtracking(format!("(?<{kind}"))
        } else {
            self.out.groups += 1;
            format!("(?<{}>", self.until('>')?)
        };
        let inside = self.alternatives()?;
        self.flags = outer;
        if self.eat(')') { Ok(format!("{opening}{inside})")) } else { Err("has a ( that is never closed".into()) }
    }

    fn read_flags(&mut self) {
        let mut on = true;
        while let Some(letter) = self.input.next_if(|letter| "-iuUmsdx".contains(*letter)) {
            let flags = &mut self.flags;
            match letter {
                '-' => on = false,
                'i' => flags.ignore_case = on,
                'u' => flags.unicode_case = on,
                'U' => (flags.unicode_classes, flags.unicode_case) = (on, on),
                'm' => flags.multiline = on,
                's' => flags.dot_all = on,
                'd' => flags.unix_lines = on,
                _ => flags.comments = on,
            }
        }
    }

    fn escaped_atom(&mut self) -> Parsed<String> {
        let Some(letter) = self.input.next_if(|letter| "AzZbBRGXk123456789".contains(*letter)) else {
            return Ok(match self.escape()? {
                Escape::Character(character) => self.character(character),
                Escape::Members(members) => self.one_of(&members),
            });
        };
        self.out.anchored |= letter == 'Z';
        let reference = match letter {
            'A' => return Ok(if self.by_lines { "(?mR:^)" } else { r"\A" }.into()),
            'z' | 'Z' if self.by_lines => return Ok("(?mR:$)".into()),
            'Z' => return Ok(self.end_of_text()),
            'b' if self.input.peek() == Some(&'{') => return lacking(r"\b{g}"),
            'z' | 'b' | 'B' => return Ok(format!("\\{letter}")),
            'R' => return Ok(self.backtracking(format!(r"(?:\r\n|[{VERTICAL}])"))),
            'G' | 'X' => return lacking(&format!("\\{letter}")),
            'k' if self.eat('<') => self.until('>')?,
            'k' => return Err(r"has a \k without <name>".into()),
            _ => {
                // Further digits count only while they name a group that exists.
                let (mut number, groups) = (letter as usize - '0' as usize, self.out.groups);
                let longer = |number: usize, digit: char| digit.to_digit(10).map(|digit| 10 * number + digit as usize);
                while let Some(digit) = self.input.next_if(|digit| longer(number, *digit).is_some_and(|n| n <= groups))
                {
                    number = longer(number, digit).unwrap_or(number);
                }
                number.to_string()
            }
        };
        Ok(self.backtracking(format!("(?{}:\\k<{reference}>)", if self.flags.ignore_case { "i" } else { "" })))
    }

    fn digits(&mut self, radix: u32, most: usize) -> String {
        std::iter::from_fn(|| self.input.next_if(|digit| digit.is_digit(radix))).take(most).collect()
    }

    fn hex(&mut self, length: usize) -> Option<u32> {
        let digits = self.digits(16, length);
        u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == length)
    }

    /// An escape that may also stand inside a set.
    fn escape(&mut self) -> Parsed<Escape> {
        let letter = self.input.next().ok_or("ends in a backslash")?;
        let members = match (letter.to_ascii_lowercase(), self.flags.unicode_classes) {
            (class @ ('d' | 'w' | 's'), true) => Some(format!("\\{class}")),
            ('d', _) => Some("0-9".into()),
            ('w', _) => Some("a-zA-Z0-9_".into()),
            ('s', _) => Some(r"\x20\t-\r".into()),
            ('h', _) => Some(HORIZONTAL.into()),
            ('v', _) => Some(VERTICAL.into()),
            ('p', _) => Some(self.property()?),
            _ => None,
        };
        if let Some(members) = members {
            return Ok(Escape::Members(format!("[{}{members}]", if letter.is_ascii_uppercase() { "^" } else { "" })));
        }
        let code = match letter {
            't' => Some(9),
            'n' => Some(10),
            'f' => Some(12),
            'r' => Some(13),
            'a' => Some(7),
            'e' => Some(27),
            'c' => self.input.next().map(|control| u32::from(control) ^ 64),
            '0' => {
                let most = if self.input.peek().is_some_and(|digit| *digit <= '3') { 3 } else { 2 };
                u32::from_str_radix(&self.digits(8, most), 8).ok()
            }
            'x' if self.eat('{') => u32::from_str_radix(&self.until('}')?, 16).ok(),
            'x' => self.hex(2),
            'u' => match self.hex(4) {
                Some(high @ 0xd800..0xdc00) if self.eat('\\') && self.eat('u') => {
                    self.hex(4).map(|low| 0x10000 + ((high & 0x3ff) << 10 | low & 0x3ff))
                }
                Some(0xd800..0xe000) => return lacking("half of a surrogate pair"),
                unit => unit,
            },
            'N' => return lacking(r"\N{name}"),
            _ => Some(letter.into()).filter(|_| !letter.is_ascii_alphanumeric()),
        };
        code.and_then(char::from_u32).map(Escape::Character).ok_or(format!("has a bad escape at \\{letter}"))
    }

    fn property(&mut self) -> Parsed<String> {
        let name = if self.eat('{') { self.until('}')? } else { self.input.next().into_iter().collect() };
        let (bare, is_unicode) =
            name.strip_prefix("Is").map_or((&*name, self.flags.unicode_classes), |bare| (bare, true));
        let cased = matches!(bare, "Lower" | "Upper" | "Lu" | "Ll" | "Lt" | "Lowercase" | "Uppercase");
        match PROPERTIES.iter().find(|row| row.0 == bare) {
            Some(_) if cased && self.flags.ignore_case && !is_unicode => Ok("a-zA-Z".into()),
            _ if cased && self.flags.ignore_case => Ok(r"\p{LC}".into()),
            Some((_, ascii, unicode)) => Ok((*if is_unicode { unicode } else { ascii }).into()),
            None if ["In", "blk=", "block=", "java"].iter().any(|start| name.starts_with(start)) => {
                lacking(&format!("\\p{{{name}}}"))
            }
            None if bare.len() <= 2 || bare != name || name.contains('=') => Ok(format!("\\p{{{bare}}}")),
            None => Err(format!("names the unknown property {name}; scripts are written \\p{{Is{name}}}")),
        }
    }

    /// What follows a `[`, as one member of a set.
    fn set(&mut self) -> Parsed<String> {
        let negation = if self.eat('^') { "^" } else { "" };
        let mut members = String::new();
        loop {
            self.peek();
            let low = match self.input.next().ok_or("has a [ that is never closed")? {
                ']' if !members.is_empty() => return Ok(format!("[{negation}{}]", members.trim_matches('&'))),
                '[' => Escape::Members(self.nested(Self::set)?),
                '&' if self.eat('&') => Escape::Members("&&".into()),
                '\\' => self.escape()?,
                character => Escape::Character(character),
            };
            members += &match low {
                Escape::Members(more) => more,
                Escape::Character(low) if !self.eat('-') => self.range(low, low),
                Escape::Character(low) => match self.input.next_if(|next| !matches!(next, ']' | '[')) {
                    None => self.range(low, low) + &literal('-'),
                    Some(next) => match if next == '\\' { self.escape()? } else { Escape::Character(next) } {
                        Escape::Character(high) if low <= high => self.range(low, high),
                        _ => return Err(format!("has a bad range after {low}-")),
                    },
                },
            };
        }
    }
}
