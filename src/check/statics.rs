//! The checks that need no run, which `mr submit` makes too.

use std::path::Path;

use bstr::ByteSlice;

use super::Finding;
use crate::config::{self, Shipment};
use crate::debug::as_command;
use crate::engine::{Prepared, Request};
use crate::error::{show, show_path};
use crate::read::{Format, is_utf16};
use crate::split::Method;
use crate::storage::Listing;
use crate::streaming::Piped;
use crate::units::{self, MIB, count};

const MANY_FILES: usize = 100;
const MOST_SCRIPT_BYTES: u64 = MIB as u64;

/// What every node of a cluster is likely to have too.
const SYSTEM_FOLDERS: [&str; 9] = ["/bin", "/sbin", "/usr", "/lib", "/lib64", "/etc", "/dev", "/proc", "/sys"];

/// The shipped files that look like scripts, with their text.
pub fn scripts(request: &Request) -> Vec<(&str, Vec<u8>)> {
    let small = request.shipped.iter().filter(|item| {
        item.how == Shipment::File && item.path.metadata().is_ok_and(|file| file.len() < MOST_SCRIPT_BYTES)
    });
    let texts = small.filter_map(|item| Some((item.name.as_str(), std::fs::read(&item.path).ok()?)));
    texts
        .filter(|(name, text)| {
            text.starts_with(b"#!") || [".py", ".sh", ".awk", ".rb", ".pl", ".R"].iter().any(|end| name.ends_with(end))
        })
        .collect()
}

fn is_own_file(path: &Path) -> bool {
    path.is_absolute() && path.is_file() && !SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

fn by_absolute_path(user: &str, path: &Path) -> Finding {
    // A program, such as an interpreter, may well be installed in the same place on the nodes.
    let is_program = crate::storage::first_bytes(path, 64).is_ok_and(|start| start.contains(&0))
        || path.parent().is_some_and(|folder| folder.ends_with("shims"));
    Finding::new(
        "unshipped-file",
        format!("{user} names {}, a path on this machine", show(path.as_os_str().as_encoded_bytes())),
    )
    .fault_if(!is_program)
}

fn command_findings(command: &Piped, job: &Prepared) -> Vec<Finding> {
    let request = &job.defined.request;
    // The files of these names may be on the cluster, and so not among the shipped ones.
    let cached = config::names_shipped_by_settings(&job.config);
    let is_cached = |word: &str| cached.iter().any(|name| Path::new(word.trim_start_matches("./")).starts_with(name));
    let (launch, mut findings) = (&request.namespace.working_folder, Vec::new());
    let shipped = |word: &str| {
        request.shipped.iter().find(|item| Path::new(word).iter().find(|name| *name != ".") == Some(item.name.as_ref()))
    };
    for (index, word) in command.command.words.iter().enumerate() {
        let is_script = index == 0 || word.contains('.') && !word.contains(char::is_whitespace);
        if is_own_file(word.as_ref()) {
            findings.push(by_absolute_path(&command.title(), word.as_ref()));
        } else if is_script
            && !word.starts_with('/')
            && shipped(word).is_none()
            && !is_cached(word)
            && launch.join(word).is_file()
            && (index == 0 || command.command.words[..index].iter().skip(1).all(|flag| flag.starts_with('-')))
        {
            let finding = Finding::new(
                "unshipped-file",
                format!("{} needs {}, which the job does not ship", command.title(), show(word)),
            );
            let base = show(word.rsplit('/').next().unwrap_or(word));
            let is_there = shipped(&base).is_some();
            findings.push(Finding {
                fix: if is_there {
                    format!("name it {base} in the command")
                } else {
                    format!("add {} to -files", show(word))
                },
                ..finding
            });
        }
    }
    let program = &command.command.words[0];
    let file = shipped(program)
        .filter(|item| item.path.is_file())
        .map_or_else(|| launch.join(program), |item| item.path.clone());
    if let Some(fault) = file
        .is_file()
        .then(|| crate::streaming::script_fault(&file))
        .flatten()
        .filter(|fault| !fault.message().contains("does not exist"))
    {
        findings.push(Finding::of_error(
            if fault.message().contains("(CRLF)") { "crlf-shebang" } else { "cannot-start" },
            &fault,
        ));
    }
    findings
}

fn script_findings(request: &Request) -> Vec<Finding> {
    let (scripts, mut findings) = (scripts(request), Vec::new());
    for (name, text) in &scripts {
        let code = text.lines().filter(|line| !line.trim_start().starts_with(b"#"));
        let words = code
            .flat_map(|line| line.split(|byte| b" \t\"'=(),<".contains(byte)))
            .filter_map(|word| word.to_path().ok());
        findings.extend(words.filter(|path| is_own_file(path)).take(1).map(|path| by_absolute_path(&show(name), path)));

        let sets_path =
            text.contains_str("sys.path") || request.words.iter().any(|word| word.starts_with("PYTHONPATH="));
        let modules =
            request.shipped.iter().filter(|item| item.name != *name).filter_map(|item| item.name.strip_suffix(".py"));
        let is_imported = |module: &&str| {
            text.lines().any(|line| matches!(line.fields().collect::<Vec<_>>()[..], [b"import" | b"from", first, ..] if first == module.as_bytes()))
        };
        if let Some(module) = modules.into_iter().find(is_imported).filter(|_| !sets_path) {
            findings.push(Finding::new(
                "python-import-path",
                format!(
                    "{} imports the shipped module {}, which it may not find on a cluster",
                    show(name),
                    show(module)
                ),
            ));
        }
    }
    findings
}

fn input_findings(job: &Prepared, listing: &Listing) -> Vec<Finding> {
    let (files, rules, mut findings) = (&listing.files, &job.rules, Vec::new());
    let is_lines = matches!(job.spec.input_format, Format::Lines | Format::BareLines | Format::KeyValue | Format::Auto);
    if let Some(file) = files.iter().find(|file| is_lines && is_utf16(file)) {
        findings.push(Finding::new(
            "utf-16-input",
            format!("{} is UTF-16, which a cluster would garble", show_path(&file.path)),
        ));
    }
    let small = files.iter().filter(|file| file.size < MIB as u64).count();
    if small >= MANY_FILES && 2 * small > files.len() && rules.method != Method::Combine {
        findings.push(Finding::new(
            "many-small-files",
            format!("{} are under 1 MiB, and each gets a map", count(small as u64, "input file")),
        ));
    }
    let unsplittable = files.iter().filter(|file| rules.method != Method::WholeFiles && !rules.is_splittable(file));
    if let Some(file) = unsplittable.max_by_key(|file| file.size).filter(|file| file.size / 2 > rules.block.value) {
        findings.push(Finding::new(
            "huge-unsplittable-file",
            format!("{} has {} and cannot be split", show_path(&file.path), units::size(file.size)),
        ));
    }
    findings
}

/// Hadoop writes a job's settings to `job.xml`, and then cannot read a control character there.
fn job_xml_findings(job: &Prepared) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut inspect = |holder: &str, text: &str| {
        if let Some(character) = config::xml::forbidden_character(text) {
            let code = u32::from(character);
            let summary =
                format!("{} holds the character U+{code:04X}, which Hadoop cannot read in job.xml", show(holder));
            findings.push(Finding::new("unreadable-setting", summary));
        }
    };
    for (name, entry) in job.config.entries() {
        // Streaming stores its commands with such characters escaped.
        if !name.ends_with(".streamprocessor") {
            inspect(name, &entry.value);
        }
    }
    for pair in job.defined.request.own_words().windows(2) {
        if pair[0] == "-cmdenv" || pair[0] == "-inputreader" {
            inspect(&pair[0], &pair[1]);
        }
    }
    findings
}

pub fn without_running(job: &Prepared, listing: &Listing) -> Vec<Finding> {
    let (spec, request) = (&job.spec, &job.defined.request);
    let mut commands = Vec::from_iter(as_command(&*spec.mapper));
    commands.extend(
        spec.combiner.iter().chain([&spec.reducer]).filter(|_| job.reducers > 0).filter_map(|part| as_command(&**part)),
    );
    let of_commands = commands.into_iter().flat_map(|command| command_findings(command, job));
    let in_variables =
        request.words.windows(2).filter(|pair| pair[0] == "-cmdenv").filter_map(|pair| pair[1].split_once('='));
    let of_variables = in_variables
        .filter(|(_, value)| is_own_file(value.as_ref()))
        .map(|(name, value)| by_absolute_path(&format!("-cmdenv {}", show(name)), value.as_ref()));
    let mut findings: Vec<_> = of_commands.chain(of_variables).collect();
    findings.extend(script_findings(request));
    findings.extend(input_findings(job, listing));
    findings.extend(job_xml_findings(job));
    findings
}
