//! Hands a pattern to the `regex` crate, where that finds what Java finds.

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::set::Set;
use super::tree::{Anchor, Greed, MAX_COUNT, Node, Repeats, Style};

/// A sieve treats larger counts as endless, which keeps it small.
const MAX_SIEVE_COUNT: u32 = 4;

/// A set without members.
const NOTHING: &str = "[a&&b]";

/// What a regex is written for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// Finds Java's matches in one text.
    Text,
    /// Finds them in every line of a block.
    Lines,
    /// Matches in every line of a block in which Java finds something, and perhaps in others.
    Sieve,
}

/// A pattern as regexes, and the conditions under which they are exact.
pub struct Fast {
    pub text: Regex,
    /// Absent if a match can be empty, since a block has more places for those than its lines have.
    pub lines: Option<Regex>,
    exact_groups: bool,
    has_word_borders: bool,
    has_line_anchors: bool,
}

impl Fast {
    /// `None` if the pattern needs backtracking, or its counts make it too large for `regex`.
    pub fn new(root: &Node) -> Option<Self> {
        if root.any(&needs_backtracking) {
            return None;
        }
        let is_line_anchor = |node: &Node| {
            matches!(
                node,
                Node::Anchor(
                    Anchor::LineStart { .. } | Anchor::LineEnd { .. } | Anchor::LastLineEnd { .. }
                )
            )
        };
        Some(Self {
            text: build(root, Purpose::Text)?,
            lines: if root.min_length() > 0 {
                build(root, Purpose::Lines)
            } else {
                None
            },
            exact_groups: !root.any(&keeps_stale_groups),
            has_word_borders: root
                .any(&|node| matches!(node, Node::Anchor(Anchor::WordBorder { .. }))),
            has_line_anchors: root.any(&is_line_anchor),
        })
    }

    /// Whether `lines` gives Java's answer for this group in this block.
    pub fn suits_lines(&self, block: &[u8], group: usize) -> bool {
        if group > 0 && !self.exact_groups {
            return false;
        }
        if !(self.has_word_borders || self.has_line_anchors) || block.is_ascii() {
            return true;
        }
        !self.has_word_borders
            && !["\u{85}", "\u{2028}", "\u{2029}"]
                .iter()
                .any(|end| block.contains_str(end))
    }

    /// Whether `text` gives Java's answer for this group in this text.
    pub fn suits_text(&self, text: &[u8], group: usize) -> bool {
        if self.has_line_anchors && (text.is_empty() || text.find_byteset(b"\r\n").is_some()) {
            return false;
        }
        self.suits_lines(text, group)
    }
}

/// A regex that skips the lines in which the pattern cannot match, if there is a useful one.
pub fn sieve(root: &Node) -> Option<Regex> {
    if root.min_length() > 0 {
        build(root, Purpose::Sieve)
    } else {
        None
    }
}

fn needs_backtracking(node: &Node) -> bool {
    match node {
        Node::LineBreak | Node::Reference(_) | Node::Atomic(_) | Node::Look { .. } => true,
        Node::Repeat { count, body } => {
            // Java ends a loop after a round that matched nothing; `regex` looks for a round that
            // matches more.
            let has_empty_rounds = count.style(body) != Style::Optional && body.min_length() == 0;
            has_empty_rounds || count.greed == Greed::Possessive || count.max == 0
        }
        _ => false,
    }
}

/// Whether Java may leave in a group the text of a round other than the last one that counts.
fn keeps_stale_groups(node: &Node) -> bool {
    let is_capture = |node: &Node| {
        matches!(
            node,
            Node::Group {
                number: Some(_),
                ..
            }
        )
    };
    let is_rigid_capture = |node: &Node| match node {
        Node::Repeat { count, body } => is_capture(body) && count.style(body) == Style::Rigid,
        _ => false,
    };
    let Node::Repeat { count, body } = node else {
        return false;
    };
    match count.style(body) {
        Style::Optional => false,
        Style::Rigid => body.children().iter().any(|inner| inner.any(&is_capture)),
        Style::Flexible => body.any(&is_rigid_capture),
    }
}

fn build(root: &Node, purpose: Purpose) -> Option<Regex> {
    Regex::new(&purpose.write(root)).ok()
}

impl Purpose {
    fn write(self, node: &Node) -> String {
        match node {
            Node::Set(set) => self.set(set),
            Node::Anchor(anchor) => self.anchor(*anchor).into(),
            Node::Sequence(nodes) => nodes.iter().map(|node| self.write(node)).collect(),
            Node::Alternatives(choices) => self.alternatives(choices),
            Node::Group {
                number: Some(_),
                body,
            } => format!("({})", self.write(body)),
            Node::Group { number: None, body } | Node::Atomic(body) => {
                format!("(?:{})", self.write(body))
            }
            Node::Repeat { count, body } => {
                format!("(?:{}){}", self.write(body), self.count(*count))
            }
            // Only a sieve meets the rest.
            Node::Look { .. } => String::new(),
            Node::LineBreak => r"[\v\f\x85\u2028\u2029]".into(),
            Node::Reference(_) => r"(?-u:[^\r\n])*?".into(),
        }
    }

    fn set(self, set: &Set) -> String {
        let mut members = String::new();
        for range in set.ranges() {
            members += &format!(
                r"\x{{{:x}}}-\x{{{:x}}}",
                u32::from(range.start()),
                u32::from(range.end())
            );
        }
        if members.is_empty() {
            members += NOTHING;
        }
        match self {
            Self::Text => format!("[{members}]"),
            Self::Lines | Self::Sieve => format!(r"[{members}--[\r\n]]"),
        }
    }

    fn anchor(self, anchor: Anchor) -> &'static str {
        match (self, anchor) {
            (Self::Sieve, _) => "",
            (_, Anchor::WordBorder { negated: false, .. }) => r"(?-u:\b)",
            (_, Anchor::WordBorder { negated: true, .. }) => r"(?-u:\B)",
            (Self::Text, Anchor::TextStart | Anchor::LineStart { .. }) => r"\A",
            (Self::Text, _) => r"\z",
            (Self::Lines, Anchor::TextStart | Anchor::LineStart { .. }) => "(?mR:^)",
            (Self::Lines, _) => "(?mR:$)",
        }
    }

    fn alternatives(self, choices: &[Node]) -> String {
        let mut written: Vec<String> = choices.iter().map(|choice| self.write(choice)).collect();
        // `regex` turns `x*a|x*b` into `x*(?:a|b)`, which prefers other matches. One more choice
        // prevents that.
        if choices.iter().all(Node::has_choices) {
            written.push(NOTHING.into());
        }
        written.join("|")
    }

    fn count(self, count: Repeats) -> String {
        if self == Self::Sieve && count.max > MAX_SIEVE_COUNT {
            return format!("{{{},}}", count.min.min(MAX_SIEVE_COUNT));
        }
        let lazy = if count.greed == Greed::Lazy { "?" } else { "" };
        if count.max == MAX_COUNT {
            format!("{{{},}}{lazy}", count.min)
        } else {
            format!("{{{},{}}}{lazy}", count.min, count.max)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hadoop::pattern::parse::parse;

    #[test]
    fn ordinary_patterns_search_a_block_in_one_go() {
        for java in [
            r"dfs[a-z.]+",
            r"(?i)\berror\b",
            r"^(\S+) .*$",
            r"(\d{1,3}\.){3}\d+",
            r"(GET|POST) (/\w*)?",
        ] {
            let tree = parse(java).unwrap();
            let fast = Fast::new(&tree.root).expect(java);
            assert!(
                fast.lines.is_some() && fast.suits_lines(b"some\nlines\n", tree.groups),
                "{java}"
            );
        }
    }
}
