//! The distributed cache: how the files that a job ships reach the folder in which its tasks run.

mod archive;
mod copies;
mod keeper;
mod links;
mod mirror;
mod on_nodes;
mod shipping;
mod task_folder;
mod work_folder;

pub use copies::{ShippedScript, TaskFiles};
pub use on_nodes::{is_system_path, may_be_installed_program};
pub use shipping::{check_names, refuse_special, ship, staged_path};
pub use task_folder::TaskFolder;
pub use work_folder::{WORK, WorkFolder, remove_dead_links};
