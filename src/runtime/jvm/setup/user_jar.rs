//! Compiles the user's sources into a jar, which is kept until they change.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use walkdir::WalkDir;

use super::fingerprint::Fingerprint;
use super::javac::{self, Compilation, JavaSource};
use super::jdk::Jdk;
use super::pack::publish_jar;
use super::shelf::Shelf;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::storage;

/// The jar of the sources' classes. It is named after the first source.
pub fn find_or_build(
    jdk: &Jdk,
    paths: &[PathBuf],
    class_path: &[PathBuf],
    release: Option<u32>,
) -> Result<PathBuf> {
    let sources = read_sources(paths)?;
    let Some(first_name) = paths.first().and_then(|path| path.file_name()) else {
        return Err(Error::usage("there is no Java source to compile"));
    };
    let shelf = Shelf::open("compiled")?;
    let mut fingerprint = fingerprint(&sources, class_path)?;
    fingerprint.add(release);
    let entry = shelf.entry(&fingerprint.name());
    let jar = entry.join(first_name).with_extension("jar");
    if jar.is_file() {
        return Ok(jar);
    }
    shelf.prune();
    let workbench = shelf.workbench()?;
    let classes = match javac::compile(jdk, &sources, class_path, release, workbench.path())? {
        Compilation::Classes(folder) => folder,
        Compilation::Rejected(messages) => return Err(rejection(&sources, &messages)),
    };
    let _lock = shelf.lock()?;
    // Another process may have finished first, and be running its jar by now.
    if !jar.is_file() {
        publish_jar(&classes, &jar)?;
    }
    Ok(jar)
}

/// Reads each file once, even if it is named twice, as in `Main.java *.java`.
fn read_sources(paths: &[PathBuf]) -> Result<Vec<JavaSource>> {
    let mut seen = HashSet::new();
    let mut sources = Vec::new();
    for path in paths {
        let metadata = match path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let message = format!("the source {} does not exist", show_path(path));
                return Err(Error::new(Cause::MissingInput, message).advise("check its path"));
            }
            found => found.at("read", path)?,
        };
        if seen.insert(storage::identity(&metadata)) {
            sources.push(JavaSource {
                path: path.clone(),
                text: decode(&fs::read(path).at("read", path)?),
            });
        }
    }
    Ok(sources)
}

/// Text by its byte-order mark, or else as UTF-8, or else as Latin-1, which older editors save.
fn decode(bytes: &[u8]) -> String {
    let (marked, mark_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let bytes = &bytes[mark_length..];
    if marked != UTF_8 {
        return marked.decode_without_bom_handling(bytes).0.into_owned();
    }
    // One pasted Latin-1 comment must not change the UTF-8 strings in the rest of the file.
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

/// The class path starts with the bridge's jar, whose path stands for the JDK too.
fn fingerprint(sources: &[JavaSource], class_path: &[PathBuf]) -> Result<Fingerprint> {
    let mut fingerprint = Fingerprint::default();
    for source in sources {
        fingerprint.add(source.path.file_name());
        fingerprint.add(&source.text);
    }
    for library in class_path {
        let library = path::absolute(library).at("find", library)?;
        if library.is_dir() {
            add_classes(&mut fingerprint, &library);
        } else {
            fingerprint.add_file(&library);
        }
    }
    Ok(fingerprint)
}

fn add_classes(fingerprint: &mut Fingerprint, folder: &Path) {
    for entry in WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
    {
        if entry
            .path()
            .extension()
            .is_some_and(|ending| ending == "class")
        {
            fingerprint.add_file(entry.path());
        }
    }
}

fn rejection(sources: &[JavaSource], messages: &[String]) -> Error {
    let message = match sources {
        [source] => format!("{} does not compile", show_path(&source.path)),
        _ => "the Java sources do not compile".to_owned(),
    };
    let mut error = Error::new(Cause::BadInput, message);
    for line in messages {
        error = error.detail(format!("| {line}"));
    }
    error
        .advise("mend the first error, since later ones often follow from it")
        .advise("if a class is missing, name its source too, or put its jar in HADOOP_CLASSPATH")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sources_from_any_editor_are_read() {
        assert_eq!(decode(b"\xef\xbb\xbfclass A {}"), "class A {}");
        assert_eq!(decode(b"\xff\xfeA\0"), "A");
        assert_eq!(decode(b"\"\xc3\xa9\" // caf\xe9\r\n"), "\"é\" // café\r\n");
    }
}
