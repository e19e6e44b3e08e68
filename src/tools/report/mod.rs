//! A past job as people see it, in `mr job show` and on its page. Secrets are masked as it is
//! loaded.

mod charts;
mod page;
mod timeline;
mod view;

pub use page::page;
pub use view::{JobView, local_time};
