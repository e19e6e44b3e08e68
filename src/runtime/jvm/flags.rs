//! The flags that make a JVM quick at batch work, and those that the user adds.

use std::env;
use std::thread;

use crate::base::units::MIB;

/// Tasks make garbage fast. In a young generation this small, it stays in the processor's cache.
const YOUNG_BYTES_PER_CORE: usize = 16 * MIB;

/// The last release of Java that can favour the one thread that uses a lock.
const LAST_WITH_BIASED_LOCKS: u32 = 17;

/// `mr`'s own flags. The user's come later, and so outrank them.
pub fn tuning(java_version: u32, heap_bytes: usize) -> Vec<String> {
    let mut flags = vec![
        format!("-Xmx{}m", heap_bytes / MIB),
        // The JVM's own messages would go to the program's standard output.
        "-Xlog:disable".to_owned(),
        "-XX:+DisplayVMOutputToStderr".to_owned(),
        "-XX:-PrintWarnings".to_owned(),
        "-XX:-UsePerfData".to_owned(),
        // Otherwise loading Hadoop's classes sets off a full collection.
        "-XX:MetaspaceSize=128m".to_owned(),
        // A failure deep in a job must still name the user's frames.
        "-XX:-OmitStackTraceInFastThrow".to_owned(),
        // Compiling all that is merely warm, such as a task's set-up, takes cores from the tasks.
        "-XX:Tier4InvocationThreshold=100000".to_owned(),
        "-XX:Tier4MinInvocationThreshold=30000".to_owned(),
        "-XX:Tier4CompileThreshold=200000".to_owned(),
        "-XX:Tier4BackEdgeThreshold=200000".to_owned(),
    ];
    if !user_picks_collector() {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let young_bytes = (cores * YOUNG_BYTES_PER_CORE).min(heap_bytes / 4);
        flags.push("-XX:+UseParallelGC".to_owned());
        flags.push(format!("-XX:MaxNewSize={}m", young_bytes / MIB));
    }
    if cfg!(target_os = "linux") {
        flags.push("-XX:+UseTransparentHugePages".to_owned());
    }
    // Hadoop's streams take several locks for each record that they write.
    if java_version <= LAST_WITH_BIASED_LOCKS {
        flags.push("-XX:+UseBiasedLocking".to_owned());
    }
    flags
}

/// The flags that the `hadoop` command would pass on.
pub fn of_user() -> Vec<String> {
    words_in(&["HADOOP_OPTS", "HADOOP_CLIENT_OPTS"])
}

/// A JVM refuses to start with two collectors.
fn user_picks_collector() -> bool {
    let mut flags = of_user();
    flags.extend(words_in(&[
        "JAVA_TOOL_OPTIONS",
        "JDK_JAVA_OPTIONS",
        "_JAVA_OPTIONS",
    ]));
    let is_collector = |flag: &String| flag.starts_with("-XX:+Use") && flag.ends_with("GC");
    flags.iter().any(is_collector)
}

fn words_in(variables: &[&str]) -> Vec<String> {
    let mut words = Vec::new();
    for variable in variables {
        let text = env::var(variable).unwrap_or_default();
        words.extend(text.split_whitespace().map(str::to_owned));
    }
    words
}
