//! The names of this machine and of its user.

use std::env;

use rustix::process::getuid;
use rustix::system::uname;

pub fn host_name() -> String {
    uname().nodename().to_string_lossy().into_owned()
}

/// The name of the user who runs `mr`.
pub fn user_name() -> String {
    for variable in ["HADOOP_USER_NAME", "USER", "LOGNAME"] {
        if let Ok(name) = env::var(variable)
            && !name.is_empty()
        {
            return name;
        }
    }
    let id = getuid();
    if id.is_root() {
        "root".to_owned()
    } else {
        format!("user{}", id.as_raw())
    }
}
