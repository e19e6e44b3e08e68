//! The JVMs in which tasks run: usually the driver's own, and otherwise one for the job.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use parking_lot::Mutex;

use super::class_path::ClassPath;
use super::classes::UserClasses;
use super::exception::Exception;
use super::process::{Jvm, JvmOptions, JvmWork};
use super::program::JavaProgram;
use super::wire::{Connection, Message, Tag, out_of_step};
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::hadoop::config::keys;
use crate::mapreduce::task::{Context, Debugging};

/// A JVM that runs tasks, with the connections on which it has none at present.
pub struct TaskHost {
    socket: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

impl TaskHost {
    pub fn new(socket: PathBuf) -> Arc<Self> {
        Arc::new(Self {
            socket,
            idle: Mutex::default(),
        })
    }

    /// Each connection has a thread in the JVM, which keeps its buffers from task to task.
    pub fn connection(&self) -> Result<Connection> {
        match self.idle.lock().pop() {
            Some(connection) => Ok(connection),
            None => Connection::open(&self.socket),
        }
    }

    pub fn give_back(&self, connection: Connection) {
        self.idle.lock().push(connection);
    }

    /// Has the JVM do something for a whole job. Returns the flag in its answer, if there is one.
    pub fn ask_flag(&self, request: &Message, cancel: &Cancel) -> Result<bool> {
        let mut connection = self.connection()?;
        connection.send(request)?;
        match connection.receive(cancel)? {
            Tag::Done => {}
            Tag::Failed => return Err(Exception::read(connection.fields())?.into_task_error(None)),
            _ => return Err(out_of_step()),
        }
        let flag = connection.fields().flag().unwrap_or(false);
        self.give_back(connection);
        Ok(flag)
    }
}

/// What the jobs of one driver have in common.
pub struct DriverJvm {
    pub options: JvmOptions,
    /// `None` for a stored job, whose driver has ended.
    pub host: Option<Arc<TaskHost>>,
    pub program: JavaProgram,
    pub is_isolated: bool,
    /// Gives the standard output of a further JVM.
    pub stdout: fn() -> Stdio,
}

impl DriverJvm {
    /// The driver's own JVM, if tasks of this context can run there. A JVM cannot change its folder.
    pub fn host_in(&self, context: &Context) -> Option<Arc<TaskHost>> {
        if context.dirs.work.path != context.namespace.working_folder {
            return None;
        }
        self.host.clone()
    }

    /// The program's classes together with those of some more jars.
    pub fn classes_with(&self, jars: &[PathBuf]) -> Result<Arc<UserClasses>> {
        if jars.is_empty() {
            return Ok(Arc::clone(&self.program.classes));
        }
        let entries = [&self.program.class_path.entries, jars].concat();
        Ok(Arc::new(UserClasses::open(&entries)?))
    }
}

/// A JVM that runs one job's tasks in another folder than the driver's.
pub struct SeparateJvm {
    jvm: Jvm,
    _lifeline: Connection,
    _class_path: ClassPath,
}

impl SeparateJvm {
    /// Tasks with the shipped files alone also get only the jar that the job ships.
    pub fn start(driver: &DriverJvm, context: &Context) -> Result<Self> {
        let mut class_path = ClassPath::default();
        if !context.dirs.work.is_separate() {
            class_path = driver.program.class_path.clone();
        } else if let Some(jar) = context.config.get(keys::JOB_JAR)? {
            class_path.add_job_jar(&context.namespace.path_of_uri(jar.as_bytes()))?;
        }
        if context.dirs.work.is_separate() {
            class_path.libraries = shipped_libraries(driver, context, &class_path);
        }
        let work = JvmWork {
            class_path: &class_path,
            words: &[],
            folder: &context.dirs.work.path,
            stdin: Stdio::null(),
            stdout: (driver.stdout)(),
        };
        let mut options = driver.options.clone();
        if let Debugging::On(debugger) = &context.debugging {
            options.debugger = Some(Arc::clone(debugger));
        }
        let mut jvm = Jvm::start(&options, work)?;
        let lifeline = jvm.await_lifeline(&context.cancel)?;
        Ok(Self {
            jvm,
            _lifeline: lifeline,
            _class_path: class_path,
        })
    }

    pub fn host(&self) -> Arc<TaskHost> {
        TaskHost::new(self.jvm.task_socket())
    }
}

/// The job's copies of the jars in `HADOOP_CLASSPATH`. On a cluster Hadoop's own classes can see
/// them, which they must in order to load a JDBC driver.
fn shipped_libraries(driver: &DriverJvm, context: &Context, of_jar: &ClassPath) -> Vec<PathBuf> {
    let mut shipped = Vec::new();
    for library in &driver.program.class_path.libraries {
        let Some(name) = library.file_name() else {
            continue;
        };
        let cached = context.dirs.work.path.join(name);
        let mut bundled = of_jar.entries.iter();
        if cached.is_file() {
            shipped.push(cached);
        } else if library.is_file() {
            // The job's own jar comes first, and stays with the loader of the user's classes.
            bundled.next();
            shipped.extend(bundled.find(|entry| entry.ends_with(name)).cloned());
        }
    }
    shipped
}
