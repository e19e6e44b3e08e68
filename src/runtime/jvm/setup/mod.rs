//! Finds, fetches and builds what a Java job needs. The first job does the work, and later ones
//! find it in the user's cache folder.
//!
//! | Module | Its job |
//! | --- | --- |
//! | [`toolchain`] | Puts the pieces together. |
//! | [`jdk`] | Finds the user's Java. |
//! | [`hadoop_jars`] | Chooses between an [`installed`] Hadoop and one that [`maven`] fetches. |
//! | [`bridge_jar`], [`user_jar`] | Compile our Java and the user's, with [`javac`] and [`pack`]. |
//! | [`defaults`] | Shortens Hadoop's default settings, so that a JVM starts sooner. |
//! | [`shelf`], [`fingerprint`] | Keep the results, and name them by what they were made from. |

mod bridge_jar;
mod defaults;
mod fingerprint;
mod hadoop_jars;
mod installed;
mod javac;
mod jdk;
mod maven;
mod pack;
mod shelf;
mod toolchain;
mod user_jar;

pub use toolchain::Toolchain;
