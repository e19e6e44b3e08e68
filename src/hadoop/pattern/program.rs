//! A pattern as instructions for the backtracking matcher.

use super::property::VERTICAL_SPACE;
use super::set::Set;
use super::tree::{Anchor, Greed, MAX_COUNT, Node, Reach, Reference, Repeats, Style, Tree};

/// The index of an instruction.
pub type Label = usize;

/// One step of a match. A `body` is a small program of its own: it ends in `Done`, and only its
/// first match counts.
pub enum Instruction {
    Done,
    One {
        set: Set,
        next: Label,
    },
    /// A greedy or possessive quantifier on one character.
    Run {
        set: Set,
        count: Repeats,
        next: Label,
    },
    Anchor {
        anchor: Anchor,
        next: Label,
    },
    Reference {
        reference: Reference,
        next: Label,
    },
    Either {
        first: Label,
        second: Label,
    },
    /// Notes in a register where a group starts.
    Open {
        register: usize,
        next: Label,
    },
    Close {
        register: usize,
        group: usize,
        next: Label,
    },
    Atomic {
        body: Label,
        next: Label,
    },
    Look {
        behind: Option<Reach>,
        negated: bool,
        body: Label,
        next: Label,
    },
    Rigid(RigidLoop),
    EnterLoop(FlexibleLoop),
    EndRound(FlexibleLoop),
}

/// A quantifier in the style [`Style::Rigid`].
#[derive(Clone, Copy)]
pub struct RigidLoop {
    pub count: Repeats,
    /// The group that each round sets.
    pub group: Option<usize>,
    pub body: Label,
    pub next: Label,
}

/// A quantifier in the style [`Style::Flexible`].
#[derive(Clone, Copy)]
pub struct FlexibleLoop {
    pub count: Repeats,
    /// The register that counts the rounds.
    pub rounds: usize,
    /// The register that holds the start of this round.
    pub round_start: usize,
    /// Whether a round that failed at a position is bound to fail there again.
    pub remembers_failures: bool,
    /// The start of a round, which leads to `EndRound`.
    pub round: Label,
    pub next: Label,
}

/// A compiled pattern.
pub struct Compiled {
    pub instructions: Vec<Instruction>,
    pub start: Label,
    /// Group `n` lies between the positions in registers `2n` and `2n + 1`. Scratch registers
    /// follow the groups.
    pub registers: usize,
    pub groups: usize,
    pub whole_characters: bool,
}

/// Every program and every body ends here.
const DONE: Label = 0;

/// Compiles from right to left, so that each instruction knows the one that follows it.
struct Compiler {
    instructions: Vec<Instruction>,
    registers: usize,
    /// Whether the position alone decides if the rest of the match succeeds.
    context_free: bool,
}

impl Compiled {
    pub fn new(tree: &Tree) -> Self {
        let mut compiler = Compiler {
            instructions: vec![Instruction::Done],
            registers: 2 * (tree.groups + 1),
            context_free: !tree.root.any(&|node| matches!(node, Node::Reference(_))),
        };
        let start = compiler.compile(&tree.root, DONE);
        Self {
            instructions: compiler.instructions,
            start,
            registers: compiler.registers,
            groups: tree.groups,
            whole_characters: tree.whole_characters,
        }
    }
}

impl Compiler {
    fn add(&mut self, instruction: Instruction) -> Label {
        self.instructions.push(instruction);
        self.instructions.len() - 1
    }

    fn new_register(&mut self) -> usize {
        self.registers += 1;
        self.registers - 1
    }

    /// Returns the start of instructions that match `node` and then go on to `next`.
    fn compile(&mut self, node: &Node, next: Label) -> Label {
        match node {
            Node::Set(set) => self.add(Instruction::One {
                set: set.clone(),
                next,
            }),
            Node::LineBreak => self.line_break(next),
            Node::Anchor(anchor) => self.add(Instruction::Anchor {
                anchor: *anchor,
                next,
            }),
            Node::Reference(reference) => self.add(Instruction::Reference {
                reference: *reference,
                next,
            }),
            Node::Sequence(nodes) => self.sequence(nodes, next),
            Node::Alternatives(choices) => self.alternatives(choices, next),
            Node::Group { number: None, body } => self.compile(body, next),
            Node::Group {
                number: Some(group),
                body,
            } => self.capture(*group, body, next),
            Node::Atomic(body) => {
                let body = self.compile(body, DONE);
                self.add(Instruction::Atomic { body, next })
            }
            Node::Look {
                behind,
                negated,
                body,
            } => {
                let body = if behind.is_some() {
                    self.compile_in_context(body, DONE)
                } else {
                    self.compile(body, DONE)
                };
                self.add(Instruction::Look {
                    behind: *behind,
                    negated: *negated,
                    body,
                    next,
                })
            }
            Node::Repeat { count, body } => self.repeat(*count, body, next),
        }
    }

    /// Each instruction names the one after it, so the last node is compiled first.
    fn sequence(&mut self, nodes: &[Node], mut next: Label) -> Label {
        for node in nodes.iter().rev() {
            next = self.compile(node, next);
        }
        next
    }

    fn alternatives(&mut self, choices: &[Node], next: Label) -> Label {
        let mut starts = Vec::new();
        for choice in choices {
            starts.push(self.compile(choice, next));
        }
        let mut second = starts.pop().unwrap_or(next);
        while let Some(first) = starts.pop() {
            second = self.add(Instruction::Either { first, second });
        }
        second
    }

    fn capture(&mut self, group: usize, body: &Node, next: Label) -> Label {
        let register = self.new_register();
        let close = self.add(Instruction::Close {
            register,
            group,
            next,
        });
        let inside = self.compile(body, close);
        self.add(Instruction::Open {
            register,
            next: inside,
        })
    }

    /// For the inside of a loop or a look-behind, where success depends on more than the position.
    fn compile_in_context(&mut self, node: &Node, next: Label) -> Label {
        let outer = std::mem::replace(&mut self.context_free, false);
        let start = self.compile(node, next);
        self.context_free = outer;
        start
    }

    fn line_break(&mut self, next: Label) -> Label {
        let line_feed = self.add(Instruction::One {
            set: Set::of(r"\n"),
            next,
        });
        let first = self.add(Instruction::One {
            set: Set::of(r"\r"),
            next: line_feed,
        });
        let second = self.add(Instruction::One {
            set: Set::of(VERTICAL_SPACE),
            next,
        });
        self.add(Instruction::Either { first, second })
    }

    fn repeat(&mut self, count: Repeats, body: &Node, next: Label) -> Label {
        if let Node::Set(set) = body
            && count.greed != Greed::Lazy
        {
            return self.add(Instruction::Run {
                set: set.clone(),
                count,
                next,
            });
        }
        if count.greed == Greed::Possessive {
            let body = self.compile_in_context(body, DONE);
            return self.add(Instruction::Rigid(RigidLoop {
                count,
                group: None,
                body,
                next,
            }));
        }
        match count.style(body) {
            Style::Optional => self.optional(count.greed, body, next),
            Style::Rigid => self.rigid_loop(count, body, next),
            Style::Flexible => self.flexible_loop(count, body, next),
        }
    }

    fn optional(&mut self, greed: Greed, body: &Node, next: Label) -> Label {
        let taken = if matches!(body, Node::Group { .. }) {
            self.compile_in_context(body, next)
        } else {
            let body = self.compile(body, DONE);
            self.add(Instruction::Atomic { body, next })
        };
        if greed == Greed::Lazy {
            self.add(Instruction::Either {
                first: next,
                second: taken,
            })
        } else {
            self.add(Instruction::Either {
                first: taken,
                second: next,
            })
        }
    }

    fn rigid_loop(&mut self, count: Repeats, body: &Node, next: Label) -> Label {
        let rigid = match body {
            Node::Group { number, body } => RigidLoop {
                count,
                group: *number,
                body: self.compile_in_context(body, DONE),
                next,
            },
            _ => RigidLoop {
                count,
                group: None,
                body: self.compile(body, DONE),
                next,
            },
        };
        self.add(Instruction::Rigid(rigid))
    }

    fn flexible_loop(&mut self, count: Repeats, body: &Node, next: Label) -> Label {
        // The end of a round and its start point at each other, so the end is filled in afterwards.
        let end = self.add(Instruction::Done);
        let flexible = FlexibleLoop {
            count,
            rounds: self.new_register(),
            round_start: self.new_register(),
            remembers_failures: self.context_free
                && count.greed == Greed::Greedy
                && count.max == MAX_COUNT,
            round: self.compile_in_context(body, end),
            next,
        };
        self.instructions[end] = Instruction::EndRound(flexible);
        self.add(Instruction::EnterLoop(flexible))
    }
}
