//! Runs the tests that stand in `examples/orders.rs`.
//!
//! With `test = true` in the manifest, Cargo would not build the example as a program,
//! and the tests of the command line need that program.

#[expect(dead_code, reason = "its `main` is not called here")]
#[path = "../examples/orders.rs"]
mod orders;
