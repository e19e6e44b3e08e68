//! Hadoop's library classes, written in Rust so that a streaming job can name them without Java.

pub mod aggregate;
pub mod basic;
pub mod class_task;
pub mod field_selection;
pub mod key_fields;
pub mod names;
