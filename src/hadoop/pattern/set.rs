//! Sets of characters, and Java's rules for upper and lower case.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use super::text::Symbol;

/// The characters that Java 17 knows. Later ones have no properties and no other case.
static KNOWN: LazyLock<Set> = LazyLock::new(|| Set::of(r"\p{Age=13.0}"));

/// Every character that has another case.
static CASED: LazyLock<Vec<Cased>> = LazyLock::new(|| {
    let mut cased = Vec::new();
    for range in Set::of(r"\p{Changes_When_Casemapped}").ranges() {
        for character in range.start()..=range.end() {
            cased.push(Cased {
                character,
                upper: upper(character),
                folded: fold(character),
            });
        }
    }
    cased
});

/// Which letters match their other case.
#[derive(Clone, Copy, PartialEq)]
pub enum CaseFolding {
    None,
    Ascii,
    Unicode,
}

/// A character with its other forms.
struct Cased {
    character: char,
    upper: char,
    folded: char,
}

/// What one position of a pattern accepts.
#[derive(Clone)]
pub struct Set {
    characters: ClassUnicode,
    /// Whether it accepts half of a surrogate pair.
    pub halves: bool,
    /// Whether Java tests it on whole characters, and not on UTF-16 units.
    pub wide: bool,
}

impl Set {
    /// The set with these members, in the syntax of the `regex` crate.
    pub fn parse(members: &str) -> Option<Self> {
        let characters = match regex_syntax::parse(&format!("[{members}]"))
            .ok()?
            .into_kind()
        {
            HirKind::Class(Class::Unicode(class)) => class,
            HirKind::Literal(literal) => {
                let only = bstr::decode_utf8(&literal.0).0?;
                ClassUnicode::new([ClassUnicodeRange::new(only, only)])
            }
            _ => ClassUnicode::empty(),
        };
        Some(Self {
            characters,
            halves: false,
            wide: false,
        })
    }

    /// The same, for members that are written in this crate.
    pub fn of(members: &str) -> Self {
        Self::parse(members).expect("a built-in set is well formed")
    }

    /// The members that Java 17 knows.
    pub fn known(mut self) -> Self {
        self.characters.intersect(&KNOWN.characters);
        self.wide = true;
        self
    }

    /// `low-high` in brackets.
    pub fn range(low: char, high: char, folding: CaseFolding) -> Self {
        let range = low..=high;
        let mut members = vec![ClassUnicodeRange::new(low, high)];
        let mut add = |character| members.push(ClassUnicodeRange::new(character, character));
        match folding {
            CaseFolding::None => {}
            CaseFolding::Ascii => {
                for letter in ('a'..='z').chain('A'..='Z') {
                    if range.contains(&letter.to_ascii_uppercase())
                        || range.contains(&letter.to_ascii_lowercase())
                    {
                        add(letter);
                    }
                }
            }
            CaseFolding::Unicode => {
                for cased in CASED.iter() {
                    if range.contains(&cased.upper) || range.contains(&cased.folded) {
                        add(cased.character);
                    }
                }
            }
        }
        let halves = low <= '\u{d7ff}' && high >= '\u{e000}';
        let wide = halves || high > '\u{ffff}' || folding != CaseFolding::None;
        Self {
            characters: ClassUnicode::new(members),
            halves,
            wide,
        }
    }

    /// A character that stands alone.
    pub fn single(character: char, folding: CaseFolding) -> Self {
        if folding != CaseFolding::Unicode {
            return Self {
                wide: character > '\u{ffff}',
                ..Self::range(character, character, folding)
            };
        }
        if upper(character) == fold(character) {
            return Self::single(character, CaseFolding::None);
        }
        Self {
            wide: true,
            ..Self::in_word(character, folding)
        }
    }

    /// A character in a run of plain characters. Only there does `ß` match its capital.
    pub fn in_word(character: char, folding: CaseFolding) -> Self {
        if folding != CaseFolding::Unicode {
            return Self::single(character, folding);
        }
        let folded = fold(character);
        let mut set = Self::single(folded, CaseFolding::None);
        for cased in CASED.iter().filter(|cased| cased.folded == folded) {
            set.characters
                .push(ClassUnicodeRange::new(cased.character, cased.character));
        }
        set
    }

    pub fn union(mut self, other: &Self) -> Self {
        self.characters.union(&other.characters);
        self.halves |= other.halves;
        self.wide |= other.wide;
        self
    }

    pub fn intersection(mut self, other: &Self) -> Self {
        self.characters.intersect(&other.characters);
        self.halves &= other.halves;
        self.wide |= other.wide;
        self
    }

    pub fn negated(self) -> Self {
        let mut characters = ClassUnicode::new([ClassUnicodeRange::new('\0', char::MAX)]);
        characters.difference(&self.characters);
        Self {
            characters,
            halves: !self.halves,
            wide: true,
        }
    }

    pub fn ranges(&self) -> &[ClassUnicodeRange] {
        self.characters.ranges()
    }

    #[inline]
    pub fn contains(&self, symbol: Symbol) -> bool {
        match symbol {
            Symbol::Character(character) => {
                let ranges = self.ranges();
                let index = ranges.partition_point(|range| range.end() < character);
                ranges
                    .get(index)
                    .is_some_and(|range| range.start() <= character)
            }
            Symbol::Half(_) => self.halves,
            Symbol::Invalid => false,
        }
    }
}

/// The form that a character shares with its other cases.
pub fn fold(character: char) -> char {
    let upper = upper(character);
    if_known(upper, upper.to_lowercase().next().unwrap_or(upper))
}

/// `Character.toUpperCase`, which never gives several characters.
fn upper(character: char) -> char {
    let mut capitals = character.to_uppercase();
    if capitals.len() == 1 {
        return if_known(character, capitals.next().unwrap_or(character));
    }
    // Among the rest, only Greek letters with a iota below have a capital of one character.
    let distance = match character {
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => 8,
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => 9,
        _ => 0,
    };
    char::from_u32(u32::from(character) + distance).unwrap_or(character)
}

fn if_known(character: char, other_case: char) -> char {
    let known = KNOWN.contains(Symbol::Character(character))
        && KNOWN.contains(Symbol::Character(other_case));
    if known { other_case } else { character }
}
