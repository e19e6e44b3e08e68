//! Hadoop's paths, globs and listings, on local files.

pub mod block_size;
mod glob;
mod input_file;
mod layer;
mod listing;
mod machine;
mod namespace;
mod pattern;
mod stamp;
mod tree;
mod writing;

pub use glob::{expand, is_checksum_name, sort_key};
pub use input_file::{BlockLocation, Host, InputFile};
pub use layer::{LAYER_VARIABLE, ScratchLayer, WriteIntent};
pub use listing::{Descent, Listing, is_hidden, is_only_local, list, list_folder};
pub use machine::{host_name, user_name};
pub use namespace::Namespace;
pub use pattern::{NamePattern, PathPattern, literal, split_list};
pub use stamp::{Stamp, have_same_content};
pub use tree::{
    copy_tree, first_bytes, identity, private_folder, read_text, remove_tree, tree_size, try_lock,
};
pub use writing::{IfExists, sync_with_name, write_file};
