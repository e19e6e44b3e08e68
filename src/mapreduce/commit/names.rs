//! The names that have a meaning in an output folder.

use std::path::Path;

use crate::hadoop::codec::Codec;

/// The folder in which attempts keep their side files until they succeed.
pub const TEMPORARY: &str = "_temporary";

/// The empty file that marks a finished output.
pub const SUCCESS: &str = "_SUCCESS";

/// The file in which `terasort` lists the borders of its partitions.
const PARTITION_LIST: &str = "_partition.lst";

/// The files that a file manager leaves in any folder that it has shown.
const FILE_MANAGER_NOTES: [&str; 4] = [".DS_Store", "Thumbs.db", "desktop.ini", ".directory"];

/// What comes before the number in a part's name. The shortest is last, as it starts the others.
const PART_PREFIXES: [&str; 3] = ["part-r-", "part-m-", "part-"];

/// A part's number is padded with zeros to this length.
const MIN_PART_DIGITS: usize = 5;

/// Whether a file of this name is normal in any job's output, and so holds nobody's own work.
pub fn is_standard_file(name: &str) -> bool {
    if FILE_MANAGER_NOTES.contains(&name) {
        return true;
    }
    // Hadoop keeps the checksum of `NAME` in `.NAME.crc`.
    if let Some(hidden) = name.strip_prefix('.')
        && let Some(checked) = hidden.strip_suffix(".crc")
    {
        return is_written_by_jobs(checked);
    }
    // On some disks, macOS keeps the attributes of `NAME` in `._NAME`.
    if let Some(described) = name.strip_prefix("._") {
        return is_standard_file(described);
    }
    is_written_by_jobs(name)
}

pub fn is_written_by_jobs(name: &str) -> bool {
    name == SUCCESS || name == PARTITION_LIST || is_part(name)
}

fn is_part(name: &str) -> bool {
    let extension = Codec::of_path(Path::new(name)).map_or("", Codec::extension);
    let stem = &name[..name.len() - extension.len()];
    let Some(number) = PART_PREFIXES
        .iter()
        .find_map(|prefix| stem.strip_prefix(prefix))
    else {
        return false;
    };
    number.len() >= MIN_PART_DIGITS && number.bytes().all(|byte| byte.is_ascii_digit())
}
