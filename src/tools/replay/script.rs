//! The `run.sh` of a saved task. It is plain POSIX shell, and takes every secret from its
//! environment.

use std::ffi::OsString;
use std::path::Path;

use crate::base::os_text::to_text;
use crate::base::shell_quote::posix_word;
use crate::base::text::show;
use crate::hadoop::config::Secrets;
use crate::runtime::streaming::variable_name;

/// Stops the script, after it has named every variable that is missing.
const NEED: &str = r#"# Secrets are not written here. They come from these variables.
missing=
need() {
  [ -n "$2" ] && return
  printf 'run.sh: %s is not set; export it with %s\n' "$1" "$3" >&2
  missing=yes
}
"#;

/// A variable that the user exports before running the script.
struct Parameter {
    name: String,
    /// Tells whether two secrets are the same one. It is never written.
    value: String,
    /// What the user should give it.
    meaning: String,
}

/// A streaming task as a shell script.
pub struct Script<'a> {
    secrets: &'a Secrets,
    parameters: Vec<Parameter>,
    /// `NAME=value`, quoted for the shell.
    assignments: Vec<String>,
    /// The command, quoted for the shell.
    words: Vec<String>,
}

impl<'a> Script<'a> {
    pub fn new(secrets: &'a Secrets, variables: &[(String, OsString)], words: &[OsString]) -> Self {
        let mut script = Self {
            secrets,
            parameters: Vec::new(),
            assignments: Vec::new(),
            words: Vec::new(),
        };
        // These repeat the job's commands, so they come last and share the parameters of the
        // command.
        let (commands, others): (Vec<_>, Vec<_>) = variables
            .iter()
            .partition(|(name, _)| name.ends_with("_streamprocessor"));
        for (name, value) in others {
            script.assign(name, &to_text(value));
        }
        let mut previous = String::new();
        for word in words {
            let word = to_text(word);
            let quoted = script.quote(&previous, &word);
            script.words.push(quoted);
            previous = word;
        }
        for (name, value) in commands {
            let assignment = format!("{name}={}", script.quote_known(&to_text(value)));
            script.assignments.push(assignment);
        }
        script
    }

    /// A variable with a secret anywhere in it comes whole from the environment, under its own
    /// name.
    fn assign(&mut self, name: &str, value: &str) {
        let is_secret = Secrets::is_sensitive(name) || self.secrets.mask(value) != value;
        if !is_secret || value.is_empty() {
            self.assignments
                .push(posix_word(&format!("{name}={value}")));
            return;
        }
        let parameter = shell_name(name);
        self.assignments.push(format!(
            "{}\"${parameter}\"",
            posix_word(&format!("{name}="))
        ));
        self.require(Parameter {
            name: parameter,
            value: value.to_owned(),
            meaning: format!("the value that the job gave to {}", show(name)),
        });
    }

    /// A later parameter replaces one of the same name, as a later variable does.
    fn require(&mut self, parameter: Parameter) {
        self.parameters.retain(|known| known.name != parameter.name);
        self.parameters.push(parameter);
    }

    /// One word of the command, with a parameter in the place of each secret.
    fn quote(&mut self, previous: &str, word: &str) -> String {
        for place in self.secrets.places_in_word(previous, word) {
            let before = format!(
                "{previous} {}",
                String::from_utf8_lossy(&word.as_bytes()[..place.start])
            );
            self.require_secret(&String::from_utf8_lossy(&word.as_bytes()[place]), &before);
        }
        self.quote_after(previous, word)
    }

    /// Text in which a secret that the task's own command does not need stays masked.
    fn quote_known(&self, text: &str) -> String {
        self.quote_after("", text)
    }

    fn quote_after(&self, previous: &str, word: &str) -> String {
        let bytes = word.as_bytes();
        let mut quoted = String::new();
        let mut done = 0;
        for place in self.secrets.places_in_word(previous, word) {
            if done < place.start {
                quoted += &posix_word(&String::from_utf8_lossy(&bytes[done..place.start]));
            }
            done = place.end;
            match self.parameter_for(&String::from_utf8_lossy(&bytes[place])) {
                Some(parameter) => quoted += &format!("\"${}\"", parameter.name),
                None => quoted += "'******'",
            }
        }
        if done < bytes.len() || quoted.is_empty() {
            quoted += &posix_word(&String::from_utf8_lossy(&bytes[done..]));
        }
        quoted
    }

    fn parameter_for(&self, secret: &str) -> Option<&Parameter> {
        self.parameters
            .iter()
            .find(|parameter| parameter.value == secret)
    }

    /// Makes a parameter for a secret in the command. `before` is the text that leads up to it.
    fn require_secret(&mut self, secret: &str, before: &str) {
        if self.parameter_for(secret).is_some() {
            return;
        }
        let numbered = self
            .parameters
            .iter()
            .filter(|parameter| parameter.name.starts_with("MR_SECRET_"))
            .count();
        let before = self.secrets.mask(before);
        let lead = before.split_whitespace().next_back().unwrap_or_default();
        self.require(Parameter {
            name: format!("MR_SECRET_{}", numbered + 1),
            value: secret.to_owned(),
            meaning: format!("the secret that follows {} in the command", show(lead)),
        });
    }

    /// The script's lines after its heading.
    pub fn body(&self, work: &Path, input: &Path) -> String {
        let mut body = String::new();
        if !self.parameters.is_empty() {
            body += NEED;
            for Parameter { name, meaning, .. } in &self.parameters {
                body += &format!("need {name} \"${name}\" {}\n", posix_word(meaning));
            }
            body += "[ -z \"$missing\" ] || exit 2\n\n";
        }
        body += &format!("cd {} || exit\nexec env \\\n", posix_word(&to_text(work)));
        for assignment in &self.assignments {
            body += &format!("  {assignment} \\\n");
        }
        body + &format!(
            "  \"$@\" {} < {}\n",
            self.words.join(" "),
            posix_word(&to_text(input))
        )
    }
}

/// The nearest name that a shell allows for a variable.
fn shell_name(name: &str) -> String {
    let plain = variable_name(name);
    if plain.starts_with(|first: char| first.is_ascii_digit()) {
        format!("_{plain}")
    } else {
        plain
    }
}
