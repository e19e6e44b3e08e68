//! Reads the syntax of `java.util.regex` into a [`Tree`].

mod brackets;
mod escape;
mod parser;

use std::ops::RangeInclusive;

use super::reach::reach;
use super::set::{CaseFolding, Set};
use super::syntax::{Parsed, lacking};
use super::tree::{Anchor, Greed, MAX_COUNT, Node, Repeats, Tree};
use parser::{Atom, PatternParser, unquote};

pub fn parse(java: &str) -> Parsed<Tree> {
    let mut parser = PatternParser {
        input: unquote(java),
        ..PatternParser::default()
    };
    parser.whole_characters = parser.has_wide_character_ahead();
    let root = parser.alternatives()?;
    if parser.peek().is_some() {
        return Err("has a ) that closes nothing".into());
    }
    Ok(Tree {
        root,
        groups: parser.groups,
        whole_characters: parser.whole_characters,
    })
}

impl PatternParser {
    fn alternatives(&mut self) -> Parsed<Node> {
        let first = self.sequence()?;
        if self.peek() != Some('|') {
            return Ok(first);
        }
        let mut choices = vec![first];
        while self.eat('|') {
            choices.push(self.sequence()?);
        }
        Ok(Node::Alternatives(choices))
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut nodes = Vec::new();
        let mut word = Vec::new();
        while !matches!(self.peek(), None | Some('|' | ')')) {
            let folding = self.flags.folding();
            let node = match self.atom()? {
                Atom::Character(character)
                    if !matches!(self.peek(), Some('*' | '+' | '?' | '{')) =>
                {
                    word.push(character);
                    continue;
                }
                Atom::Character(character) => Some(self.one_of(Set::single(character, folding))),
                Atom::Node(node) => Some(node),
                Atom::FlagChange => None,
            };
            nodes.extend(self.word(&word, folding));
            word.clear();
            if let Some(node) = node {
                nodes.push(self.repeated(node)?);
            }
        }
        nodes.extend(self.word(&word, self.flags.folding()));
        Ok(Node::Sequence(nodes))
    }

    /// The nodes for a run of plain characters.
    fn word(&mut self, word: &[char], folding: CaseFolding) -> Vec<Node> {
        if let [only] = word {
            return vec![self.one_of(Set::single(*only, folding))];
        }
        word.iter()
            .map(|character| Node::Set(Set::in_word(*character, folding)))
            .collect()
    }

    fn atom(&mut self) -> Parsed<Atom> {
        // A count with nothing before it repeats the empty text, so `a{2}{3}` means `a{2}`.
        if self.peek() == Some('{') {
            return Ok(Atom::Node(Node::Sequence(Vec::new())));
        }
        let unix = self.flags.unix_lines;
        Ok(Atom::Node(match self.next().ok_or("ends too early")? {
            '(' => return self.nested(Self::group),
            '\\' => return self.escaped_atom(),
            '[' => {
                let set = self.nested(Self::brackets)?;
                self.one_of(set)
            }
            '.' if self.flags.dot_all => Node::Set(Set::range('\0', char::MAX, CaseFolding::None)),
            '.' if unix => Node::Set(Set::of(r"\n").negated()),
            '.' => Node::Set(Set::of(r"\n\r\x85\u2028\u2029").negated()),
            '^' if self.flags.multiline => Node::Anchor(Anchor::LineStart { unix }),
            '^' => Node::Anchor(Anchor::TextStart),
            '$' if self.flags.multiline => Node::Anchor(Anchor::LineEnd { unix }),
            '$' => Node::Anchor(Anchor::LastLineEnd { unix }),
            sign @ ('*' | '+' | '?') => return Err(format!("has a {sign} with nothing to repeat")),
            character => return Ok(Atom::Character(character)),
        }))
    }

    /// The node with its quantifier, if one follows.
    fn repeated(&mut self, node: Node) -> Parsed<Node> {
        let limits = match self.next_if(|sign| "?*+{".contains(sign)) {
            None => return Ok(node),
            Some('?') => 0..=1,
            Some('*') => 0..=MAX_COUNT,
            Some('+') => 1..=MAX_COUNT,
            Some(_) => self
                .limits()
                .ok_or("has a { that is not a count; write \\{ for the character")?,
        };
        let min = *limits.start();
        let max = *limits.end();
        if min > max {
            return Err(format!(
                "has the count {{{min},{max}}}, which runs backwards"
            ));
        }
        let greed = match self.next_if(|sign| "?+".contains(sign)) {
            None => Greed::Greedy,
            Some('?') => Greed::Lazy,
            Some(_) => Greed::Possessive,
        };
        Ok(Node::Repeat {
            count: Repeats { min, max, greed },
            body: Box::new(node),
        })
    }

    /// The lower and upper count that follow a `{`.
    fn limits(&mut self) -> Option<RangeInclusive<u32>> {
        if !self.peek_raw(0)?.is_ascii_digit() {
            return None;
        }
        let min = self.number(10, usize::MAX)?;
        let max = if !self.eat(',') {
            min
        } else if self.peek() == Some('}') {
            MAX_COUNT
        } else {
            self.number(10, usize::MAX)?
        };
        if self.eat('}') { Some(min..=max) } else { None }
    }

    /// What follows a `(`.
    fn group(&mut self) -> Parsed<Atom> {
        let outer = self.flags;
        let node = if !self.eat('?') {
            self.capturing_group()?
        } else if self.eat_raw('=') {
            Node::Look {
                behind: None,
                negated: false,
                body: self.body()?,
            }
        } else if self.eat_raw('!') {
            Node::Look {
                behind: None,
                negated: true,
                body: self.body()?,
            }
        } else if self.eat_raw('>') {
            Node::Atomic(self.body()?)
        } else if self.eat_raw('<') {
            self.look_behind_or_named_group()?
        } else {
            self.read_flags()?;
            match self.next() {
                Some(')') => return Ok(Atom::FlagChange),
                Some(':') => Node::Group {
                    number: None,
                    body: self.body()?,
                },
                _ => return Err("has an unknown flag after (?".into()),
            }
        };
        self.flags = outer;
        Ok(Atom::Node(node))
    }

    /// The inside of a group, and its `)`.
    fn body(&mut self) -> Parsed<Box<Node>> {
        let body = self.alternatives()?;
        if !self.eat(')') {
            return Err("has a ( that is never closed".into());
        }
        Ok(Box::new(body))
    }

    fn capturing_group(&mut self) -> Parsed<Node> {
        self.groups += 1;
        let number = Some(self.groups);
        Ok(Node::Group {
            number,
            body: self.body()?,
        })
    }

    fn look_behind_or_named_group(&mut self) -> Parsed<Node> {
        if let Some(sign) = self.next_if(|sign| "=!".contains(sign)) {
            let whole_characters = self.has_wide_character_ahead();
            let body = self.body()?;
            return Ok(Node::Look {
                behind: Some(reach(&body, whole_characters)?),
                negated: sign == '!',
                body,
            });
        }
        let name = self.group_name()?;
        if self.names.contains_key(&name) {
            return Err(format!("has two groups named {name}"));
        }
        self.names.insert(name, self.groups + 1);
        self.capturing_group()
    }

    fn read_flags(&mut self) -> Parsed<()> {
        let mut on = true;
        while let Some(letter) =
            self.next_if(|letter| "iuUmsdxc".contains(letter) || (on && letter == '-'))
        {
            match letter {
                '-' => on = false,
                'i' => self.flags.ignore_case = on,
                'u' => self.flags.unicode_case = on,
                'U' => {
                    self.flags.unicode_classes = on;
                    self.flags.unicode_case = on;
                }
                'm' => self.flags.multiline = on,
                's' => self.flags.dot_all = on,
                'd' => self.flags.unix_lines = on,
                'x' => self.flags.comments = on,
                _ if on => return lacking("the flag (?c)"),
                _ => {}
            }
        }
        Ok(())
    }
}
