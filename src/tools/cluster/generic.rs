//! Reads Hadoop's generic options, in any of their spellings, so that they can be passed on.

const NAMES: [&str; 8] = [
    "D",
    "conf",
    "fs",
    "jt",
    "tokenCacheFile",
    "files",
    "archives",
    "libjars",
];

/// One generic option, such as `-conf site.xml`.
#[derive(Clone)]
pub struct GenericOption {
    /// Without its dash.
    pub name: &'static str,
    pub value: String,
}

impl GenericOption {
    /// `-D name=value`.
    pub fn setting(pair: String) -> Self {
        Self {
            name: "D",
            value: pair,
        }
    }

    pub fn ships_files(&self) -> bool {
        matches!(self.name, "files" | "archives" | "libjars")
    }

    pub fn names_local_file(&self) -> bool {
        matches!(self.name, "conf" | "tokenCacheFile")
    }
}

/// Takes the option that `words` starts with, if there is one.
fn take_option(words: &mut std::slice::Iter<String>) -> Option<GenericOption> {
    let word = words.next()?;
    let bare = word.strip_prefix("--").or(word.strip_prefix('-'))?;
    let name = NAMES.into_iter().find(|name| bare.starts_with(name))?;
    let value = match &bare[name.len()..] {
        "" => words.next()?,
        attached if name == "D" => attached.strip_prefix('=').unwrap_or(attached),
        attached => attached.strip_prefix('=')?,
    };
    Some(GenericOption {
        name,
        value: value.to_owned(),
    })
}

/// How many words the option at the start of `words` takes up, or 0 if there is none.
pub fn option_length(words: &[String]) -> usize {
    let mut rest = words.iter();
    match take_option(&mut rest) {
        Some(_) => words.len() - rest.len(),
        None => 0,
    }
}

/// The options before the first word that is none, which is where Hadoop stops looking.
pub fn leading_options(words: &[String]) -> Vec<GenericOption> {
    let mut words = words.iter();
    let mut options = Vec::new();
    while let Some(option) = take_option(&mut words) {
        options.push(option);
    }
    options
}

pub fn to_words(options: &[GenericOption]) -> Vec<String> {
    options
        .iter()
        .flat_map(|option| [format!("-{}", option.name), option.value.clone()])
        .collect()
}
