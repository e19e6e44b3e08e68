//! Short copies of the files that hold Hadoop's default settings.
//!
//! Hadoop parses those files again for each new `Configuration`, several times in even the smallest
//! job. Two thirds of them are prose, so the bridge's jar holds copies without it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use regex::Regex;
use zip::ZipArchive;

use crate::base::error::{At, Result};

/// A file of defaults, and the start of the name of the jar that holds it.
struct DefaultsFile {
    name: &'static str,
    jar: &'static str,
}

const FILES: [DefaultsFile; 3] = [
    DefaultsFile {
        name: "core-default.xml",
        jar: "hadoop-common-",
    },
    DefaultsFile {
        name: "mapred-default.xml",
        jar: "hadoop-mapreduce-client-core-",
    },
    DefaultsFile {
        name: "yarn-default.xml",
        jar: "hadoop-yarn-common-",
    },
];

/// Comments and descriptions, with the white space after them.
const PROSE: &str = r"(?s)(<!--.*?-->|<description>.*?</description>)\s*";

/// Writes the copies into `folder`. Hadoop reads its own file wherever there is no copy.
pub fn write_short_copies(jars: &[PathBuf], folder: &Path) -> Result<()> {
    let prose = Regex::new(PROSE).expect("the pattern is valid");
    for file in FILES {
        for jar in jars {
            let jar_name = jar.file_name().unwrap_or_default().to_string_lossy();
            if jar_name.starts_with(file.jar)
                && let Ok(text) = read_entry(jar, file.name)
            {
                let copy = folder.join(file.name);
                fs::write(&copy, &*prose.replace_all(&text, "")).at("write", &copy)?;
                break;
            }
        }
    }
    Ok(())
}

fn read_entry(jar: &Path, name: &str) -> io::Result<String> {
    let mut archive = ZipArchive::new(File::open(jar)?)?;
    io::read_to_string(archive.by_name(name)?)
}
