//! Runs the commands in the README and the docs.
//!
//! A `console` block holds `$ command` lines. The lines after a command must be in its output, in
//! that order, and `...` stands for any text. The blocks of one page run in one fresh folder that
//! has copies of `testdata/` and `examples/`.

use crate::support::{Sandbox, project};

/// Each command, with the lines that are shown after it.
fn commands(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut commands: Vec<(String, Vec<&str>)> = Vec::new();
    for line in page
        .split("```console\n")
        .skip(1)
        .flat_map(|block| block.split("```").next().unwrap().lines())
    {
        match (line.strip_prefix("$ "), commands.last_mut()) {
            (_, Some((command, _))) if command.ends_with('\\') => *command += &format!("\n{line}"),
            (Some(command), _) => commands.push((command.to_owned(), Vec::new())),
            (None, last) => last.unwrap().1.push(line),
        }
    }
    commands
}

fn matches(line: &str, shown: &str) -> bool {
    let pattern = shown
        .trim_end()
        .split("...")
        .map(regex::escape)
        .collect::<Vec<_>>()
        .join(".*");
    regex::Regex::new(&format!("^{pattern}$"))
        .unwrap()
        .is_match(line.trim_end())
}

fn follow(name: &str) {
    let sandbox = Sandbox::new();
    let page = std::fs::read_to_string(project(name)).unwrap();
    sandbox
        .sh(&format!(
            "cp -R {} {} .",
            project("testdata").display(),
            project("examples").display()
        ))
        .ok();
    let commands = commands(&page);
    assert!(!commands.is_empty());
    // One shell runs them all, so that a variable or a `cd` holds for the next.
    let script: String = commands
        .iter()
        .map(|(command, _)| format!("{command}\necho \"@@ $?\"\n"))
        .collect();
    let printed = sandbox.sh(&format!("exec 2>&1\n{script}")).stdout;
    let mut rest = &printed[..];
    for (command, shown) in &commands {
        let (output, after) = rest
            .split_once("@@ ")
            .unwrap_or_else(|| panic!("{name}: `{command}` did not run\n{printed}"));
        let (code, after) = after.split_once('\n').unwrap();
        let shows_failure = shown.iter().any(|line| {
            line.starts_with("error: ") || line.starts_with("fault ") || line.contains("it fails")
        });
        assert!(
            code == "0" || shows_failure,
            "{name}: `{command}` exited with {code}\n{output}"
        );
        let mut lines = output.lines();
        for wanted in shown.iter().filter(|line| line.trim() != "...") {
            assert!(
                lines.any(|line| matches(line, wanted)),
                "{name}: `{command}` does not print {wanted:?}\n{output}"
            );
        }
        rest = after;
    }
}

macro_rules! pages {
    ($($test:ident: $page:literal,)*) => {$(
        #[test]
        fn $test() {
            follow($page);
        }
    )*};
}

pages! {
    readme: "README.md",
    cluster: "docs/cluster.md",
    debugging: "docs/debugging.md",
    diff: "docs/diff.md",
    drivers: "docs/drivers.md",
    fs: "docs/fs.md",
    jobs: "docs/jobs.md",
    lesson: "docs/lesson.md",
    running: "docs/running.md",
    settings: "docs/settings.md",
    splits: "docs/splits.md",
    streaming: "docs/streaming.md",
    tutorials: "docs/tutorials.md",
}

#[test]
fn every_rule_has_an_entry_on_the_page_of_rules() {
    let source = std::fs::read_to_string(project("src/base/rule.rs")).unwrap();
    let page = std::fs::read_to_string(project("docs/rules.md")).unwrap();
    let declaration = regex::Regex::new(r#"name: "([^"]+)",\s+severity: (\w+),"#).unwrap();

    let mut rules = 0;
    for rule in declaration.captures_iter(&source) {
        let entry = format!("### `{}`\n\n{}.", &rule[1], &rule[2]);
        assert!(page.contains(&entry), "docs/rules.md lacks {entry:?}");
        rules += 1;
    }
    assert_eq!(rules, source.matches("name: \"").count());
    assert_eq!(rules, page.matches("\n### ").count());
}

#[test]
fn every_command_has_help_with_an_example_a_man_page_and_completions() {
    let sandbox = Sandbox::new();
    let completions = sandbox
        .sh("mr man pages && mr completions bash")
        .ok()
        .stdout;
    let help = sandbox.sh("mr -h").ok().stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let verbs: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|verb| !matches!(*verb, "" | "help"))
        .collect();
    assert!(verbs.len() > 12, "{help}");
    for verb in verbs {
        sandbox
            .sh(&format!("mr {verb} --help"))
            .ok()
            .says(&["Example"]);
        assert!(sandbox.path(&format!("pages/mr-{verb}.1")).exists() && completions.contains(verb));
    }
}

#[test]
fn colour_is_for_a_terminal_that_wants_it() {
    let sandbox = Sandbox::new();
    let on_terminal = |variables: &str| {
        sandbox.sh(&format!(
            "env -u NO_COLOR TERM=xterm {variables} python3 -c 'import pty; pty.spawn([\"mr\", \"run\", \"none\"])'"
        ))
    };
    on_terminal("").says(&["\x1b["]);
    on_terminal("NO_COLOR=1").omits("\x1b[").says(&["error: "]);
}
