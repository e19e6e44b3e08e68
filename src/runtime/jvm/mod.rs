//! Runs a Java program's jobs. The program runs in a JVM on real Hadoop's client, and takes `mr`
//! for its cluster.
//!
//! ```text
//! mr ─ starts ─▶ JVM: main ─▶ Job.submit ─▶ settings and splits ─▶ mr stages the job
//! mr schedules ─▶ JVM: RecordReader ─▶ map ─▶ batches ─▶ mr sorts, spills and merges
//! mr commits   ◀─ JVM: RecordWriter ◀─ reduce ◀─ batches ◀──────┘
//! ```
//!
//! | File | Its job |
//! | --- | --- |
//! | [`setup`] | Finds the JDK and Hadoop's jars, and compiles the bridge and the user's sources. |
//! | `program.rs`, `class_path.rs` | Find the class path and the main class. |
//! | `driver.rs`, `service.rs` | Run the program, and each job that it submits. |
//! | `submission.rs`, `job.rs` | Turn a submitted job into one of `mr`'s. |
//! | `opening.rs`, `restore.rs` | Make a job known to a JVM, and bring a stored one back. |
//! | `task.rs`, `attempt.rs`, `records.rs` | Have the JVM run a task, and carry its records. |
//! | [`study`] | Runs tasks for `mr check`, `replay` and `trace`. |
//! | `layers.rs` | Keeps those tasks from the user's files. |
//! | `statics.rs`, [`classes`] | Decide whether tasks may run side by side. |
//! | `exception.rs` | Words an exception as an error. |
//! | `process.rs`, `flags.rs`, `archive.rs` | Start a JVM, and make it quick. |
//! | `hosts.rs`, `wire.rs` | Choose the JVM for a task, and talk to it. |
//! | `loans.rs` | Removes the real files that stood for copies in a scratch layer. |
//! | `locate.rs` | Tells a JVM where its paths lie in a scratch layer. |
//! | `bridge/` | The JVM's side of all this, in Java. |

mod archive;
mod attempt;
mod class_path;
pub mod classes;
mod driver;
mod exception;
mod flags;
mod hosts;
mod job;
mod layers;
mod loans;
mod locate;
mod opening;
mod process;
mod program;
mod records;
mod restore;
mod service;
pub mod setup;
mod statics;
pub mod study;
mod submission;
mod task;
mod temporary_folder;
mod wire;

pub use archive::prepare;
pub use class_path::{from_environment as hadoop_class_path, names_own_class};
pub use driver::{DriverEnding, Launch, run_driver};
pub use program::{JavaProgram, is_users_jar, names_java_program};
pub use restore::{ClassVersion, restore};
pub use service::{Admission, JobWatcher};
pub use study::JavaStudy;
