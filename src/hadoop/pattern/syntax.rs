//! What all parts of the parser share: the inline flags, and the form of an error.

use super::set::CaseFolding;

/// An error is the rest of a sentence that starts with the pattern.
pub type Parsed<T> = Result<T, String>;

/// The inline flags that are on.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub ignore_case: bool,
    pub unicode_classes: bool,
    pub unicode_case: bool,
    pub multiline: bool,
    pub dot_all: bool,
    pub unix_lines: bool,
    pub comments: bool,
}

impl Flags {
    pub fn folding(self) -> CaseFolding {
        if !self.ignore_case {
            CaseFolding::None
        } else if self.unicode_case {
            CaseFolding::Unicode
        } else {
            CaseFolding::Ascii
        }
    }
}

/// The error for a construct that Java has and `mr` lacks.
pub fn lacking<T>(construct: &str) -> Parsed<T> {
    Err(format!(
        "uses {construct}, which mr cannot carry over from Java"
    ))
}
