//! Finds one known secret in text, even where a message has cut it short.

use std::ops::Range;

use memchr::memmem::Finder;

/// Shorter values are masked only beside their name, or they would blot out ordinary text.
pub(super) const MIN_MASKED_ALONE: usize = 4;

/// A long secret is known by this much of its start, since messages cut what they quote.
const TELLING_START: usize = 16;

/// What follows a record that a message has cut short.
const CUT_MARK: &[u8] = b"\"...";

/// Text that gives a secret away.
#[derive(Clone, Debug)]
pub struct Needle {
    /// The secret, after a lead such as `pin=` if it is too ordinary to be known without one.
    pub text: Vec<u8>,
    lead_length: usize,
    /// Finds as much of the text as has to be there.
    finder: Finder<'static>,
}

impl Needle {
    pub fn new(lead: &str, secret: &str) -> Self {
        let text = format!("{lead}{secret}").into_bytes();
        let finder =
            Finder::new(&text[..text.len().min(lead.len() + MIN_MASKED_ALONE)]).into_owned();
        Self {
            text,
            lead_length: lead.len(),
            finder,
        }
    }

    /// Adds the places where the secret stands, whole or cut short.
    pub fn find_in(&self, bytes: &[u8], places: &mut Vec<Range<usize>>) {
        let mut from = 0;
        while let Some(offset) = self.finder.find(&bytes[from..]) {
            let start = from + offset;
            let length = bytes[start..]
                .iter()
                .zip(&self.text)
                .take_while(|(a, b)| a == b)
                .count();
            let end = start + length;
            let is_telling = length >= self.lead_length + TELLING_START;
            if length == self.text.len() || is_telling || bytes[end..].starts_with(CUT_MARK) {
                places.push(start + self.lead_length..end);
                from = end;
            } else {
                from = start + 1;
            }
        }
    }
}
