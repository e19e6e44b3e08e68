//! A past job as people see it, in `mr job show` and on its page. Secrets are masked as it is
//! loaded.

mod chart;
mod page;
mod progress;
mod skew;
mod task_charts;
mod timeline;
mod view;

pub use page::page;
pub use progress::{JobProgress, TaskEnding};
pub use skew::key_name;
pub use view::{JobView, local_time};
