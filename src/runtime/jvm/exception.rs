//! Words a Java exception as an error, with its record, the user's own frames and a next step.

use super::wire::MessageFields;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::{How, Role};
use crate::base::rule::Rule;
use crate::base::text::{quote, show};
use crate::base::units::grouped;
use crate::base::way_in::{self, OptionStep};
use crate::mapreduce::split::Split;

const MAX_USER_FRAMES: usize = 8;
/// How many frames are shown of an exception that never passed through the user's code.
const MAX_OTHER_FRAMES: usize = 4;

const BRIDGE: &str = "mr.bridge.";

/// The packages whose frames are not the user's.
const FRAMEWORK_PACKAGES: [&str; 6] = [
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    BRIDGE,
    "org.apache.hadoop.",
];

/// The bridge's classes through which a map calls its record reader start with this.
const READER_WRAPPERS: &str = "mr.bridge.MapCall$Counting";

/// `mr` could not stage a job, and has told the driver so with an exception of this class.
const REFUSAL: &str = "mr.bridge.SubmittedJob$Refusal";

/// What the bridge throws in place of Hadoop's plain `IOException`, so that `mr` knows the fault.
const WRONG_CLASS: &str = "mr.bridge.Failure$WrongClass";
const ILLEGAL_PARTITION: &str = "mr.bridge.Failure$IllegalPartition";

/// An exception with its causes, as `Failure.java` describes it.
pub struct Exception {
    role: Option<Role>,
    /// The number of the mapper's input record, from 1, or 0 if it is not known.
    record_number: u64,
    record: Option<ShownRecord>,
    /// The exception first, and then what caused it.
    chain: Vec<Thrown>,
}

/// A record as its classes print it.
struct ShownRecord {
    key: String,
    value: String,
}

/// One exception of a chain.
struct Thrown {
    class: String,
    message: String,
    frames: Vec<StackFrame>,
}

/// One call on a stack.
struct StackFrame {
    class: String,
    method: String,
    file: String,
    line: u64,
}

impl Exception {
    pub fn read(mut fields: MessageFields) -> Result<Self> {
        let role_name = fields.text()?;
        let record_number = fields.number()?;
        let has_record = fields.flag()?;
        let shown = ShownRecord {
            key: fields.text()?,
            value: fields.text()?,
        };
        Ok(Self {
            role: Role::ALL.into_iter().find(|role| role.name() == role_name),
            record_number,
            record: if has_record { Some(shown) } else { None },
            chain: fields.list(Thrown::read)?,
        })
    }

    /// Whether it only passes on `mr`'s own refusal of a job.
    pub fn is_refusal(&self) -> bool {
        self.chain.iter().any(|thrown| thrown.class == REFUSAL)
    }

    /// The error of a task, or of a job's committer. A map has a `split`.
    pub fn into_task_error(self, split: Option<&Split>) -> Error {
        let mut culprit = self.role.map_or("output committer", Role::name);
        if self.role == Some(Role::Mapper) && self.came_from_reader() {
            culprit = "record reader";
        }
        let mut error = self.error(Cause::TaskFailed, culprit);
        if let Some(split) = split
            && self.role != Some(Role::Combiner)
        {
            error = error.detail(match self.record_number {
                0 => format!("in {}", show(split.to_string())),
                number => format!("record {} of {}", grouped(number), show(split.to_string())),
            });
        }
        if let Some(ShownRecord { key, value }) = &self.record {
            error = error.detail(format!("key {}, value {}", quote(key), quote(value)));
        }
        if let Some(role) = self.role {
            error = error.in_role(role);
        }
        self.explain(error)
    }

    /// The error of a driver whose `main` has thrown.
    pub fn into_driver_error(self) -> Error {
        let cause = match self.root().map(Thrown::simple_class) {
            Some("FileAlreadyExistsException") => Cause::OutputExists,
            Some("InvalidInputException") => Cause::MissingInput,
            _ => Cause::TaskFailed,
        };
        self.explain(self.error(cause, "program"))
    }

    fn came_from_reader(&self) -> bool {
        let mut frames = self.chain.iter().flat_map(|thrown| &thrown.frames);
        frames.any(|frame| frame.class.starts_with(READER_WRAPPERS))
    }

    /// The deepest cause, except that a listing's complaint says more than what it wraps.
    fn root(&self) -> Option<&Thrown> {
        let mut chain = self.chain.iter();
        let listing = chain.find(|thrown| thrown.simple_class() == "InvalidInputException");
        listing.or(self.chain.last())
    }

    fn error(&self, cause: Cause, culprit: &str) -> Error {
        let Some(root) = self.root() else {
            return Error::new(cause, format!("the {culprit} failed"));
        };
        let class = root.class.clone();
        let rule = root.rule();
        Error::new(cause, format!("the {culprit} threw {}", root.title()))
            .with_how(How::Threw { class, rule })
    }

    /// Adds the frames, the exceptions that wrap the root, and a next step.
    fn explain(&self, mut error: Error) -> Error {
        let Some(root) = self.root() else {
            return error;
        };
        let frames = root.frames_to_show();
        for frame in &frames {
            error = error.at_frame(&frame.text());
        }
        for wrapper in self.chain.iter().rev() {
            let repeats_root = wrapper.message == root.message;
            if !repeats_root {
                error = error.detail(format!("passed on as {}", wrapper.title()));
            }
        }
        let in_driver = self.role.is_none();
        let mut advice = advice_with_options(root.simple_class(), in_driver);
        if advice.is_none() {
            advice = advice_for(root.simple_class(), in_driver).map(str::to_owned);
        }
        if advice.is_none() && root.rule() != Rule::TaskFails {
            advice = Some(root.rule().about().fix.to_owned());
        }
        match (advice, frames.first()) {
            (Some(advice), _) => error.advise(advice),
            (None, Some(frame)) if frame.is_users() && frame.line > 0 => error.advise(format!(
                "look at line {} of {}",
                frame.line,
                show(&frame.file)
            )),
            (None, _) => {
                error.advise("check the classes and settings that the driver gives the job")
            }
        }
    }
}

/// Reads a stack, and names the user's innermost call on it. Empty if there is none.
pub fn read_users_place(fields: &mut MessageFields) -> Result<String> {
    let frames = fields.list(StackFrame::read)?;
    let Some(frame) = frames.iter().find(|frame| frame.is_users()) else {
        return Ok(String::new());
    };
    let mut place = format!("{}.{}", frame.class, frame.method);
    if frame.line > 0 {
        place += &format!(" ({}:{})", frame.file, frame.line);
    }
    Ok(show(place))
}

/// The next steps that name one of `mr`'s options or commands.
fn advice_with_options(class: &str, in_driver: bool) -> Option<String> {
    Some(match class {
        "OutOfMemoryError" => String::from(OptionStep {
            action: "raise",
            option: "memory",
            rest: ", half of which is the JVM's heap",
            otherwise: "keep less in the job's own lists and maps",
        }),
        "NoSuchMethodError" | "IncompatibleClassChangeError" => String::from(OptionStep {
            action: "pick another Hadoop with",
            option: "hadoop",
            rest: " VERSION",
            otherwise: &format!(
                "compile against this one ({})",
                way_in::command("classpath")
            ),
        }),
        "FileAlreadyExistsException" if in_driver => way_in::free_the_output(None),
        "InvalidInputException" => format!(
            "check the path; an hdfs: path lies in mr's private HDFS, which {} fills",
            way_in::fs_command("-put")
        ),
        _ => return None,
    })
}

/// The next step for the exceptions that nearly always have one cause.
fn advice_for(class: &str, in_driver: bool) -> Option<&'static str> {
    Some(match class {
        "StackOverflowError" => "look for a method that calls itself, or set HADOOP_OPTS=-Xss64m",
        "ClassNotFoundException" | "NoClassDefFoundError" => {
            "put the class in the job's jar or its lib/, or name its jar in HADOOP_CLASSPATH and \
             -libjars; for isolated tasks the driver must also call setJarByClass"
        }
        "UnsupportedClassVersionError" => {
            "compile it with javac --release for this JDK, or set JAVA_HOME to a newer one"
        }
        "NoSuchMethodException" if in_driver => {
            "the main class needs a public static void main(String[]), and every class that Hadoop \
             makes needs a constructor without arguments"
        }
        "NoSuchMethodException" => {
            "Hadoop makes this class by reflection: give it a constructor without arguments, and \
             declare a nested class static"
        }
        "WrongClass" => {
            "declare what the mapper emits with setMapOutputKeyClass and setMapOutputValueClass, \
             and check that map has @Override"
        }
        "IllegalPartition" => "return a number from 0 to one less than the number of reducers",
        _ => return None,
    })
}

impl Thrown {
    fn read(fields: &mut MessageFields) -> Result<Self> {
        Ok(Self {
            class: fields.text()?,
            message: fields.text()?,
            frames: fields.list(StackFrame::read)?,
        })
    }

    fn simple_class(&self) -> &str {
        self.class.rsplit(['.', '$']).next().unwrap_or(&self.class)
    }

    /// The fault that its class, and the method that threw it, point to.
    fn rule(&self) -> Rule {
        let is_from = |class: &str, method: &str| {
            let first = self.frames.first();
            first.is_some_and(|frame| frame.class.contains(class) && frame.method == method)
        };
        let is_from_reflection = self.frames.iter().any(|frame| {
            frame.class == "org.apache.hadoop.util.ReflectionUtils" && frame.method == "newInstance"
        });
        match self.simple_class() {
            "WrongClass" => Rule::WrongClasses,
            "IOException" if is_from("hadoop.io.SequenceFile", "append") => Rule::WrongClasses,
            "IllegalPartition" => Rule::IllegalPartition,
            "ClassNotFoundException" | "NoClassDefFoundError" => Rule::UnshippedClass,
            "NoSuchMethodException" | "InstantiationException" if is_from_reflection => {
                Rule::CannotConstruct
            }
            "IllegalArgumentException" if is_from("", "checkPath") => Rule::WrongFileSystem,
            _ => Rule::TaskFails,
        }
    }

    fn title(&self) -> String {
        let class = match self.class.as_str() {
            WRONG_CLASS | ILLEGAL_PARTITION => "java.io.IOException",
            class => class,
        };
        if self.message.is_empty() {
            return show(class);
        }
        show(format!("{class}: {}", self.message))
    }

    fn frames_to_show(&self) -> Vec<&StackFrame> {
        let mut shown: Vec<_> = self
            .frames
            .iter()
            .filter(|frame| frame.is_users())
            .collect();
        // The compiler adds a method of the same name for each generic one that is overridden.
        shown.dedup_by(|a, b| a.class == b.class && a.method == b.method);
        shown.truncate(MAX_USER_FRAMES);
        if shown.is_empty() {
            shown = self.frames.iter().collect();
            shown.retain(|frame| !frame.class.starts_with(BRIDGE));
            shown.truncate(MAX_OTHER_FRAMES);
        }
        shown
    }
}

impl StackFrame {
    fn read(fields: &mut MessageFields) -> Result<Self> {
        Ok(Self {
            class: fields.text()?,
            method: fields.text()?,
            file: fields.text()?,
            line: fields.number()?,
        })
    }

    fn is_users(&self) -> bool {
        let is_in = |package: &str| self.class.starts_with(package);
        is_in("org.apache.hadoop.examples.") || !FRAMEWORK_PACKAGES.into_iter().any(is_in)
    }

    fn text(&self) -> String {
        let place = match self.line {
            0 => self.file.clone(),
            line => format!("{}:{line}", self.file),
        };
        show(format!("{}.{}({place})", self.class, self.method))
    }
}
