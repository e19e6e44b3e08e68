//! Java's regular expressions give Java's answers.

use mr::Pattern;
use serde::Deserialize;

use crate::support::{Sandbox, project};

/// The groups of one match.
type Groups = Vec<Option<String>>;

/// A line that tests/hadoop/random_patterns.py wrote.
#[derive(Deserialize)]
struct Case {
    pattern: String,
    texts: Vec<String>,
    /// The matches in each text, unless Java refuses the pattern.
    java: Option<Vec<Vec<Groups>>>,
}

/// What a search passes on. A last `None` stands for its failure.
fn collect(search: impl FnOnce(&mut dyn FnMut(&[u8])) -> mr::Result<()>) -> Vec<Option<String>> {
    let mut found = Vec::new();
    let result = search(&mut |text| found.push(Some(String::from_utf8_lossy(text).into_owned())));
    if result.is_err() {
        found.push(None);
    }
    found
}

/// A group of each match, up to the first in which it took no part.
fn expected(matches: &[Groups], group: usize) -> Vec<Option<String>> {
    let mut wanted: Vec<_> = matches.iter().map(|groups| groups[group].clone()).collect();
    if let Some(absent) = wanted.iter().position(Option::is_none) {
        wanted.truncate(absent + 1);
    }
    wanted
}

/// Searches each text alone, and then those that are lines as one block.
fn difference(
    pattern: &Pattern,
    texts: &[String],
    answers: &[Vec<Groups>],
    group: usize,
) -> Option<String> {
    let mut block = String::new();
    let mut block_matches = Vec::new();
    for (text, matches) in texts.iter().zip(answers) {
        let got = collect(|each| pattern.for_each_match(text.as_bytes(), group, each));
        let want = expected(matches, group);
        if got != want {
            return Some(format!(
                "group {group} in {text:?}: want {want:?}, got {got:?}"
            ));
        }
        if !text.contains(['\r', '\n']) {
            block += text;
            block += if text.len() % 2 == 0 { "\r\n" } else { "\n" };
            block_matches.extend_from_slice(matches);
        }
    }
    let got = collect(|each| pattern.for_each_match_in_lines(block.as_bytes(), group, each));
    let want = expected(&block_matches, group);
    (got != want)
        .then(|| format!("group {group} in the lines {block:?}: want {want:?}, got {got:?}"))
}

#[test]
fn random_patterns_agree_with_java() {
    let path = std::env::var_os("MR_PATTERN_CASES")
        .map_or_else(|| project("testdata/patterns.jsonl"), Into::into);
    let cases = std::fs::read_to_string(path).unwrap();
    let mut faults = Vec::new();
    let mut agreed = 0;
    let mut refused = 0;
    for line in cases.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let fault = match (Pattern::new(&case.pattern), &case.java) {
            (Ok(pattern), Some(answers)) => (0..=pattern.groups())
                .find_map(|group| difference(&pattern, &case.texts, answers, group)),
            (Ok(_), None) => Some("Java refuses it".into()),
            (Err(_), None) => None,
            (Err(error), Some(_)) if error.to_string().contains("cannot carry over") => {
                refused += 1;
                continue;
            }
            (Err(error), Some(_)) => Some(error.to_string()),
        };
        match fault {
            Some(fault) => faults.push(format!("{:?}: {fault}", case.pattern)),
            None => agreed += 1,
        }
    }
    println!(
        "{agreed} agreed, {refused} refused by name, {} disagreed",
        faults.len()
    );
    faults.sort_by_key(String::len);
    faults.truncate(20);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(agreed > 99 * refused);
}

#[track_caller]
fn assert_finds(pattern: &str, group: usize, text: &str, want: &[&str]) {
    let mut got = Vec::new();
    let keep = |found: &[u8]| got.push(String::from_utf8_lossy(found).into_owned());
    Pattern::new(pattern)
        .unwrap()
        .for_each_match_in_lines(text.as_bytes(), group, keep)
        .unwrap();
    assert_eq!(got, want);
}

/// The answers are those of Java 17.
#[test]
fn java_is_followed_where_other_engines_differ() {
    assert_finds(r"(?:\d*|\.)*", 0, "12.5", &["12", "", "5", ""]);
    assert_finds(r"(a*)*", 1, "aab", &["", "", ""]);
    assert_finds(r"(?x)[a - c]", 0, "b- ", &["b"]);
    assert_finds(r"(?iu)\w", 0, "\u{17f}\u{212a}k", &["k"]);
    assert_finds(r"\p{L}{1,500}", 0, "été 1", &["été"]);
    assert_finds(r"(?=a)?", 0, "ab", &["", "", ""]);
    assert_finds(r"a{2}{3}", 0, "aaaaa", &["aa", "aa"]);
    assert_finds(r"[ab]*b|[ab]*c", 0, "abc", &["ab", "c"]);
    assert_finds(r"(?:(\w)+,)+", 1, "ab,cd,", &["b"]);
    assert_finds(r"(?:(a))*b|c", 1, "ac", &["a"]);
    assert_finds(r"\b\w", 0, "a\u{203f}b e\u{301}x", &["a", "b", "e"]);
    assert_finds(r"(?<=foo\s*)\d", 0, "foo  1 2", &["1"]);
    assert_finds(r"(?<=a*b*)c", 0, "abc", &[]);
    assert_finds(r"^|.", 0, "😀", &["", "?"]);
    assert_finds(r"\p{IsAlphabetic}", 0, "\u{363}a\u{1e4d0}", &["a"]);
    assert_finds(r"\p{IsHan}|(\p{Mc})", 0, "\u{16fe2}\u{1734}漢", &["漢"]);
    assert_finds(
        r"\p{IsUnknown}",
        0,
        "a\u{e000}\u{378}",
        &["\u{e000}", "\u{378}"],
    );
    assert_finds(r"\p{IsLower}", 0, "\u{10fc}a", &["a"]);
}

#[test]
fn long_lines_and_nested_loops_are_searched_to_the_end() {
    let long = "ab".repeat(50_000);
    assert_finds("(?=a)(?:a|b)+", 0, &long, &[&long]);
    assert_finds("(a+)+(?=b)", 0, &"a".repeat(60), &[]);
}

#[test]
fn grep_counts_what_java_finds() {
    let sandbox = Sandbox::with(&[("in.txt", "12.5\n")]);
    sandbox
        .run(&["run", "grep", "in.txt", "out", r"(?:\d*|\.)*"])
        .ok();
    let part = sandbox.read("out/part-r-00000");
    let mut lines: Vec<&str> = part.lines().collect();
    lines.sort_unstable();
    assert_eq!(lines, ["1\t12", "1\t5", "2\t"]);
}

#[test]
fn grep_names_what_it_cannot_do() {
    let sandbox = Sandbox::with(&[("in.txt", &"ab".repeat(1_000_000))]);
    sandbox
        .run(&["run", "grep", "in.txt", "out", r"\p{InGreek}"])
        .exits(1)
        .says(&["InGreek", "cannot carry over"]);
    sandbox
        .run(&["run", "grep", "in.txt", "out", "(a|b|)*"])
        .exits(1)
        .says(&["gave up", "backtracks less"]);
}
