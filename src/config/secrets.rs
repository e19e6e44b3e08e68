//! Masks the values of settings and variables with sensitive names, wherever they turn up.

use bstr::ByteSlice;

use super::Config;

const MASK: &str = "******";

/// Shorter values are masked only beside their name, or they would blot out ordinary text.
const LEAST_MASKED_ALONE: usize = 4;

/// So are numbers up to this long, such as a count of tokens.
const MOST_ORDINARY_DIGITS: usize = 5;

const SENSITIVE: [&str; 12] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "credential",
    "apikey",
    "accesskey",
    "accountkey",
    "privatekey",
    "encryptionkey",
    "authorization",
];

/// A long secret is known by this much of its start, since messages cut what they quote.
const TELLING_START: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Secrets {
    /// Text, and what stands in its place. Longest first.
    replacements: Vec<(String, String)>,
}

impl Secrets {
    pub fn is_sensitive(name: &str) -> bool {
        let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_ascii_lowercase();
        let letters = letters.replace("tokeniz", "");
        SENSITIVE.iter().any(|word| letters.contains(word))
            || name.split(['.', '_', '-']).any(|word| ["pass", "pwd", "auth"].contains(&&*word.to_ascii_lowercase()))
    }

    /// The secrets among the `name=value` words of a command line.
    pub fn of_words<'a>(words: impl IntoIterator<Item = &'a String>) -> Self {
        let mut secrets = Self::default();
        for word in words {
            if let Some((name, value)) = word.split_once('=').filter(|(name, _)| !name.contains(' ')) {
                secrets.add(name.strip_prefix("-D").unwrap_or(name), value);
            }
            secrets.add_inner(word);
        }
        secrets
    }

    pub fn with_settings(mut self, config: &Config) -> Self {
        for (name, entry) in config.entries() {
            self.add(name, &entry.value);
            self.add_inner(&entry.value);
            if Self::is_sensitive(name) {
                self.add(name, &config.get(name).ok().flatten().unwrap_or_default());
            }
        }
        self
    }

    /// The pairs inside a list of variables, a command or a URI's query.
    fn add_inner(&mut self, text: &str) {
        for piece in text.split([' ', ',', ';', '&', '\'', '"']) {
            if let Some((at, _)) = piece.match_indices('=').find(|(at, _)| Self::is_sensitive(&piece[..*at])) {
                self.add(&piece[..at], &piece[at + 1..]);
            }
        }
    }

    fn add(&mut self, name: &str, value: &str) {
        if value.is_empty() || !Self::is_sensitive(name) {
            return;
        }
        self.replacements.push((format!("{name}={value}"), format!("{name}={MASK}")));
        let is_ordinary = |line: &str| {
            line.len() < LEAST_MASKED_ALONE
                || matches!(line, "true" | "false")
                || line.len() <= MOST_ORDINARY_DIGITS && line.parse::<u64>().is_ok()
        };
        // A log is masked line by line.
        for line in value.lines().filter(|line| !is_ordinary(line)) {
            self.replacements.extend([line.to_owned(), crate::error::show(line)].map(|text| (text, MASK.into())));
        }
        self.replacements.sort_by(|a, b| b.0.len().cmp(&a.0.len()).then_with(|| a.cmp(b)));
        self.replacements.dedup();
    }

    pub fn mask(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.mask_bytes(text.as_bytes())).into_owned()
    }

    pub fn mask_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        let mut masked =
            self.replacements.iter().fold(bytes.to_vec(), |bytes, (secret, mask)| bytes.replace(secret, mask));
        for (secret, _) in
            self.replacements.iter().filter(|(secret, mask)| mask == MASK && secret.len() > TELLING_START)
        {
            while let Some(at) = masked.find(&secret.as_bytes()[..TELLING_START]) {
                let length = masked[at..].iter().zip(secret.bytes()).take_while(|(a, b)| **a == *b).count();
                masked.splice(at..at + length, MASK.bytes());
            }
        }
        masked
    }

    pub fn mask_setting(&self, name: &str, value: &str) -> String {
        if Self::is_sensitive(name) { MASK.to_owned() } else { self.mask(value) }
    }
}
