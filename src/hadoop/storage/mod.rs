//! Hadoop's paths, globs and listings, on local files.

mod glob;
mod listing;
mod namespace;
mod size;
mod stamp;
mod tree;
mod writing;

pub use glob::{NamePattern, expand, is_checksum_name, literal, matcher, sort_key, split_list};
pub use listing::{BlockLocation, Descent, Host, InputFile, Listing, is_hidden, list, list_folder};
pub use namespace::{Namespace, Place};
pub use stamp::{Stamp, have_same_content};
pub use tree::{
    copy_tree, first_bytes, identity, private_folder, read_text, remove_tree, tree_size, try_lock,
};
pub use writing::{IfExists, sync_with_name, write_file};

pub fn host_name() -> String {
    rustix::system::uname()
        .nodename()
        .to_string_lossy()
        .into_owned()
}

/// The name of the user who runs `mr`.
pub fn user_name() -> String {
    let named = ["HADOOP_USER_NAME", "USER", "LOGNAME"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok());
    let unnamed = || match rustix::process::getuid() {
        id if id.is_root() => "root".to_owned(),
        id => format!("user{}", id.as_raw()),
    };
    named
        .into_iter()
        .find(|name| !name.is_empty())
        .unwrap_or_else(unnamed)
}
