//! Tries the paths of this machine that a job's commands, variables and scripts spell out.
//!
//! The path is replaced with an alias, in the command and in the check's own copies of the scripts.
//! The tasks run once while the alias leads nowhere, and once while it is a link to the real thing.
//! If only the first run does harm, then the tasks use the file, and not just the text of its name.

use std::env;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::trial::Trial;
use crate::base::error::{At, Result};
use crate::hadoop::cache::may_be_installed_program;
use crate::hadoop::storage;
use crate::mapreduce::task::Respelling;

/// The ways in which a script names the home folder.
const HOMES: [&str; 4] = ["~", "$HOME", "${HOME}", "$ENV{HOME}"];

/// What every node has too, though not with the same content.
const TEMPORARY_FOLDERS: [&str; 3] = ["/tmp", "/var/tmp", "/private/tmp"];

/// A path that stands between quotes, where it may hold spaces, or else as a word. The word may
/// follow an option such as `-I`, or `file://`.
static PATH: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let start = r"(?:~|\$HOME|\$\{HOME\}|\$ENV\{HOME\})?/";
    let quoted = format!(r#"["']({start}[^"'\n]+)["']"#);
    let before = r#"(?m:^|[\s"'`=(,<:\[{]|file://|:-|(?:^|\s)-[A-Za-z])"#;
    let word = format!(r#"{before}({start}[^/\s"'`][^\s"'`=(),<>:;|&$*?%{{}}\[\]]*)"#);
    [quoted, word].map(|pattern| Regex::new(&pattern).expect("the pattern is valid"))
});

/// A path as the job spells it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub path: PathBuf,
    pub spelling: String,
}

/// The paths that the tasks may use, with a folder's content before the folder.
pub fn mentions(trial: &Trial) -> Vec<Mention> {
    let given = trial.code().given_texts();
    if given.is_empty() {
        return Vec::new();
    }
    let mut found = Vec::new();
    for text in given {
        found.extend(mention(text.as_bytes()));
        found.extend(mentions_in(text.as_bytes()));
    }
    for script in trial.lab.step.task_files(None).scripts() {
        for line in script.text.lines() {
            if !line.trim_start().starts_with(b"#") {
                found.extend(mentions_in(line));
            }
        }
    }
    found.sort();
    found.dedup();
    found.reverse();
    found
}

fn mentions_in(text: &[u8]) -> Vec<Mention> {
    let matches = PATH.iter().flat_map(|pattern| pattern.captures_iter(text));
    matches.filter_map(|found| mention(&found[1])).collect()
}

fn mention(spelling: &[u8]) -> Option<Mention> {
    let spelling = spelling.to_str().ok()?.trim_end_matches('/');
    let in_home = HOMES
        .iter()
        .find_map(|home| spelling.strip_prefix(home)?.strip_prefix('/'));
    let path = match in_home {
        Some(rest) => env::home_dir()?.join(rest),
        None => PathBuf::from(spelling),
    };
    let is_temporary = TEMPORARY_FOLDERS.contains(&spelling) || path == env::temp_dir();
    let is_named = path.is_absolute() && path.file_name().is_some();
    if !is_named || is_temporary || !path.exists() || may_be_installed_program(&path) {
        return None;
    }
    Some(Mention {
        path,
        spelling: spelling.to_owned(),
    })
}

pub fn harm_without(trial: &Trial, mention: &Mention) -> Result<Option<Vec<String>>> {
    // The system's folder has a plain name, which needs no quotes in any language.
    let aliases = tempfile::tempdir().at("create a folder in", env::temp_dir())?;
    let name = mention.path.file_name().unwrap_or_default();
    let alias = aliases.path().join(name);
    let respelling = Respelling {
        old: mention.spelling.clone(),
        new: alias.to_string_lossy().into_owned(),
    };
    let mut conditions = trial.lab.among_users_files();
    conditions.context.child_changes.respelling = Some(respelling.clone());
    let _edited = EditedScripts::new(trial, &conditions.context.dirs.work.path, &respelling)?;

    let Some(evidence) = trial.harm(&conditions)? else {
        return Ok(None);
    };
    // A task may have made a file of that name.
    let _ = fs::remove_file(&alias).or_else(|_| storage::remove_tree(&alias));
    symlink(&mention.path, &alias).at("link", &alias)?;
    if trial.harm(&conditions)?.is_some() {
        return Ok(None);
    }
    let restore = |line: &String| line.replace(&respelling.new, &respelling.old);
    Ok(Some(evidence.iter().map(restore).collect()))
}

/// Copies of shipped scripts in which a path is respelt. Dropping this restores them.
struct EditedScripts {
    folder: PathBuf,
    originals: Vec<OriginalScript>,
}

/// The text that a copy had before it was edited.
struct OriginalScript {
    copy: PathBuf,
    text: Vec<u8>,
}

impl EditedScripts {
    fn new(trial: &Trial, folder: &Path, respelling: &Respelling) -> Result<Self> {
        let mut edited = Self {
            folder: folder.to_owned(),
            originals: Vec::new(),
        };
        for script in trial.lab.step.task_files(None).scripts() {
            let copy = folder.join(script.name);
            let new_text = respelling.apply(&script.text);
            // A link could lead to the user's own file.
            if new_text != script.text && !copy.is_symlink() {
                fs::write(&copy, new_text).at("write", &copy)?;
                let text = script.text;
                edited.originals.push(OriginalScript { copy, text });
            }
        }
        Ok(edited)
    }
}

impl Drop for EditedScripts {
    fn drop(&mut self) {
        for original in &self.originals {
            let _ = fs::write(&original.copy, &original.text);
        }
        // Python would take two edits of one length within one second for the same text.
        let cache = self.folder.join("__pycache__");
        if !cache.is_symlink() {
            let _ = storage::remove_tree(&cache);
        }
    }
}
