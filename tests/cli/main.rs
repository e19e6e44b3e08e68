//! Tests of the real binary, one module for each part of the product.

#[path = "../support/mod.rs"]
mod support;

mod advice;
mod bad_input;
mod breakpoints;
mod browser;
mod budget;
mod commit;
mod debugging;
mod diff;
mod docs;
mod forked_tasks;
mod formats;
mod fs_shell;
mod groups;
mod java;
mod java_debugging;
mod java_verbs;
mod jobs;
mod layer;
mod library;
mod options;
mod pages;
mod patterns;
mod picture;
mod properties;
mod same_task;
mod script;
mod secrets;
mod settings;
mod splits;
mod stand_in;
mod stored;
mod streaming;
mod submit;
mod task_files;
mod tutorials;
