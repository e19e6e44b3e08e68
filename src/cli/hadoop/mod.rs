//! Hadoop's own spellings: `mr fs`, `mr jar` and `mr streaming`, and the whole command line when
//! the program runs under the name `hadoop`, `mapred`, `hdfs` or `yarn`.

mod admin;
mod class;
mod commands;
mod jar;
mod job;
mod log;
mod own_home;
mod site;
mod stand_in;

pub use commands::{fs, hadoop_home, jar, streaming};
pub use jar::is_hadoops_jar;
pub use stand_in::stand_in;
