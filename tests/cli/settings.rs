//! Settings files, `-D`, expansion and old names, seen through the output's separator.

use crate::support::{Outcome, Sandbox};

const SEPARATOR: &str = "mapreduce.output.textoutputformat.separator";

fn xml(body: &str) -> String {
    format!(
        "<?xml version=\"1.0\"?>\n<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">\n{body}\n</configuration>\n"
    )
}

fn property(name: &str, value: &str) -> String {
    format!("<property><name>{name}</name><value>{value}</value></property>")
}

fn run(sandbox: &Sandbox, options: &str) -> Outcome {
    sandbox.write("in", "k\n");
    sandbox.sh(&format!("X=env EMPTY= mr run --quiet --overwrite wordcount {options} in out && cat out/part-r-00000"))
}

#[track_caller]
fn separator(sandbox: &Sandbox, options: &str) -> String {
    run(sandbox, options).ok().stdout.strip_prefix('k').unwrap().strip_suffix("1\n").unwrap().to_owned()
}

#[test]
fn later_files_win_and_the_command_line_wins_over_all() {
    let sandbox = Sandbox::with(&[
        ("a.xml", &xml(&property(SEPARATOR, "a"))),
        ("b.xml", &xml(&property(" mapred.textoutputformat.separator ", " &lt;<![CDATA[&]]>&#98;"))),
        ("empty.xml", &xml(&property(SEPARATOR, ""))),
        ("final.xml", &xml(&format!("<property name=\"{SEPARATOR}\" value=\"f\" final=\"true\"/>"))),
    ]);
    assert_eq!(separator(&sandbox, "-conf a.xml -conf b.xml -conf empty.xml"), " <&b");
    assert_eq!(separator(&sandbox, &format!("-D{SEPARATOR}=d -conf final.xml")), "d");
    assert_eq!(separator(&sandbox, "-conf final.xml -conf a.xml"), "f");
    run(&sandbox, "-conf final.xml -conf a.xml").says(&["is final in final.xml"]);
}

#[test]
fn includes_are_relative_and_may_fall_back() {
    let fallback =
        format!("<xi:include href=\"absent.xml\"><xi:fallback>{}</xi:fallback></xi:include>", property(SEPARATOR, "f"));
    let sandbox = Sandbox::with(&[
        ("conf/top.xml", &xml(&fallback.replace("absent", "inner"))),
        ("conf/inner.xml", &xml(&property(SEPARATOR, "i"))),
        ("fallback.xml", &xml(&fallback)),
        ("missing.xml", &xml("<xi:include href=\"absent.xml\"/>")),
        ("loop.xml", &xml("<xi:include href=\"loop.xml\"/>")),
        ("cut.xml", "<configuration>\n<property>"),
    ]);
    assert_eq!(separator(&sandbox, "-conf conf/top.xml"), "i");
    assert_eq!(separator(&sandbox, "-conf fallback.xml"), "f");
    run(&sandbox, "-conf missing.xml").exits(1).says(&["missing.xml line 3", "absent.xml does not exist"]);
    run(&sandbox, "-conf loop.xml").exits(1).says(&["limit of 16 levels"]);
    run(&sandbox, "-conf cut.xml").exits(1).says(&["cut.xml line 2"]);
}

#[test]
fn a_settings_file_may_be_saved_by_any_editor() {
    let text = format!("\u{feff}{}", xml(&property(SEPARATOR, "\u{e9}")).replace('\n', "\r\n"));
    let sandbox = Sandbox::with(&[("utf8.xml", &text)]);
    sandbox.write("utf16.xml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!([separator(&sandbox, "-conf utf8.xml"), separator(&sandbox, "-conf utf16.xml")], ["\u{e9}", "\u{e9}"]);
}

#[test]
fn references_expand_as_in_hadoop() {
    let sandbox = Sandbox::new();
    let expanded =
        |value: &str| separator(&sandbox, &format!("-D a=A -D 'b=${{a}}B' -D 'own=${{own}}' -D '{SEPARATOR}={value}'"));
    assert_eq!(expanded("${b}${env.X}${env.NONE-u}${env.EMPTY-v}${env.EMPTY:-w}"), "ABenvuw");
    assert_eq!(expanded("${a}${unknown}${a}"), "A${unknown}${a}");
    assert_eq!(expanded("${a}${own}"), "${a}${own}");
    run(&sandbox, &format!("-D 'a=${{b}}' -D 'b=${{a}}' -D '{SEPARATOR}=${{a}}'")).exits(1).says(&["limit of 20"]);
}

#[test]
fn settings_that_do_nothing_are_pointed_out() {
    let sandbox = Sandbox::new();
    run(
        &sandbox,
        "-D mapreduce.job.reducer=2 -D bare -D mapred.output.compress=yes -D mapred.map.tasks=4 -D dfs.blocksize=1m",
    )
    .ok()
    .says(&["did you mean mapreduce.job.reduces?", "-D bare has no =", "neither true nor false"])
    .says(&["mapreduce.job.maps is ignored", "dfs.blocksize is ignored"]);
    run(&sandbox, "-D mapreduce.map.memory.mb=4096 -D mapreduce.map.speculative=false -D my.own=1")
        .ok()
        .omits("warning");
    run(&sandbox, "-D mapreduce.input.pathFilter.class=My")
        .exits(1)
        .says(&["mapreduce.input.pathFilter.class", "does not have"]);
}
