//! Under a scratch layer, commands do what they do without one, and the real files stay.

use std::fs;

use crate::java::{sh, trial};
use crate::support::{Sandbox, project};

/// Describes every file of the folder and of the private HDFS.
const DESCRIBE: &str =
    r#"find . "$MR_HOME/hdfs" \( -type d -printf '%p %m\n' \) -o -printf '%p %m %s %C@\n' | sort"#;

/// Runs a script under a layer and then for real. Returns what it prints both times.
fn same_under_layer(sandbox: &Sandbox, script: &str) -> String {
    let before = sh(sandbox, DESCRIBE).stdout;
    let layer = "export MR_SCRATCH_LAYER=$PWD/../layer";
    let layered = sh(sandbox, &format!("set -e; {layer}; {script}")).ok();
    assert_eq!(sh(sandbox, DESCRIBE).stdout, before);
    let real = sh(sandbox, &format!("set -e; {script}")).ok();
    assert_eq!(layered.stdout, real.stdout);
    layered.omits("layer-tree").stdout
}

fn sandbox() -> Sandbox {
    let files = [
        ("in/1", "b\na\n"),
        ("in/2", "c\n"),
        ("old/part-00000", "x\n"),
        ("keep", "k\n"),
    ];
    let sandbox = Sandbox::with(&files);
    let prepare = "ln -s in link; mr fs -put in data; mr fs -put old old; mr fs -mkdir empty; \
                   mr hadoop-home ../home-of-hadoop";
    sandbox.sh(prepare).ok();
    sandbox
}

#[test]
fn file_commands_change_only_the_layer() {
    let script = r#"
        here=file://$PWD
        mr fs -appendToFile keep data/1
        mr fs -truncate 1 data/2
        mr fs -chmod -R 750 data $here/in
        mr fs -touch -t 20200101:000000 $here/keep
        mr fs -stat %y $here/keep
        mr fs -mv data moved
        mr fs -mv moved moved/inside 2>&1 || true
        mr fs -put -f keep moved/2
        mr fs -rmdir old 2>&1 || true
        mr fs -rmdir empty
        mr fs -rm -r old $here/old
        mr fs -mkdir -p old/deep
        mr fs -getmerge moved link/merged
        mr fs -getmerge $here/in/1 $here/in/2 in/1
        mr fs -get -crc moved got
        mr fs -cp -p $here/in/merged $here/got/copy
        mr fs -moveFromLocal keep old/deep
        mr fs -rm -r $here/link
        mkdir ../later; echo late > ../later/x; mr fs -put ../later old; rm -r ../later
        mr fs -ls -R . $here | awk '{print $1, $8}'
        mr fs -cat 'moved/*' "$here/in/*" 'old/*/*' $here/got/copy
    "#;
    let printed = same_under_layer(&sandbox(), script);
    assert!(printed.contains("b\na\nk\nk\n"), "{printed}");
    assert!(printed.contains("late\n"), "{printed}");
}

#[test]
fn jobs_read_and_write_the_layer_under_real_names() {
    let script = r#"
        mr fs -mv data moved
        echo 'sed "s|^|$mapreduce_map_input_file |"' | mr fs -put - file://$PWD/name.sh
        ../home-of-hadoop/bin/hadoop jar hadoop-streaming.jar -files name.sh -input 'mov*' -output moved/a/out \
            -mapper 'sh name.sh' -reducer cat
        mr fs -get moved/a/out/part-00000 in/3
        mr run streaming -input link -output old -mapper cat 2>&1 || true
        mr run --overwrite streaming -input link -output old -mapper cat
        mr run --overwrite streaming -input old -output in -mapper cat 2>&1 || true
        mr cat old
    "#;
    let printed = same_under_layer(&sandbox(), script);
    assert!(printed.contains("hdfs:///user/"), "{printed}");
    assert!(printed.contains("will not replace in"), "{printed}");
}

#[test]
fn a_java_driver_and_its_jobs_change_only_the_layer() {
    for option in ["", "--isolate"] {
        let Some(sandbox) = trial() else {
            return;
        };
        let source = fs::read(project("testdata/java/trials/Meddler.java")).unwrap();
        sandbox.write("Meddler.java", source);
        sandbox.write("old/notes", "mine\n");
        sandbox.write("keep", "kept\n");
        let printed = same_under_layer(&sandbox, &format!("mr run {option} Meddler.java"));
        assert!(
            printed.contains("L old/part-r-00000 L moved/1 more"),
            "{printed}"
        );
        assert!(printed.contains("L moved/5 context"), "{printed}");
    }
}
