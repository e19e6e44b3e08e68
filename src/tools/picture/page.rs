//! The picture as one page. The template escapes every text, and its script only lights cells up.

use askama::Template;

use super::model::{Picture, RecordCell};
use crate::base::error::Result;
use crate::tools::html::render;

/// The page has so many colours for partitions, and then starts again.
const COLOURS: usize = 6;

/// What the template shows.
#[derive(Template)]
#[template(path = "shuffle.html")]
struct ShufflePage<'a> {
    picture: &'a Picture,
    has_reducers: bool,
    has_combiner: bool,
}

impl RecordCell {
    fn source_ids(&self) -> String {
        let ids: Vec<String> = self.from.iter().map(usize::to_string).collect();
        ids.join(" ")
    }

    fn colour_class(&self) -> String {
        let class = |partition| format!("p{}", partition % COLOURS);
        self.partition.map(class).unwrap_or_default()
    }
}

pub fn page(picture: &Picture) -> Result<String> {
    render(&ShufflePage {
        picture,
        has_reducers: picture.maps.iter().any(|map| map.sorts.is_some()),
        has_combiner: picture.maps.iter().any(|map| map.combines.is_some()),
    })
}
