//! Reads and writes Hadoop's XML settings files.

use std::fmt::Write;
use std::path::Path;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Config, Entry};
use crate::error::{Cause, Error, Result, show_path};
use crate::storage;

const MOST_INCLUDE_DEPTH: usize = 16;
const MOST_FILES: usize = 1000;

/// Adds a file's settings, with the file as their origin.
pub fn load(config: &mut Config, path: &Path) -> Result<()> {
    Loader { config, keep_origins: false, files: 0 }.load(path, 0)
}

/// Adds the settings of a `job.xml`, with the origins that it records.
pub fn load_staged(config: &mut Config, path: &Path) -> Result<()> {
    Loader { config, keep_origins: true, files: 0 }.load(path, 0)
}

struct Loader<'a> {
    config: &'a mut Config,
    keep_origins: bool,
    files: usize,
}

/// The `name`, `value`, `final` and `source` of the property being read.
type Fields = [String; 4];
const FIELDS: [&str; 4] = ["name", "value", "final", "source"];

fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>, quick_xml::Error> {
    let found = element.try_get_attribute(name)?;
    found.map(|found| Ok(found.normalized_value(XmlVersion::Explicit1_0)?.into_owned())).transpose()
}

impl Loader<'_> {
    fn load(&mut self, path: &Path, depth: usize) -> Result<()> {
        self.files += 1;
        if depth > MOST_INCLUDE_DEPTH || self.files > MOST_FILES {
            let limits = format!("{MOST_INCLUDE_DEPTH} levels or {MOST_FILES} files");
            let message = format!("the includes at {} pass the limit of {limits}", show_path(path));
            return Err(Error::new(Cause::Limit, message).advise("look for a file that includes itself"));
        }
        let text = storage::read_text(path)?;
        let mut reader = Reader::from_str(&text);
        reader.config_mut().expand_empty_elements = true;
        self.parse(&mut reader, path, depth).map_err(|fault| match fault.downcast::<Error>() {
            Ok(included) => *included,
            Err(fault) => {
                let before = text.as_bytes().iter().take(reader.buffer_position() as usize);
                let line = 1 + before.filter(|byte| **byte == b'\n').count();
                Error::new(Cause::BadSetting, format!("{} line {line}: {fault}", show_path(path)))
                    .advise("the form is <configuration><property><name>…</name><value>…</value></property>…")
            }
        })
    }

    fn parse(
        &mut self,
        reader: &mut Reader<&[u8]>,
        path: &Path,
        depth: usize,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let (mut fields, mut text) = (Fields::default(), String::new());
        let (mut open, mut rooted) = (0, false);
        // For each include whose file is missing, whether a fallback has been seen.
        let mut missing: Vec<(String, bool)> = Vec::new();
        loop {
            match reader.read_event()? {
                Event::Start(element) => {
                    text.clear();
                    match element.local_name().as_ref() {
                        "configuration" => {}
                        other if open == 0 && depth == 0 => Err(format!("the root is <{other}>, not <configuration>"))?,
                        "property" => {
                            for (field, name) in fields.iter_mut().zip(FIELDS) {
                                *field = attribute(&element, name)?.unwrap_or_default();
                            }
                        }
                        "include" => {
                            let href = attribute(&element, "href")?.ok_or("an include has no href")?;
                            let included = path.with_file_name("").join(storage::Namespace::split_uri(&href).1);
                            if included.exists() {
                                self.load(&included, depth + 1)?;
                                reader.read_to_end(element.name())?;
                                continue;
                            }
                            missing.push((show_path(&included), false));
                        }
                        "fallback" => missing.last_mut().ok_or("a fallback stands outside an include")?.1 = true,
                        _ => {}
                    }
                    (open, rooted) = (open + 1, true);
                }
                Event::End(element) => {
                    open -= 1;
                    match element.local_name().as_ref() {
                        "property" => self.add(std::mem::take(&mut fields), path),
                        "include" => {
                            if let Some((file, false)) = missing.pop() {
                                Err(format!("the included file {file} does not exist"))?;
                            }
                        }
                        name => {
                            let field = FIELDS.iter().position(|field| *field == name);
                            field.into_iter().for_each(|field| fields[field] = std::mem::take(&mut text));
                        }
                    }
                }
                Event::Text(piece) => text.push_str(&piece.xml10_content()),
                Event::CData(piece) => text.push_str(&piece.xml10_content()),
                Event::GeneralRef(reference) => match reference.resolve_char_ref()? {
                    Some(character) => text.push(character),
                    None => {
                        let known = quick_xml::escape::resolve_xml_entity(&reference);
                        text.push_str(known.ok_or_else(|| format!("the entity &{}; is unknown", &*reference))?);
                    }
                },
                Event::Eof if open > 0 || !rooted => Err("the file ends before </configuration>")?,
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn add(&mut self, [name, value, is_final, source]: Fields, path: &Path) {
        let origin = if self.keep_origins { source } else { show_path(path) };
        if !name.trim().is_empty() {
            self.config.load(&name, Entry { value, origin, is_final: is_final == "true" });
        }
    }
}

/// The text of `job.xml`: every property, not expanded.
pub fn to_xml(config: &Config) -> String {
    let escaped = |text: &str| {
        text.chars().fold(String::new(), |mut out, character| {
            match character {
                '<' | '>' | '&' | '\0'..' ' => drop(write!(out, "&#{};", u32::from(character))),
                _ => out.push(character),
            }
            out
        })
    };
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"no\"?><configuration>\n");
    for (name, entry) in config.entries() {
        let [name, value, origin] = [name, &entry.value, &entry.origin].map(escaped);
        let _ = writeln!(
            xml,
            "<property><name>{name}</name><value>{value}</value><final>{}</final><source>{origin}</source></property>",
            entry.is_final
        );
    }
    xml + "</configuration>\n"
}
