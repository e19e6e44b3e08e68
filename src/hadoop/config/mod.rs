//! A job's settings, as Hadoop's `Configuration` keeps them, with the origin of each.
//!
//! `settings` holds them. `generic` reads them from a command line, and `xml` from a file. `review`
//! holds them against the table in `verdicts`, which says what `mr` does with each.

mod blocks;
mod codecs;
mod generic;
pub mod keys;
mod names;
mod prolog;
mod references;
mod review;
mod secrets;
mod settings;
mod shipped;
mod task_variables;
mod tuning;
mod verdicts;
pub mod xml;
mod xml_writer;

pub use blocks::{BYTES_PER_CHECKSUM, MIN_BLOCK_SIZE, new_block_size};
pub use codecs::refuse_lacking_codecs;
pub use generic::{is_generic_option, late_generic_option, parse_generic_options};
pub use names::{current as current_name, old_name};
pub use review::{refuse_lacking, review, warn_of_final_settings};
pub use secrets::Secrets;
pub use settings::{BY_COMMAND_LINE, BY_DEFAULT, Config};
pub use shipped::{
    Shipment, Shipped, add_shipped_by_settings, is_shipping_setting, names_shipped_by_settings,
};
pub use task_variables::task_variables;
pub use tuning::warn_of_idle_tuning;
pub use verdicts::JobCode;
