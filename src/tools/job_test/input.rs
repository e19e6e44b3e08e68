//! The records that a test gives to one map.

use std::fs;
use std::io::Write;
use std::path::{Component, Path};

use crate::base::error::{At, Error, Result};
use crate::base::text::show;
use crate::hadoop::record::{Batch, Kind, RecordType, number};
use crate::hadoop::storage::{IfExists, write_file};
use crate::runtime::rust::{Datum, record_type};

const LINES: RecordType = RecordType::new(Kind::Long, Kind::Text);

/// A file that exists only in memory.
pub struct TestInput {
    pub name: String,
    pub records: Batch,
}

impl TestInput {
    pub fn of_lines(name: &str, lines: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        let mut records = Batch::new(LINES, Batch::SMALL);
        let mut offset = 0;
        for line in lines {
            let line = line.as_ref();
            records.push(&number::encode::<8>(offset), line);
            offset += line.len() as i64 + 1;
        }
        let name = name.to_owned();
        Self { name, records }
    }

    pub fn of_records<'a, K: Datum, V: Datum>(
        name: &str,
        pairs: impl IntoIterator<Item = (K::Ref<'a>, V::Ref<'a>)>,
    ) -> Self {
        let mut records = Batch::new(record_type::<K, V>(), Batch::SMALL);
        for (key, value) in pairs {
            K::encode(key, |key| {
                V::encode(value, |value| records.push(key, value))
            });
        }
        let name = name.to_owned();
        Self { name, records }
    }

    /// A name must not lead out of the test's temporary folder.
    pub fn check_name(&self) -> Result<()> {
        let mut parts = Path::new(&self.name).components();
        if parts.all(|part| matches!(part, Component::Normal(_))) {
            return Ok(());
        }
        let message = format!("the test's input {} is not a plain name", show(&self.name));
        Err(Error::usage(message).advise("use a name such as in or in/a.txt"))
    }

    /// Writes the lines to a real file.
    pub fn save(&self, folder: &Path) -> Result<()> {
        if self.records.record_type != LINES {
            let message = format!("check needs lines, but {} holds records", show(&self.name));
            return Err(Error::usage(message));
        }
        let mut text = Vec::new();
        for (_, line) in self.records.iter() {
            text.extend_from_slice(line);
            text.push(b'\n');
        }
        let path = folder.join(&self.name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).at("write", &path)?;
        write_file(&path, IfExists::Overwrite, |file| file.write_all(&text)).at("write", &path)
    }
}
