//! What a streaming job takes from this machine that a cluster's node would lack, as far as its
//! commands and scripts show it.

use std::path::Path;

use bstr::ByteSlice;

use super::command::StreamCommand;
use super::script::script_fault;
use crate::base::failure::{How, StartFault};
use crate::base::finding::Finding;
use crate::base::os_text::to_text;
use crate::base::remedy::{JobChange, Remedy};
use crate::base::rule::{Rule, Severity};
use crate::base::shell_quote::posix_word;
use crate::base::text::show;
use crate::hadoop::cache::{ShippedScript, TaskFiles, is_system_path, may_be_installed_program};
use crate::hadoop::config::{self, Config, Shipped};

/// The files that a command names and the job does not ship, and a first line that cannot start.
pub fn of_command(
    command: &StreamCommand,
    title: &str,
    files: TaskFiles,
    config: &Config,
) -> Vec<Finding> {
    // The files of these names may be on the cluster, and so not among the shipped ones.
    let cached = config::names_shipped_by_settings(config);
    let mut findings = Vec::new();
    for (index, word) in command.words.iter().enumerate() {
        let in_task_folder = Path::new(word.trim_start_matches("./"));
        let is_provided = shipped_item(word, files).is_some()
            || cached.iter().any(|name| in_task_folder.starts_with(name));
        let is_in_launch = !word.starts_with('/') && files.launch.join(word).is_file();
        if is_script_word(&command.words, index) && is_in_launch && !is_provided {
            findings.push(unshipped_script(title, word, files));
        }
    }
    findings.extend(first_line_fault(&command.words[0], files));
    findings
}

/// Whether a word is the program, or the script that comes after an interpreter and its flags.
fn is_script_word(words: &[String], index: usize) -> bool {
    if index == 0 {
        return true;
    }
    let word = &words[index];
    let looks_like_file = word.contains('.') && !word.contains(char::is_whitespace);
    looks_like_file && words[1..index].iter().all(|flag| flag.starts_with('-'))
}

/// The shipped file or folder that a relative path starts with.
fn shipped_item<'a>(path: &str, files: TaskFiles<'a>) -> Option<&'a Shipped> {
    let first = Path::new(path).iter().find(|name| *name != ".")?;
    files
        .shipped
        .iter()
        .find(|item| first == item.name.as_str())
}

fn unshipped_script(title: &str, path: &str, files: TaskFiles) -> Finding {
    let path = path.trim_start_matches("./");
    let summary = format!("{title} needs {}, which the job does not ship", show(path));
    let base_name = path.rsplit('/').next().unwrap_or(path);
    let fix = match shipped_item(base_name, files) {
        Some(_) => format!("name it {} in the command", show(base_name)),
        None if base_name == path => {
            let path = path.to_owned();
            let remedy = Remedy::new("ship it", [JobChange::Ship { path }]);
            return Finding::new(Rule::UnshippedFile, summary).with_remedy(remedy);
        }
        None => format!(
            "add {} to -files, and name it {} in the command",
            show(path),
            show(base_name)
        ),
    };
    Finding::new(Rule::UnshippedFile, summary).with_fix(fix)
}

fn first_line_fault(program: &str, files: TaskFiles) -> Option<Finding> {
    let file = match shipped_item(program, files) {
        Some(item) if item.path.is_file() => item.path.clone(),
        _ => files.launch.join(program),
    };
    if !file.is_file() {
        return None;
    }
    let fault = script_fault(&file)?;
    // The nodes may well have an interpreter that this machine lacks.
    if fault.how() == Some(&How::CannotStart(StartFault::MissingInterpreter)) {
        return None;
    }
    let finding = Finding::of_failure(&fault);
    if finding.rule != Rule::CrlfShebang {
        return Some(finding);
    }
    // Few machines have dos2unix, and sed -i differs between Linux and macOS.
    let command = format!(r"perl -pi -e 's/\r$//' {}", posix_word(&to_text(&file)));
    let changes = [JobChange::Run { command }];
    Some(finding.with_remedy(Remedy::new(
        "give it LF line ends, as dos2unix does",
        changes,
    )))
}

/// Advice about the programs that a job names by their path on this machine. `given` are the words
/// of a command and the values of its variables.
pub fn of_programs(title: &str, given: &[&str], files: TaskFiles) -> Vec<Finding> {
    let mut findings = by_absolute_path(title, given, files, may_be_installed_program);
    for finding in &mut findings {
        finding.severity = Severity::Advice;
    }
    findings
}

/// The other files that a job names by their path on this machine.
pub fn of_named_files(title: &str, given: &[&str], files: TaskFiles) -> Vec<Finding> {
    by_absolute_path(title, given, files, |path| !may_be_installed_program(path))
}

/// The shipped scripts that import a module that they may not find.
pub fn of_scripts(files: TaskFiles, variables: &[(String, String)]) -> Vec<Finding> {
    let has_python_path = variables.iter().any(|(name, _)| name == "PYTHONPATH");
    let mut findings = Vec::new();
    for script in files.scripts() {
        if !has_python_path
            && !script.text.contains_str("sys.path")
            && let Some(module) = imported_shipped_module(&script, files)
        {
            let summary = format!(
                "{} imports the shipped module {}, which it may not find on a cluster",
                show(script.name),
                show(module)
            );
            findings.push(Finding::new(Rule::PythonImportPath, summary));
        }
    }
    findings
}

fn words_of_code(script: &[u8]) -> impl Iterator<Item = &Path> {
    let code = script
        .lines()
        .filter(|line| !line.trim_start().starts_with(b"#"));
    let words = code.flat_map(|line| line.split(|byte| b" \t\"'=(),<".contains(byte)));
    words.filter_map(|word| word.to_path().ok())
}

fn imported_shipped_module<'a>(script: &ShippedScript, files: TaskFiles<'a>) -> Option<&'a str> {
    let imports = |line: &[u8], module: &str| {
        let mut words = line.fields();
        matches!(words.next(), Some(b"import" | b"from")) && words.next() == Some(module.as_bytes())
    };
    let others = files.shipped.iter().filter(|item| item.name != script.name);
    let mut modules = others.filter_map(|item| item.name.strip_suffix(".py"));
    modules.find(|module| script.text.lines().any(|line| imports(line, module)))
}

fn by_absolute_path(
    title: &str,
    given: &[&str],
    files: TaskFiles,
    is_wanted: fn(&Path) -> bool,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut inspect = |who: &str, path: &Path| {
        if path.is_absolute() && path.is_file() && !is_system_path(path) && is_wanted(path) {
            let path = show(path.as_os_str().as_encoded_bytes());
            let summary = format!("{who} names {path}, a path on this machine");
            findings.push(Finding::new(Rule::UnshippedFile, summary));
        }
    };
    for text in given {
        inspect(title, text.as_ref());
    }
    for script in files.scripts() {
        let name = show(script.name);
        for word in words_of_code(&script.text) {
            inspect(&name, word);
        }
    }
    findings
}
