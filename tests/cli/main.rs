//! Tests of the real binary, one module for each part of the product.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod commit;
mod library;
mod properties;
mod settings;
mod streaming;
