//! Where the files that a task writes end up.

use crate::support::{MR, Sandbox, wait_until};

/// Writes, appends, rewrites and renames, in the task's folder and in a shipped one.
const BUSY_MAPPER: &str = "#!/bin/sh
cat
echo new > new.txt
echo more >> log.txt
echo result > cache/result
echo edited > next && mv next notes.txt
mv old.txt renamed.txt && echo fresh > old.txt
mkdir made && echo inner > made/inner
";

fn busy_sandbox() -> Sandbox {
    Sandbox::with(&[
        ("in", "x\n"),
        ("map.sh", BUSY_MAPPER),
        ("log.txt", "start\n"),
        ("cache/seed", "seed\n"),
        ("notes.txt", "notes\n"),
        ("old.txt", "old\n"),
        ("side", "mine\n"),
        ("far/side", "far\n"),
    ])
}

#[test]
fn what_a_task_writes_ends_up_in_the_launch_folder_however_the_job_is_shipped() {
    let ways = [
        "mr run streaming -files map.sh,cache,log.txt -input in -output out -mapper map.sh",
        "mr run streaming -files map.sh,cache,log.txt -input in -output out -mapper 'sh -c ./map.sh'",
        "mr run streaming -files 'map.sh,cache,far/side#other' -input in -output out -mapper 'sh map.sh'",
        "mr run streaming -files map.sh,cache,old.txt,far/side -input in -output out -mapper map.sh",
        "mr stage streaming -files map.sh,cache,log.txt -input in -output out -mapper map.sh && mr job start",
    ];
    for way in ways {
        for mode in [0o644, 0o755] {
            let sandbox = busy_sandbox();
            sandbox.set_mode("map.sh", mode);
            sandbox
                .sh(&format!("{way} && mr job clean"))
                .ok()
                .omits("warning");
            let names = [
                "new.txt",
                "log.txt",
                "cache/result",
                "notes.txt",
                "renamed.txt",
                "old.txt",
                "made/inner",
                "side",
            ];
            let expected = [
                "new\n",
                "start\nmore\n",
                "result\n",
                "edited\n",
                "old\n",
                "fresh\n",
                "inner\n",
                "mine\n",
            ];
            assert_eq!(
                names.map(|name| sandbox.read(name)),
                expected,
                "{way}, mode {mode:o}"
            );
            assert_eq!(
                sandbox.sh("find . -type l -o -name '.mr-*'").stdout,
                "",
                "{way}"
            );
        }
    }
}

#[test]
fn a_failed_task_keeps_its_files_too() {
    let sandbox = busy_sandbox();
    sandbox
        .sh("mr run streaming -files far/side -input in -output out -mapper \"sh -c 'echo why > core; exit 1'\"")
        .exits(1);
    assert_eq!(sandbox.read("core"), "why\n");
}

#[test]
fn a_change_to_the_copy_of_a_shipped_file_is_kept_aside_and_the_original_stays() {
    let sandbox = busy_sandbox();
    let job = "mr run streaming -files 'far/side#link' -input in -output out -mapper \"sh -c 'cat; echo more >> link'\"";
    sandbox.sh(job).ok().says(&["is kept as mr-kept-"]);
    assert_eq!(
        sandbox
            .sh("mr job clean >/dev/null; cat mr-kept-*/link")
            .stdout,
        "far\nmore\n"
    );
    assert_eq!(sandbox.read("far/side"), "far\n");
}

#[test]
fn isolate_discards_what_tasks_write_and_names_it() {
    let sandbox = busy_sandbox();
    let job = "mr run --isolate streaming -files cache -input in -output out -mapper \"sh -c 'cat; touch a cache/b'\"";
    sandbox
        .sh(job)
        .ok()
        .says(&["warning: tasks wrote a, cache/b", "discarded"]);
    assert_eq!(sandbox.sh("find . $MR_HOME -name a -o -name b").stdout, "");
}

#[test]
fn the_link_of_a_killed_job_gives_way_to_the_next_job() {
    let sandbox = busy_sandbox();
    let job = [
        "run",
        "streaming",
        "-files",
        "far/side#link",
        "-input",
        "in",
        "-output",
        "out",
        "-mapper",
    ];
    let mut killed = sandbox
        .command(MR)
        .args(job)
        .arg("sleep 500")
        .spawn()
        .unwrap();
    wait_until("the link is there", || sandbox.path("link").exists());
    killed.kill().unwrap();
    killed.wait().unwrap();
    sandbox
        .run(&[&job[..], &["sh -c 'cat > /dev/null; cat link'"]].concat())
        .ok();
    assert_eq!(sandbox.read("out/part-00000"), "far\t\n");
    assert!(!sandbox.path("link").is_symlink());
}

#[test]
fn a_pipe_cannot_be_shipped() {
    let sandbox = busy_sandbox();
    for options in ["-files pipe", "-archives pipe", "-D mapreduce.job.jar=pipe"] {
        let job =
            format!("mkfifo pipe; mr run streaming {options} -input in -output out -mapper cat");
        sandbox.sh(&job).exits(1).says(&["pipe is a pipe"]);
    }
}

#[test]
fn a_packed_virtual_environment_runs() {
    let sandbox = busy_sandbox();
    sandbox
        .sh("python3 -m venv --without-pip env && tar -czf env.tgz -C env . && rm -r env")
        .ok();
    let mapper =
        "env/bin/python -c 'import sys; sys.stdin.read(); print(sys.prefix != sys.base_prefix)'";
    sandbox
        .run(&[
            "run",
            "streaming",
            "-archives",
            "env.tgz#env",
            "-input",
            "in",
            "-output",
            "out",
            "-mapper",
            mapper,
        ])
        .ok();
    assert_eq!(sandbox.read("out/part-00000"), "True\t\n");
}

#[test]
fn folders_whose_names_are_not_utf8_work_everywhere() {
    let sandbox = Sandbox::new();
    let script = r#"set -e; name=$'caf\xe9'; mkdir -p $name/$name; cd $name; export MR_HOME=$PWD/home
        echo 'a b a' > $name/$name.txt; echo x > $name/side
        mr run --json grep $name found$name a > /dev/null; mr cat found$name
        mr run streaming -files $name/side -input "$name/*.txt" -output out -mapper "cat - side" 
        mr replay m0; mr job show --json > /dev/null; mr job report --html $name.html > /dev/null; test -s $name.html
        mr stage --overwrite wordcount $name/$name.txt out > /dev/null; mr job start; cat out/part-r-00000"#;
    assert_eq!(
        sandbox.sh(script).ok().stdout,
        "2\ta\na b a\t\nx\t\na\t2\nb\t1\n"
    );
}
