//! What the two self-contained pages share. Users' text is escaped by the template, or added as text nodes.

use crate::error::{Cause, Error, Result};

/// JSON that cannot end the `<script>` element that holds it.
pub fn embedded(data: &serde_json::Value) -> String {
    data.to_string().replace('<', "\\u003c")
}

pub fn render(page: &impl askama::Template) -> Result<String> {
    page.render().map_err(|error| Error::new(Cause::Io, format!("cannot make the page: {error}")))
}
