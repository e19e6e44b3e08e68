//! The contents of a job's staging folder: shipped files, the split files and `job.xml`.

mod archive;
mod copies;
mod links;
mod shipping;
pub mod split_files;
mod work_folder;

pub use copies::TaskFiles;
pub use shipping::{check_names, refuse_special, ship, staged_path};
pub use work_folder::{TaskFolder, WorkFolder};

pub const JOB_XML: &str = "job.xml";
pub const WORK: &str = "work";
pub const JOB_JAR: &str = "job.jar";
