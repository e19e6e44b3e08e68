//! Makes a JVM wait for a debugger, and says how to attach one.

use std::fs;
use std::path::Path;

use crate::base::os_text::{to_os, to_text};
use crate::base::shell_quote::shell_words;
use crate::engine::JavaFacts;

/// Whoever reaches the port can run code as the user, so it is open to this machine alone. The
/// system picks a free one.
pub const AGENT: &str = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0";

/// The port, if this is the line that the agent prints once it listens.
pub fn announced_port(line: &str) -> Option<u16> {
    let port = line.strip_prefix("Listening for transport dt_socket at address: ")?;
    port.trim().parse().ok()
}

pub fn how_to_attach(port: u16, source_roots: &[String]) -> String {
    let mut jdb = vec!["jdb".to_owned()];
    if !source_roots.is_empty() {
        jdb.push("-sourcepath".to_owned());
        jdb.push(source_roots.join(":"));
    }
    jdb.push("-attach".to_owned());
    jdb.push(format!("127.0.0.1:{port}"));
    format!(
        "The task's JVM waits for a debugger. In another terminal, run\n  {}\n\
         and type `stop at CLASS:LINE`, and then `cont`. A nested class is written Outer$Inner.\n\
         In an IDE, attach to a remote JVM at host 127.0.0.1, port {port}.",
        shell_words(jdb)
    )
}

/// The folders below which the program's sources lie by their packages, as far as they are known.
pub fn source_roots(facts: &JavaFacts) -> Vec<String> {
    let mut roots = Vec::new();
    for source in &facts.sources {
        if let Some(root) = root_of(Path::new(&to_os(source))) {
            roots.push(to_text(root));
        }
    }
    // Maven builds `target/x.jar`, and Gradle `build/libs/x.jar`.
    if let Some(jar) = &facts.jar {
        for project in Path::new(&to_os(jar)).ancestors().skip(2).take(2) {
            let root = project.join("src/main/java");
            if root.is_dir() {
                roots.push(to_text(root));
            }
        }
    }
    roots.sort();
    roots.dedup();
    roots
}

fn root_of(source: &Path) -> Option<&Path> {
    let folder = source.parent()?;
    let bytes = fs::read(source).ok()?;
    for line in String::from_utf8_lossy(&bytes).lines() {
        if let Some(rest) = line.trim().strip_prefix("package ")
            && let Some((package, _)) = rest.split_once(';')
            && folder.ends_with(package.trim().replace('.', "/"))
        {
            return folder.ancestors().nth(package.split('.').count());
        }
    }
    Some(folder)
}
