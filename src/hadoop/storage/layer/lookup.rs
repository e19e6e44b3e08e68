//! Follows a path through a layer, name by name.
//!
//! The system cannot do this for us, because a link of the user's must lead to the layer's version
//! of its target.

use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use super::mirror::examine;
use super::stack::ScratchLayer;

/// The longest chain of symbolic links that Linux follows.
const MAX_LINKS: usize = 40;

/// What becomes of a link of the user's at the end of a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LastLink {
    Follow,
    Keep,
}

/// One name of a path that exists.
pub(super) struct Step {
    pub name: OsString,
    /// Where the file or folder really lies: among the user's files, or in some layer.
    pub content: PathBuf,
    pub metadata: Metadata,
}

/// Where a path leads.
pub(super) struct Route {
    /// The path without the user's links.
    pub name: PathBuf,
    /// The names of `name`, as far as they exist.
    pub steps: Vec<Step>,
    pub found_all: bool,
    /// Whether a link on the way was renamed in the layer.
    has_moved_link: bool,
}

impl Route {
    pub fn found(&self) -> Option<&Step> {
        if self.found_all {
            self.steps.last()
        } else {
            None
        }
    }

    /// Whether the real `path` shows the same as the layer does.
    pub fn is_as_on_disk(&self, path: &Path) -> bool {
        if !self.found_all {
            // A pipe behind `/dev/stdin` has no name that could be found.
            return !path.exists() || self.name.starts_with("/proc");
        }
        !self.has_moved_link && self.found().is_some_and(|last| last.content == self.name)
    }
}

impl ScratchLayer {
    /// Follows `path` from `top`, the mirror of `/`.
    pub(super) fn look_up(&self, top: &Path, path: &Path, last: LastLink) -> io::Result<Route> {
        let mut route = Route {
            name: PathBuf::from("/"),
            steps: Vec::new(),
            found_all: true,
            has_moved_link: false,
        };
        let mut waiting = names_from_last(&std::path::absolute(path)?);
        let mut links = 0;
        while let Some(name) = waiting.pop() {
            if name == ".." && !route.found_all {
                return Err(Errno::NOENT.into());
            }
            if name == ".." {
                route.steps.pop();
                route.name.pop();
                continue;
            }
            route.name.push(&name);
            if !route.found_all {
                continue;
            }
            let folder = route.steps.last().map_or(top, |step| &step.content);
            let Some(step) = self.step_into(folder, name)? else {
                route.found_all = false;
                continue;
            };
            if !step.metadata.is_symlink() || (waiting.is_empty() && last == LastLink::Keep) {
                route.steps.push(step);
                continue;
            }
            links += 1;
            if links > MAX_LINKS {
                return Err(Errno::LOOP.into());
            }
            route.has_moved_link |= step.content != route.name;
            route.name.pop();
            let target = self.real_name(&fs::read_link(&step.content)?);
            if target.is_absolute() {
                route.steps.clear();
                route.name = PathBuf::from("/");
            }
            waiting.extend(names_from_last(&target));
        }
        Ok(route)
    }

    /// The entry of this name in `folder`, or what it stands in for.
    fn step_into(&self, folder: &Path, name: OsString) -> io::Result<Option<Step>> {
        if let Some(mirror) = self.mirror_at(folder) {
            mirror.catch_up(&name)?;
        }
        let entry = folder.join(&name);
        let mut content = entry.clone();
        if self.is_scratch(folder)
            && let Ok(target) = fs::read_link(&entry)
        {
            content = folder.join(target);
        }
        let Some(metadata) = examine(&content)? else {
            if content != entry {
                // A write through a stand-in for nothing would create the real file.
                fs::remove_file(&entry)?;
            }
            return Ok(None);
        };
        Ok(Some(Step {
            name,
            content,
            metadata,
        }))
    }
}

fn names_from_last(path: &Path) -> Vec<OsString> {
    let names = path.iter().filter(|name| *name != "/" && *name != ".");
    names.rev().map(OsString::from).collect()
}
