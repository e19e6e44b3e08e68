//! How this process was called, so that a next step is valid under the name and verb that were
//! typed.
//!
//! Like the arguments, this is a fact about the whole process. A step is worded when it is made, so
//! it reads the same on the terminal, in JSON, in Hadoop's log and in the history.

use std::path::{self, Path, PathBuf};

use parking_lot::RwLock;

use super::os_text::to_text;
use super::shell_quote::posix_word;
use super::text::show;

/// The variable that holds `mr`'s options under Hadoop's names, which take none.
pub const OPTIONS_VARIABLE: &str = "MR_OPTIONS";

/// `None` until the command line has been read, and in a program that only uses the library.
static CURRENT: RwLock<Option<WayIn>> = RwLock::new(None);

/// Where `mr`'s options go.
#[derive(Clone, Copy)]
pub enum OptionPlace {
    Anywhere,
    /// Before the word that this describes, since all later words are the user's program's.
    Before(&'static str),
    /// In [`OPTIONS_VARIABLE`].
    Variable,
}

/// The name and the verb that were typed, as far as advice depends on them.
pub struct WayIn {
    /// The command that has `mr`'s verbs, quoted for a shell.
    pub name: String,
    /// The command that opens the file shell, such as `hadoop fs`.
    pub file_shell: String,
    /// The shared options that are taken, without their dashes.
    pub options: Vec<&'static str>,
    pub place: OptionPlace,
    pub hdfs_root: PathBuf,
}

impl WayIn {
    pub fn enter(self) {
        *CURRENT.write() = Some(self);
    }
}

/// One of `mr`'s commands, such as `job list`, under the program's own name.
pub fn command(arguments: &str) -> String {
    match &*CURRENT.read() {
        Some(way) => format!("{} {arguments}", way.name),
        None => format!("mr {arguments}"),
    }
}

/// One of the file shell's commands, such as `-put`.
pub fn fs_command(arguments: &str) -> String {
    match &*CURRENT.read() {
        Some(way) => format!("{} {arguments}", way.file_shell),
        None => format!("mr fs {arguments}"),
    }
}

/// The step for a path that is absent from the private HDFS, and present on this machine.
pub fn reach_local_path(path: &str) -> String {
    let place = CURRENT.read().as_ref().map(|way| way.place);
    let is_hadoop = matches!(place, Some(OptionPlace::Variable));
    let lasting = command("hadoop-home --standalone DIR");
    let choice = if is_hadoop {
        format!(
            "run {lasting} on Hadoop's folder, or set fs.defaultFS to file:/// in its \
             etc/hadoop/core-site.xml"
        )
    } else {
        format!("add -fs file:/// to this command, or use the hadoop that {lasting} lays out")
    };
    format!(
        "{} is on this machine, not in HDFS: copy it in with {}, or for standalone mode {choice}",
        show(path),
        fs_command("-put")
    )
}

/// A step that needs one of the shared options.
pub struct OptionStep<'a> {
    /// What to do with it, such as `add` or `raise`.
    pub action: &'a str,
    /// Its name, without dashes.
    pub option: &'a str,
    /// What follows the name, with its own space or comma.
    pub rest: &'a str,
    /// Another way out, which is the only one where the option is not taken.
    pub otherwise: &'a str,
}

impl From<OptionStep<'_>> for String {
    fn from(step: OptionStep) -> Self {
        let place = match &*CURRENT.read() {
            Some(way) if !way.options.contains(&step.option) => return step.otherwise.to_owned(),
            Some(way) => way.place,
            None => OptionPlace::Anywhere,
        };
        let wording = format!("{} --{}{}", step.action, step.option, step.rest);
        let place = match place {
            OptionPlace::Anywhere => String::new(),
            OptionPlace::Before(word) => format!(" (options go before {word})"),
            OptionPlace::Variable => format!(" (options go in the variable {OPTIONS_VARIABLE})"),
        };
        format!("{wording}{place}, or {}", step.otherwise)
    }
}

/// The step for an output folder that is in the way. `output` is its place on this machine.
pub fn free_the_output(output: Option<&Path>) -> String {
    if let Some(way) = &*CURRENT.read() {
        let is_hadoop = matches!(way.place, OptionPlace::Variable);
        if is_hadoop || !way.options.contains(&"overwrite") {
            let mut removal = format!("{} -rm -r", way.file_shell);
            if let Some(address) = output.and_then(|path| exact_address(path, &way.hdfs_root)) {
                removal = format!("{removal} {}", posix_word(&address));
            }
            return format!("name a new folder, or first remove this one: {removal}");
        }
    }
    let step = OptionStep {
        action: "add",
        option: "overwrite",
        rest: " to replace it",
        otherwise: "name a new folder",
    };
    step.into()
}

/// The address under which the file shell finds this path, and no other.
fn exact_address(path: &Path, hdfs_root: &Path) -> Option<String> {
    let path = path::absolute(path).ok()?;
    let address = match path.strip_prefix(hdfs_root) {
        Ok(inside) => format!("hdfs:///{}", to_text(inside)),
        Err(_) => format!("file://{}", to_text(&path)),
    };
    let mut escaped = String::new();
    for character in address.chars() {
        if r"\*?[]{}".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    Some(escaped)
}
