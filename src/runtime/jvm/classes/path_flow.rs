//! Follows paths and file systems through one method, to see which are used together.
//!
//! It knows a value only if every way to an instruction agrees on it, and it goes through a loop
//! once. So what it reports happens whenever the instruction is first reached.

use std::collections::{BTreeMap, BTreeSet};

use super::bytecode::{Operation, PlacedOperation};
use super::class_file::Member;
use super::descriptor::{slots_of, split_descriptor};
use super::reached_code::MethodCode;

const FILE_SYSTEM: &str = "org.apache.hadoop.fs.FileSystem";
const PATH: &str = "org.apache.hadoop.fs.Path";
const TAKES_ARGUMENTS: &str = "([Ljava/lang/String;)";

/// The methods of a `FileSystem` that ask HDFS about their first argument.
const PATH_METHODS: &str = "open create append createNewFile exists isFile isDirectory mkdirs \
    delete rename listStatus listFiles getFileStatus getContentSummary";

/// What is known of a value.
#[derive(Clone, Copy, Default, PartialEq)]
enum KnownValue {
    #[default]
    Nothing,
    /// The object made at this offset, before its constructor has run.
    Unmade(i64),
    EmptyBuilder,
    /// A text, a URI or a path that starts with `file:`.
    LocalName,
    /// An array of those.
    LocalNames,
    /// What `FileSystem.get(conf)` has returned at this offset.
    DefaultFiles(i64),
}

/// What is known at one instruction.
#[derive(Clone, Default)]
struct PathFrame {
    stack: Vec<KnownValue>,
    locals: BTreeMap<u16, KnownValue>,
    /// The file systems that have been closed, by the offsets that got them.
    closed: BTreeSet<i64>,
}

/// The offsets of the calls that HDFS would refuse.
#[derive(Default)]
pub struct RefusedCalls {
    pub with_local_path: Vec<i64>,
    pub after_close: Vec<i64>,
}

/// `are_arguments_local` says that the program's arguments are `file:` paths.
pub fn refused_calls(method: &MethodCode, are_arguments_local: bool) -> RefusedCalls {
    let mut walk = PathWalk::default();
    if are_arguments_local && method.id.descriptor.starts_with(TAKES_ARGUMENTS) {
        // A Tool's run has itself in the first variable.
        match &*method.id.name {
            "main" => walk.frame.locals.insert(0, KnownValue::LocalNames),
            "run" => walk.frame.locals.insert(1, KnownValue::LocalNames),
            _ => None,
        };
    }
    for placed in &method.operations {
        walk.arrive_at(placed.offset);
        walk.step(placed);
    }
    walk.refused
}

/// A walk through one method's code.
#[derive(Default)]
struct PathWalk {
    frame: PathFrame,
    /// Whether the last instruction never goes on to the next.
    has_left: bool,
    at_targets: BTreeMap<i64, Vec<PathFrame>>,
    refused: RefusedCalls,
}

impl PathWalk {
    fn arrive_at(&mut self, offset: i64) {
        let mut arriving = self.at_targets.remove(&offset).unwrap_or_default();
        if self.has_left {
            // Nothing is known in an exception's handler, which no jump leads to.
            self.frame = arriving.pop().unwrap_or_default();
            self.has_left = false;
        }
        for other in &arriving {
            self.frame.keep_shared(other);
        }
    }

    fn step(&mut self, placed: &PlacedOperation) {
        let frame = &mut self.frame;
        match &placed.operation {
            Operation::Plain { pops, pushes } => frame.replace(*pops, *pushes),
            Operation::LoadLocal(local) => {
                let value = frame.locals.get(local).copied().unwrap_or_default();
                frame.stack.push(value);
            }
            Operation::StoreLocal(local) => {
                let value = frame.pop(1);
                frame.locals.insert(*local, value);
            }
            Operation::Duplicate { count: 1, under: 0 } => {
                let value = frame.pop(1);
                frame.stack.extend([value, value]);
            }
            Operation::Duplicate { count, under } => {
                frame.replace(count + under, 2 * count + under)
            }
            Operation::Swap => frame.replace(2, 2),
            Operation::Discard => frame.replace(1, 0),
            Operation::LoadElement => {
                let is_local = frame.pop(2) == KnownValue::LocalNames;
                frame.push_name(is_local);
            }
            Operation::StoreElement { slots } => frame.replace(slots + 2, 0),
            Operation::GetStatic(field) => frame.replace(0, slots_of(&field.descriptor)),
            Operation::PutStatic(field) => frame.replace(slots_of(&field.descriptor), 0),
            Operation::GetField(field) => frame.replace(1, slots_of(&field.descriptor)),
            Operation::PutField(field) => frame.replace(1 + slots_of(&field.descriptor), 0),
            Operation::Call {
                method,
                has_receiver,
            } => self.call(method, *has_receiver, placed.offset),
            Operation::CallSite { site, recipe, .. } => frame.join_strings(site, recipe.as_deref()),
            Operation::New(_) => frame.stack.push(KnownValue::Unmade(placed.offset)),
            Operation::ClassLiteral(_) => frame.replace(0, 1),
            Operation::StringLiteral(text) => frame.push_name(text.starts_with("file:")),
            Operation::Cast(_) => {}
            Operation::Branch {
                pops,
                distances,
                falls_through,
            } => {
                frame.replace(*pops, 0);
                for distance in distances {
                    let target = placed.offset + i64::from(*distance);
                    self.at_targets
                        .entry(target)
                        .or_default()
                        .push(frame.clone());
                }
                self.has_left = !falls_through;
            }
            Operation::Leave { .. } => self.has_left = true,
        }
    }

    fn call(&mut self, method: &Member, has_receiver: bool, offset: i64) {
        let (parameters, result) = split_descriptor(&method.descriptor).unwrap_or_default();
        let first = self.frame.pop_arguments(&parameters);
        let receiver = self.frame.pop(usize::from(has_receiver));
        if let KnownValue::DefaultFiles(origin) = receiver {
            self.use_default_files(origin, &method.name, first, offset);
        }
        let is_local = |value| value == KnownValue::LocalName;
        let value = match (&*method.class, &*method.name) {
            (FILE_SYSTEM, "get") if parameters.len() == 1 => KnownValue::DefaultFiles(offset),
            ("java.io.File", "toURI") | ("java.nio.file.Path", "toUri") => KnownValue::LocalName,
            (PATH | "java.net.URI", "<init>" | "create") if is_local(first) => first,
            ("java.lang.StringBuilder", "<init>") if parameters.is_empty() => {
                KnownValue::EmptyBuilder
            }
            ("java.lang.StringBuilder", "append") if receiver == KnownValue::EmptyBuilder => first,
            (_, "append" | "toString" | "toUri" | "suffix") if is_local(receiver) => receiver,
            _ => KnownValue::Nothing,
        };
        if let KnownValue::Unmade(_) = receiver {
            self.frame.become_made(receiver, value);
        }
        self.frame.stack.extend(vec![value; slots_of(result)]);
    }

    fn use_default_files(&mut self, origin: i64, method: &str, first: KnownValue, offset: i64) {
        if method == "close" {
            self.frame.closed.insert(origin);
        }
        if !PATH_METHODS.split(' ').any(|name| name == method) {
            return;
        }
        if first == KnownValue::LocalName {
            self.refused.with_local_path.push(offset);
        } else if self.frame.closed.contains(&origin) {
            self.refused.after_close.push(offset);
        }
    }
}

impl PathFrame {
    /// Returns the lowest of the slots.
    fn pop(&mut self, slots: usize) -> KnownValue {
        let start = self.stack.len().saturating_sub(slots);
        self.stack.drain(start..).next().unwrap_or_default()
    }

    /// Returns the first.
    fn pop_arguments(&mut self, parameters: &[&str]) -> KnownValue {
        self.pop(parameters.iter().map(|parameter| slots_of(parameter)).sum())
    }

    fn replace(&mut self, pops: usize, pushes: usize) {
        self.pop(pops);
        self.stack.extend(vec![KnownValue::Nothing; pushes]);
    }

    fn push_name(&mut self, is_local: bool) {
        self.stack.push(match is_local {
            true => KnownValue::LocalName,
            false => KnownValue::Nothing,
        });
    }

    /// In the recipe of a `+` on strings, the byte 1 stands for the next operand.
    fn join_strings(&mut self, site: &Member, recipe: Option<&str>) {
        let (parameters, _) = split_descriptor(&site.descriptor).unwrap_or_default();
        let is_first_local = self.pop_arguments(&parameters) == KnownValue::LocalName;
        let recipe = recipe.unwrap_or_default();
        self.push_name(
            recipe.starts_with("file:") || (recipe.starts_with('\u{1}') && is_first_local),
        );
    }

    fn become_made(&mut self, unmade: KnownValue, made: KnownValue) {
        for value in &mut self.stack {
            if *value == unmade {
                *value = made;
            }
        }
    }

    /// Forgets what does not hold on another way to the same instruction.
    fn keep_shared(&mut self, other: &Self) {
        for (mine, theirs) in self.stack.iter_mut().rev().zip(other.stack.iter().rev()) {
            if mine != theirs {
                *mine = KnownValue::Nothing;
            }
        }
        self.locals
            .retain(|local, value| other.locals.get(local) == Some(value));
        self.closed.retain(|origin| other.closed.contains(origin));
    }
}
