//! Names the calls behind a fault that an experiment has shown.

use super::bytecode::Operation;
use super::class_file::Member;
use super::known;
use super::place::place_in;
use super::reached_code::ReachedCode;
use super::roles::Ancestry;
use super::user_classes::UserClasses;
use crate::base::id::Phase;
use crate::hadoop::config::Config;

/// The starts of the names of classes through which a file can be opened.
const FILE_CLASSES: &str = "java.io.File java.io.RandomAccessFile java.nio.file. \
    java.nio.channels. java.util.zip.ZipFile java.util.jar.JarFile java.net.URL java.sql. \
    java.lang.ProcessBuilder java.lang.reflect. org.apache.hadoop.fs.LocalFileSystem \
    org.apache.hadoop.fs.RawLocalFileSystem org.apache.hadoop.fs.FileUtil \
    org.apache.hadoop.util.Shell";
/// The same for libraries that open no local file unless they are given one.
const PLAIN_CLASSES: &str = "[ java. org.apache.hadoop. org.slf4j. org.apache.log4j. \
    org.apache.commons.logging. org.apache.commons.lang";

/// The places where tasks of this phase call the method on one of these classes, which have
/// dotted names, or on a subclass of the user's.
pub fn callers_of(
    classes: &UserClasses,
    config: &Config,
    phase: Phase,
    owner_classes: &[&str],
    method: &str,
) -> Vec<String> {
    let is_owner = |class: &str| {
        let ancestry = Ancestry::of(classes, class);
        owner_classes
            .iter()
            .any(|owner| *owner == class || ancestry.inherits(owner))
    };
    let mut places = Vec::new();
    for caller in ReachedCode::of_phase(classes, config, phase).methods {
        for call in caller.calls() {
            if &*call.target.name == method && is_owner(&call.target.class) {
                places.push(place_in(classes, &caller.id, call.offset));
            }
        }
    }
    places.dedup();
    places
}

/// The string literals in the code that tasks of this phase can run.
pub fn literals_of(classes: &UserClasses, config: &Config, phase: Phase) -> Vec<String> {
    let mut literals = Vec::new();
    for method in ReachedCode::of_phase(classes, config, phase).methods {
        for placed in &method.operations {
            if let Operation::StringLiteral(text) = &placed.operation {
                literals.push(text.to_string());
            }
        }
    }
    literals
}

/// Whether a task may open a file of the machine that it runs on. It is true in doubt.
pub fn opens_local_files(classes: &UserClasses, config: &Config) -> bool {
    Phase::BOTH.into_iter().any(|phase| {
        let code = ReachedCode::of_phase(classes, config, phase);
        !code.is_complete || code.calls_any(|called| may_open_file(classes, called))
    })
}

fn may_open_file(classes: &UserClasses, called: &Member) -> bool {
    let is_among = |starts: &str| {
        starts
            .split(' ')
            .any(|start| called.class.starts_with(start))
    };
    let opens_by_name = matches!(
        &*called.class,
        "java.io.PrintWriter" | "java.io.PrintStream" | "java.util.Formatter"
    ) && &*called.name == "<init>"
        && called.descriptor.starts_with("(Ljava/lang/String;");
    let takes_file = called.descriptor.contains("Ljava/io/File;")
        || called.descriptor.contains("Ljava/nio/file/");
    let was_read = classes.contains(&called.class) && !known::is_library(&called.class);
    is_among(FILE_CLASSES)
        || opens_by_name
        || takes_file
        || matches!(
            &*called.name,
            "getLocal" | "exec" | "copyFromLocalFile" | "loadLibrary"
        )
        || !(was_read || is_among(PLAIN_CLASSES))
}

/// The places where a driver throws away whether a job succeeded, unless it asks in another way.
pub fn drops_job_result(classes: &UserClasses, main_class: &str) -> Vec<String> {
    let code = ReachedCode::of_driver(classes, main_class);
    let mut places = Vec::new();
    let asks = code.calls_any(|called| &*called.name == "isSuccessful");
    for method in &code.methods {
        for pair in method.operations.windows(2) {
            let (Operation::Call { method: called, .. }, Operation::Discard) =
                (&pair[0].operation, &pair[1].operation)
            else {
                continue;
            };
            let is_wait = &*called.name == "waitForCompletion";
            let is_tool =
                &*called.name == "run" && called.descriptor.ends_with("[Ljava/lang/String;)I");
            if is_tool || (is_wait && !asks) {
                places.push(place_in(classes, &method.id, pair[0].offset));
            }
        }
    }
    places
}

/// Whether the driver calls `System.setProperty`.
pub fn sets_system_property(classes: &UserClasses, main_class: &str) -> bool {
    ReachedCode::of_driver(classes, main_class)
        .calls_any(|called| &*called.class == "java.lang.System" && &*called.name == "setProperty")
}
