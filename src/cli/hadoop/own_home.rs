//! The folder from `mr hadoop-home` that a command was started from, and its `hadoop-env.sh`.

use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::base::error::{At, Error, Result};
use crate::base::os_text::to_os;
use crate::tools::fs_shell::{SITE_FOLDER, is_laid_out};

/// Names the `hadoop-env.sh` that has been read, so that it is read only once.
const READ_VARIABLE: &str = "MR_HADOOP_ENV";

/// The longest chain of symbolic links that Linux follows.
const MAX_LINKS: usize = 40;

/// Reads the file `$1`, and then becomes the program `$3` under the name `$2`.
const READ_AND_RESTART: &str =
    r#"read_it() { . "$1"; }; set -a; read_it "$1"; set +a; exec -a "$2" "${@:3}""#;

/// The `etc/hadoop` beside the `bin` that holds the typed command, as Hadoop's scripts find theirs.
pub fn own_site_folder(typed_name: &str) -> Option<PathBuf> {
    let mut program = find_program(typed_name)?;
    for _ in 0..MAX_LINKS {
        let folder = program.parent()?.canonicalize().ok()?;
        if let Some(home) = folder.parent()
            && is_laid_out(home)
        {
            return Some(home.join(SITE_FOLDER));
        }
        program = folder.join(fs::read_link(&program).ok()?);
    }
    None
}

fn find_program(typed_name: &str) -> Option<PathBuf> {
    let name = to_os(typed_name);
    if typed_name.contains('/') {
        return path::absolute(name).ok();
    }
    let search_path = env::var_os("PATH")?;
    let mut places = env::split_paths(&search_path).map(|folder| folder.join(&name));
    path::absolute(places.find(|place| place.is_file())?).ok()
}

/// If the user has put commands into `hadoop-env.sh`, this process starts anew after them.
pub fn read_environment(site_folder: &Path, typed_name: &str, words: &[String]) -> Result<()> {
    let file = site_folder.join("hadoop-env.sh");
    let was_read = env::var_os(READ_VARIABLE).is_some_and(|read| read == file);
    if was_read || !has_commands(&file) {
        return Ok(());
    }
    let failure = Command::new("bash")
        .args(["-c", READ_AND_RESTART, "hadoop"])
        .arg(&file)
        .arg(to_os(typed_name))
        .arg(env::current_exe().at("find", "this program")?)
        .args(words.iter().map(|word| to_os(word)))
        .env(READ_VARIABLE, &file)
        .exec();
    Err(Error::io("start bash to read", &file, failure))
}

fn has_commands(file: &Path) -> bool {
    let bytes = fs::read(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let mut lines = text.lines().map(str::trim);
    lines.any(|line| !line.is_empty() && !line.starts_with('#'))
}
