//! What the two self-contained pages share. Users' text is escaped by the template, or added as
//! text nodes.

use std::io::Write;
use std::path::Path;

use crate::base::error::{At, Cause, Error, Result};
use crate::base::text::show_path;
use crate::hadoop::storage::{IfExists, first_bytes, write_file};

/// Every page of ours starts with the same bytes, at least this many.
const COMMON_START: usize = 256;

/// JSON that cannot end the `<script>` element that holds it.
pub fn embedded(data: &serde_json::Value) -> String {
    data.to_string().replace('<', "\\u003c")
}

pub fn render(page: &impl askama::Template) -> Result<String> {
    page.render()
        .map_err(|error| Error::new(Cause::Io, format!("cannot make the page: {error}")))
}

/// Writes a page. A file with content is replaced only if it is such a page.
pub fn save(path: &Path, page: &str) -> Result<()> {
    let has_content = path
        .metadata()
        .is_ok_and(|old| old.is_file() && old.len() > 0);
    if has_content {
        let start = first_bytes(path, COMMON_START).at("read", path)?;
        if page.as_bytes().get(..COMMON_START) != Some(&start) {
            let message = format!("{} exists, and is not a page of mr's", show_path(path));
            return Err(Error::new(Cause::OutputExists, message).advise("give --html a new name"));
        }
    }
    write_file(path, IfExists::Overwrite, |file| {
        file.write_all(page.as_bytes())
    })
    .at("write", path)
}
