//! Fuzzes the parser that `PARSER` names.
#![no_main]

use std::sync::LazyLock;

static PARSER: LazyLock<mr::fuzzing::Parser> = LazyLock::new(|| {
    let name = std::env::var("PARSER").unwrap_or_default();
    mr::fuzzing::parser(&name).expect("PARSER must be a name from src/fuzzing.rs")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));
