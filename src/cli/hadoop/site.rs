//! What Hadoop's commands start from: the site files' settings, and a private HDFS.

use std::path::PathBuf;
use std::{env, fs};

use crate::base::error::{At, Result};
use crate::cli::context::Cli;
use crate::hadoop::config::{Config, xml};
use crate::hadoop::storage::{self, Namespace, ScratchLayer, WriteIntent};

const SITE_FILES: [&str; 4] = [
    "core-site.xml",
    "hdfs-site.xml",
    "mapred-site.xml",
    "yarn-site.xml",
];

/// The settings of the site files in `folder`, or else in `HADOOP_CONF_DIR`.
pub fn site_config(folder: Option<PathBuf>) -> Result<Config> {
    let mut config = Config::new();
    let Some(folder) = folder.or_else(|| env::var_os("HADOOP_CONF_DIR").map(PathBuf::from)) else {
        return Ok(config);
    };
    for name in SITE_FILES {
        let file = folder.join(name);
        if file.exists() {
            xml::load_site(&mut config, &file)?;
        }
    }
    Ok(config)
}

/// The namespace in which HDFS is a folder under `MR_HOME`, and bare paths lie in it.
pub fn private_hdfs(cli: &Cli) -> Result<Namespace> {
    let layer = ScratchLayer::from_environment()?;
    let mut root = cli.session.home.hdfs();
    if let Some(layer) = &layer {
        // A layer names its files without links, and they must still count as HDFS's.
        root = layer.without_links(&root).at("find", &root)?;
    }
    let namespace = Namespace {
        hdfs_root: Some(root.clone()),
        bare_is_hdfs: true,
        layer,
        ..Namespace::local()?
    };
    // Scripts expect the user's home folder to exist. If it cannot be made, using it will say why.
    if let Ok(root) = namespace.for_writing(&root, WriteIntent::Entry)
        && storage::private_folder(&root).is_ok()
        && let Ok(home) = namespace.path(".")
        && let Ok(home) = namespace.for_writing(&home, WriteIntent::Entry)
    {
        let _ = fs::create_dir_all(home);
    }
    Ok(namespace)
}
