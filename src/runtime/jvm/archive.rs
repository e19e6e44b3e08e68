//! The class-data archive, from which a JVM takes Hadoop's classes without parsing their jars.
//!
//! It is made once for each toolchain, by a JVM that runs the two small jobs of `Rehearsal.java`.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use super::driver::{Launch, run_driver};
use super::program::JavaProgram;
use super::service::JobWatcher;
use super::setup::Toolchain;
use super::temporary_folder::temporary_folder;
use crate::base::error::{At, Result};
use crate::base::event::Reporter;
use crate::base::memory::Resources;
use crate::base::os_text::to_text;
use crate::base::units::MIB;
use crate::engine::history::Home;
use crate::engine::{Invocation, Session};
use crate::hadoop::config::Config;
use crate::hadoop::storage::Namespace;
use crate::mapreduce::split::Model;

const REHEARSAL: &str = "mr.bridge.Rehearsal";
const REHEARSAL_HEAP_BYTES: usize = 512 * MIB;

/// Nobody hears of the rehearsal's jobs.
struct Unwatched;

impl JobWatcher for Unwatched {}

/// Finds or makes everything that a Java program needs to start.
pub fn prepare(session: &Session, hadoop_version: Option<&str>) -> Result<Toolchain> {
    let toolchain = Toolchain::prepare(hadoop_version, &session.reporter)?;
    let archive = &toolchain.archive;
    if archive.exists() {
        return Ok(toolchain);
    }
    let lock = toolchain.lock()?;
    if !archive.exists() {
        let unfinished = archive.with_extension("unfinished");
        let _ = fs::remove_file(&unfinished);
        let rehearsed = rehearse(session, &toolchain, &unfinished);
        session.cancel.check()?;
        // Some JDKs cannot write an archive. They ignore an empty one, and only start later.
        if rehearsed.is_err() || !unfinished.exists() {
            let _ = fs::remove_file(&unfinished);
            fs::write(&unfinished, "").at("write", &unfinished)?;
        }
        fs::rename(&unfinished, archive).at("write", archive)?;
    }
    drop(lock);
    Ok(toolchain)
}

fn rehearse(session: &Session, toolchain: &Toolchain, archive: &Path) -> Result<()> {
    let folder = temporary_folder()?;
    let private_session = Session {
        name: session.name.clone(),
        programs: &[],
        home: Home::at(folder.path().join("home")),
        resources: Resources::new(Some(1), Some(REHEARSAL_HEAP_BYTES)),
        scratch: None,
        reporter: Reporter::muted(),
        cancel: session.cancel.clone(),
    };
    let namespace = Namespace {
        working_folder: folder.path().to_owned(),
        ..Namespace::default()
    };
    let launch = Launch {
        toolchain: toolchain.clone(),
        invocation: Invocation {
            no_sync: true,
            ..Invocation::new(vec![REHEARSAL.to_owned()], namespace, Model::default())
        },
        site: Config::new(),
        reducers: None,
        heap_bytes: REHEARSAL_HEAP_BYTES,
        stdout: Stdio::null,
        new_archive: Some(archive.to_owned()),
    };
    let program = JavaProgram::of_class(REHEARSAL, vec![to_text(folder.path())], toolchain)?;
    let ending = run_driver(&private_session, &program, &launch, &Unwatched)?;
    ending.error.map_or(Ok(()), Err)
}
