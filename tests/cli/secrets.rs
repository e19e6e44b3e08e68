//! Secrets stay out of everything that `mr` prints or stores.

use crate::support::Sandbox;

/// Logs, counts and emits its arguments and its secret variables, and then exits with `$CODE`.
const TELLTALE: &str = r#"#!/bin/sh
all="$* $DB_URL $CLOUD_SECRET_KEY"
echo "log $all ${PROXY#*u:}" >&2
echo "reporter:status:$all" >&2
echo "reporter:counter:seen,$CLOUD_SECRET_KEY,1" >&2
echo "reporter:bad $all" >&2
cat > /dev/null
printf '%s\t1\nkey\t%s\n' "$all" "$all"
exit ${CODE:-0}
"#;
const INHERITED: &str =
    "export CLOUD_SECRET_KEY=/hushInherited PROXY=http://u:hushInheritedUrl@proxy";
const JOB: &str = r#"streaming -files tell.sh -input in -output out -reducer cat \
    -cmdenv 'DB_URL=postgres://u:hush/U@rl@db:5432/x?ssl=on&api_key=hushQuery' \
    -mapper "tell.sh --password hushFlag --api-key='hush Quoted' --token \"hush'Two\" --pwd Zq9 --max-tokens 4096""#;

fn telltale() -> Sandbox {
    Sandbox::with(&[("in", "a\n"), ("tell.sh", TELLTALE)])
}

#[test]
fn secrets_are_masked_by_value_in_all_that_is_printed_or_stored() {
    for code in [0, 3] {
        let sandbox = telltale();
        let [run, check] = ["run", "check"].map(|verb| format!("{verb} {JOB} -cmdenv CODE={code}"));
        let reading = [
            "replay m0",
            "replay r0",
            "replay m0 --bisect",
            "trace key",
            "job show",
            "job logs",
            "job list",
        ];
        for words in [&*run, &*check].into_iter().chain(reading) {
            let (text, json) = match words {
                _ if words == run => ("--overwrite --verbose", "--overwrite --json"),
                "job show" => ("--verbose", "--json"),
                _ => ("", "--json"),
            };
            for style in [text, json] {
                let line = format!("{INHERITED}; mr {style} {words}");
                sandbox
                    .sh(&line)
                    .omits("does not take")
                    .omits("hush")
                    .omits("Quoted")
                    .omits("usage");
            }
        }
        sandbox.sh("mr job show").says(&[
            "--pwd ****** --max-tokens 4096",
            "postgres://u:******@db:5432/x?ssl=on",
        ]);
        sandbox
            .sh("mr job logs m0")
            .says(&["log --password ******"])
            .omits("Zq9");
        sandbox.sh(&format!(
            "{INHERITED}; mr replay m0 --save map; mr replay r0 --save reduce"
        ));
        sandbox.sh("mr job report --html page.html").ok();
        let holders = sandbox
            .sh("grep -rlE 'hush|Zq9' page.html map reduce \"$MR_HOME\"")
            .stdout;
        assert!(
            holders.lines().all(|path| path.ends_with("/job.xml")),
            "{holders}"
        );
        sandbox.sh("grep -r hushInherited \"$MR_HOME\"").exits(1);
    }
}

#[test]
fn masking_leaves_the_output_alone() {
    let sandbox = telltale();
    sandbox.sh(&format!("{INHERITED}; mr run {JOB}")).ok();
    sandbox
        .sh("mr cat out")
        .says(&["--password hushFlag", "api_key=hushQuery /hushInherited"])
        .omits("*");
}

#[test]
fn paths_ports_and_switches_are_no_secrets() {
    let logged =
        "/run/agent.1 /keys/x hdfs://host:8020/a@b ssh://git@host:22/x --verbose words.txt";
    let script = format!("#!/bin/sh\necho \"$HERE {logged}\" >&2\n");
    let sandbox = Sandbox::with(&[("in", ""), ("log.sh", &script)]);
    let variables =
        "HERE=$PWD APP_CREDENTIALS=$PWD/in SSH_AUTH_SOCK=/run/agent.1 XAUTHORITY=/keys/x";
    let mapper = "log.sh --auth --verbose --token-file words.txt";
    sandbox
        .sh(&format!(
            "{variables} mr run streaming -input in -output out -mapper '{mapper}'"
        ))
        .ok();
    assert_eq!(
        sandbox.sh("mr job logs m0").stdout,
        format!("{} {logged}\n", sandbox.work.display())
    );
}

#[test]
fn a_log_hides_unknown_url_passwords_and_secrets_in_endless_lines() {
    let script = "#!/bin/sh\necho 'amqp://me:hushOwn@queue' >&2\nyes \"$MY_TOKEN\" | head -30000 | tr -d '\\n' >&2\n";
    let sandbox = Sandbox::with(&[("in", ""), ("log.sh", script)]);
    let job = "-D stream.non.zero.exit.is.failure=false -input in -output out -mapper log.sh";
    sandbox
        .sh(&format!("MY_TOKEN=hush-123456 mr run streaming {job}"))
        .ok();
    let log = sandbox.sh("mr job logs m0").stdout;
    assert_eq!(
        log.trim_end().trim_end_matches('*'),
        "amqp://me:******@queue\n"
    );
}

#[test]
fn a_saved_script_takes_its_secrets_from_the_environment() {
    let script = "#!/bin/sh\necho \"$* $DB_URL $my_password\"\n";
    let sandbox = Sandbox::with(&[("in", "a\n"), ("show.sh", script)]);
    let job = "-D my.password=hush1 -cmdenv DB_URL=pg://u:hush2@db -mapper 'show.sh --token hush3 --pass=hush1'";
    sandbox
        .sh(&format!(
            "mr run streaming {job} -input in -output out && mr replay m0 --save task"
        ))
        .ok();
    assert!(!sandbox.read("task/run.sh").contains("hush"));

    let missing = [
        "my_password is not set",
        "DB_URL is not set",
        "MR_SECRET_1 is not set",
        "follows --token",
    ];
    sandbox.sh("sh task/run.sh").exits(2).says(&missing);
    let ran = sandbox
        .sh("my_password='a b' DB_URL='$c' MR_SECRET_1=\"d'\" sh task/run.sh")
        .ok();
    assert_eq!(ran.stdout, "--token d' --pass=a b $c a b\n");
}
