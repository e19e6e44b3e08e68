//! Follows a path through imports and re-exports to the file that defines its item.
//!
//! It knows names and not types. So a method call is no use of the file with the method's `impl`.

use std::collections::{BTreeMap, BTreeSet};

use syn::Item;

use crate::module::{Module, Segments, is_test_code};

/// For each file, the other files that it uses.
pub type Uses = BTreeMap<String, BTreeSet<String>>;

/// Gives the text of a file under `src`, if there is such a file.
type ReadFile<'a> = &'a dyn Fn(&str) -> Option<String>;

/// The modules of a crate, by their paths. The root's path is empty.
pub struct Crate {
    pub modules: BTreeMap<Segments, Module>,
}

/// What a path leads to.
#[derive(Debug, PartialEq)]
pub enum Target {
    Module(Segments),
    /// An item of this crate, with the file that defines it.
    Item {
        file: String,
    },
    /// Something of another crate, or a local name, with its full path.
    Outside(Segments),
}

/// A module and a function may share a name, so a search says which it prefers.
#[derive(Clone, Copy, PartialEq)]
enum Prefer {
    Module,
    Item,
}

/// A name that is being looked for in a module.
#[derive(PartialEq)]
struct Question {
    module: Segments,
    name: String,
}

fn child_path(parent: &[String], name: &str) -> Segments {
    let mut path = parent.to_vec();
    path.push(name.to_owned());
    path
}

fn parse(file: &str, text: &str) -> Vec<Item> {
    match syn::parse_file(text) {
        Ok(parsed) => parsed.items,
        Err(error) => panic!("{file} is not valid Rust: {error}"),
    }
}

impl Crate {
    /// Reads `lib.rs` and every module that it leads to.
    pub fn load(read: ReadFile) -> Self {
        let mut loaded = Self {
            modules: BTreeMap::new(),
        };
        let root = read("lib.rs").expect("the crate has a lib.rs");
        loaded.add(Segments::new(), "lib.rs", &parse("lib.rs", &root), read);
        loaded
    }

    fn add(&mut self, path: Segments, file: &str, items: &[Item], read: ReadFile) {
        for item in items {
            let Item::Mod(child) = item else { continue };
            if is_test_code(&child.attrs) {
                continue;
            }
            let child_path = child_path(&path, &child.ident.to_string());
            match &child.content {
                Some((_, items)) => self.add(child_path, file, items, read),
                None => self.add_file(child_path, read),
            }
        }
        self.modules.insert(path, Module::read(file, items));
    }

    fn add_file(&mut self, path: Segments, read: ReadFile) {
        let stem = path.join("/");
        for file in [format!("{stem}.rs"), format!("{stem}/mod.rs")] {
            if let Some(text) = read(&file) {
                return self.add(path, &file, &parse(&file, &text), read);
            }
        }
        panic!("the module {stem} has no file");
    }

    /// What `path` means when it is written in `module`.
    pub fn resolve(&self, module: &[String], path: &[String]) -> Target {
        self.follow(module, path, Prefer::Item, &mut Vec::new())
    }

    /// The top folders that `path` names on its way, wherever its item is defined.
    pub fn folders_named(&self, module: &[String], path: &[String]) -> BTreeSet<String> {
        let mut folders = BTreeSet::new();
        for length in 1..path.len() {
            let target = self.follow(module, &path[..length], Prefer::Module, &mut Vec::new());
            if let Target::Module(passed) = target
                && let Some(folder) = passed.first()
            {
                folders.insert(folder.clone());
            }
        }
        folders
    }

    pub fn uses(&self) -> Uses {
        let mut uses = Uses::new();
        for (path, module) in &self.modules {
            let used = uses.entry(module.file.clone()).or_default();
            for mention in &module.mentions {
                if let Target::Item { file } = self.resolve(path, mention)
                    && file != module.file
                {
                    used.insert(file);
                }
            }
        }
        uses
    }

    /// `open` holds the searches that are under way, because globs can lead in a circle.
    fn follow(
        &self,
        module: &[String],
        path: &[String],
        prefer: Prefer,
        open: &mut Vec<Question>,
    ) -> Target {
        let mut current = module.to_vec();
        for (index, name) in path.iter().enumerate() {
            let rest = &path[index + 1..];
            let prefer = if rest.is_empty() {
                prefer
            } else {
                Prefer::Module
            };
            match self.look_up(&current, name, prefer, open) {
                Some(Target::Module(next)) => current = next,
                Some(Target::Outside(start)) => return Target::Outside([&start, rest].concat()),
                Some(item) => return item,
                None if index == 0 => return Target::Outside(path.to_vec()),
                // The crate compiles, so a macro in that module must define the name.
                None => return self.item_in(&current),
            }
        }
        Target::Module(current)
    }

    fn item_in(&self, module: &[String]) -> Target {
        let file = self.modules[module].file.clone();
        Target::Item { file }
    }

    fn look_up(
        &self,
        module: &[String],
        name: &str,
        prefer: Prefer,
        open: &mut Vec<Question>,
    ) -> Option<Target> {
        match name {
            "crate" => return Some(Target::Module(Segments::new())),
            "self" => return Some(Target::Module(module.to_vec())),
            "super" => return Some(Target::Module(module[..module.len() - 1].to_vec())),
            _ => {}
        }
        let source = &self.modules[module];
        let is_child = source.children.iter().any(|child| child == name);
        if is_child && prefer == Prefer::Module {
            return Some(Target::Module(child_path(module, name)));
        }
        let mut candidates = self.imported(module, name, prefer, open);
        if source.items.contains(name) {
            candidates.insert(0, self.item_in(module));
        }
        if is_child {
            candidates.push(Target::Module(child_path(module, name)));
        }
        let preferred = candidates
            .iter()
            .position(|target| matches!(target, Target::Module(_)) == (prefer == Prefer::Module));
        candidates.into_iter().nth(preferred.unwrap_or(0))
    }

    /// All that the module's imports, and then its globs, offer under this name.
    fn imported(
        &self,
        module: &[String],
        name: &str,
        prefer: Prefer,
        open: &mut Vec<Question>,
    ) -> Vec<Target> {
        let question = Question {
            module: module.to_vec(),
            name: name.to_owned(),
        };
        if open.contains(&question) {
            return Vec::new();
        }
        open.push(question);
        let source = &self.modules[module];
        let mut targets = Vec::new();
        for import in &source.imports {
            if import.name == name {
                targets.push(self.follow(module, &import.path, prefer, open));
            }
        }
        for glob in &source.globs {
            if let Target::Module(other) = self.follow(module, glob, Prefer::Module, open)
                && let Some(target) = self.look_up(&other, name, prefer, open)
            {
                targets.push(target);
            }
        }
        open.pop();
        targets
    }
}
