//! The JVMs in which tasks run: usually the driver's own, and otherwise one for the job.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use parking_lot::Mutex;

use super::class_path::ClassPath;
use super::process::{Jvm, JvmOptions, JvmWork};
use super::wire::Connection;
use crate::base::error::Result;
use crate::hadoop::config::keys;
use crate::mapreduce::task::Context;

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
}

/// What the jobs of one driver have in common.
pub struct DriverJvm {
    pub options: JvmOptions,
    pub host: Arc<TaskHost>,
    pub class_path: Vec<PathBuf>,
    pub is_isolated: bool,
    /// Gives the standard output of a further JVM.
    pub stdout: fn() -> Stdio,
}

/// A JVM that runs one job's tasks in another folder than the driver's.
pub struct SeparateJvm {
    jvm: Jvm,
    _lifeline: Connection,
    _class_path: ClassPath,
}

impl SeparateJvm {
    /// A JVM cannot change its folder, so tasks that need another folder get another JVM.
    pub fn start(driver: &DriverJvm, context: &Context) -> Result<Self> {
        let mut class_path = ClassPath::default();
        if !driver.is_isolated {
            class_path.entries = driver.class_path.clone();
        } else if let Some(jar) = context.config.get(keys::JOB_JAR)? {
            class_path.add_job_jar(&context.namespace.path_of_uri(jar.as_bytes()))?;
        }
        let work = JvmWork {
            class_path: &class_path,
            words: &[],
            folder: &context.dirs.work.path,
            stdin: Stdio::null(),
            stdout: (driver.stdout)(),
        };
        let mut jvm = Jvm::start(&driver.options, work)?;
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
