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
    sandbox.sh(&format!(
        "X=env EMPTY= mr run --quiet --overwrite wordcount {options} in out && cat out/part-r-00000"
    ))
}

#[track_caller]
fn separator(sandbox: &Sandbox, options: &str) -> String {
    run(sandbox, options)
        .ok()
        .stdout
        .strip_prefix('k')
        .unwrap()
        .strip_suffix("1\n")
        .unwrap()
        .to_owned()
}

#[test]
fn later_files_win_and_the_command_line_wins_over_all() {
    let sandbox = Sandbox::with(&[
        ("a.xml", &xml(&property(SEPARATOR, "a"))),
        (
            "b.xml",
            &xml(&property(
                " mapred.textoutputformat.separator ",
                " &lt;<![CDATA[&]]>&#98;",
            )),
        ),
        ("empty.xml", &xml(&property(SEPARATOR, ""))),
        (
            "final.xml",
            &xml(&format!(
                "<property name=\"{SEPARATOR}\" value=\"f\" final=\"true\"/>"
            )),
        ),
    ]);
    assert_eq!(
        separator(&sandbox, "-conf a.xml -conf b.xml -conf empty.xml"),
        " <&b"
    );
    assert_eq!(
        separator(&sandbox, &format!("-D{SEPARATOR}=d -conf final.xml")),
        "d"
    );
    assert_eq!(separator(&sandbox, "-conf final.xml -conf a.xml"), "f");
    run(&sandbox, "-conf final.xml -conf a.xml").says(&["is final in final.xml"]);
}

#[test]
fn includes_are_relative_and_may_fall_back() {
    let fallback = format!(
        "<xi:include href=\"absent.xml\"><xi:fallback>{}</xi:fallback></xi:include>",
        property(SEPARATOR, "f")
    );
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
    run(&sandbox, "-conf missing.xml")
        .exits(1)
        .says(&["missing.xml line 3", "absent.xml does not exist"]);
    run(&sandbox, "-conf loop.xml")
        .exits(1)
        .says(&["limit of 16 levels"]);
    run(&sandbox, "-conf cut.xml")
        .exits(1)
        .says(&["cut.xml line 2"]);
}

#[test]
fn a_settings_file_may_be_saved_by_any_editor() {
    let text = format!(
        "\u{feff}{}",
        xml(&property(SEPARATOR, "\u{e9}")).replace('\n', "\r\n")
    );
    let sandbox = Sandbox::with(&[("utf8.xml", &text)]);
    sandbox.write(
        "utf16.xml",
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_eq!(
        [
            separator(&sandbox, "-conf utf8.xml"),
            separator(&sandbox, "-conf utf16.xml")
        ],
        ["\u{e9}", "\u{e9}"]
    );
}

#[test]
fn references_expand_as_in_hadoop() {
    let sandbox = Sandbox::new();
    let expanded = |value: &str| {
        separator(
            &sandbox,
            &format!("-D a=A -D 'b=${{a}}B' -D 'own=${{own}}' -D '{SEPARATOR}={value}'"),
        )
    };
    assert_eq!(
        expanded("${b}${env.X}${env.NONE-u}${env.EMPTY-v}${env.EMPTY:-w}"),
        "ABenvuw"
    );
    assert_eq!(expanded("${a}${unknown}${a}"), "A${unknown}${a}");
    assert_eq!(expanded("${a}${own}"), "${a}${own}");
    run(
        &sandbox,
        &format!("-D 'a=${{b}}' -D 'b=${{a}}' -D '{SEPARATOR}=${{a}}'"),
    )
    .exits(1)
    .says(&["limit of 20"]);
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
    run(
        &sandbox,
        "-D mapreduce.map.memory.mb=4096 -D mapreduce.map.speculative=false -D my.own=1",
    )
    .ok()
    .omits("warning");
    run(&sandbox, "-D mapreduce.input.pathFilter.class=My")
        .exits(1)
        .says(&["mapreduce.input.pathFilter.class", "does not have"]);
}

/// Prints the file `side.txt` of the task's folder.
const PRINT_SIDE: &str =
    "-input in -output out -mapper 'sh -c \"cat >/dev/null; cat side.txt\"' -reducer NONE";

#[test]
fn fs_and_jt_outrank_a_settings_file_wherever_they_stand() {
    let local = xml(&property("fs.defaultFS", "file:///"));
    let yarn = xml(&property("mapreduce.framework.name", "yarn"));
    let sandbox = Sandbox::with(&[("local.xml", &local), ("yarn.xml", &yarn), ("x/keep", "")]);
    for options in [
        "-fs hdfs:/// -conf local.xml",
        "-conf local.xml -fs=hdfs:///",
        "-fs local -D fs.defaultFS=hdfs:///",
    ] {
        sandbox.sh(&format!("mr fs {options} -rm -r x")).exits(1);
        assert_eq!(sandbox.names("x"), ["keep"]);
    }
    sandbox.sh("mr fs -conf local.xml -test -e x/keep").ok();
    run(&sandbox, "-conf yarn.xml")
        .ok()
        .says(&["name a cluster"]);
    run(&sandbox, "-jt local -conf yarn.xml")
        .ok()
        .omits("warning");
    run(&sandbox, "-fs hdfs://nn/")
        .ok()
        .says(&["fs.defaultFS (from -fs) names a cluster"]);
}

#[test]
fn a_final_in_a_site_file_binds_the_tasks_but_not_the_client() {
    let fixed = |name: &str, value: &str| {
        format!("<property name=\"{name}\" value=\"{value}\" final=\"true\"/>")
    };
    let max_size = "mapreduce.input.fileinputformat.split.maxsize";
    let site = [
        fixed(SEPARATOR, "SITE"),
        fixed("mapreduce.job.reduces", "2"),
        fixed(max_size, "1000"),
    ]
    .concat();
    let sandbox = Sandbox::with(&[
        ("site/mapred-site.xml", &xml(&site)),
        ("in", "a b\nc d\ne f\n"),
    ]);
    let options = format!("-fs local -D {SEPARATOR}=D -D mapreduce.job.reduces=3 -D {max_size}=4");
    sandbox
        .sh(&format!(
            "HADOOP_CONF_DIR=site mr jar hadoop-examples.jar wordcount {options} in out"
        ))
        .ok()
        .says(&[
            "mapreduce.job.reduces is final in",
            "so -D cannot set it",
            "3 maps",
        ]);
    assert_eq!(
        sandbox.names("out"),
        ["_SUCCESS", "part-r-00000", "part-r-00001"]
    );
    assert_eq!(sandbox.read("out/part-r-00000"), "aSITE1\ncSITE1\neSITE1\n");
}

#[test]
fn a_settings_file_may_name_its_encoding_and_declare_entities() {
    let sandbox = Sandbox::with(&[("conf/part.xml", &property(SEPARATOR, "&word;"))]);
    let with_entities = |body: &str| {
        let entities = "<!-- <!ENTITY word 'no'> --><!ENTITY in 'I'><!ENTITY word \"&in;&#33;\">
            <!ENTITY part SYSTEM 'part.xml'><!ENTITY loop '&loop;'>";
        sandbox.write(
            "conf/a.xml",
            format!("<!DOCTYPE configuration [{entities}]><configuration>{body}</configuration>"),
        );
    };
    with_entities("&part;");
    assert_eq!(separator(&sandbox, "-conf conf/a.xml"), "I!");
    with_entities(&format!("<property name='{SEPARATOR}' value='&word;'/>"));
    assert_eq!(separator(&sandbox, "-conf conf/a.xml"), "I!");
    with_entities("&loop;");
    run(&sandbox, "-conf conf/a.xml")
        .exits(1)
        .says(&["&loop; passes the limit"]);
    with_entities("&other;");
    run(&sandbox, "-conf conf/a.xml")
        .exits(1)
        .says(&["&other; is unknown"]);

    let in_encoding = |encoding: &str| {
        let text = format!(
            "<?xml version='1.0' encoding='{encoding}'?><configuration>{}</configuration>",
            property(SEPARATOR, "\u{e9}\u{80}")
        );
        sandbox.write(
            "b.xml",
            text.chars()
                .map(|character| character as u8)
                .collect::<Vec<_>>(),
        );
    };
    in_encoding("ISO-8859-1");
    assert_eq!(separator(&sandbox, "-conf b.xml"), "\u{e9}\u{80}");
    in_encoding("windows-1252");
    assert_eq!(separator(&sandbox, "-conf b.xml"), "\u{e9}\u{20ac}");
    in_encoding("UTF-8");
    run(&sandbox, "-conf b.xml")
        .exits(1)
        .says(&["b.xml is not UTF-8 text"]);
}

#[test]
fn every_way_of_listing_a_file_ships_it() {
    let sandbox = Sandbox::with(&[
        ("in", "a\n"),
        ("far/side.txt", "hello\n"),
        ("far/other", "other\n"),
    ]);
    let side_file = |generic: &str, own: &str| {
        let done = sandbox
            .sh(&format!(
                "mr run --isolate --overwrite streaming {generic} {PRINT_SIDE} {own}"
            ))
            .ok();
        (sandbox.read("out/part-00000"), done)
    };
    for generic in [
        "-D tmpfiles=far/side.txt",
        "-files=far/side.txt",
        "-D mapred.cache.files=far/side.txt#side.txt",
    ] {
        assert_eq!(side_file(generic, "").0, "hello\t\n");
    }
    let (text, done) = side_file("-files far/side.txt -D tmpfiles=far/other#side.txt", "");
    assert_eq!(text, "hello\t\n");
    done.says(&["-files replaces tmpfiles"]);
    let (text, done) = side_file(
        "-files far/side.txt",
        "-jobconf tmpfiles=far/other#side.txt",
    );
    assert_eq!(text, "other\t\n");
    done.says(&["tmpfiles replaces the list of -files"]);

    let mapper = "-mapper 'sh -c \"cat >/dev/null; cat x/side.txt lib.jar\"' -reducer NONE";
    let lists = "-D tmparchives=a.tar#x -D tmpjars=far/other#lib.jar";
    sandbox
        .sh(&format!("tar cf a.tar -C far . && mr run --isolate streaming {lists} -input in -output o {mapper}"))
        .ok();
    assert_eq!(sandbox.read("o/part-00000"), "hello\t\nother\t\n");
    run(&sandbox, "-D tmpfiles=absent")
        .exits(1)
        .says(&["absent is shipped but does not exist", "tmpfiles lists it"]);
}

#[test]
fn a_cached_file_is_on_the_default_file_system() {
    let sandbox = Sandbox::with(&[("in", "a\n"), ("d.txt", "hello\n")]);
    let job = format!("{PRINT_SIDE} -cacheFile /data/d.txt#side.txt");
    sandbox
        .sh("mr fs -mkdir /data && mr fs -put d.txt /data && mr fs -put in in")
        .ok();
    let done = sandbox
        .sh(&format!(
            "mr jar hadoop-streaming.jar {job} && mr fs -cat out/part-00000"
        ))
        .ok();
    assert!(done.stdout.ends_with("hello\t\n"), "{done:?}");
    sandbox
        .sh(&format!("mr submit --dry-run streaming {job}"))
        .ok()
        .says(&["/data/d.txt#side.txt"]);
}

#[test]
fn submit_leaves_settings_to_the_cluster() {
    let sandbox = Sandbox::with(&[("in", "a\n"), ("tokens", ""), ("job.jar", "")]);
    let lzo = "-D mapred.output.compress=true -D mapred.output.compression.codec=com.hadoop.compression.lzo.LzopCodec";
    let job = format!("streaming -tokenCacheFile tokens {lzo} -input in -output out -mapper cat");
    sandbox
        .sh(&format!("mr submit --dry-run {job}"))
        .ok()
        .says(&["-tokenCacheFile tokens", "LzopCodec"]);
    sandbox
        .sh(&format!("mr run {job}"))
        .exits(1)
        .says(&["is not a codec that mr has"]);
    sandbox
        .sh("mr submit --dry-run job.jar -D mapreduce.map.failures.maxpercent=5 in out")
        .ok();
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        let done = sandbox
            .sh("mr submit --dry-run wordcount -D tmpfiles=/data/d.txt in out")
            .ok();
        done.says(&["tmpfiles=/data/d.txt,file:"]).omits(" -files ");
    }
    run(&sandbox, "-tokenCacheFile absent")
        .exits(1)
        .says(&["token file", "absent"]);
}

#[test]
fn the_input_setting_is_added_to_unless_the_job_replaces_it() {
    let sandbox = Sandbox::with(&[("a,b", "j\n")]);
    let done = run(&sandbox, "-D 'mapred.input.dir=a\\,b,in'").ok();
    assert_eq!(done.stdout, "j\t1\nk\t2\n");
    sandbox
        .sh("mr run grep -D mapred.input.dir=absent in found k")
        .ok()
        .says(&["inputdir is ignored"]);
    sandbox
        .sh("mr submit --dry-run wordcount -D mapred.input.dir=more in o")
        .exits(1)
        .says(&["inputdir"]);
}

#[test]
fn settings_give_variables_to_the_tasks() {
    let sandbox = Sandbox::with(&[
        ("in", "a\n"),
        ("show.sh", "#!/bin/sh\ncat\necho \"$1 $A $B $C\"\n"),
    ]);
    let seen = |options: &str| {
        let job = "-input in -output out -mapper 'show.sh map' -reducer 'show.sh reduce'";
        sandbox
            .sh(&format!("X=x mr run --overwrite streaming {options} {job}"))
            .ok();
        sandbox.read("out/part-00000").replace('\t', "")
    };
    assert_eq!(
        seen("-D 'mapred.child.env=A=1,B=$X:${X}'"),
        "a\nmap 1 x:x \nreduce 1 x:x \n"
    );
    assert_eq!(
        seen("-D mapred.child.env=A=1,B=2 -D mapred.map.child.env=A=m"),
        "a\nmap m  \nreduce 1 2 \n"
    );
    let singly =
        "-D mapreduce.reduce.env=A=1,B=2 -D mapreduce.reduce.env.A=3,4 -D mapred.child.env.C=c";
    assert_eq!(seen(singly), "a\nmap   c\nreduce 3,4 2 c\n");
    assert_eq!(
        seen("-D mapreduce.map.env=A=1 -cmdenv A=2"),
        "a\nmap 2  \nreduce 2  \n"
    );
}

#[test]
fn a_codec_that_mr_lacks_matters_only_to_its_own_files() {
    let codecs = "org.apache.hadoop.io.compress.GzipCodec,\n com.hadoop.compression.lzo.LzopCodec,my.OwnCodec";
    let site = [
        property("io.compression.codecs", codecs),
        property(
            "io.compression.codec.lzo.class",
            "com.hadoop.compression.lzo.LzoCodec",
        ),
        property("mapreduce.map.env", "HADOOP_MAPRED_HOME=${HADOOP_HOME}"),
        property(
            "mapreduce.map.output.compress.codec",
            "com.hadoop.compression.lzo.LzoCodec",
        ),
        property("mapreduce.jobhistory.address", "history:10020"),
        property("dfs.namenode.rpc-address", "nn:8020"),
        property("yarn.app.mapreduce.am.resource.mb", "2048"),
    ];
    let sandbox = Sandbox::with(&[
        ("site.xml", &xml(&site.concat())),
        ("a.txt", "a\n"),
        ("a.lzo", "a\n"),
        ("a.own", "\0"),
    ]);
    run(&sandbox, "-conf site.xml a.txt").ok().omits("warning");
    run(&sandbox, "-conf site.xml a.lzo").exits(1).says(&[
        "a.lzo",
        "LzopCodec",
        "io.compression.codecs",
    ]);
    run(&sandbox, "-conf site.xml a.own")
        .exits(1)
        .says(&["a.own", "my.OwnCodec"]);
    sandbox
        .sh("mr splits -conf site.xml a.lzo")
        .exits(1)
        .says(&["LzopCodec"]);
    run(&sandbox, "a.lzo").ok();
}

#[test]
fn a_setting_that_would_change_the_result_is_refused_under_either_name() {
    let sandbox = Sandbox::new();
    for (given, named) in [
        ("mapreduce.map.class=My", "mapreduce.job.map.class"),
        ("mapred.combiner.class=My", "mapred.combiner.class"),
        ("mapred.mapper.new-api=false", "mapred.mapper.new-api"),
        (
            "mapreduce.outputcommitter.factory.class=My",
            "mapreduce.outputcommitter.factory.class",
        ),
        ("map.sort.class=My", "map.sort.class"),
    ] {
        run(&sandbox, &format!("-D {given}"))
            .exits(1)
            .says(&[named, "would change the result"]);
    }
    for name in [
        "mapred.map.runner.class",
        "aggregator.descriptor.num",
        "mapreduce.job.working.dir",
    ] {
        sandbox
            .sh(&format!("mr run streaming -D {name}=1 -input in -output o"))
            .exits(1)
            .says(&[name]);
    }
    run(
        &sandbox,
        "-D map.sort.class=org.apache.hadoop.util.QuickSort",
    )
    .ok()
    .omits("warning");
    run(&sandbox, "-D mapred.output.dir=elsewhere")
        .ok()
        .says(&["outputdir is ignored"]);
    run(&sandbox, "-D dfs.blocksiz=1")
        .ok()
        .says(&["did you mean dfs.blocksize?"]);
}

#[test]
fn a_script_is_no_partitioner() {
    let sandbox = Sandbox::with(&[("in", "a\n"), ("part.sh", "#!/bin/sh\n")]);
    for verb in ["run", "submit --dry-run"] {
        let done = sandbox.sh(&format!(
            "mr {verb} streaming -input in -output out -partitioner part.sh"
        ));
        done.exits(2)
            .says(&["must be a Java class", "keypartitioner.options=-k1,1"]);
    }
}

#[test]
fn check_finds_a_character_that_job_xml_cannot_hold() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    let job = "-input in -output out -mapper cat";
    sandbox
        .sh(&format!("mr check streaming -D {SEPARATOR}=$'\\x01' {job}"))
        .exits(1)
        .says(&[SEPARATOR, "U+0001"]);
    sandbox
        .sh(&format!("mr check streaming {job} -cmdenv A=$'\\x1f'"))
        .exits(1)
        .says(&["-cmdenv holds"]);
    sandbox
        .sh(&format!("mr check streaming -D {SEPARATOR}=$'\\t' {job}"))
        .ok();
}
