//! Explains a plan of splits. Every number here comes from `split`, the code that plans real jobs.

mod cluster_listing;
mod compare;
mod explanation;
mod file_view;
mod java_splits;
mod lines;
mod map_list;
mod page;
mod picture;
mod plain_list;
mod text;
mod want;

pub use cluster_listing::read_cluster_listing;
pub use compare::compare_lines;
pub use explanation::Explanation;
pub use java_splits::{JavaSplits, KnownFormat};
pub use lines::OwnedLines;
pub use page::{LineOptions, splits_page};
pub use text::ExplainOptions;
pub use want::{Wanted, want};
