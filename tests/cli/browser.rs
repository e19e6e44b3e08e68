//! Opens a page in headless Chromium. Without Chromium these tests pass over that part, except under CI.

use crate::support::{Outcome, Sandbox};

/// Text that would run a script, or end an element, if a page took it for markup.
pub const HOSTILE: &str = "<img src=x onerror=document.title='pwned'><!--<script>";

/// The page's DOM after its own script and then `script` have run.
pub fn rendered(sandbox: &Sandbox, page: &str, script: &str) -> Option<String> {
    if sandbox.sh("command -v chromium").code != 0 {
        assert!(std::env::var_os("CI").is_none(), "CI needs Chromium");
        eprintln!("skipped: no chromium on PATH");
        return None;
    }
    sandbox.write(
        "driven.html",
        sandbox
            .read(page)
            .replace("</body>", &format!("<script>{script}</script></body>")),
    );
    let mut chromium = sandbox.command("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    chromium.args(["--disable-component-update", "--disable-sync", "--dump-dom"]);
    chromium.arg(format!(
        "--user-data-dir={}",
        sandbox.path("profile").display()
    ));
    // Chromium will not start as root with its sandbox.
    chromium.args(
        rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox"),
    );
    let dom =
        Outcome::of(chromium.arg(format!("file://{}", sandbox.path("driven.html").display())))
            .ok()
            .stdout;
    assert!(
        !dom.contains("<title>pwned") && !dom.contains("<img"),
        "{dom}"
    );
    Some(
        dom.split("<script type=\"application/json\"")
            .next()
            .unwrap()
            .to_owned(),
    )
}
