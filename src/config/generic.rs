//! The options that every Hadoop job takes before its own (`GenericOptionsParser`).

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{BY_COMMAND_LINE, Config, keys, xml};
use crate::error::{Cause, Error, Result, show};
use crate::storage::{self, Namespace};

const OPTIONS: [&str; 7] = ["D", "conf", "fs", "jt", "files", "archives", "libjars"];

/// How a shipped file reaches the tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shipment {
    File,
    Archive,
    Jar,
}

impl Shipment {
    /// Its generic option, and its folder in the staging area.
    pub fn word(self) -> &'static str {
        match self {
            Self::File => "files",
            Self::Archive => "archives",
            Self::Jar => "libjars",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shipped {
    pub how: Shipment,
    pub path: PathBuf,
    /// Its name in the task's folder.
    pub name: String,
}

impl Shipped {
    /// Reads a comma list of `path[#name]`. A path may be a pattern.
    pub fn parse_list(how: Shipment, list: &str, namespace: &Namespace) -> Result<Vec<Self>> {
        let mut shipped = Vec::new();
        let is_remote =
            |entry| namespace.allows_remote && Namespace::split_uri(entry).0.is_some_and(|scheme| scheme != "file");
        for entry in list.split(',').filter(|entry| !entry.is_empty() && !is_remote(entry)) {
            let (text, alias) = entry.split_once('#').map_or((entry, None), |(path, alias)| (path, Some(alias)));
            let place = namespace.place(text)?;
            let paths = if place.path().exists() { vec![place.path()] } else { storage::expand(&place)? };
            if paths.is_empty() {
                return Err(Error::new(Cause::MissingInput, format!("{} is shipped but does not exist", show(text)))
                    .advise(format!("-{} takes paths parted by commas, without spaces", how.word())));
            }
            for path in paths {
                namespace.confine(&path)?;
                let name = alias.map_or_else(|| path.file_name().unwrap_or_default().to_string_lossy(), Into::into);
                if matches!(&*name, "" | "." | "..") || name.contains('/') {
                    return Err(Error::usage(format!("{} gives no plain name for the task's folder", show(entry)))
                        .advise("write path#name, with no / in the name"));
                }
                shipped.push(Self { how, name: name.into_owned(), path });
            }
        }
        Ok(shipped)
    }
}

fn option_name(word: &str) -> Option<&str> {
    let name = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    OPTIONS.into_iter().find(|option| *option == name).or(word.starts_with("-D").then_some("D"))
}

pub fn is_generic_option(word: &str) -> bool {
    option_name(word).is_some() && (!word.starts_with("-D") || word == "-D" || word.contains('='))
}

pub fn late_generic_option(word: &str) -> Error {
    Error::usage(format!("{} is a generic option, and comes too late", show(word)))
        .advise("put it right after the job's name, before the job's own arguments")
}

/// Applies the leading generic options. Returns the shipped files and the job's own arguments.
pub fn parse_generic_options<'a>(
    mut words: &'a [String],
    config: &mut Config,
    namespace: &Namespace,
) -> Result<(Vec<Shipped>, &'a [String])> {
    let mut options = Vec::new();
    while let Some((word, name)) = words.first().and_then(|word| Some((word, option_name(word)?))) {
        let attached = word.strip_prefix("-D").filter(|rest| !rest.is_empty());
        let value = attached.or(words.get(1).map(String::as_str));
        options.push((name, value.ok_or_else(|| Error::usage(format!("{word} needs a value")))?));
        words = &words[if attached.is_some() { 1 } else { 2 }..];
    }
    let values =
        |wanted: &'static str| options.iter().filter(move |(name, _)| *name == wanted).map(|(_, value)| *value);
    let events = config.events().clone();
    let first = |name: &'static str| {
        if let Some(ignored) = values(name).nth(1) {
            let message = format!("Hadoop keeps only the first -{name}, so -{name} {} is ignored", show(ignored));
            events.warn_each("ignored-option", message + "; join them with commas");
        }
        values(name).next()
    };
    let local = namespace.with_local_default();
    if let Some(uri) = first("fs") {
        config.set_from(keys::DEFAULT_FS, if uri == "local" { "file:///" } else { uri }, "-fs");
    }
    if let Some(tracker) = first("jt") {
        config.set_from(keys::TRACKER, tracker, "-jt");
    }
    for file in values("conf") {
        xml::load(config, &local.path(file)?)?;
    }
    for pair in values("D") {
        match pair.split_once('=') {
            Some((name, value)) => config.set_from(name, value, BY_COMMAND_LINE),
            None => events.warn_each("ignored-setting", format!("-D {} has no =, so it is ignored", show(pair))),
        }
    }
    let mut shipped = Vec::new();
    for how in [Shipment::File, Shipment::Archive, Shipment::Jar] {
        shipped.extend(Shipped::parse_list(how, first(how.word()).unwrap_or_default(), &local)?);
    }
    Ok((shipped, words))
}
