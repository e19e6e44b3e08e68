//! The hidden `mr serve`, which is one task of a submitted job on a cluster's node.

use std::env;
use std::io::{self, BufReader};

use tempfile::TempDir;

use crate::base::counters::Counters;
use crate::base::error::{At, Result};
use crate::base::id::Phase;
use crate::base::memory::Resources;
use crate::base::units::MIB;
use crate::cli::context::Cli;
use crate::engine::Session;
use crate::engine::history::Home;
use crate::tools::cluster;

/// The budget is small because the task shares a container of about 1 GiB with a JVM.
const NODE_MEMORY: usize = 256 * MIB;

const INPUT_BUFFER_BYTES: usize = 64 * 1024;

pub fn serve(cli: &Cli, role: &str, step: usize, words: &[String]) -> Result<u8> {
    // Hadoop points TMPDIR into the container, which is cleared when the task ends.
    let folder = TempDir::with_prefix("mr-").at("create a folder in", env::temp_dir())?;
    let session = Session {
        name: cli.session.name.clone(),
        programs: cli.session.programs,
        home: Home::at(folder.path().to_owned()),
        reporter: cli.session.reporter.clone(),
        cancel: cli.session.cancel.clone(),
        resources: Resources::new(Some(1), Some(NODE_MEMORY)),
        scratch: None,
    };
    let phase = if role == "map" {
        Phase::Map
    } else {
        Phase::Reduce
    };
    let input = BufReader::with_capacity(INPUT_BUFFER_BYTES, io::stdin());
    let counters = cluster::serve(&session, phase, step, words, input, io::stdout())?;
    for (group, name, value) in counters.iter() {
        if Counters::is_users(group) {
            // Commas separate the fields of the line, so a name cannot hold one.
            let group = group.replace(',', ";");
            let name = name.replace(',', ";");
            cli.console
                .err(format!("reporter:counter:{group},{name},{value}"));
        }
    }
    Ok(0)
}
