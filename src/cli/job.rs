//! `mr job`: the history.

use clap::Subcommand;

use super::Cli;
use crate::error::Result;

#[derive(Subcommand)]
pub enum Action {
    /// Run a staged job
    #[command(after_help = "Example:\n  mr job start")]
    Start {
        /// The job [default: the newest that is staged]
        id: Option<String>,
    },
}

impl Cli<'_> {
    pub(super) fn job(&self, action: Option<Action>) -> Result<u8> {
        match action {
            Some(Action::Start { id }) => self.start(id.as_deref()),
            None => Ok(0),
        }
    }
}
