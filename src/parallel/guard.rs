//! Turns a panic in a job's code into a failed task.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::error::{Cause, Error, Result};

thread_local! {
    /// Whether a panic on this thread would be caught by [`guarded`].
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs a job's own code, and turns its panic into an error.
pub fn guarded<T>(code: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(silence_guarded_panics);
    let was_guarded = IS_GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(code));
    IS_GUARDED.set(was_guarded);
    outcome.unwrap_or_else(|panic| {
        Err(Error::new(Cause::TaskFailed, format!("the job's code gave up: {}", panic_text(&*panic))))
    })
}

/// The error tells of a guarded panic. Any other panic of the program that uses this library is reported as before.
fn silence_guarded_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            report(panic);
        }
    }));
}

fn panic_text(panic: &(dyn Any + Send)) -> &str {
    if let Some(text) = panic.downcast_ref::<String>() {
        return text;
    }
    panic.downcast_ref::<&str>().copied().unwrap_or("no message")
}
