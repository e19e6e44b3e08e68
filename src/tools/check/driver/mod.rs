//! Checks a driver: a Java program or a script that submits jobs.
//!
//! A driver's later steps need real output, so each job is checked and then really run, under a
//! scratch layer. A script runs each job in a process of its own, perhaps several at once, so all
//! that is learnt goes to a folder.
//!
//! | File | Its job |
//! | --- | --- |
//! | `checker.rs` | Checks one job as it is submitted, and notes how its real run ends. |
//! | `identity.rs` | Recognises the repeated job of a loop. |
//! | `leftover.rs` | Hides the output that an earlier real run has left. |
//! | `journal.rs` | The folder through which the processes of one check talk. |
//! | `verdict.rs` | Makes one report of it all, once the driver has ended. |

mod checker;
mod identity;
mod journal;
mod leftover;
mod verdict;

pub use checker::JobChecker;
pub use journal::{DriverEntry, JobEntry, JobFate, Journal};
pub use verdict::{DriverReport, verdict};
