//! The page of `mr splits` and the page of `mr job report`, as a browser shows them.

use serde_json::{Value, json};

use crate::browser::{HOSTILE, assert_fits_a_phone, on_phone};
use crate::support::Sandbox;

/// Gives the script `text(selector)`, the texts of the elements that match.
const TEXT: &str = "const text = (selector) =>
    [...page().querySelectorAll(selector)].map((found) => found.textContent);";

fn drive(sandbox: &Sandbox, script: &str) -> Option<Value> {
    on_phone(sandbox, "page.html", &format!("{TEXT}\n{script}"))
}

#[test]
fn a_slider_reaches_the_slop_and_back_keeps_the_choice() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("mr splits --size logs.txt=100M --size big.gz=300M --html page.html")
        .ok();
    let script = "
        const seen = () => [page().getElementById('block').value, text('output, h1, h2, .slop')];
        const atFirst = text('.slop');
        page().getElementById('slop').click();
        const slop = text('.slop');
        move('api', 'new');
        const before = seen();
        await leaveAndComeBack();
        return { atFirst, slop, before, after: seen(), faults: layoutFaults() };";
    let Some(seen) = drive(&sandbox, script) else {
        return;
    };
    assert_eq!(seen["atFirst"], json!([]), "{seen}");
    let slop = "The 1.1 slop keeps the tail: 1.6 MiB over is within 10% of 32.8 MiB.";
    assert_eq!(seen["slop"], json!([slop]));
    assert_eq!(seen["after"], seen["before"]);
    assert_eq!(seen["faults"], json!([]));
}

#[test]
fn the_slop_can_be_found_for_files_of_any_size() {
    let sandbox = Sandbox::new();
    for options in ["76", "277", "500 --maps 2", "1000 --cluster", "1G", "3T"] {
        let command = format!("mr splits --html page.html --size {options}");
        sandbox.sh(&command).ok();
        let page = sandbox.read("page.html");
        assert!(page.contains("The 1.1 slop keeps the tail"), "{options}");
    }
}

#[test]
fn the_lines_at_the_borders_follow_the_sliders() {
    let long = "y".repeat(22);
    let sandbox = Sandbox::with(&[("in", &format!("to be\nor not\nto\n{long}\nend of it\n"))]);
    sandbox
        .sh("mr splits in --block-size 8 --records --html page.html")
        .ok();
    let script = "
        const borders = text('.borders li');
        const beyond = text('.beyond');
        const records = text('.records li');
        move('min', page().getElementById('min').max);
        return { borders, beyond, records, moved: text('li'), faults: layoutFaults() };";
    let Some(seen) = drive(&sandbox, script) else {
        return;
    };
    assert_eq!(seen["beyond"][0], " not", "{seen}");
    for (list, index, words) in [
        (
            "borders",
            0,
            "starts at byte 6, so m0 gets it whole; m1 skips",
        ),
        (
            "borders",
            1,
            "starts on the border, so m1 gets it; m2 skips",
        ),
        (
            "borders",
            3,
            "starts at byte 16, so m1 gets it whole; m4 skips",
        ),
        ("records", 2, "no record starts here"),
        ("moved", 0, "Byte 32, between m0 and m1"),
        ("moved", 1, "4 records; the first at 0: \"to be\""),
    ] {
        let entry = seen[list][index].as_str().unwrap();
        assert!(entry.contains(words), "{words} is missing from {entry}");
    }
    assert_eq!(seen["faults"], json!([]));
}

#[test]
fn a_line_at_a_border_stays_text_and_keeps_no_secret() {
    let line = format!("{HOSTILE} swordfish-0123456789 </script>\n");
    let sandbox = Sandbox::with(&[("in", &line.repeat(3))]);
    sandbox
        .sh("mr splits -D db.password=swordfish-0123456789 in --html page.html")
        .ok();
    let page = sandbox.read("page.html");
    assert!(page.contains("onerror") && page.contains("****"));
    assert!(!page.contains("sword") && !page.contains("<img"));
}

#[test]
fn a_label_that_does_not_fit_is_listed_and_not_clipped() {
    let sandbox = Sandbox::new();
    sandbox.sh("mr splits --size 32773M --html page.html").ok();
    let script = "return { notes: text('section p'), faults: layoutFaults() };";
    let Some(seen) = drive(&sandbox, script) else {
        return;
    };
    assert!(seen["notes"].to_string().contains("m1023, m1024"), "{seen}");
    assert_eq!(seen["faults"], json!([]));
}

#[test]
fn the_hint_moves_the_maps_of_teragen() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("mr splits --html page.html teragen 1000 out")
        .ok();
    let script = "move('hint', 3); return text('output, #maps');";
    let Some(seen) = drive(&sandbox, script) else {
        return;
    };
    assert_eq!(seen[3], "4", "{seen}");
    assert!(seen[4].as_str().unwrap().ends_with("m3 rows 750 to 1,000"));
}

#[test]
fn a_hot_reducer_that_fails_keeps_its_key_and_its_size() {
    let input = format!("a\t1\nb\t1\nc\t1\n{}", "hot\t1\n".repeat(500));
    let sandbox = Sandbox::with(&[("in", &input), ("r.sh", "#!/bin/sh\n! grep hot\n")]);
    let job = "streaming -input in -output out -mapper cat -reducer r.sh -file r.sh";
    sandbox
        .sh(&format!("mr run {job} -numReduceTasks 3"))
        .exits(1);
    sandbox
        .sh("mr job show")
        .says(&[
            "1 of 1 map and",
            "failed  ",
            "500 records",
            "Counters so far",
        ])
        .omits("Reduce output records");
    sandbox.sh("mr job report --html page.html").ok();
    let script = "
        const rows = [...page().querySelectorAll('.chart tr')];
        const hot = rows.filter((row) => row.textContent.includes('hot'));
        return {
            hot: hot.map((row) => row.textContent),
            colours: [...new Set(hot.map((row) => row.querySelector('.bar').className))],
            titles: text('h3'),
            faults: layoutFaults(),
        };";
    let Some(seen) = drive(&sandbox, script) else {
        return;
    };
    let reducer = seen["hot"][0].as_str().unwrap();
    assert!(reducer.contains("failed"), "{seen}");
    assert!(reducer.contains("heaviest: hot (500 records, 3000 B)"));
    assert_eq!(seen["colours"], json!(["bar hue0"]));
    let titles = seen["titles"].to_string();
    assert!(titles.contains("Time of each map") && titles.contains("Time of each reducer"));
    assert_eq!(seen["faults"], json!([]));
}

#[test]
fn figures_that_were_never_counted_are_not_shown() {
    let sandbox = Sandbox::with(&[("in", "a\n")]);
    let both = "mr job show && mr job report --html page.html && cat page.html";
    sandbox.sh("mr stage wordcount in out").ok();
    sandbox
        .sh(both)
        .says(&["has not started"])
        .omits("Map input records");
    sandbox
        .sh("mr run streaming -input in -output other -mapper false")
        .exits(1);
    sandbox
        .sh(both)
        .says(&["0 of 1 map and 0 of 1 reducer finished", "not known"])
        .omits("Map input records")
        .omits("Bytes Read")
        .omits("0 B of map output");
}

#[test]
fn the_report_of_thousands_of_tasks_is_small() {
    let sandbox = Sandbox::with(&[("in", &"a b\n".repeat(3000))]);
    sandbox
        .sh("mr run --block-size 4 wordcount in out && mr job report --html page.html")
        .ok();
    let page = sandbox.read("page.html");
    assert!(page.contains("The largest 10 of 3,000"));
    assert!(page.len() < 150_000, "{}", page.len());
    assert_fits_a_phone(&sandbox, "page.html");
}
