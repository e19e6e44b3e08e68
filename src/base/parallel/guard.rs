//! Turns a panic in a job's code into a failed task.

use std::any::Any;
use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::{Cell, RefCell};
use std::env;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;

thread_local! {
    /// Whether a panic on this thread would be caught by [`guarded`].
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    /// Where this thread's latest guarded panic came from.
    static PANIC_ORIGIN: RefCell<Option<PanicOrigin>> = const { RefCell::new(None) };
}

/// What only the panic hook can see, since the stack is gone when the panic is caught.
struct PanicOrigin {
    /// The file, line and column.
    place: String,
    /// It is empty unless `RUST_BACKTRACE` asks for it.
    backtrace: Backtrace,
}

impl PanicOrigin {
    fn add_to(self, mut error: Error) -> Error {
        error = error.detail(format!("panicked at {}", self.place));
        if self.backtrace.status() == BacktraceStatus::Captured {
            error = error.detail("stack backtrace:");
            for line in self.backtrace_text().lines() {
                error = error.detail(line);
            }
        } else {
            error = error.detail("set RUST_BACKTRACE=1 to see the calls that led there");
        }
        error.with_how(How::GaveUp { at: self.place })
    }

    fn backtrace_text(&self) -> String {
        if env::var_os("RUST_BACKTRACE").is_some_and(|style| style == "full") {
            return format!("{:#}", self.backtrace);
        }
        self.backtrace.to_string()
    }
}

/// Runs a job's own code, and turns its panic into an error.
pub fn guarded<T>(code: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(silence_guarded_panics);
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(code));
    IS_GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|panic| {
        let message = format!("the job's code gave up: {}", panic_text(&*panic));
        let error = Error::new(Cause::TaskFailed, message);
        match PANIC_ORIGIN.take() {
            Some(origin) => Err(origin.add_to(error)),
            None => Err(error.with_how(How::GaveUp { at: String::new() })),
        }
    })
}

/// A guarded panic prints nothing, because its error reports it. Any other panic of the program
/// that uses this library is printed as before.
fn silence_guarded_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            report(panic);
        } else if let Some(place) = panic.location() {
            PANIC_ORIGIN.set(Some(PanicOrigin {
                place: place.to_string(),
                backtrace: Backtrace::capture(),
            }));
        }
    }));
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    if let Some(text) = panic.downcast_ref::<String>() {
        return text;
    }
    panic
        .downcast_ref::<&str>()
        .copied()
        .unwrap_or("no message")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_names_its_source_line() {
        let line = line!() + 1;
        let error = guarded::<()>(|| panic!("no")).unwrap_err();
        let place = format!("panicked at {}:{line}:", file!());
        assert!(error.details()[0].starts_with(&place), "{error:?}");
    }
}
