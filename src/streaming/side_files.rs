//! The folder for an attempt's side files, which join the output only if the attempt succeeds.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::commit::TEMPORARY;
use crate::error::{At, Result, show_path};
use crate::event::Events;
use crate::storage;
use crate::task::{Context, Task};
use crate::write::side_file_is_part;

pub struct SideFolder {
    pub path: PathBuf,
}

impl SideFolder {
    pub fn create(task: &Task) -> Result<Self> {
        let (attempt, temporary) =
            (task.context.id.attempt(task.id, task.attempt), task.context.output_folder.join(TEMPORARY));
        let folder = fs::create_dir_all(&temporary)
            .and_then(|()| tempfile::TempDir::with_prefix_in(format!("{attempt}-"), &temporary));
        Ok(Self { path: folder.at("create", &temporary)?.keep() })
    }

    pub fn commit(&self, context: &Context) -> Result<()> {
        move_into(&self.path, &context.output_folder, &context.events).at("commit the side files in", &self.path)
    }
}

fn move_into(from: &Path, to: &Path, events: &Events) -> io::Result<()> {
    let entries = match fs::read_dir(from) {
        // The child may have removed its own folder.
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        entries => entries?,
    };
    for entry in entries {
        let entry = entry?;
        let (name, target) = (PathBuf::from(entry.file_name()), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            fs::create_dir_all(&target)?;
            move_into(&entry.path(), &target, events)?;
            continue;
        } else if target.exists() && name.to_string_lossy().starts_with("part-") {
            return Err(side_file_is_part(&name).into());
        } else if target.exists() {
            let name = show_path(&name);
            events.warn("side-file-replaced", || {
                format!("several tasks write the side file {name}; as in Hadoop, only one copy stays")
            });
        }
        fs::rename(entry.path(), target)?;
    }
    Ok(())
}

impl Drop for SideFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.path).or_else(|_| storage::remove_tree(&self.path));
    }
}
