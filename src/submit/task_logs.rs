//! Brings back the stderr of a failed task through `yarn logs`.

use std::time::Duration;

use super::Client;
use crate::event::Events;

/// Logs are gathered some seconds after a job ends.
const TRIES: u32 = 6;
const PAUSE: Duration = Duration::from_secs(2);

/// The stderr of a container whose own log tells of a failed child.
fn pick(lines: &[String]) -> Option<String> {
    let containers = lines.split(|line| line.starts_with("Container: "));
    let (mut stderr, mut found) = (String::new(), None);
    for section in containers {
        let contents = section
            .iter()
            .skip_while(|line| *line != "LogContents:")
            .skip(1)
            .take_while(|line| !line.starts_with("End of LogType"));
        if section.iter().any(|line| line == "LogType:stderr") {
            let is_noise =
                |line: &&String| ["log4j:", "SLF4J", "WARNING: "].iter().any(|start| line.starts_with(start));
            stderr = contents.filter(|line| !is_noise(line)).flat_map(|line| [line, "\n"]).collect();
        } else if contents.into_iter().any(|line| line.contains("Exception running child")) {
            found = Some(stderr.clone());
        }
    }
    found
}

pub fn failed_stderr(client: &Client, application: &str, events: &Events) -> Option<String> {
    let words =
        ["logs", "-applicationId", application, "-log_files", "stderr", "syslog", "-size", "-16384"].map(str::to_owned);
    for _ in 0..TRIES {
        let mut lines = Vec::new();
        client.run(&words, Some(events), |line| lines.push(line.to_owned())).ok()?;
        if let Some(stderr) = pick(&lines) {
            return Some(stderr);
        }
        std::thread::sleep(PAUSE);
    }
    None
}
