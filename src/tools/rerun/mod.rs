//! What the tools need to run a job's tasks outside the job's own course.

mod bisect;
mod culprit;
mod groups;
mod order;
mod origin;
mod sandbox;
mod task;
mod window;

pub use culprit::{Culprit, bisect_map, bisect_reduce, select_records};
pub use groups::GroupEncoder;
pub use order::{java_order, order_of_keys};
pub use origin::{OriginSearch, SearchedInput};
pub use sandbox::{Sandbox, TaskFiling, private_root};
pub use task::{map_aside, reduce_aside};
pub use window::Window;
