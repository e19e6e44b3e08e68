//! Tries the resolver on small made-up crates.

use crate::circles::circles;
use crate::resolve::Crate;
use crate::{outputs_of, unsafe_files};

const ROOT: &str = "mod low; mod user; pub use low::Thing as Public;";
const LOW: &str = "
    mod thing; mod make; pub mod other;
    pub use thing::Thing; pub use make::make; pub use self::other::*;
    #[cfg(test)] mod tests;";

/// A crate with a folder `low`, and a file `user.rs` that holds this code.
fn crate_with(user: &str) -> Crate {
    Crate::load(&|file| {
        let text = match file {
            "lib.rs" => ROOT,
            "low/mod.rs" => LOW,
            "low/thing.rs" => "pub struct Thing;",
            "low/make.rs" => "pub fn make() { super::other::help() }",
            "low/other.rs" => "pub fn help() { crate::user::back() } define!(Made);",
            "user.rs" => user,
            _ => return None,
        };
        Some(text.to_owned())
    })
}

fn files_used_by(user: &str) -> Vec<String> {
    crate_with(user).uses()["user.rs"].iter().cloned().collect()
}

#[test]
fn every_form_of_use_leads_to_the_defining_file() {
    for code in [
        "use crate::low::Thing;",
        "use crate::{low::{Thing}};",
        "use crate::low::Thing as Renamed;",
        "use crate::Public;",
        "use super::low::Thing;",
        "use crate::low::*; fn f(_: Thing) {}",
        "use crate::low; fn f() { low::Thing::new(); }",
        "use crate::low::{self as deep}; fn f(_: Vec<deep::Thing>) {}",
        "pub use crate::low::Thing; fn f(_: self::Thing) {}",
        "fn f() { use crate::low::Thing; }",
        "fn f() -> crate::low::Thing {}",
        "fn f() { assert!(matches!(x, [crate::low::Thing { .. }])); }",
        "macro_rules! m { () => { $crate::low::Thing } }",
        "mod inner { use super::super::low::Thing; }",
    ] {
        assert_eq!(files_used_by(code), ["low/thing.rs"], "{code}");
    }
}

#[test]
fn a_function_is_told_from_the_module_of_its_name() {
    assert_eq!(files_used_by("use crate::low::make;"), ["low/make.rs"]);
}

#[test]
fn names_from_globs_and_macros_are_found() {
    for code in ["use crate::low::help;", "use crate::low::other::Made;"] {
        assert_eq!(files_used_by(code), ["low/other.rs"], "{code}");
    }
}

#[test]
fn reexports_tests_comments_and_strings_are_not_uses() {
    for code in [
        "pub use crate::low::Thing;",
        "#[cfg(test)] mod tests { use crate::low::Thing; }",
        "/// See [`crate::low::Thing`].\nfn f() { g(\"crate::low::Thing\"); }",
        "use std::low::Thing;",
    ] {
        assert!(files_used_by(code).is_empty(), "{code}");
    }
}

#[test]
fn a_circle_is_printed() {
    assert!(circles(&crate_with("pub fn back() {}").uses()).is_empty());
    let uses = crate_with("pub fn back() { crate::low::make() }").uses();
    let circle = "low/make.rs -> low/other.rs -> user.rs -> low/make.rs";
    assert_eq!(circles(&uses), [circle]);
}

#[test]
fn printing_is_seen_under_any_name() {
    let user = ["user".to_owned()];
    for code in [
        "fn f() { dbg!(1); }",
        "fn f() { vec![eprint!(\"a\")]; }",
        "use std::io; fn f() { writeln!(io::stderr()); }",
        "use std::process::exit as leave;",
    ] {
        assert!(!outputs_of(&crate_with(code), &user).is_empty(), "{code}");
    }
    let quiet = crate_with("fn f(stdout: u8) { child.stdout(stdout); }");
    assert!(outputs_of(&quiet, &user).is_empty());
}

#[test]
fn unsafe_code_is_seen_in_every_place() {
    for code in [
        "fn f() { unsafe {} }",
        "unsafe fn f() {}",
        "unsafe impl Send for T {}",
        "fn f() { assert!(unsafe { g() }); }",
    ] {
        assert_eq!(unsafe_files(&crate_with(code)), ["user.rs"], "{code}");
    }
}
