//! Follows calls from a party's first methods to all the user's code that it can run.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::bytecode::{Operation, PlacedOperation, decode};
use super::class_file::Member;
use super::effect::{Effect, FieldUse};
use super::flow::field_uses;
use super::scope::OwnCode;

const TOOL_RUN_DESCRIPTOR: &str = "([Ljava/lang/String;)I";
/// Methods of input and output formats that run while a job is submitted.
const SUBMISSION_METHODS: [&str; 3] = ["getSplits", "listStatus", "checkOutputSpecs"];

/// Who runs a piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Party {
    Driver,
    Map,
    Reduce,
    /// The tasks of the driver's other jobs, which local mode runs among the same classes.
    OtherJob,
}

/// A use of a static field, and where it is.
pub struct ReachedUse {
    pub party: Party,
    pub method: Member,
    pub in_static_method: bool,
    pub usage: FieldUse,
}

/// A method to read.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct ReachedMethod {
    id: Member,
    /// The class whose static initializer it runs for, if any.
    initializing: Option<Arc<str>>,
}

/// The code that one party reaches.
pub struct CallWalk<'a> {
    own: &'a OwnCode<'a>,
    party: Party,
    seen: BTreeSet<ReachedMethod>,
    waiting: Vec<ReachedMethod>,
    pub classes: BTreeSet<Arc<str>>,
    /// The classes that the code names as `X.class`.
    pub literals: BTreeSet<Arc<str>>,
    pub malformed: BTreeSet<Arc<str>>,
    pub uses: Vec<ReachedUse>,
}

impl<'a> CallWalk<'a> {
    pub fn new(own: &'a OwnCode<'a>, party: Party) -> Self {
        CallWalk {
            own,
            party,
            seen: BTreeSet::new(),
            waiting: Vec::new(),
            classes: BTreeSet::new(),
            literals: BTreeSet::new(),
            malformed: BTreeSet::new(),
            uses: Vec::new(),
        }
    }

    /// Starts from `main` and `Tool.run`.
    pub fn add_program(&mut self, class: &str) {
        self.load(class);
        self.add_methods(class, |id, _| &*id.name == "main" || is_tool_run(id));
    }

    /// Starts from what the submission of a job calls in this class.
    pub fn add_submission(&mut self, class: &str) {
        self.add_methods(class, |id, _| SUBMISSION_METHODS.contains(&&*id.name));
    }

    /// Starts from a class whose objects Hadoop makes.
    pub fn add_task_class(&mut self, class: &str) {
        self.add_object(class);
        self.add_methods(class, |id, _| &*id.name == "<init>");
    }

    /// Any code, a library's too, may call the methods of an object once it exists.
    fn add_object(&mut self, class: &str) {
        self.load(class);
        let is_driver = self.party == Party::Driver;
        self.add_methods(class, |id, is_static| {
            let is_for_driver = is_tool_run(id) || SUBMISSION_METHODS.contains(&&*id.name);
            !is_static && &*id.name != "<init>" && (is_driver || !is_for_driver)
        });
    }

    fn add_methods(&mut self, class: &str, wanted: impl Fn(&Member, bool) -> bool) {
        for class in self.own.lineage(class) {
            for method in &class.methods {
                if wanted(&method.id, method.is_static()) {
                    self.add(&method.id, None);
                }
            }
        }
    }

    fn add(&mut self, id: &Member, initializing: Option<&Arc<str>>) {
        let method = ReachedMethod {
            id: id.clone(),
            initializing: initializing.cloned(),
        };
        if self.seen.insert(method.clone()) {
            self.waiting.push(method);
        }
    }

    fn load(&mut self, name: &str) {
        let mut names = vec![Arc::<str>::from(name)];
        while let Some(name) = names.pop() {
            if !self.own.owns(&name) || !self.classes.insert(name.clone()) {
                continue;
            }
            let Some(class) = self.own.classes.class(&name) else {
                self.malformed.insert(name);
                continue;
            };
            if let Some(initializer) = class.method("<clinit>", "()V") {
                self.add(&initializer.id, Some(&name));
            }
            names.extend(class.supertypes.iter().cloned());
        }
    }

    /// Reads every method that is reached from the starts.
    pub fn finish(&mut self) {
        while let Some(method) = self.waiting.pop() {
            if self.read(&method).is_none() {
                self.malformed.insert(method.id.class);
            }
        }
    }

    /// The methods that were reached.
    pub fn methods(&self) -> BTreeSet<&Member> {
        self.seen.iter().map(|method| &method.id).collect()
    }

    fn read(&mut self, method: &ReachedMethod) -> Option<()> {
        let class = self.own.classes.class(&method.id.class)?;
        let declared = class.method(&method.id.name, &method.id.descriptor)?;
        let code = decode(&class, &declared.code)?;
        for placed in &code {
            self.follow(&placed.operation, method.initializing.as_ref());
        }
        self.follow_class_names(&code);
        // The callers of an accessor are taken to read its field themselves.
        if !self.touches_statics(&code) || self.own.field_behind(&method.id).is_some() {
            return Some(());
        }
        for mut usage in field_uses(self.own, &method.id, &code)? {
            // An initializer changes nothing, but it may read what another class was given.
            if let Some(initialized) = &method.initializing {
                if usage.field.class == *initialized {
                    continue;
                }
                usage.effect = Effect::Read;
                usage.assigns = false;
            }
            self.uses.push(ReachedUse {
                party: self.party,
                method: method.id.clone(),
                in_static_method: declared.is_static(),
                usage,
            });
        }
        Some(())
    }

    /// A method that looks classes up by name is taken to mean those that its strings name.
    fn follow_class_names(&mut self, code: &[PlacedOperation]) {
        let looks_up = code.iter().any(|placed| match &placed.operation {
            Operation::Call { method, .. } => {
                matches!(&*method.name, "forName" | "loadClass" | "getClassByName")
            }
            _ => false,
        });
        if !looks_up {
            return;
        }
        for placed in code {
            if let Operation::StringLiteral(text) = &placed.operation {
                self.follow_literal(text);
            }
        }
    }

    fn touches_statics(&self, code: &[PlacedOperation]) -> bool {
        code.iter().any(|placed| match &placed.operation {
            Operation::GetStatic(field) | Operation::PutStatic(field) => {
                self.own.owns(&field.class)
            }
            Operation::Call { method, .. } => method.name.starts_with("access$"),
            _ => false,
        })
    }

    fn follow(&mut self, operation: &Operation, initializing: Option<&Arc<str>>) {
        match operation {
            Operation::GetStatic(field) | Operation::PutStatic(field) => self.load(&field.class),
            Operation::Call { method, .. } => self.call(method, initializing),
            Operation::New(class) => self.add_object(class),
            Operation::Cast(class) => self.load(class),
            Operation::CallSite { targets, .. } => {
                for target in targets {
                    if &*target.name == "<init>" {
                        self.add_object(&target.class);
                    }
                    // A lambda that an initializer makes may run at any later time.
                    self.call(target, None);
                }
            }
            // In an initializer, a literal is nearly always the name of a logger.
            Operation::ClassLiteral(class) if initializing.is_none() => self.follow_literal(class),
            _ => {}
        }
    }

    fn call(&mut self, named: &Member, initializing: Option<&Arc<str>>) {
        self.load(&named.class);
        if let Some(method) = self.own.method(named) {
            self.add(&method, initializing);
        }
    }

    /// A driver may start the class as a program, and a task may make one by reflection.
    fn follow_literal(&mut self, class: &Arc<str>) {
        if !self.own.owns(class) || !self.literals.insert(class.clone()) {
            return;
        }
        if self.party == Party::Driver {
            self.add_program(class);
        } else {
            self.add_task_class(class);
        }
    }
}

fn is_tool_run(method: &Member) -> bool {
    &*method.name == "run" && &*method.descriptor == TOOL_RUN_DESCRIPTOR
}
