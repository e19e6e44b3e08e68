//! Which variables of the launching shell a task on a node would lack.

use std::env;
use std::path::PathBuf;

use crate::hadoop::cache::is_system_path;

/// What a YARN container has too, and what an interpreter of this machine needs in order to start.
const KEPT_NAMES: &str = "PATH HOME USER LOGNAME SHELL PWD TMPDIR LANG LANGUAGE LOCALE_ARCHIVE \
    JAVA_HOME HADOOP_HOME HADOOP_CONF_DIR HADOOP_COMMON_HOME HADOOP_HDFS_HOME HADOOP_MAPRED_HOME \
    HADOOP_YARN_HOME LD_LIBRARY_PATH VIRTUAL_ENV PYTHONHOME PYTHONDONTWRITEBYTECODE R_HOME \
    DEVELOPER_DIR SDKROOT";

/// The same for whole families: the locale, `mr`'s own, and those of version managers.
const KEPT_PREFIXES: &str =
    "LC_ MR_ DYLD_ PYENV_ RBENV_ PLENV_ NODENV_ NVM_ VOLTA_ ASDF_ MISE_ CONDA_ NIX_";

/// The names of the inherited variables that a node does not have, sorted.
pub fn of_shell_alone() -> Vec<String> {
    let mut names = Vec::new();
    for (name, _) in env::vars_os() {
        if let Ok(name) = name.into_string()
            && !is_kept(&name)
        {
            names.push(name);
        }
    }
    names.sort();
    names
}

fn is_kept(name: &str) -> bool {
    let mut prefixes = KEPT_PREFIXES.split(' ');
    KEPT_NAMES.split(' ').any(|kept| kept == name) || prefixes.any(|start| name.starts_with(start))
}

/// The user's files and folders that an inherited variable lists, as `PYTHONPATH` does.
pub fn own_paths_in(name: &str) -> Vec<PathBuf> {
    let value = env::var_os(name).unwrap_or_default();
    env::split_paths(&value)
        .filter(|path| path.is_absolute() && path.exists() && !is_system_path(path))
        .collect()
}
