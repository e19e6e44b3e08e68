//! Runs the real binary in a folder of its own.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub const MR: &str = env!("CARGO_BIN_EXE_mr");

/// The `PATH` of every command that a test runs. It starts with the binary under test.
static SEARCH_PATH: LazyLock<String> = LazyLock::new(|| {
    format!(
        "{}:{}:{}",
        Path::new(MR).parent().unwrap().display(),
        plain_python().display(),
        std::env::var("PATH").unwrap()
    )
});

/// Makes a folder whose `python3` starts quickly, since the tests start it thousands of times.
///
/// The `python3` on a developer's `PATH` may be a version manager's script, and may load installed
/// packages as it starts. An empty virtual environment has neither cost.
fn plain_python() -> PathBuf {
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python");
    let mut venv = Command::new("python3");
    venv.args(["-m", "venv", "--without-pip"]).arg(&environment);
    Outcome::of(&mut venv).ok();
    environment.join("bin")
}

fn has_jdk() -> bool {
    let javac = match std::env::var_os("JAVA_HOME") {
        Some(home) if !home.is_empty() => Path::new(&home).join("bin/javac"),
        _ => PathBuf::from("javac"),
    };
    let answer = Command::new(javac).arg("-version").output();
    answer.is_ok_and(|answer| answer.status.success())
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(project("testdata/fixtures").join(name)).unwrap()
}

/// A binary from `examples/`, which `cargo test` builds.
pub fn example(name: &str) -> PathBuf {
    Path::new(MR).with_file_name("examples").join(name)
}

/// The `MR_CACHE` that all tests share, so that Hadoop is set up once.
pub fn java_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("java-cache")
}

/// Whether the Java tests must be skipped for lack of a JDK. `MR_REQUIRE_JAVA=1` forbids that.
pub fn skips_java() -> bool {
    if has_jdk() {
        return false;
    }
    let required = std::env::var("MR_REQUIRE_JAVA").is_ok_and(|value| value == "1");
    assert!(!required, "MR_REQUIRE_JAVA is 1, but no JDK was found");
    eprintln!("The Java tests are skipped, because JAVA_HOME or PATH leads to no JDK.");
    true
}

pub struct Sandbox {
    root: TempDir,
    pub work: PathBuf,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub bytes: Vec<u8>,
}

impl Sandbox {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        let work = root.path().canonicalize().unwrap().join("work");
        fs::create_dir(&work).unwrap();
        Self { root, work }
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        files
            .iter()
            .for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn home(&self) -> PathBuf {
        self.root.path().join("home")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.work.join(name)
    }

    /// A file that starts with `#!` is made executable.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if !content.as_ref().starts_with(b"#!") {
            return fs::write(&path, content).unwrap();
        }
        // A script that this process had open for writing could be "busy" in another test's child.
        let source = self.root.path().join("script");
        fs::write(&source, content).unwrap();
        assert!(
            Command::new("cp")
                .arg(source)
                .arg(&path)
                .status()
                .unwrap()
                .success()
        );
        self.set_mode(name, 0o755);
    }

    pub fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    /// The names in a folder, hidden ones too, sorted.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names
    }

    /// Every file in a folder.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let content = |name: &str| fs::read(self.path(folder).join(name)).unwrap();
        self.names(folder)
            .into_iter()
            .map(|name| (name.clone(), content(&name)))
            .collect()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.work)
            .stdin(Stdio::null())
            .env("MR_HOME", self.home())
            .env("PATH", &*SEARCH_PATH);
        command
            .env("LC_ALL", "C.UTF-8")
            .env("PYTHONDONTWRITEBYTECODE", "1");
        [
            "HADOOP_CONF_DIR",
            "HADOOP_HOME",
            "HADOOP_PREFIX",
            "HADOOP_INSTALL",
        ]
        .iter()
        .for_each(|name| _ = command.env_remove(name));
        command
    }

    pub fn run(&self, arguments: &[impl AsRef<std::ffi::OsStr>]) -> Outcome {
        Outcome::of(self.command(MR).args(arguments))
    }

    /// Runs a shell line, in which `mr` is the binary under test.
    pub fn sh(&self, line: &str) -> Outcome {
        Outcome::of(self.command("bash").args(["-c", line]))
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let done = command.output().unwrap();
        let [stdout, stderr] =
            [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Self {
            code: done.status.code().unwrap_or(-1),
            stdout,
            stderr,
            bytes: done.stdout,
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output or standard error holds each text.
    #[track_caller]
    pub fn says(self, texts: &[&str]) -> Self {
        let all = format!("{}\n{}", self.stdout, self.stderr);
        texts
            .iter()
            .for_each(|text| assert!(all.contains(text), "{text:?} is missing from\n{all}"));
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "{text:?} is in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}\n{}", self.stdout, self.stderr))
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "gave up waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A small, seeded generator for test data.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
