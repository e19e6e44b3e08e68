//! What the outer `mr` tells those that its script starts.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{At, Result};
use crate::base::os_text;
use crate::cli::options::SharedOptions;
use crate::engine::Driver;
use crate::tools::check::driver::JobChecker;

pub(super) const FOLDER_VARIABLE: &str = "MR_SCRIPT";
const CONTEXT_FILE: &str = "script.json";

/// The options, the driver and the check that every job of one script shares.
#[derive(Serialize, Deserialize)]
pub struct ScriptContext {
    #[serde(skip)]
    pub folder: PathBuf,
    pub options: SharedOptions,
    pub driver: Driver,
    /// Set under `mr check script`.
    pub checker: Option<JobChecker>,
    /// The folder for a history apart from the user's.
    #[serde(with = "os_text::optional_path")]
    pub history: Option<PathBuf>,
}

impl ScriptContext {
    /// `words` are the script's command, and `folder` lasts as long as it runs.
    pub fn new(folder: &Path, words: &[String], options: &SharedOptions) -> Result<Self> {
        let mut options = options.clone();
        if let Some(scratch) = &options.scratch {
            // The script may change its folder.
            options.scratch = Some(std::path::absolute(scratch).at("find", scratch)?);
        }
        Ok(Self {
            folder: folder.to_owned(),
            options,
            driver: Driver::of_script(words, folder.join("count")),
            checker: None,
            history: None,
        })
    }

    /// Makes this script's jobs those of the `outer` script, which has started it.
    pub fn within(self, outer: &Self) -> Self {
        Self {
            driver: outer.driver.clone(),
            checker: outer.checker.clone(),
            history: outer.history.clone(),
            ..self
        }
    }

    /// Whether a script has started this process.
    pub fn is_present() -> bool {
        env::var_os(FOLDER_VARIABLE).is_some_and(|folder| !folder.is_empty())
    }

    /// The context of the script that has started this process, if one has.
    pub fn from_environment() -> Result<Option<Self>> {
        let folder = PathBuf::from(env::var_os(FOLDER_VARIABLE).unwrap_or_default());
        if folder.as_os_str().is_empty() {
            return Ok(None);
        }
        let path = folder.join(CONTEXT_FILE);
        let json = fs::read(&path).at("read", &path).map_err(|error| {
            error
                .detail("this command was started under mr run script, or mr check script, which has ended")
                .advise("make the script wait for the commands that it starts in the background")
        })?;
        let context: Self = serde_json::from_slice(&json).at("read", &path)?;
        Ok(Some(Self { folder, ..context }))
    }

    pub(super) fn save(&self) -> Result<()> {
        let path = self.folder.join(CONTEXT_FILE);
        let json = serde_json::to_vec(self).at("write", &path)?;
        fs::write(&path, json).at("write", &path)
    }
}
