//! Codecs and SequenceFiles: whole files give every record once, and damaged ones fail by name.

use std::fs;
use std::io::{Read, Write};

use bstr::ByteSlice;

use crate::support::{Outcome, Random, Sandbox, fixture};

const COMPRESS: &str = "-D mapreduce.output.fileoutputformat.compress";
const CODECS: [(&str, &str); 6] = [
    ("gz", "GzipCodec"),
    ("deflate", "DefaultCodec"),
    ("bz2", "BZip2Codec"),
    ("snappy", "SnappyCodec"),
    ("lz4", "Lz4Codec"),
    ("zst", "ZStandardCodec"),
];
const MARK_BYTES: usize = 20;

/// Numbered lines that compress only a little, and few enough to compress one by one.
fn lines(bytes: usize) -> String {
    let (mut random, mut text) = (Random(7), String::new());
    let letters: String = (0..200_000)
        .map(|_| char::from(b'a' + random.below(26) as u8))
        .collect();
    while text.len() < bytes {
        let start = random.below(letters.len() - bytes / 100);
        text += &format!(
            "{:08}\t{}\n",
            text.len(),
            &letters[start..start + random.below(bytes / 100)]
        );
    }
    text
}

/// A way to store records: text with a codec, or a SequenceFile of some compression type.
struct Form {
    name: String,
    options: String,
}

impl Form {
    fn texts() -> [Self; 6] {
        CODECS.map(|(extension, class)| Self {
            name: format!("in.{extension}"),
            options: format!(
                "{COMPRESS}=true {COMPRESS}.codec=org.apache.hadoop.io.compress.{class}"
            ),
        })
    }

    fn sequences(packing: &str) -> Vec<Self> {
        let output = "-outputformat org.apache.hadoop.mapred.SequenceFileOutputFormat";
        let form = |text: Self| Self {
            name: format!("{}-{packing}.seq", text.name),
            options: format!("{} {COMPRESS}.type={packing} {output}", text.options),
        };
        Self::texts()
            .into_iter()
            .take(if packing == "NONE" { 1 } else { CODECS.len() })
            .map(form)
            .collect()
    }

    fn all_sequences() -> impl Iterator<Item = Self> {
        ["NONE", "RECORD", "BLOCK"]
            .into_iter()
            .flat_map(Self::sequences)
    }

    /// Has `mr` store the text under this form's name, and returns the file.
    fn write(&self, sandbox: &Sandbox, text: &str) -> Vec<u8> {
        let Self { name, options } = self;
        sandbox.write("plain", text);
        let job =
            format!("streaming {options} -input plain -output made -mapper cat -numReduceTasks 0");
        sandbox
            .sh(&format!(
                "mr run {job} && mv made/part-00000* {name} && rm -r made"
            ))
            .ok();
        fs::read(sandbox.path(name)).unwrap()
    }
}

/// Copies a file's records to `out`, a part for each split. `AutoInputFormat` has no floor under the split size.
fn copy_records(sandbox: &Sandbox, name: &str, block_size: usize) -> Outcome {
    let format = if name.ends_with(".seq") {
        "AutoInputFormat"
    } else {
        "KeyValueTextInputFormat"
    };
    let identity = "-mapper org.apache.hadoop.mapred.lib.IdentityMapper -numReduceTasks 0";
    let job = format!("streaming -input {name} -inputformat {format} -output out {identity}");
    sandbox.sh(&format!(
        "rm -rf out; mr run --block-size {block_size} {job}"
    ))
}

#[track_caller]
fn round_trips(forms: impl IntoIterator<Item = Form>) {
    let (sandbox, text, mut random) = (Sandbox::new(), lines(2_200_000), Random(1));
    for form in forms {
        let size = form.write(&sandbox, &text).len();
        for block_size in [size / 3 + random.below(999), size / 23 + random.below(999)] {
            copy_records(&sandbox, &form.name, block_size).ok();
            let mut parts: Vec<_> = sandbox
                .files("out")
                .into_values()
                .filter(|part| !part.is_empty())
                .collect();
            let splittable = form.name.ends_with(".seq") || form.name.ends_with(".bz2");
            assert_eq!(
                parts.len() > 1,
                splittable,
                "{} in blocks of {block_size}",
                form.name
            );
            parts.sort();
            assert!(
                parts.concat() == text.as_bytes(),
                "{} in blocks of {block_size}",
                form.name
            );
        }
        assert!(
            sandbox.run(&["cat", &form.name]).ok().stdout == text,
            "mr cat {}",
            form.name
        );
    }
}

#[track_caller]
fn fails(sandbox: &Sandbox, name: &str, content: &[u8], block_size: usize, words: &[&str]) {
    sandbox.write(name, content);
    let outcome = copy_records(sandbox, name, block_size);
    assert_eq!(
        outcome.code,
        1,
        "{name} of {} bytes in blocks of {block_size}\n{}",
        content.len(),
        outcome.stderr
    );
    outcome.says(&[name]).says(words);
    assert!(!sandbox.path("out").exists());
    sandbox
        .run(&["cat", name])
        .exits(1)
        .says(&[name])
        .says(words);
}

fn flipped(content: &[u8], at: usize) -> Vec<u8> {
    let mut content = content.to_vec();
    content[at] ^= 0xff;
    content
}

/// The offsets of a SequenceFile's sync marks.
fn marks(content: &[u8]) -> Vec<usize> {
    let is_mark = |at: &usize| {
        memchr::memmem::find(&content[..*at], &content[at + 4..at + MARK_BYTES]).is_some()
    };
    memchr::memmem::find_iter(content, &[0xff; 4])
        .filter(is_mark)
        .collect()
}

#[test]
fn compressed_text_gives_each_line_once_at_any_split_size() {
    round_trips(Form::texts());
}

#[test]
fn a_sequence_file_of_records_gives_each_once_at_any_split_size() {
    round_trips(["NONE", "RECORD"].into_iter().flat_map(Form::sequences));
}

#[test]
fn a_sequence_file_of_blocks_gives_each_record_once_at_any_split_size() {
    round_trips(Form::sequences("BLOCK"));
}

#[test]
fn an_empty_part_is_a_valid_file_in_every_form() {
    let sandbox = Sandbox::new();
    for form in Form::texts().into_iter().chain(Form::all_sequences()) {
        assert!(!form.write(&sandbox, "").is_empty(), "{}", form.name);
        assert_eq!(sandbox.run(&["cat", &form.name]).ok().stdout, "");
    }
}

#[test]
fn a_cut_file_fails_with_its_name_and_where_it_ends() {
    let (sandbox, text) = (Sandbox::new(), lines(5000));
    for form in Form::texts().into_iter().chain(Form::all_sequences()) {
        let whole = form.write(&sandbox, &text);
        for kept in [3, 50, 701, whole.len() - 1] {
            let end = if kept < 1000 {
                kept.to_string()
            } else {
                format!("{},{:03}", kept / 1000, kept % 1000)
            };
            fails(
                &sandbox,
                &form.name,
                &whole[..kept],
                999,
                &["is cut short", &format!("at byte {end}")],
            );
        }
    }
}

#[test]
fn a_file_of_no_bytes_is_cut_short_or_empty_as_its_codec_has_it() {
    let sandbox = Sandbox::new();
    for name in ["in.gz", "in.deflate", "in.zst"] {
        fails(&sandbox, name, b"", 999, &["is cut short", "at byte 0"]);
    }
    for name in ["in.bz2", "in.snappy", "in.lz4"] {
        sandbox.write(name, "");
        copy_records(&sandbox, name, 999).ok();
        assert_eq!(sandbox.read("out/part-00000"), "");
    }
}

/// Decodes the first stream or frame only, as older versions of Hadoop do.
fn first_stream(name: &str, mut content: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::new();
    if name.ends_with(".bz2") {
        bzip2::bufread::BzDecoder::new(&mut content)
            .read_to_end(&mut decoded)
            .unwrap();
    } else {
        zstd::Decoder::with_buffer(&mut content)
            .unwrap()
            .single_frame()
            .read_to_end(&mut decoded)
            .unwrap();
    }
    assert!(content.is_empty(), "{name} goes on after its first stream");
    decoded
}

#[test]
fn a_bzip2_or_zstd_part_is_one_stream_with_the_same_bytes_on_any_threads() {
    let sandbox = Sandbox::new();
    // bzip2 makes five bytes of a run of four, so the second text fills its blocks the most. It is also a whole
    // number of zstd's blocks.
    let texts = [
        lines(2_500_000),
        "aaaabbbbccccddddeeeeffffgggg\tab\n".repeat(3 << 15),
        "k\tv\n".into(),
        String::new(),
    ];
    for text in texts {
        sandbox.write("plain", &text);
        for Form { name, options } in Form::texts() {
            if !["in.bz2", "in.zst"].contains(&name.as_str()) {
                continue;
            }
            let part = |resources: &str| {
                let job = format!(
                    "streaming {options} -D mapreduce.job.maps=1 -input plain -output out -mapper cat"
                );
                sandbox
                    .sh(&format!(
                        "rm -rf out; mr run {resources} {job} -numReduceTasks 0 && cat out/part-*"
                    ))
                    .ok()
                    .bytes
            };
            let alone = part("--threads 1 --memory 1M");
            assert!(first_stream(&name, &alone) == text.as_bytes(), "{name}");
            assert!(part("--threads 4 --memory 1G") == alone, "{name}");
        }
    }
}

/// The peak resident memory of a shell line, in MiB.
fn peak_memory(sandbox: &Sandbox, line: &str) -> usize {
    let measure = "import resource, subprocess, sys\n\
        subprocess.run(sys.argv[1], shell=True, check=True)\n\
        print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
    let outcome = Outcome::of(sandbox.command("python3").args(["-c", measure, line])).ok();
    let units_in_mib = if cfg!(target_os = "macos") {
        1 << 20
    } else {
        1 << 10
    };
    outcome.stdout.trim().parse::<usize>().unwrap() / units_in_mib
}

#[test]
fn bzip2_blocks_that_expand_greatly_keep_to_the_budget() {
    let sandbox = Sandbox::new();
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::best());
    encoder
        .write_all(
            format!("{}word\n", " ".repeat(99_995))
                .repeat(400)
                .as_bytes(),
        )
        .unwrap();
    sandbox.write("in.bz2", encoder.finish().unwrap().repeat(3));
    assert!(
        peak_memory(
            &sandbox,
            "mr run --threads 8 --memory 16M wordcount in.bz2 out"
        ) < 52
    );
    assert_eq!(sandbox.read("out/part-r-00000"), "word\t1200\n");
    assert!(
        peak_memory(
            &sandbox,
            "mr cat --threads 8 --memory 16M in.bz2 | wc -c > length"
        ) < 52
    );
    assert_eq!(sandbox.read("length").trim(), "120000000");
}

#[test]
fn many_threads_that_compress_keep_to_the_budget() {
    let sandbox = Sandbox::with(&[("in", &lines(12_000_000))]);
    for Form { name, options } in Form::texts() {
        let job =
            format!("streaming {options} -input in -output out -mapper cat -numReduceTasks 0");
        let peak = peak_memory(
            &sandbox,
            &format!("rm -rf out; mr run --threads 12 --memory 16M --block-size 1M {job}"),
        );
        assert!(peak < 52, "{name} took {peak} MiB");
    }
}

#[test]
fn long_runs_of_a_delimiter_that_overlaps_itself_give_the_records_of_one_pass() {
    for (delimiter, unit) in [(";;", ";"), (";;;", ";"), ("a;a", "a;")] {
        let text = [5000, 300_001, 4097, 70_002]
            .map(|length| unit.repeat(length))
            .join("x");
        let mut expected: Vec<_> = text
            .split(delimiter)
            .filter(|record| !record.is_empty())
            .collect();
        expected.sort();
        let sandbox = Sandbox::with(&[("in", &text)]);
        for block_size in [4099, 290_000] {
            let job = format!("wordcount -D 'textinputformat.record.delimiter={delimiter}' in out");
            sandbox
                .sh(&format!(
                    "rm -rf out; mr run --block-size {block_size} {job}"
                ))
                .ok();
            let counts = sandbox.read("out/part-r-00000");
            let mut found = Vec::new();
            for line in counts.lines() {
                let (word, count) = line.split_once('\t').unwrap();
                found.extend([word].repeat(count.parse().unwrap()));
            }
            assert_eq!(found, expected, "{delimiter} in blocks of {block_size}");
        }
    }
}

#[test]
fn checksum_files_are_not_data() {
    let sandbox = Sandbox::with(&[("in/a", "x\n"), ("in/.a.crc", "sum\n"), ("in/b.crc", "y\n")]);
    assert_eq!(
        sandbox.run(&["cat", "in", "in/*"]).ok().stdout,
        "x\ny\nx\ny\n"
    );
    sandbox.sh("mr run wordcount 'in/*' out").ok();
    assert_eq!(sandbox.read("out/part-r-00000"), "x\t1\ny\t1\n");
    let job = "streaming -files in -input in/a -output listed -mapper 'ls -A in' -numReduceTasks 0";
    sandbox.sh(&format!("mr run --isolate {job}")).ok();
    assert_eq!(sandbox.read("listed/part-00000"), "a\t\nb.crc\t\n");
}

#[test]
fn corrupt_text_fails_with_its_name_and_an_offset() {
    let (sandbox, text) = (Sandbox::new(), lines(5000));
    for form in Form::texts() {
        let whole = form.write(&sandbox, &text);
        // Snappy and lz4 have no checksum, so only damage to their structure can show.
        let at = if form.name.ends_with("snappy") || form.name.ends_with("lz4") {
            2
        } else {
            whole.len() / 2
        };
        fails(&sandbox, &form.name, &flipped(&whole, at), 999, &[" byte "]);
        fails(
            &sandbox,
            &form.name,
            &[&whole[..], b"and then junk"].concat(),
            999,
            &[" byte "],
        );
    }
}

#[test]
fn a_corrupt_sequence_file_fails_with_its_name_and_an_offset() {
    let (sandbox, text) = (Sandbox::new(), lines(5000));
    for form in Form::all_sequences() {
        let (header, whole) = (form.write(&sandbox, "").len(), form.write(&sandbox, &text));
        // The first is a length or a mark, and the last is a checksum where the codec has one.
        let checked = ["NONE", "snappy", "lz4", "bz2"]
            .iter()
            .all(|unchecked| !form.name.contains(unchecked));
        for at in [header, header + 4]
            .into_iter()
            .chain(checked.then_some(whole.len() - 1))
        {
            fails(
                &sandbox,
                &form.name,
                &flipped(&whole, at),
                999,
                &["is corrupt at byte "],
            );
        }
    }
}

#[test]
fn a_damaged_sync_mark_fails_whichever_split_it_falls_in() {
    let sandbox = Sandbox::new();
    for name in ["synced-none.seq", "synced-record.seq", "synced-block.seq"] {
        let whole = fixture(name);
        let mark = *marks(&whole)
            .iter()
            .find(|mark| **mark > whole.len() / 3)
            .unwrap();
        for block_size in [61, mark - 1, mark, mark + 1, whole.len()] {
            fails(
                &sandbox,
                name,
                &flipped(&whole, mark + 9),
                block_size,
                &["at byte ", "a sync mark is wrong"],
            );
            fails(
                &sandbox,
                name,
                &whole[..mark + 19],
                block_size,
                &["is cut short"],
            );
        }
    }
}

#[test]
fn a_mark_without_its_block_is_cut_short() {
    let whole = fixture("synced-block.seq");
    fails(
        &Sandbox::new(),
        "in.seq",
        &whole[..marks(&whole)[1] + MARK_BYTES],
        61,
        &["is cut short"],
    );
}

#[test]
fn bzip2_that_is_cut_between_blocks_fails() {
    let (sandbox, whole) = (Sandbox::new(), fixture("numbered-blocks.bz2"));
    let holds_mark = |bytes: &[u8]| {
        let word = u64::from_be_bytes(bytes.try_into().unwrap());
        (0..8).any(|shift| word << shift >> 16 == 0x3141_5926_5359)
    };
    let second_block = 5 + whole[5..].windows(8).position(holds_mark).unwrap();
    for kept in second_block..second_block + 12 {
        for block_size in [second_block / 3, whole.len()] {
            fails(
                &sandbox,
                "in.bz2",
                &whole[..kept],
                block_size,
                &["is cut short"],
            );
        }
    }
}

#[test]
fn snappy_and_lz4_that_are_cut_between_chunks_fail() {
    for name in ["many-chunks.snappy", "many-chunks.lz4"] {
        let whole = fixture(name);
        let first_chunk = u32::from_be_bytes(whole[4..8].try_into().unwrap()) as usize;
        fails(
            &Sandbox::new(),
            name,
            &whole[..8 + first_chunk],
            999,
            &["is cut short"],
        );
    }
}

#[test]
fn content_that_belies_its_extension_says_what_it_is() {
    let sandbox = Sandbox::new();
    for form in Form::texts() {
        fails(
            &sandbox,
            &form.name,
            &fixture("lines.txt")[..10],
            4,
            &["its content is plain text"],
        );
    }
    fails(
        &sandbox,
        "in.gz",
        &fixture("lines.bz2"),
        50,
        &["is read as gzip, but its content is bzip2"],
    );
    fails(
        &sandbox,
        "in.lz4",
        b"\x04\x22\x4d\x18\x64\x40\xa7\0\0\0\0",
        50,
        &["the lz4 tool's frame format"],
    );
    fails(
        &sandbox,
        "in.bz2",
        &[0x80; 300],
        50,
        &["no bzip2 header at byte 0"],
    );

    // `mr cat` goes by the content of these two, as `hadoop fs -text` does.
    for (source, content) in [("lines.gz", "gzip"), ("text-none.seq", "a SequenceFile")] {
        let belied = format!("its content is {content}");
        for name in ["in.bz2", "in.txt"] {
            sandbox.write(name, fixture(source));
            copy_records(&sandbox, name, 999)
                .exits(i32::from(name == "in.bz2"))
                .says(&[name, &belied]);
        }
    }
}

#[test]
fn a_length_past_the_limit_is_refused() {
    let (sandbox, huge) = (Sandbox::new(), i32::MAX.to_be_bytes());
    let refusal = ["says 2147483647", "limit"];
    for name in ["in.snappy", "in.lz4"] {
        fails(
            &sandbox,
            name,
            &[huge, [0, 0, 0, 1]].concat(),
            999,
            &refusal,
        );
        fails(
            &sandbox,
            name,
            &[[0, 0, 0, 1], huge].concat(),
            999,
            &refusal,
        );
    }
    let (header, blocks) = (fixture("text-no-records.seq"), fixture("synced-block.seq"));
    fails(
        &sandbox,
        "in.seq",
        &[&header[..], &huge, &[0; 4]].concat(),
        999,
        &refusal,
    );
    fails(
        &sandbox,
        "in.seq",
        &[b"SEQ\x06\x8c", &huge[..]].concat(),
        999,
        &refusal,
    );
    let first_block = &blocks[..marks(&blocks)[0] + MARK_BYTES];
    fails(
        &sandbox,
        "in.seq",
        &[first_block, b"\x01\x8c", &huge].concat(),
        999,
        &refusal,
    );
}

#[test]
fn a_custom_writable_or_codec_is_named() {
    let (sandbox, whole) = (Sandbox::new(), fixture("text-record-gz.seq"));
    let custom = whole.replacen("org.apache.hadoop.io.Text", "com.example.shop.Customer", 1);
    fails(
        &sandbox,
        "in.seq",
        &custom,
        999,
        &["class com.example.shop.Customer", "hadoop fs -text"],
    );
    fails(
        &sandbox,
        "in.seq",
        &whole.replace("GzipCodec", "LzopCodec"),
        999,
        &["compress.LzopCodec"],
    );
}

#[test]
fn cat_prints_the_parts_of_a_folder_in_order_whatever_their_form() {
    let sandbox = Sandbox::with(&[
        ("out/_SUCCESS", "hidden\n"),
        ("out/.part.crc", "hidden\n"),
        ("out/part-9", "9\n"),
    ]);
    let forms = Form::texts().into_iter().chain(Form::sequences("NONE"));
    let mut expected = String::new();
    for (number, form) in forms.enumerate() {
        let line = format!("{number}\t{}\n", form.name);
        sandbox.write(
            &format!("out/part-{number}-{}", form.name),
            form.write(&sandbox, &line),
        );
        expected += &line;
    }
    assert_eq!(sandbox.run(&["cat", "out"]).ok().stdout, expected + "9\n");
    assert_eq!(
        sandbox.run(&["cat", "out/part-9", "out/*.gz"]).ok().stdout,
        "9\n0\tin.gz\n"
    );
}

#[test]
fn cat_ends_quietly_when_its_reader_leaves() {
    let (sandbox, text) = (Sandbox::new(), lines(2_200_000));
    for form in Form::texts()
        .into_iter()
        .take(3)
        .chain(Form::sequences("NONE"))
    {
        form.write(&sandbox, &text);
        let outcome = sandbox
            .sh(&format!(
                "set -o pipefail; mr cat {} | head -c 9",
                form.name
            ))
            .ok();
        assert_eq!((&*outcome.stdout, &*outcome.stderr), (&text[..9], ""));
    }
}
