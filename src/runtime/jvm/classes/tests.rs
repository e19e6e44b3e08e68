//! Scans of small jobs that `javac` compiles.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use super::{JarContents, JobClasses, SharedField, Statics, UserClasses, scan_statics};

const LIBRARY: [(&str, &str); 3] = [
    (
        "Mapper",
        "public class Mapper { public void write(Object key) {} }",
    ),
    (
        "Reducer",
        "public class Reducer { public void write(Object key) {} }",
    ),
    (
        "Text",
        "public class Text { public void set(String text) {} }",
    ),
];

/// A job's fields and the bodies of `main`, `map` and `reduce`, between bars; then the verdict.
const JOBS: [(&str, &str); 19] = [
    (
        "static Iterator<String> f; | | write(f.next()); |",
        "carried",
    ),
    (
        "static int f; static int get() { return f; } static class C { static int c = get(); } | f = 1; | write(C.c); |",
        "shared",
    ),
    (
        "private static Text f = new Text(); | | write(s == null ? f : s); | write(f);",
        "constant",
    ),
    ("static int f; | f++; | |", "constant"),
    (
        "static Set<String> f = new HashSet<>(); static { fill(); } static void fill() { f.add(\"a\"); } | | if (f.contains(s)) write(s); | for (String t : f) write(t.trim());",
        "constant",
    ),
    (
        "static long[] f = {1}; enum E {A} | | write(f[0] * 2L); | switch (E.valueOf(s)) { case A: write(f.length); }",
        "constant",
    ),
    ("private static int f; | | f++; |", "carried"),
    (
        "static List<String> f = new ArrayList<>(); | | | f.add(s);",
        "carried",
    ),
    (
        "static long[][] f = {{1}}; | | long[] row = f[0]; row[0]++; |",
        "carried",
    ),
    (
        "static List<String> f = new ArrayList<>(); | | f.clear(); f.add(s); |",
        "fresh",
    ),
    (
        "private static Text f = new Text(); | | f.set(s); write(f); | f.set(s); write(f);",
        "fresh",
    ),
    (
        "private static String f; | f = args[0]; | write(f); |",
        "shared",
    ),
    (
        "static int f; | | Runnable r = () -> f++; r.run(); | write(f);",
        "shared",
    ),
    ("static int f; | System.exit(f); | | f = 1;", "shared"),
    (
        "static Text f = new Text(); | | f.set(s); | if (s == null) f.set(s); write(f);",
        "shared",
    ),
    (
        "static Map<String, List<String>> f = new HashMap<>(); | | f.get(s).add(s); | write(f.size());",
        "shared",
    ),
    (
        "static int[] f = {1}; static void bump(int[] a) { a[0]++; } | bump(f); | write(f[0]); |",
        "shared",
    ),
    (
        "static int f; static class Next extends Mapper { void map() { write(f); } } | Object next = Next.class; | | f++;",
        "shared",
    ),
    (
        "static int f; static class H { H() { f++; } } | System.exit(f); | try { Class.forName(\"J18$H\"); } catch (Exception e) {} |",
        "shared",
    ),
];

fn source_of(name: &str, job: &str) -> String {
    let parts: Vec<&str> = job.split('|').collect();
    format!(
        "import java.util.*; import org.apache.hadoop.io.*;
        public class {name} {{ {}
            public static void main(String[] args) {{ {} }}
            static class M extends Mapper {{ void map(String s) {{ {} }} }}
            static class R extends Reducer {{ void reduce(String s) {{ {} }} }}
        }}",
        parts[0], parts[1], parts[2], parts[3]
    )
}

/// Compiles for Java 8, which has accessor methods. It is false if there is no JDK.
fn compile(folder: &Path) -> bool {
    fs::create_dir(folder.join("stubs")).unwrap();
    let mut javac = Command::new("javac");
    javac
        .current_dir(folder)
        .args(["--release", "8", "-d", "."]);
    let mut add = |name: &str, source: String| {
        let file = format!("{name}.java");
        fs::write(folder.join(&file), source).unwrap();
        javac.arg(file);
    };
    for (name, source) in LIBRARY {
        add(
            &format!("stubs/{name}"),
            format!("package org.apache.hadoop.io; {source}"),
        );
    }
    for (number, (job, _)) in JOBS.iter().enumerate() {
        let name = format!("J{number}");
        add(&name, source_of(&name, job));
    }
    run_javac(javac)
}

/// False if there is no JDK.
pub(super) fn run_javac(mut javac: Command) -> bool {
    let Ok(output) = javac.output() else {
        return false;
    };
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    true
}

fn scan(folder: &Path, driver: &str) -> Statics {
    let classes = UserClasses::open(&[folder.join("absent.jar"), folder.into()]).unwrap();
    let value = format!("/in;{driver}$M,{driver}$R");
    let settings = [("some.classes", value.as_str())];
    let job = JobClasses::from_settings(Some(driver), settings.into_iter(), &classes);
    scan_statics(&classes, &job)
}

fn shared_fields(folder: &Path, driver: &str) -> Vec<SharedField> {
    match scan(folder, driver) {
        Statics::Shared { fields } => fields,
        _ => Vec::new(),
    }
}

fn shared_names(folder: &Path, driver: &str) -> Vec<String> {
    let fields = shared_fields(folder, driver);
    fields.into_iter().map(|field| field.name).collect()
}

#[test]
fn compiled_jobs_get_their_verdicts() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    if !compile(folder) {
        // The test harness hides what `eprintln!` prints.
        writeln!(
            std::io::stderr(),
            "skipped the scan of static fields: no JDK"
        )
        .unwrap();
        return;
    }
    for (number, (job, verdict)) in JOBS.into_iter().enumerate() {
        let fields = vec![format!("J{number}.f")];
        let packages = vec![String::new()];
        let expected = match verdict {
            "constant" => Statics::Constant,
            "fresh" => Statics::PerTask {
                packages,
                carried: Vec::new(),
            },
            "carried" => Statics::PerTask {
                packages,
                carried: fields,
            },
            _ => {
                assert_eq!(shared_names(folder, &format!("J{number}")), fields, "{job}");
                continue;
            }
        };
        assert_eq!(scan(folder, &format!("J{number}")), expected, "{job}");
    }
    let classes = UserClasses::open(&[folder.into()]).unwrap();
    assert!(classes.has_main("J0") && !classes.has_main("J0$M"));
    assert!(classes.names().contains(&"J0$M".to_string()));
    assert_eq!(classes.java_version("J0"), Some(8));
    assert!(!shared_fields(folder, "J11")[0].flows_to_driver());
    let result = &shared_fields(folder, "J13")[0];
    assert!(result.flows_to_driver());
    assert_eq!(result.writers[0].place, "J13$R.reduce (J13.java:5)");
    check_damaged_classes(folder);
}

fn check_damaged_classes(folder: &Path) {
    let file = folder.join("J8$M.class");
    let whole = fs::read(&file).unwrap();
    for place in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[place] ^= 0x55;
        fs::write(&file, damaged).unwrap();
        // Some of these are still valid classes, so any verdict will do, but no panic.
        scan(folder, "J8");
    }
    fs::write(&file, &whole[..whole.len() / 2]).unwrap();
    let fields = vec!["J8$M.*".to_string()];
    assert_eq!(shared_names(folder, "J8"), fields);
}

#[test]
fn a_jar_tells_its_main_class() {
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(JarContents::read(file.path()).is_err());
    let mut jar = zip::ZipWriter::new(file.as_file());
    for name in [
        "org/apache/hadoop/A.class",
        "lib/b.jar",
        "META-INF/MANIFEST.MF",
    ] {
        jar.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
    }
    jar.write_all(b"Manifest-Version: 1.0\r\nMain-Class: a.Word\r\n Count\r\n\r\n")
        .unwrap();
    jar.finish().unwrap();
    let expected = JarContents {
        main_class: Some("a.WordCount".into()),
        has_own_classes: false,
        has_nested: true,
    };
    assert_eq!(JarContents::read(file.path()).unwrap(), expected);
}
