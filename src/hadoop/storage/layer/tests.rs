//! Compares a layer with a plain copy of the files, on which the same things are done directly.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{ScratchLayer, WriteIntent};
use crate::hadoop::storage::Stamp;

const NAMES: [&str; 4] = ["a", "b", "c", "link"];

/// Seeded random choices.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 33) as usize % limit
    }

    fn path(&mut self) -> PathBuf {
        let depth = 1 + self.below(3);
        (0..depth).map(|_| NAMES[self.below(NAMES.len())]).collect()
    }
}

/// A folder as it is seen directly, or through a layer.
struct View<'a> {
    folder: &'a Path,
    layer: Option<&'a ScratchLayer>,
}

impl View<'_> {
    fn reading(&self, name: &Path) -> io::Result<PathBuf> {
        let path = self.folder.join(name);
        match self.layer {
            Some(layer) => Ok(layer.for_reading(&path)?),
            None => Ok(path),
        }
    }

    fn writing(&self, name: &Path, intent: WriteIntent) -> io::Result<PathBuf> {
        let path = self.folder.join(name);
        match self.layer {
            Some(layer) => Ok(layer.for_writing(&path, intent)?),
            None => Ok(path),
        }
    }

    fn without_links(&self, name: &Path) -> io::Result<PathBuf> {
        let path = self.folder.join(name);
        match self.layer {
            Some(layer) => layer.without_links(&path),
            None => path.canonicalize(),
        }
    }

    fn act(&self, dice: &mut Dice) -> io::Result<()> {
        let name = dice.path();
        let other = dice.path();
        let text = dice.below(1000).to_string();
        match dice.below(6) {
            0 => fs::write(self.writing(&name, WriteIntent::Replace)?, text),
            1 => {
                let path = self.writing(&name, WriteIntent::Modify)?;
                let mut file = File::options().append(true).open(path)?;
                file.write_all(text.as_bytes())
            }
            2 | 3 => fs::create_dir(self.writing(&name, WriteIntent::Entry)?),
            4 => {
                let entry = self.writing(&name, WriteIntent::Entry)?;
                fs::remove_file(&entry).or_else(|_| fs::remove_dir_all(&entry))
            }
            _ => self.rename(&name, &other),
        }
    }

    /// Like every caller, this checks by itself that the target is free and not inside the source.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let source = self.writing(from, WriteIntent::Entry)?;
        let target = self.writing(to, WriteIntent::Entry)?;
        let folder = self.without_links(to.parent().unwrap())?;
        if target.symlink_metadata().is_ok()
            || !self.reading(from)?.exists()
            || folder.starts_with(self.without_links(from)?)
        {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        fs::rename(source, target)
    }

    /// The text of each file and the names in each folder, down to a fixed depth.
    fn content(&self, name: &Path, found: &mut BTreeMap<PathBuf, String>) {
        let Ok(path) = self.reading(name) else {
            return;
        };
        if let Ok(text) = fs::read_to_string(&path) {
            found.insert(name.to_owned(), text);
        } else if path.is_dir() && name.iter().count() < 5 {
            found.insert(name.to_owned(), "a folder".to_owned());
            for entry in fs::read_dir(path).unwrap() {
                self.content(&name.join(entry.unwrap().file_name()), found);
            }
        }
    }

    fn all(&self) -> BTreeMap<PathBuf, String> {
        let mut found = BTreeMap::new();
        self.content(Path::new(""), &mut found);
        found
    }
}

fn lay_out(folder: &Path) {
    fs::create_dir_all(folder.join("a/b")).unwrap();
    for name in ["a/a", "a/b/c", "a/b/a", "c"] {
        fs::write(folder.join(name), name).unwrap();
    }
    symlink("a/b", folder.join("link")).unwrap();
    symlink("b/c", folder.join("a/link")).unwrap();
}

/// Every name under a folder, with the time of its last change.
fn stamps(folder: &Path) -> Vec<(PathBuf, Stamp)> {
    let mut stamps = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry.unwrap();
        let stamp = Stamp::of(&entry.path().symlink_metadata().unwrap());
        stamps.push((entry.into_path(), stamp));
    }
    stamps
}

/// Does the same random things in both views.
fn compare(layered: &View, plain: &View, seed: u64) {
    for step in 0..25 {
        let seed = seed * 1000 + step;
        let ours = layered.act(&mut Dice(seed));
        let theirs = plain.act(&mut Dice(seed));
        assert_eq!(ours.is_ok(), theirs.is_ok(), "{seed}: {ours:?} {theirs:?}");
        // Listing makes a layer catch up, so it must also work without.
        if step % 8 == 0 {
            assert_eq!(layered.all(), plain.all(), "seed {seed}");
        }
    }
}

#[test]
fn layers_act_like_a_copy_and_change_nothing_below() {
    for seed in 0..60 {
        let place = tempfile::tempdir().unwrap();
        let place = place.path().canonicalize().unwrap();
        let real = place.join("real");
        let copy = place.join("copy");
        lay_out(&real);
        lay_out(&copy);
        let before = stamps(&real);
        let lower = ScratchLayer::new(place.join("lower"), None);
        let upper = ScratchLayer::new(place.join("upper"), Some(&lower));
        let view = |folder, layer| View { folder, layer };

        compare(&view(&real, Some(&lower)), &view(&copy, None), seed);
        let lower_content = view(&copy, None).all();
        compare(&view(&real, Some(&upper)), &view(&copy, None), seed + 100);
        assert_eq!(view(&real, Some(&lower)).all(), lower_content);
        assert_eq!(stamps(&real), before);
    }
}

#[test]
fn later_real_files_show_and_written_files_are_known() {
    let place = tempfile::tempdir().unwrap();
    let real = place.path().canonicalize().unwrap().join("real");
    lay_out(&real);
    let layer = ScratchLayer::new(place.path().join("layer"), None);
    let read = |name: &str| fs::read_to_string(layer.for_reading(&real.join(name)).unwrap()).ok();
    let writing = |name: &str, intent| layer.for_writing(&real.join(name), intent).unwrap();
    assert_eq!(read("c").unwrap(), "c");
    assert!(!layer.root().exists());

    fs::remove_file(writing("c", WriteIntent::Entry)).unwrap();
    fs::create_dir(writing("new", WriteIntent::Entry)).unwrap();
    fs::write(writing("new/ours", WriteIntent::Replace), "ours").unwrap();
    fs::write(writing("link/c", WriteIntent::Replace), "linked").unwrap();
    assert_eq!(read("c"), None);

    fs::write(real.join("c"), "again").unwrap();
    fs::create_dir(real.join("new")).unwrap();
    fs::write(real.join("new/theirs"), "theirs").unwrap();
    assert_eq!(read("c").unwrap(), "again");
    assert_eq!(read("new/ours").unwrap(), "ours");
    assert_eq!(read("new/theirs").unwrap(), "theirs");
    let written = [real.join("a/b/c"), real.join("new/ours")];
    assert_eq!(layer.written_files(), written);
}
