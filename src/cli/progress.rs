//! A progress bar for the current phase. It appears only on a terminal, and only after a while.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::base::event::Event;
use crate::base::id::Phase;

/// A job that ends sooner than this shows no bar.
const MIN_TIME_FOR_BAR: Duration = Duration::from_millis(150);

const TEMPLATE: &str = "{prefix:>6} [{bar:30}] {percent:>3}% of {total_bytes} {wide_msg}";

/// Follows a job's events with a bar on standard error.
pub struct ProgressDisplay {
    is_terminal: bool,
    current: Mutex<PhaseBar>,
}

/// The current phase, and its bar if that has appeared.
struct PhaseBar {
    command_started: Instant,
    phase: Phase,
    total_bytes: u64,
    bar: Option<ProgressBar>,
}

impl PhaseBar {
    /// Returns the bar, and first makes it if it is due.
    fn bar(&mut self) -> Option<&ProgressBar> {
        if self.bar.is_none() && self.command_started.elapsed() > MIN_TIME_FOR_BAR {
            let style = ProgressStyle::with_template(TEMPLATE).ok()?;
            let bar = ProgressBar::new(self.total_bytes)
                .with_style(style.progress_chars("=> "))
                .with_prefix(self.phase.name());
            self.bar = Some(bar);
        }
        self.bar.as_ref()
    }
}

impl Default for ProgressDisplay {
    fn default() -> Self {
        Self {
            is_terminal: io::stderr().is_terminal(),
            current: Mutex::new(PhaseBar {
                command_started: Instant::now(),
                phase: Phase::Map,
                total_bytes: 0,
                bar: None,
            }),
        }
    }
}

impl ProgressDisplay {
    /// Updates the bar. A task's own status text passes through `make_safe`.
    pub fn show(&self, event: &Event, make_safe: impl Fn(&str) -> String) {
        if !self.is_terminal {
            return;
        }
        match event {
            Event::PhaseStarted { phase, bytes } => {
                self.clear();
                let mut current = self.current.lock();
                current.phase = *phase;
                current.total_bytes = *bytes;
                if let Some(bar) = current.bar() {
                    bar.tick();
                }
            }
            Event::Progress { bytes, .. } => {
                if let Some(bar) = self.current.lock().bar() {
                    bar.set_position(*bytes);
                }
            }
            Event::Status { task, text } => {
                if let Some(bar) = self.current.lock().bar() {
                    bar.set_message(make_safe(&format!("{task}: {text}")));
                }
            }
            Event::JobSucceeded { .. } | Event::JobFailed { .. } => self.clear(),
            _ => {}
        }
    }

    pub fn clear(&self) {
        let bar = self.current.lock().bar.take();
        if let Some(bar) = bar {
            bar.finish_and_clear();
        }
    }

    /// Hides the bar while `print` writes.
    pub fn around(&self, print: impl FnOnce()) {
        let bar = self.current.lock().bar.clone();
        match bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}
