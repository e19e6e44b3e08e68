//! The JVMs in which a studied job's tasks run. The tasks' folder picks one.
//!
//! | Folder | JVM | Classes | Static fields |
//! | --- | --- | --- | --- |
//! | With the shipped files alone | One of its own | Those that the job ships | Each task's own |
//! | The user's | The driver's | All of the driver's | Each task's own, unless [`LIKE_LOCAL_MODE`] |
//! | The user's, for a past job | One of its own | All of the driver's | Each task's own |

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use parking_lot::Mutex;

use super::ranks::KeyRanks;
use crate::base::cancel::Cancel;
use crate::base::error::Result;
use crate::base::id::TaskId;
use crate::hadoop::record::Order;
use crate::mapreduce::task::{Attempt, Context};
use crate::runtime::jvm::attempt::JvmAttempt;
use crate::runtime::jvm::classes::Statics;
use crate::runtime::jvm::hosts::{SeparateJvm, TaskHost};
use crate::runtime::jvm::job::JavaJob;
use crate::runtime::jvm::layers::StudyLayers;
use crate::runtime::jvm::opening::Opening;
use crate::runtime::jvm::statics::{packages_of_each_task, users_packages};
use crate::runtime::jvm::wire::{Message, Tag};

/// The origin of a setting that an experiment has changed.
const EXPERIMENT: &str = "an experiment";

/// A setting that makes tasks in the driver's JVM share their static fields.
pub const LIKE_LOCAL_MODE: &str = "mr.study.like-local-mode";

/// A setting that gives each task its own copy of all the user's classes.
pub const ALL_CLASSES_FRESH: &str = "mr.study.all-classes-fresh";

/// A driver counts its jobs' tokens up from 1, so these never meet them.
static NEXT_TOKEN: AtomicU64 = AtomicU64::new(1 << 48);

/// Changes a setting for the Java tasks that run in this context.
pub fn vary(context: &mut Context, name: &str, value: impl ToString) {
    context.config.set_from(name, value, EXPERIMENT);
}

/// The names and values of the settings that [`vary`] has changed.
fn varied_settings(context: &Context) -> Vec<String> {
    let mut fields = Vec::new();
    for (name, entry) in context.config.entries() {
        if entry.origin == EXPERIMENT {
            fields.extend([name.to_owned(), entry.value.clone()]);
        }
    }
    fields
}

/// The JVMs of one study. Each is started when its first task comes.
pub struct Sites {
    pub job: Arc<JavaJob>,
    token: u64,
    /// The packages of which a task needs its own classes.
    own_packages: Vec<String>,
    by_folder: Mutex<HashMap<PathBuf, Arc<SiteSlot>>>,
    /// The JVM of a debugged task, which runs no other.
    debugged: SiteSlot,
    /// The layers in each scratch folder.
    layers: Mutex<HashMap<PathBuf, Arc<StudyLayers>>>,
    pub began: SystemTime,
}

/// The first task of a folder fills this, and the others wait for it.
type SiteSlot = OnceLock<Result<Arc<Site>>>;

/// A JVM in which the job is open.
pub struct Site {
    host: Arc<TaskHost>,
    /// `None` for the driver's JVM.
    separate: Option<SeparateJvm>,
    /// The most keys that it has sorted so far. Most experiments only rearrange these.
    ranks: Mutex<Arc<KeyRanks>>,
}

impl Sites {
    pub fn new(job: Arc<JavaJob>) -> Self {
        Self {
            token: NEXT_TOKEN.fetch_add(1, Ordering::Relaxed),
            own_packages: packages_of_each_task(&job.statics, &job.classes),
            job,
            by_folder: Mutex::default(),
            debugged: SiteSlot::new(),
            layers: Mutex::default(),
            began: SystemTime::now(),
        }
    }

    pub fn carries_statics(&self) -> bool {
        let can_carry = match &self.job.statics {
            Statics::Constant => false,
            Statics::PerTask { carried, .. } => !carried.is_empty(),
            Statics::Shared { .. } => true,
        };
        can_carry && self.job.driver.host.is_some()
    }

    pub fn site(&self, context: &Context) -> Result<Arc<Site>> {
        if context.debugging.is_on() {
            return self.debugged.get_or_init(|| self.open(context)).clone();
        }
        let folder = context.dirs.work.path.clone();
        let slot = Arc::clone(self.by_folder.lock().entry(folder).or_default());
        slot.get_or_init(|| self.open(context)).clone()
    }

    pub fn layers(&self, context: &Context) -> Result<Arc<StudyLayers>> {
        let mut by_folder = self.layers.lock();
        if let Some(layers) = by_folder.get(&context.dirs.scratch) {
            return Ok(Arc::clone(layers));
        }
        let layers = StudyLayers::new(context, &self.job.submission)?;
        by_folder.insert(context.dirs.scratch.clone(), Arc::clone(&layers));
        Ok(layers)
    }

    fn open(&self, context: &Context) -> Result<Arc<Site>> {
        let driver = &self.job.driver;
        let site = match driver.host_in(context) {
            Some(host) => Site {
                host,
                separate: None,
                ranks: Mutex::default(),
            },
            None => {
                let separate = SeparateJvm::start(driver, context)?;
                Site {
                    host: separate.host(),
                    separate: Some(separate),
                    ranks: Mutex::default(),
                }
            }
        };
        let opening = Opening {
            submission: &self.job.submission,
            context,
        };
        let request = opening.for_study(self.token);
        site.host.ask_flag(&request, &context.cancel)?;
        Ok(Arc::new(site))
    }

    /// `Study.java` reads the end of the request.
    pub fn begin(&self, attempt: &mut Attempt) -> Result<JvmAttempt> {
        let context = attempt.context;
        let site = self.site(context)?;
        let is_like_local_mode = site.separate.is_none()
            && self.carries_statics()
            && context.config.flag(LIKE_LOCAL_MODE, false)?;
        let mut fresh_packages = &self.own_packages[..];
        if is_like_local_mode && matches!(self.job.statics, Statics::Shared { .. }) {
            // The tasks are to see the driver's own classes.
            fresh_packages = &[];
        }
        if context.debugging.is_on() {
            // jdb sets a breakpoint only in the first class of that name.
            fresh_packages = &[];
        }
        let all_packages;
        if context.config.flag(ALL_CLASSES_FRESH, false)? {
            all_packages = users_packages(&self.job.classes);
            fresh_packages = &all_packages;
        }
        let request = JvmAttempt::beginning(self.token, attempt)
            .texts(&varied_settings(context))
            .texts(fresh_packages)
            .flag(is_like_local_mode);
        let layer = self.layers(context)?.for_attempt(attempt)?;
        JvmAttempt::begin_under(Some(layer), &site.host, &request, attempt)
    }

    pub fn order_of(&self, context: &Context, keys: &[&[u8]]) -> Result<Order> {
        let site = self.site(context)?;
        let is_unvaried = varied_settings(context).is_empty();
        let known = Arc::clone(&site.ranks.lock());
        if is_unvaried && known.covers(keys) {
            return Ok(known.order());
        }
        let mut attempt = Attempt::new(context, TaskId::reduce(0), None);
        let mut in_jvm = self.begin(&mut attempt)?;
        let ranks = Arc::new(KeyRanks::ask(keys, &mut in_jvm, &mut attempt)?);
        in_jvm.commit(&mut attempt)?;
        if is_unvaried && ranks.key_count() > known.key_count() {
            *site.ranks.lock() = Arc::clone(&ranks);
        }
        Ok(ranks.order())
    }
}

/// The driver's JVM lives on, and so is told to forget the study.
impl Drop for Sites {
    fn drop(&mut self) {
        let request = Message::new(Tag::AbortJob).number(self.token);
        for slot in self.by_folder.get_mut().values() {
            if let Some(Ok(site)) = slot.get()
                && site.separate.is_none()
            {
                let _ = site.host.ask_flag(&request, &Cancel::default());
            }
        }
    }
}
