//! A progress bar for the current phase, on a terminal only, and only for a job that takes a while.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use crate::base::event::Event;
use crate::base::id::Phase;

const DELAY: Duration = Duration::from_millis(150);

pub struct Progress {
    /// `None` where standard error is no terminal.
    state: Option<Mutex<State>>,
}

struct State {
    since: Instant,
    phase: Phase,
    total: u64,
    bar: Option<ProgressBar>,
}

impl Default for Progress {
    fn default() -> Self {
        let state = || {
            Mutex::new(State {
                since: Instant::now(),
                phase: Phase::Map,
                total: 0,
                bar: None,
            })
        };
        Self {
            state: std::io::stderr().is_terminal().then(state),
        }
    }
}

impl State {
    fn bar(&mut self) -> Option<&ProgressBar> {
        if self.bar.is_none() && self.since.elapsed() > DELAY {
            let style = ProgressStyle::with_template(
                "{prefix:>6} [{bar:30}] {percent:>3}% of {total_bytes} {wide_msg}",
            )
            .ok()?;
            self.bar = Some(
                ProgressBar::new(self.total)
                    .with_style(style.progress_chars("=> "))
                    .with_prefix(self.phase.name()),
            );
        }
        self.bar.as_ref()
    }
}

impl Progress {
    pub fn show(&self, event: &Event, safe: impl Fn(&str) -> String) {
        let Some(state) = &self.state else { return };
        match event {
            Event::PhaseStarted { phase, bytes } => {
                self.clear();
                let mut state = state.lock();
                (state.phase, state.total) = (*phase, *bytes);
                state.bar().inspect(|bar| bar.tick());
            }
            Event::Progress { bytes, .. } => {
                _ = state.lock().bar().inspect(|bar| bar.set_position(*bytes))
            }
            Event::Status { task, text } => {
                state
                    .lock()
                    .bar()
                    .inspect(|bar| bar.set_message(safe(&format!("{task}: {text}"))));
            }
            Event::JobSucceeded { .. } | Event::JobFailed { .. } => self.clear(),
            _ => {}
        }
    }

    pub fn clear(&self) {
        self.state
            .as_ref()
            .and_then(|state| state.lock().bar.take())
            .inspect(|bar| bar.finish_and_clear());
    }

    /// Hides the bar while `print` writes.
    pub fn around(&self, print: impl FnOnce()) {
        match self
            .state
            .as_ref()
            .and_then(|state| state.lock().bar.clone())
        {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}
