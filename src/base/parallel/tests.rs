//! The ordered writer, against the plain concatenation of its segments.

use std::thread;

use parking_lot::Mutex;

use super::{OrderedWriter, run_workers};
use crate::base::error::{Cause, Result};

/// A writer that appends to `written`, and marks the end of the stream with a full stop.
fn append_to(written: &Mutex<Vec<u8>>) -> impl FnMut(Option<&[u8]>) -> Result<()> + Send {
    |bytes| {
        written.lock().extend(bytes.unwrap_or(b"."));
        Ok(())
    }
}

#[test]
fn segments_may_finish_in_any_order() {
    let texts = ["one ", "", "two ", "three ", "", "four"];
    let orders: usize = (1..=texts.len()).product();
    for order in 0..orders {
        let written = Mutex::default();
        let stream = OrderedWriter::new(texts.len(), texts.len(), 100, append_to(&written));
        let mut unfinished = Vec::new();
        for (number, text) in texts.iter().enumerate() {
            let mut segment = stream.segment(number);
            segment.buffer.extend(text.bytes());
            unfinished.push(segment);
        }
        // Each number below 6! spells a different series of choices.
        let mut choices = order;
        for left in (1..=texts.len()).rev() {
            unfinished.remove(choices % left).finish().unwrap();
            choices /= left;
        }
        assert_eq!(*written.lock(), b"one two three four.", "order {order}");
    }
}

#[test]
fn workers_with_tiny_buffers_wait_for_their_turn() {
    let bytes_of = |number: usize| vec![number as u8; number * 7 % 11];
    let mut model: Vec<u8> = (0..200).flat_map(bytes_of).collect();
    model.push(b'.');
    for buffer_bytes in 1..=12 {
        let written = Mutex::default();
        let stream = OrderedWriter::new(200, 1, buffer_bytes, append_to(&written));
        let outcome = run_workers(4, 200, |claims| {
            for number in claims {
                let mut segment = stream.segment(number);
                for byte in bytes_of(number) {
                    segment.buffer.push(byte);
                    segment.pass_on()?;
                }
                segment.finish()?;
            }
            Ok(())
        });
        outcome.unwrap();
        assert_eq!(*written.lock(), model);
    }
}

#[test]
fn a_dropped_segment_fails_those_that_wait_for_it() {
    let written = Mutex::default();
    // Nothing may be parked and one byte fills a buffer, so both later segments have to wait.
    let stream = OrderedWriter::new(3, 0, 1, append_to(&written));
    let first = stream.segment(0);
    let mut second = stream.segment(1);
    let mut third = stream.segment(2);
    second.buffer.push(b'b');
    third.buffer.push(b'c');
    thread::scope(|scope| {
        let waiters = [
            scope.spawn(|| second.pass_on()),
            scope.spawn(|| third.finish()),
        ];
        drop(first);
        for waiter in waiters {
            let error = waiter.join().unwrap().unwrap_err();
            assert!(error.cause() == Cause::Interrupted);
        }
    });
    assert!(written.lock().is_empty());
}
