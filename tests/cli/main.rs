//! Tests of the real binary, one module for each part of the product.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod browser;
mod commit;
mod debugging;
mod docs;
mod formats;
mod jobs;
mod library;
mod properties;
mod settings;
mod splits;
mod stand_in;
mod stored;
mod streaming;
