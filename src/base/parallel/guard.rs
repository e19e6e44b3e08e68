//! Turns a panic in a job's code into a failed task.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;

thread_local! {
    /// Whether a panic on this thread would be caught by [`guarded`].
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    /// The file and line of this thread's latest guarded panic.
    static PANIC_PLACE: RefCell<String> = const { RefCell::new(String::new()) };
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
        let at = PANIC_PLACE.take();
        Err(Error::new(Cause::TaskFailed, message).with_how(How::GaveUp { at }))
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
            PANIC_PLACE.set(place.to_string());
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
