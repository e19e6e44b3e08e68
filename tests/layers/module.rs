//! Reads one module's source, and notes what it defines, imports and mentions.

use std::collections::BTreeSet;

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Item, Token, UseTree, Visibility, token};

/// The segments of a path, such as `["crate", "base", "Error"]`.
pub type Segments = Vec<String>;

/// What one module's source says. Test code is left out.
#[derive(Default)]
pub struct Module {
    /// The file that holds it, relative to `src`.
    pub file: String,
    /// The names of the modules that it declares, in order.
    pub children: Vec<String>,
    /// The names of its other items.
    pub items: BTreeSet<String>,
    pub types: Vec<TypeDefinition>,
    pub imports: Vec<Import>,
    /// The paths before each `::*`.
    pub globs: Vec<Segments>,
    /// Every path in its code and in its private imports. A re-export is not among them.
    pub mentions: BTreeSet<Segments>,
    /// The names of the macros that it calls.
    pub macros: BTreeSet<String>,
    pub method_calls: Vec<MethodCall>,
    pub has_unsafe: bool,
}

/// A struct, enum, union, trait or type alias.
pub struct TypeDefinition {
    pub name: String,
    pub has_doc: bool,
}

/// A name that a `use` brings into a module.
pub struct Import {
    pub name: String,
    pub path: Segments,
}

/// A call such as `receiver.name(a, b)`.
pub struct MethodCall {
    pub name: String,
    pub arguments: usize,
}

/// Whether these attributes keep an item out of every build but the tests'.
pub fn is_test_code(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let condition = attribute.parse_args::<Ident>();
        attribute.path().is_ident("cfg") && condition.is_ok_and(|name| name == "test")
    })
}

impl Module {
    pub fn read(file: &str, items: &[Item]) -> Self {
        let mut module = Self {
            file: file.to_owned(),
            ..Self::default()
        };
        for item in items {
            module.visit_item(item);
        }
        module
    }

    fn add_item(&mut self, name: &Ident) {
        self.items.insert(name.to_string());
    }

    fn add_type(&mut self, name: &Ident, attributes: &[Attribute]) {
        self.add_item(name);
        self.types.push(TypeDefinition {
            name: name.to_string(),
            has_doc: attributes.iter().any(|each| each.path().is_ident("doc")),
        });
    }

    /// Takes a `use` apart. `path` holds the segments that lead to `tree`.
    fn add_use(&mut self, tree: &UseTree, mut path: Segments, is_reexport: bool) {
        match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_reexport);
            }
            UseTree::Group(group) => {
                for branch in &group.items {
                    self.add_use(branch, path.clone(), is_reexport);
                }
                return;
            }
            UseTree::Glob(_) => self.globs.push(path.clone()),
            UseTree::Name(leaf) => self.add_import(&mut path, &leaf.ident, None),
            UseTree::Rename(leaf) => self.add_import(&mut path, &leaf.ident, Some(&leaf.rename)),
        }
        if !is_reexport {
            self.mentions.insert(path);
        }
    }

    /// Completes `path` with its last segment, and notes the name that it gets here.
    fn add_import(&mut self, path: &mut Segments, last: &Ident, rename: Option<&Ident>) {
        if last != "self" {
            path.push(last.to_string());
        }
        let name = match rename {
            Some(rename) => rename.to_string(),
            None => path[path.len() - 1].clone(),
        };
        let path = path.clone();
        self.imports.push(Import { name, path });
    }

    /// Finds the paths among a macro's tokens, which need not be valid Rust.
    fn scan_tokens(&mut self, input: ParseStream) -> syn::Result<()> {
        while !input.is_empty() {
            let inner;
            if input.peek(token::Paren) {
                syn::parenthesized!(inner in input);
                self.scan_tokens(&inner)?;
            } else if input.peek(token::Bracket) {
                syn::bracketed!(inner in input);
                self.scan_tokens(&inner)?;
            } else if input.peek(token::Brace) {
                syn::braced!(inner in input);
                self.scan_tokens(&inner)?;
            } else if input.peek(Ident::peek_any) {
                self.scan_path(input)?;
            } else {
                input.step(|cursor| match cursor.token_tree() {
                    Some((_, rest)) => Ok(((), rest)),
                    None => Err(cursor.error("the tokens end too early")),
                })?;
            }
        }
        Ok(())
    }

    fn scan_path(&mut self, input: ParseStream) -> syn::Result<()> {
        let mut path = Segments::new();
        while input.peek(Ident::peek_any) {
            path.push(Ident::parse_any(input)?.to_string());
            if input.parse::<Option<Token![::]>>()?.is_none() {
                break;
            }
        }
        if input.peek(Token![!]) && !input.peek(Token![!=]) {
            self.macros.insert(path[path.len() - 1].clone());
        }
        self.has_unsafe |= path == ["unsafe"];
        self.mentions.insert(path);
        Ok(())
    }
}

/// The attributes of the kinds of item that are ever marked as test code.
fn attributes_of(item: &Item) -> &[Attribute] {
    match item {
        Item::Const(item) => &item.attrs,
        Item::Enum(item) => &item.attrs,
        Item::Fn(item) => &item.attrs,
        Item::Impl(item) => &item.attrs,
        Item::Macro(item) => &item.attrs,
        Item::Mod(item) => &item.attrs,
        Item::Static(item) => &item.attrs,
        Item::Struct(item) => &item.attrs,
        Item::Trait(item) => &item.attrs,
        Item::Type(item) => &item.attrs,
        Item::Use(item) => &item.attrs,
        _ => &[],
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        if is_test_code(attributes_of(item)) {
            return;
        }
        match item {
            // A child's code is read as a module of its own.
            Item::Mod(child) => return self.children.push(child.ident.to_string()),
            Item::Use(import) => {
                let is_reexport = !matches!(import.vis, Visibility::Inherited);
                return self.add_use(&import.tree, Segments::new(), is_reexport);
            }
            Item::Struct(item) => self.add_type(&item.ident, &item.attrs),
            Item::Enum(item) => self.add_type(&item.ident, &item.attrs),
            Item::Union(item) => self.add_type(&item.ident, &item.attrs),
            Item::Type(item) => self.add_type(&item.ident, &item.attrs),
            Item::Trait(item) => {
                self.add_type(&item.ident, &item.attrs);
                self.has_unsafe |= item.unsafety.is_some();
            }
            Item::Fn(item) => self.add_item(&item.sig.ident),
            Item::Const(item) => self.add_item(&item.ident),
            Item::Static(item) => self.add_item(&item.ident),
            Item::Impl(item) => self.has_unsafe |= item.unsafety.is_some(),
            Item::ForeignMod(_) => self.has_unsafe = true,
            _ => {}
        }
        visit::visit_item(self, item);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        if !is_test_code(&method.attrs) {
            visit::visit_impl_item_fn(self, method);
        }
    }

    /// The path in `pub(in some::path)` is not a use.
    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path.segments.iter().map(|each| each.ident.to_string());
        self.mentions.insert(segments.collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Some(last) = call.path.segments.last() {
            self.macros.insert(last.ident.to_string());
        }
        self.visit_path(&call.path);
        call.parse_body_with(|input: ParseStream| self.scan_tokens(input))
            .expect("any tokens can be scanned");
    }

    fn visit_expr_method_call(&mut self, call: &syn::ExprMethodCall) {
        self.method_calls.push(MethodCall {
            name: call.method.to_string(),
            arguments: call.args.len(),
        });
        visit::visit_expr_method_call(self, call);
    }

    fn visit_expr_unsafe(&mut self, block: &syn::ExprUnsafe) {
        self.has_unsafe = true;
        visit::visit_expr_unsafe(self, block);
    }

    fn visit_signature(&mut self, signature: &syn::Signature) {
        self.has_unsafe |= signature.unsafety.is_some();
        visit::visit_signature(self, signature);
    }
}
