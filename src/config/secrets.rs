//! Masks the values of settings and variables with sensitive names, wherever they turn up.

use super::Config;

const MASK: &str = "******";

/// Shorter values are masked only beside their name, or they would blot out ordinary text.
const LEAST_MASKED_ALONE: usize = 4;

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
        for (name, value) in words.into_iter().filter_map(|word| word.split_once('=')) {
            if !name.contains(' ') {
                secrets.add(name.strip_prefix("-D").unwrap_or(name), value);
            }
        }
        secrets
    }

    pub fn with_settings(mut self, config: &Config) -> Self {
        for (name, entry) in config.entries().filter(|(name, _)| Self::is_sensitive(name)) {
            self.add(name, &entry.value);
            self.add(name, &config.get(name).ok().flatten().unwrap_or_default());
        }
        self
    }

    fn add(&mut self, name: &str, value: &str) {
        if Self::is_sensitive(name) && !value.is_empty() {
            self.replacements.push((format!("{name}={value}"), format!("{name}={MASK}")));
            if value.len() >= LEAST_MASKED_ALONE && !matches!(value, "true" | "false") {
                self.replacements.extend([value.to_owned(), crate::error::show(value)].map(|text| (text, MASK.into())));
            }
            self.replacements.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        }
    }

    pub fn mask(&self, text: &str) -> String {
        self.replacements.iter().fold(text.to_owned(), |text, (secret, mask)| text.replace(secret, mask))
    }

    pub fn mask_bytes(&self, bytes: &[u8]) -> Vec<u8> {
        use bstr::ByteSlice;
        self.replacements.iter().fold(bytes.to_vec(), |bytes, (secret, mask)| bytes.replace(secret, mask))
    }

    pub fn mask_setting(&self, name: &str, value: &str) -> String {
        if Self::is_sensitive(name) { MASK.to_owned() } else { self.mask(value) }
    }
}
