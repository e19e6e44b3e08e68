//! A parsed pattern. Flags are already applied, so each node means one thing.

use super::set::{CaseFolding, Set};

/// The upper count of `*`, `+` and `{n,}`.
pub const MAX_COUNT: u32 = i32::MAX as u32;

/// A whole pattern.
pub struct Tree {
    pub root: Node,
    /// The number of capturing groups.
    pub groups: usize,
    /// Whether the search for a match's start skips the middle of a surrogate pair.
    pub whole_characters: bool,
}

/// A part of a pattern.
pub enum Node {
    /// One character.
    Set(Set),
    /// `\R`.
    LineBreak,
    Anchor(Anchor),
    Reference(Reference),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    /// `(…)`, or `(?:…)` if it has no number.
    Group {
        number: Option<usize>,
        body: Box<Node>,
    },
    /// `(?>…)`.
    Atomic(Box<Node>),
    /// Look-ahead, or look-behind if it has a reach.
    Look {
        behind: Option<Reach>,
        negated: bool,
        body: Box<Node>,
    },
    Repeat {
        count: Repeats,
        body: Box<Node>,
    },
}

/// A test of a position. With `unix`, only LF ends a line.
#[derive(Clone, Copy)]
pub enum Anchor {
    /// `\A`, and `^`.
    TextStart,
    /// `\z`.
    TextEnd,
    /// `\Z`, and `$`.
    LastLineEnd { unix: bool },
    /// `(?m)^`.
    LineStart { unix: bool },
    /// `(?m)$`.
    LineEnd { unix: bool },
    /// `\b` and `\B`.
    WordBorder { negated: bool, unicode: bool },
}

/// `\1` or `\k<name>`.
#[derive(Clone, Copy)]
pub struct Reference {
    pub group: usize,
    pub folding: CaseFolding,
}

/// How far back a look-behind may start.
#[derive(Clone, Copy)]
pub struct Reach {
    pub min: usize,
    pub max: usize,
    /// It matches only after this much text.
    pub min_position: usize,
    /// Whether those lengths count characters, and not UTF-16 units.
    pub whole_characters: bool,
}

/// A quantifier.
#[derive(Clone, Copy)]
pub struct Repeats {
    pub min: u32,
    pub max: u32,
    pub greed: Greed,
}

/// Which number of rounds a quantifier tries first.
#[derive(Clone, Copy, PartialEq)]
pub enum Greed {
    Greedy,
    Lazy,
    Possessive,
}

/// Java runs a quantifier in one of three ways. They differ in empty rounds, and in what groups
/// hold afterwards.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// `?`: a choice between the body and nothing.
    Optional,
    /// Each round keeps the first way in which it matched.
    Rigid,
    /// A later failure can make any round match in another way.
    Flexible,
}

impl Repeats {
    pub fn style(self, body: &Node) -> Style {
        if self.min == 0 && self.max == 1 {
            Style::Optional
        } else if self.greed != Greed::Possessive
            && matches!(body, Node::Group { .. })
            && body.has_choices()
        {
            Style::Flexible
        } else {
            Style::Rigid
        }
    }
}

impl Node {
    pub fn children(&self) -> &[Node] {
        match self {
            Self::Set(_) | Self::LineBreak | Self::Anchor(_) | Self::Reference(_) => &[],
            Self::Sequence(nodes) | Self::Alternatives(nodes) => nodes,
            Self::Group { body, .. }
            | Self::Atomic(body)
            | Self::Look { body, .. }
            | Self::Repeat { body, .. } => std::slice::from_ref(body),
        }
    }

    /// Whether this node, or any below it, passes the test.
    pub fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// Whether it has alternatives or an open count, outside look-around.
    pub fn has_choices(&self) -> bool {
        match self {
            Self::Alternatives(_) => true,
            Self::Look { .. } => false,
            Self::Repeat { count, .. } if count.min != count.max => true,
            _ => self.children().iter().any(Self::has_choices),
        }
    }

    /// The fewest characters that it can match.
    pub fn min_length(&self) -> usize {
        let lengths = self.children().iter().map(Self::min_length);
        match self {
            Self::Set(_) | Self::LineBreak => 1,
            Self::Look { .. } => 0,
            Self::Alternatives(_) => lengths.min().unwrap_or(0),
            Self::Repeat { count, body } => body.min_length().saturating_mul(count.min as usize),
            _ => lengths.fold(0, usize::saturating_add),
        }
    }
}
