//! One job's life, from a command line to its place in the history.
//!
//! | Step | File | Result |
//! | --- | --- | --- |
//! | Name | `program.rs` | The named [`Program`] describes a [`Chain`] of jobs. |
//! | Load | `load.rs` | A [`LoadedChain`]: those jobs with their settings and shipped files. |
//! | Plan | `step.rs` | A [`ChainStep`] is one job of the chain, and its `Plan` holds the splits. |
//! | Stage | [`stage`] | A job folder with `job.xml`, `job.split` and the shipped files. |
//! | Run | `run.rs`, [`schedule`] | The tasks run on every core, and the output is committed. |
//! | Record | [`history`] | The job's state, counters and logs stay in its folder. |

mod chain;
mod driver;
pub mod history;
mod invocation;
mod load;
mod program;
mod run;
pub mod schedule;
mod session;
pub mod stage;
mod step;

pub use chain::Chain;
pub use driver::Driver;
pub use invocation::{Invocation, JavaFacts};
pub use load::{LoadedChain, read_stored};
pub use program::{Arguments, Program};
pub use run::run_chain;
pub use session::Session;
pub use step::{ChainStep, check_unchanged};
