//! Opens a page in headless Chromium. Without Chromium these tests pass over that part, except under CI.

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

/// Text that would run a script, or end an element, if a page took it for markup.
pub const HOSTILE: &str = "<img src=x onerror=document.title='pwned'><!--<script>";

/// Holds a page in a frame of a phone's width, since Chromium's windows cannot be so narrow.
const PHONE: &str = include_str!("phone.html");

/// The page's DOM after its own script and then `script` have run.
pub fn rendered(sandbox: &Sandbox, page: &str, script: &str) -> Option<String> {
    let driven = sandbox
        .read(page)
        .replace("</body>", &format!("<script>{script}</script></body>"));
    let dom = dom_of(sandbox, &driven)?;
    assert!(
        !dom.contains("<title>pwned") && !dom.contains("<img"),
        "{dom}"
    );
    let before_data = dom.split("<script type=\"application/json\"").next();
    Some(before_data.unwrap().to_owned())
}

/// What `script` returns when the page is 390 px wide. It is the body of an async function, and
/// may use what `phone.html` defines, such as `page()` and `layoutFaults()`.
pub fn on_phone(sandbox: &Sandbox, page: &str, script: &str) -> Option<Value> {
    sandbox.write("elsewhere.html", "<p>Another page</p>");
    let holder = PHONE.replace("PAGE", page).replace("SCRIPT", script);
    let dom = dom_of(sandbox, &holder)?;
    let (_, rest) = dom.split_once("<output>").unwrap();
    let (answer, _) = rest.split_once("</output>").unwrap();
    let answer = serde_json::from_str(answer);
    Some(answer.unwrap_or_else(|_| panic!("the script gave no answer:\n{dom}")))
}

/// Fails if the page, 390 px wide, scrolls sideways, clips a label, breaks a word or has a control
/// without a name.
pub fn assert_fits_a_phone(sandbox: &Sandbox, page: &str) {
    if let Some(faults) = on_phone(sandbox, page, "return layoutFaults();") {
        assert_eq!(faults, Value::Array(Vec::new()), "{page}");
    }
}

fn dom_of(sandbox: &Sandbox, html: &str) -> Option<String> {
    if sandbox.sh("command -v chromium").code != 0 {
        assert!(std::env::var_os("CI").is_none(), "CI needs Chromium");
        eprintln!("skipped: no chromium on PATH");
        return None;
    }
    sandbox.write("driven.html", html);
    let mut chromium = sandbox.command("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--allow-file-access-from-files",
        "--virtual-time-budget=60000",
        "--dump-dom",
    ]);
    let profile = sandbox.path("profile");
    chromium.arg(format!("--user-data-dir={}", profile.display()));
    // Chromium will not start as root with its sandbox.
    if rustix::process::geteuid().is_root() {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("file://{}", sandbox.path("driven.html").display()));
    Some(Outcome::of(&mut chromium).ok().stdout)
}
