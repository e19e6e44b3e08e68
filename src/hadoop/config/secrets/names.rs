//! Which names announce a secret.

/// A name that holds one of these, whatever its case and punctuation, is a secret's.
const SENSITIVE: [&str; 16] = [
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
    "secretkey",
    "signingkey",
    "masterkey",
    "licensekey",
    "encryptionkey",
    "authorization",
];

/// These count only as whole words, since they are part of many innocent ones.
const SENSITIVE_WORDS: [&str; 3] = ["pass", "pwd", "auth"];

/// A name that ends in one of these says something about a secret, as `SSH_AUTH_SOCK` does, and
/// holds none.
const DESCRIBING_WORDS: [&str; 10] = [
    "file", "path", "dir", "sock", "socket", "mode", "type", "method", "user", "username",
];

pub fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '.' | '_' | '-')
}

fn letters(name: &str) -> String {
    name.chars()
        .filter(char::is_ascii_alphabetic)
        .collect::<String>()
        .to_ascii_lowercase()
}

fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(['.', '_', '-'])
}

fn is_among(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

fn last_word_is_among(name: &str, list: &[&str]) -> bool {
    words(name)
        .next_back()
        .is_some_and(|word| is_among(word, list))
}

/// Whether a setting or variable of this name holds a secret.
pub fn is_sensitive(name: &str) -> bool {
    let letters = letters(name).replace("tokeniz", "");
    SENSITIVE.iter().any(|part| letters.contains(part))
        || words(name).any(|word| is_among(word, &SENSITIVE_WORDS))
}

/// Whether a secret follows this word: it does `--db-password`, but not `--max-tokens` or
/// `--password-file`.
pub fn is_secret_flag(word: &str) -> bool {
    if !word.starts_with('-') || word.starts_with("--no-") || !word.chars().all(is_name_character) {
        return false;
    }
    let letters = letters(word);
    SENSITIVE.iter().any(|part| letters.ends_with(part))
        || letters.ends_with("credentials")
        || last_word_is_among(word, &SENSITIVE_WORDS)
}

/// Whether an inherited variable holds a secret, and not the path of one or a fact about one.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    if !is_sensitive(name) || name == "PWD" || last_word_is_among(name, &DESCRIBING_WORDS) {
        return false;
    }
    // A key in base64 may start with a slash too.
    let is_path = value.starts_with('/') && std::path::Path::new(value).exists();
    !is_path
}
