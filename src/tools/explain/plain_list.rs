//! Lists a Java job's splits without a reason, where `mr` does not know the rule that made them.

use askama::Template;

use super::explanation::api_name;
use super::java_splits::JavaSplits;
use super::map_list::split_list;
use crate::base::error::Result;
use crate::base::text::{show, wrapped};
use crate::base::units::{count, grouped};
use crate::tools::html::render;

/// The page lists no more maps than this.
const MAX_ROWS: usize = 2000;

/// What the template shows.
#[derive(Template)]
#[template(path = "split_list.html")]
struct SplitListPage {
    headline: String,
    reason: &'static str,
    rows: Vec<MapRow>,
    unlisted: usize,
}

/// One map on the page.
struct MapRow {
    length: String,
    input: String,
}

impl JavaSplits {
    fn headline(&self) -> String {
        let maps = count(self.splits.len() as u64, "map");
        format!("{maps} from {}: {}", show(&self.format), api_name(self.api))
    }

    /// The list for a terminal. `closing` is its last line.
    pub fn lines(&self, all: bool, closing: &str) -> Result<Vec<String>> {
        let mut lines = vec![self.headline(), self.why_unexplained().to_owned()];
        lines.push(String::new());
        lines.extend(split_list(&self.splits, all, |_| Ok(Vec::new()))?);
        lines.push(String::new());
        lines.push(closing.to_owned());
        Ok(lines.iter().flat_map(|line| wrapped(line)).collect())
    }

    pub fn page(&self) -> Result<String> {
        let mut rows = Vec::new();
        for split in self.splits.iter().take(MAX_ROWS) {
            rows.push(MapRow {
                length: grouped(split.length()),
                input: split.to_string(),
            });
        }
        render(&SplitListPage {
            headline: self.headline(),
            reason: self.why_unexplained(),
            unlisted: self.splits.len() - rows.len(),
            rows,
        })
    }
}
