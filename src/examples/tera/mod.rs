//! The sort benchmark. `teragen` makes rows, `terasort` sorts them, and `teravalidate` checks them.

mod generate;
mod rows;
mod sort;
mod validate;

pub use generate::generate;
pub use sort::sort;
pub use validate::validate;
