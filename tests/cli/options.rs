//! An option is accepted only by the verbs that use it.

use crate::support::Sandbox;

const OPTIONS: [&str; 13] = [
    "--threads 2",
    "--memory 8M",
    "--scratch spills",
    "--reducers 2",
    "--maps 2",
    "--block-size 1M",
    "--cluster",
    "--overwrite",
    "--no-sync",
    "--isolate",
    "--quiet",
    "--verbose",
    "--json",
];

/// A verb, arguments that satisfy it, and an `x` for each of `OPTIONS` that it takes.
const TABLE: [(&str, &str, &str); 21] = [
    ("run", "", "xxxxxxxxxxxxx"),
    ("jar", "", "xxxxxxxxxxxxx"),
    ("streaming", "", "xxxxxxxxxxxxx"),
    ("check", "", "xxxxxxx..xx.x"),
    ("stage", "", "x..xxxxxxxxxx"),
    ("splits", "", "xx.xxxx...x.x"),
    ("submit", "", "x..xxxxx..xxx"),
    ("replay", "m0", "xxx......xx.x"),
    ("trace", "key", "xxx......xx.x"),
    ("cat", "missing", "xx..........."),
    ("job start", "", "xxx....xxxxxx"),
    ("job show", "", "...........xx"),
    ("job kill", "", "..........x.x"),
    ("job list", "", "............x"),
    ("job logs", "", "............x"),
    ("job report", "", "............x"),
    ("job clean", "", "............x"),
    ("fs", "-ls", "............."),
    ("hadoop-home", "home", "............."),
    ("completions", "bash", "............."),
    ("man", "pages", "............."),
];

#[test]
fn each_verb_takes_and_lists_exactly_its_own_options() {
    let sandbox = Sandbox::new();
    sandbox.sh("mr man manual").ok();
    for (verb, arguments, marks) in TABLE {
        let help = sandbox.sh(&format!("mr {verb} --help")).ok().stdout;
        let page = sandbox.read(&format!("manual/mr-{}.1", verb.replace(' ', "-")));
        for (option, mark) in OPTIONS.iter().zip(marks.chars()) {
            let name = option.split(' ').next().unwrap();
            let is_taken = mark == 'x';
            let in_help = help.lines().any(|line| line.trim_start().starts_with(name));
            assert_eq!(in_help, is_taken, "{name} in the help of {verb}");
            let in_page = page.contains(&format!("\\fB{}\\fR", name.replace('-', "\\-")));
            assert_eq!(in_page, is_taken, "{name} in the page of {verb}");

            let outcome = sandbox.sh(&format!("mr {option} {verb} {arguments}"));
            if is_taken || (verb, name) == ("cat", "--no-sync") {
                outcome.omits("does not take").omits("unexpected argument");
            } else {
                let refusal = format!("mr {verb} does not take {name}");
                outcome.exits(2).says(&[&refusal, "take it: run, "]);
            }
        }
    }
}

#[test]
fn a_staged_job_refuses_a_new_shape_and_stays_staged() {
    let sandbox = Sandbox::with(&[("in", "a b\n")]);
    sandbox.sh("mr stage wordcount in out --reducers 2").ok();
    sandbox
        .sh("mr job start --reducers 3")
        .exits(2)
        .says(&["--reducers", "stage"]);
    sandbox.sh("mr job --threads=1 start --no-sync").ok();
    assert_eq!(
        sandbox.names("out"),
        ["_SUCCESS", "part-r-00000", "part-r-00001"]
    );
}

#[test]
fn an_option_may_stand_anywhere_until_two_dashes() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    sandbox.sh("mr --no-sync run").ok().says(&["wordcount"]);
    sandbox
        .sh("mr --threads 2 run wordcount --reducers=2 in out --quiet")
        .ok()
        .omits("done");
    assert_eq!(sandbox.names("out").len(), 3);
    sandbox.sh("mr --no-sync cat out").ok().says(&["a\t1"]);
    sandbox.write("--reducers", "plain\n");
    sandbox.sh("mr cat -- --reducers").ok().says(&["plain"]);
    let refusal = sandbox.sh("mr job list --json --maps 2").exits(2).json();
    assert_eq!(
        refusal["error"]["message"],
        "mr job list does not take --maps"
    );
}
