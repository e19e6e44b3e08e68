//! What each released format version stored must open in this one. The files in `testdata/stored` never change.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use bstr::ByteSlice;

use crate::support::{Sandbox, project};

/// Where the stored jobs were run.
const STORED_FOLDER: &str = "/tmp/example";

#[test]
fn version_1_history_opens_and_its_staged_job_starts() {
    // `job.split` gives each path's length, so the new folder's must be the same.
    let folder = tempfile::Builder::new()
        .prefix("m")
        .rand_bytes(6)
        .tempdir_in("/tmp")
        .unwrap();
    let (sandbox, here) = (Sandbox::new(), folder.path().to_str().unwrap());
    let stored = project("testdata/stored/v1");
    for file in walkdir::WalkDir::new(&stored)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file())
    {
        let name = format!(
            "v1/{}",
            file.path().strip_prefix(&stored).unwrap().display()
        );
        sandbox.write(
            &name,
            std::fs::read(file.path())
                .unwrap()
                .replace(STORED_FOLDER, here),
        );
    }
    let input = folder.path().join("in");
    std::fs::write(&input, "a b\nb\n").unwrap();
    File::open(&input)
        .unwrap()
        .set_modified(UNIX_EPOCH + Duration::new(1_798_881_024, 844_311_798))
        .unwrap();

    let mr = |words: &str| sandbox.sh(&format!("MR_HOME=v1 mr {words}")).ok();
    let ended = mr("job show --json job_202701020910_0001").json();
    assert_eq!(
        (&ended["name"], &ended["state"]),
        (&"stored".into(), &"succeeded".into())
    );
    assert_eq!(
        ended["counters"]["Map-Reduce Framework"]["Map input records"],
        2
    );
    assert_eq!(ended["tasks"].as_array().unwrap().len(), 2);
    mr("job logs job_202701020910_0001").says(&["hello"]);
    mr("job report job_202701020910_0001 --html old.html");
    assert!(sandbox.read("old.html").contains("<td>a b</td>"));
    mr("job start");
    assert_eq!(mr(&format!("cat {here}/later")).stdout, "a\t1\nb\t2\n");
}
