//! Reads and writes Hadoop's XML settings files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::prolog;
use super::prolog::Entity;
use super::settings::{Config, Entry};
use super::xml_writer::SITE_TAG;
use crate::base::error::{Cause, Error, Result};
use crate::base::text::{show, show_path};
use crate::hadoop::storage::Namespace;

pub use super::xml_writer::{forbidden_character, to_xml};

const MAX_DEPTH: usize = 16;
const MAX_FILES: usize = 1000;
/// Entities that refer to each other can make a few lines stand for gigabytes.
const MAX_ENTITY_BYTES: usize = 4 << 20;

/// Adds a file's settings, with the file as their origin.
pub fn load(config: &mut Config, path: &Path) -> Result<()> {
    Loader::new(config, FileRole::Job).load(path, 0)
}

/// The same for a file such as `mapred-site.xml` in Hadoop's own folder.
pub fn load_site(config: &mut Config, path: &Path) -> Result<()> {
    Loader::new(config, FileRole::Site).load(path, 0)
}

/// Adds the settings of a `job.xml`, with the origins that it records.
pub fn load_staged(config: &mut Config, path: &Path) -> Result<()> {
    Loader::new(config, FileRole::Staged).load(path, 0)
}

/// What a file is to the job.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FileRole {
    Job,
    Site,
    Staged,
}

/// A finished [`Error`] from an included file, or a fault in this one that still lacks its line
/// number.
type Fault = Box<dyn std::error::Error>;

/// Loads one file and all that it includes.
struct Loader<'a> {
    config: &'a mut Config,
    role: FileRole,
    files: usize,
    entity_bytes: usize,
}

/// The property being read.
#[derive(Default)]
struct Property {
    name: String,
    value: String,
    is_final: String,
    source: String,
    tag: String,
}

impl Property {
    /// A field may be written as an attribute or as an element.
    fn field(&mut self, name: &str) -> Option<&mut String> {
        match name {
            "name" => Some(&mut self.name),
            "value" => Some(&mut self.value),
            "final" => Some(&mut self.is_final),
            "source" => Some(&mut self.source),
            "tag" => Some(&mut self.tag),
            _ => None,
        }
    }
}

/// An open `<include>` whose file does not exist.
struct MissingInclude {
    address: String,
    has_fallback: bool,
}

/// How far the reading of one file has come.
#[derive(Default)]
struct XmlDocument {
    path: PathBuf,
    entities: BTreeMap<String, Entity>,
    property: Property,
    /// The text of the innermost element.
    text: String,
    open_elements: usize,
    has_root: bool,
    missing_includes: Vec<MissingInclude>,
}

impl XmlDocument {
    fn attribute(&self, element: &BytesStart, name: &str) -> Result<Option<String>, Fault> {
        let Some(found) = element.try_get_attribute(name)? else {
            return Ok(None);
        };
        let mut bytes = 0;
        let resolve = |entity: &str| match self.entities.get(entity) {
            Some(Entity::Text(text)) if bytes < MAX_ENTITY_BYTES => {
                bytes += 1 + text.len();
                Some(text.as_str())
            }
            _ => resolve_xml_entity(entity),
        };
        Ok(Some(
            found
                .normalized_value_with(XmlVersion::Explicit1_0, MAX_DEPTH, resolve)?
                .into_owned(),
        ))
    }

    /// A new property, with the fields that its element gives as attributes.
    fn property_of(&self, element: &BytesStart) -> Result<Property, Fault> {
        Ok(Property {
            name: self.attribute(element, "name")?.unwrap_or_default(),
            value: self.attribute(element, "value")?.unwrap_or_default(),
            is_final: self.attribute(element, "final")?.unwrap_or_default(),
            ..Property::default()
        })
    }

    /// The file that an address in this document names, if it is on this machine.
    fn file_at(&self, address: &str) -> Option<PathBuf> {
        Namespace::refuse_file_host(address).ok()?;
        match Namespace::split_uri(address) {
            (None | Some("file"), path) => {
                Some(self.path.with_file_name("").join(path)).filter(|file| file.exists())
            }
            _ => None,
        }
    }
}

fn reader_of(text: &str) -> Reader<&[u8]> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    reader
}

impl<'a> Loader<'a> {
    fn new(config: &'a mut Config, role: FileRole) -> Self {
        Self {
            config,
            role,
            files: 0,
            entity_bytes: 0,
        }
    }

    fn load(&mut self, path: &Path, depth: usize) -> Result<()> {
        self.files += 1;
        if depth > MAX_DEPTH || self.files > MAX_FILES {
            let limits = format!("{MAX_DEPTH} levels or {MAX_FILES} files");
            let message = format!(
                "the includes at {} pass the limit of {limits}",
                show_path(path)
            );
            return Err(
                Error::new(Cause::Limit, message).advise("look for a file that includes itself")
            );
        }
        let text = prolog::read_decoded(path)?;
        let mut reader = reader_of(&text);
        let mut document = XmlDocument {
            path: path.to_owned(),
            ..XmlDocument::default()
        };
        let fault = match self.parse(&mut reader, &mut document, depth) {
            Ok(()) if document.has_root && document.open_elements == 0 => return Ok(()),
            Ok(()) => "the file ends before </configuration>".into(),
            Err(fault) => fault,
        };
        match fault.downcast::<Error>() {
            Ok(of_included_file) => Err(*of_included_file),
            Err(fault) => {
                let before = text.bytes().take(reader.buffer_position() as usize);
                let line = 1 + before.filter(|byte| *byte == b'\n').count();
                let message = format!("{} line {line}: {fault}", show_path(path));
                let form = "<configuration><property><name>…</name><value>…</value></property>…";
                Err(Error::new(Cause::BadSetting, message).advise(format!("the form is {form}")))
            }
        }
    }

    /// Reads a file's text, or an entity's, to its end.
    fn parse(
        &mut self,
        reader: &mut Reader<&[u8]>,
        document: &mut XmlDocument,
        depth: usize,
    ) -> Result<(), Fault> {
        loop {
            match reader.read_event()? {
                Event::Start(element) => self.start(&element, reader, document, depth)?,
                Event::End(element) => self.end(element.local_name().as_ref(), document)?,
                Event::Text(piece) => document.text.push_str(&piece.xml10_content()),
                Event::CData(piece) => document.text.push_str(&piece.xml10_content()),
                Event::GeneralRef(reference) => self.expand(&reference, document, depth)?,
                Event::DocType(doctype) => {
                    document.entities = prolog::declared_in(&doctype.xml10_content())
                }
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn start(
        &mut self,
        element: &BytesStart,
        reader: &mut Reader<&[u8]>,
        document: &mut XmlDocument,
        depth: usize,
    ) -> Result<(), Fault> {
        document.text.clear();
        match element.local_name().as_ref() {
            "configuration" => {}
            other if document.open_elements == 0 && depth == 0 => {
                return Err(format!("the root is <{}>, not <configuration>", show(other)).into());
            }
            "property" => document.property = document.property_of(element)?,
            "include" => {
                let address = document
                    .attribute(element, "href")?
                    .ok_or("an include has no href")?;
                if let Some(file) = document.file_at(&address) {
                    self.load(&file, depth + 1)?;
                    // This passes over its fallback, and its end.
                    reader.read_to_end(element.name())?;
                    return Ok(());
                }
                document.missing_includes.push(MissingInclude {
                    address,
                    has_fallback: false,
                });
            }
            "fallback" => {
                let include = document
                    .missing_includes
                    .last_mut()
                    .ok_or("a fallback stands outside an include")?;
                include.has_fallback = true;
            }
            _ => {}
        }
        document.open_elements += 1;
        document.has_root = true;
        Ok(())
    }

    fn end(&mut self, name: &str, document: &mut XmlDocument) -> Result<(), Fault> {
        document.open_elements -= 1;
        match name {
            "property" => self.add(std::mem::take(&mut document.property), &document.path),
            "include" => {
                if let Some(MissingInclude {
                    address,
                    has_fallback: false,
                }) = document.missing_includes.pop()
                {
                    return Err(format!(
                        "the included file {} does not exist on this machine",
                        show(address)
                    )
                    .into());
                }
            }
            _ => {
                if let Some(field) = document.property.field(name) {
                    *field = std::mem::take(&mut document.text);
                }
            }
        }
        Ok(())
    }

    /// Reads what `&name;` stands for. A declared entity may hold whole properties.
    fn expand(
        &mut self,
        reference: &BytesRef,
        document: &mut XmlDocument,
        depth: usize,
    ) -> Result<(), Fault> {
        if let Some(character) = reference.resolve_char_ref()? {
            document.text.push(character);
            return Ok(());
        }
        let name: &str = reference;
        if let Some(predefined) = resolve_xml_entity(name) {
            document.text.push_str(predefined);
            return Ok(());
        }
        let text = match document.entities.get(name) {
            None => return Err(format!("the entity &{}; is unknown", show(name)).into()),
            Some(Entity::Text(text)) => text.clone(),
            Some(Entity::File(address)) => match document.file_at(address) {
                Some(file) => prolog::read_decoded(&file)?,
                None => {
                    return Err(format!(
                        "the entity's file {} does not exist on this machine",
                        show(address)
                    )
                    .into());
                }
            },
        };
        self.entity_bytes += 1 + text.len();
        if depth >= MAX_DEPTH || self.entity_bytes > MAX_ENTITY_BYTES {
            let limits = format!("{MAX_DEPTH} levels or {MAX_ENTITY_BYTES} bytes");
            return Err(format!("the entity &{}; passes the limit of {limits}", show(name)).into());
        }
        self.parse(&mut reader_of(&text), document, depth + 1)
    }

    fn add(&mut self, property: Property, path: &Path) {
        if property.name.trim().is_empty() {
            return;
        }
        let is_final = property.is_final == "true";
        let is_staged = self.role == FileRole::Staged;
        let is_from_site = self.role == FileRole::Site || (is_staged && property.tag == SITE_TAG);
        let entry = Entry {
            value: property.value,
            origin: if is_staged {
                property.source
            } else {
                show_path(path)
            },
            is_final,
            is_final_for_tasks: is_final && is_from_site,
        };
        self.config.load(&property.name, entry);
    }
}
