//! The distributed cache: how the files that a job ships reach the folder in which its tasks run.

mod archive;
mod copies;
mod links;
mod shipping;
mod work_folder;

pub use copies::{ShippedScript, TaskFiles};
pub use shipping::{check_names, refuse_special, ship, staged_path};
pub use work_folder::{TaskFolder, WORK, WorkFolder};
