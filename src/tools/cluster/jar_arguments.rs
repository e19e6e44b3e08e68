//! Tells a Java program's inputs and its output from its arguments, for `--upload` and `--fetch`.
//!
//! Only the driver knows what its arguments mean. Nearly all take `INPUT... OUTPUT`, perhaps among
//! names and numbers, so that is the one form understood here.

use std::path::PathBuf;

use super::generic;
use crate::base::error::{Error, Result};
use crate::base::os_text::to_os;
use crate::base::text::show;
use crate::hadoop::storage::{self, Namespace};
use crate::runtime::jvm::classes::JarContents;

const BY_HAND: &str = "copy the files with hadoop fs -put and -get, and drop --upload and --fetch";

/// The words `JAR [CLASS] ARGUMENTS...`, and which of them may be paths.
pub struct JarArguments<'a> {
    words: &'a [String],
    /// The places of the words that may be inputs.
    before_output: Vec<usize>,
    pub output: &'a str,
}

/// An argument that names files on this machine.
pub struct LocalInput {
    /// Its place among the words.
    pub place: usize,
    pub paths: Vec<PathBuf>,
}

impl<'a> JarArguments<'a> {
    /// The output is the last argument that is not a number.
    pub fn read(words: &'a [String]) -> Result<Self> {
        let jar = JarContents::read(&PathBuf::from(to_os(&words[0])))?;
        let mut place = if jar.main_class.is_some() { 1 } else { 2 };
        let mut places = Vec::new();
        while let Some(word) = words.get(place) {
            let option_words = generic::option_length(&words[place..]);
            if option_words == 0 && word.parse::<f64>().is_err() {
                if word.starts_with('-') {
                    let message = format!(
                        "mr cannot tell the paths of a program with options such as {}",
                        show(word)
                    );
                    return Err(Error::usage(message).advise(BY_HAND));
                }
                places.push(place);
            }
            place += option_words.max(1);
        }
        let Some(last) = places.pop() else {
            let message = "the program has no argument that could be its output";
            return Err(Error::usage(message).advise(BY_HAND));
        };
        Ok(Self {
            words,
            before_output: places,
            output: &words[last],
        })
    }

    /// The arguments before the output that name files here.
    pub fn local_inputs(&self, namespace: &Namespace) -> Result<Vec<LocalInput>> {
        let mut inputs = Vec::new();
        for &place in &self.before_output {
            let word = &self.words[place];
            // A word that is no path at all, such as a regular expression, is left as it is.
            let found = namespace.place(word).and_then(|it| storage::expand(&it));
            let paths = found.unwrap_or_default();
            if paths.is_empty() || Namespace::split_uri(word).0.is_some() {
                continue;
            }
            // What a job wrote into the copy of its output would be removed with that copy.
            if !inputs.is_empty() && paths.iter().any(|path| path.join("_SUCCESS").exists()) {
                let word = show(word);
                let message = format!("{word} was written by a job, so it may not be an input");
                return Err(Error::usage(message).advise(format!(
                    "if it is an output, move it away; if not, {BY_HAND}"
                )));
            }
            inputs.push(LocalInput { place, paths });
        }
        if inputs.is_empty() {
            let output = show(self.output);
            let message = format!("no argument before the output, {output}, names a file here");
            return Err(Error::usage(message).advise("check the input's path, or drop --upload"));
        }
        Ok(inputs)
    }
}
