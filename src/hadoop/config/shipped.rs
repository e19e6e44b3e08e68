//! The files that a job ships to its tasks, by options and by settings.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::keys;
use super::settings::Config;
use crate::base::error::{Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::os_text;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::hadoop::storage;
use crate::hadoop::storage::Namespace;

/// How a shipped file reaches the tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shipment {
    File,
    Archive,
    Jar,
}

impl Shipment {
    pub const ALL: [Self; 3] = [Self::File, Self::Archive, Self::Jar];

    /// Its generic option, and its folder in the staging area.
    pub fn word(self) -> &'static str {
        match self {
            Self::File => "files",
            Self::Archive => "archives",
            Self::Jar => "libjars",
        }
    }

    /// The setting in which Hadoop keeps that option's list.
    pub fn option_setting(self) -> &'static str {
        self.settings()[0]
    }

    /// Every setting that lists such files.
    fn settings(self) -> &'static [&'static str] {
        match self {
            Self::File => &[
                "tmpfiles",
                keys::CACHE_FILES,
                "mapreduce.job.cache.sharedcache.files",
            ],
            Self::Archive => &[
                "tmparchives",
                keys::CACHE_ARCHIVES,
                "mapreduce.job.cache.sharedcache.archives",
            ],
            Self::Jar => &[
                "tmpjars",
                "mapreduce.job.cache.sharedcache.files.addtoclasspath",
            ],
        }
    }
}

/// A file or folder on this machine that the tasks will find in theirs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shipped {
    pub how: Shipment,
    #[serde(with = "os_text::path")]
    pub path: PathBuf,
    /// Its name in the task's folder.
    pub name: String,
}

/// One `path[#name]` of a list.
struct Listed<'a> {
    path: &'a str,
    alias: Option<&'a str>,
}

impl Listed<'_> {
    /// The name in the task's folder for `file`, which is this path or one that matches it.
    fn name_for(&self, file: &Path) -> String {
        match self.alias {
            Some(alias) => alias.to_owned(),
            None => os_text::to_text(file.file_name().unwrap_or_default()),
        }
    }
}

fn split_list(list: &str) -> impl Iterator<Item = Listed<'_>> {
    list.split(',')
        .filter(|entry| !entry.is_empty())
        .map(|entry| match entry.split_once('#') {
            Some((path, alias)) => Listed {
                path,
                alias: Some(alias),
            },
            None => Listed {
                path: entry,
                alias: None,
            },
        })
}

/// Whether only the cluster that the job is bound for can find this path.
fn is_on_cluster(path: &str, namespace: &Namespace) -> bool {
    let (scheme, _) = Namespace::split_uri(path);
    let is_in_hdfs = match scheme {
        Some(scheme) => scheme != "file",
        None => namespace.bare_is_hdfs,
    };
    namespace.allows_remote && is_in_hdfs
}

impl Shipped {
    /// Its name in the task's folder, as the file system spells it.
    pub fn file_name(&self) -> std::ffi::OsString {
        os_text::to_os(&self.name)
    }

    /// Reads a comma list of `path[#name]`. A path may be a pattern.
    pub fn parse_list(how: Shipment, list: &str, namespace: &Namespace) -> Result<Vec<Self>> {
        let mut shipped = Vec::new();
        for listed in split_list(list) {
            if is_on_cluster(listed.path, namespace) {
                continue;
            }
            let place = namespace.place(listed.path)?;
            let paths = if namespace.for_examining(&place.path())?.exists() {
                vec![place.path()]
            } else {
                storage::expand(&place)?
            };
            if paths.is_empty() {
                let message = format!("{} is shipped but does not exist", show(listed.path));
                return Err(Error::new(Cause::MissingInput, message).advise(format!(
                    "-{} takes paths parted by commas, without spaces",
                    how.word()
                )));
            }
            for path in paths {
                namespace.confine(&path)?;
                let name = listed.name_for(&path);
                if matches!(&*name, "" | "." | "..") || name.contains('/') {
                    let message =
                        format!("{} gives no plain name for the task's folder", show(list));
                    return Err(
                        Error::usage(message).advise("write path#name, with no / in the name")
                    );
                }
                let path = namespace.for_reading(&path)?;
                shipped.push(Self { how, name, path });
            }
        }
        Ok(shipped)
    }
}

pub fn is_shipping_setting(name: &str) -> bool {
    Shipment::ALL
        .iter()
        .any(|how| how.settings().contains(&name))
}

/// Adds the files that settings list to those of the generic options.
pub fn add_shipped_by_settings(
    shipped: &mut Vec<Shipped>,
    config: &Config,
    namespace: &Namespace,
    reporter: &Reporter,
) -> Result<()> {
    // Unlike in an option, a bare path in a setting is on the default file system.
    let mut namespace = namespace.clone();
    if namespace.allows_remote {
        namespace.bare_is_hdfs = !config.has_local_default_fs()?;
    }
    for how in Shipment::ALL {
        // The option emptied this setting, so a value was set later, and on Hadoop it takes the
        // option's place.
        let is_set_later = config.get(how.option_setting())?.is_some();
        if is_set_later && shipped.iter().any(|item| item.how == how) {
            let message = format!(
                "{} replaces the list of -{}, as in Hadoop",
                how.option_setting(),
                how.word()
            );
            reporter.warn_each(Rule::IgnoredOption, message);
            shipped.retain(|item| item.how != how);
        }
        for setting in how.settings() {
            let listed = Shipped::parse_list(how, &config.text(setting, "")?, &namespace);
            let origin = config.user_origin(setting).unwrap_or("the job");
            shipped.extend(listed.map_err(|error| {
                error.detail(format!("{setting} lists it (from {})", show(origin)))
            })?);
        }
    }
    Ok(())
}

/// The names that settings put in the task's folder, whether their files are here or on a cluster.
pub fn names_shipped_by_settings(config: &Config) -> Vec<String> {
    let mut names = Vec::new();
    for (setting, entry) in config.entries() {
        if is_shipping_setting(setting) {
            names.extend(
                split_list(&entry.value).map(|listed| listed.name_for(Path::new(listed.path))),
            );
        }
    }
    names
}
