//! The steps of Hadoop's `JobSubmitter`, each reported as an event with this job's values.

use std::path::{Path, PathBuf};

use super::{Plan, Prepared, Request};
use crate::config::{self, Config, Shipment, keys};
use crate::error::{At, Cause, Error, Result, show, show_path};
use crate::event::{Event, names};
use crate::history::{JobFolder, Record, State, Statistics, now};
use crate::split::Api;
use crate::stage::{self, split_files};
use crate::storage;
use crate::units::{self, count};

const QUEUE_LISTS: [&str; 2] = ["mapred.queue.names", "yarn.scheduler.capacity.root.queues"];

fn step(config: &Config, title: &'static str, lines: impl IntoIterator<Item = String>) {
    config.events().emit(Event::Step { title, lines: lines.into_iter().collect() });
}

impl Prepared<'_> {
    /// Refuses what a tracker would: an unknown queue, or more memory than the cluster allows.
    pub fn check_admission(&self) -> Result<()> {
        let config = &self.config;
        let refuse = |error: Error| Error::new(Cause::Refused, error.message());
        let queue = config.text(keys::QUEUE, "default")?;
        let queues = config.text(QUEUE_LISTS[0], &config.text(QUEUE_LISTS[1], "default")?)?;
        let nested = config
            .entries()
            .filter(|(name, _)| name.starts_with("yarn.scheduler.capacity.") && name.ends_with(".queues"));
        let mut known = queues.split(',').chain(nested.flat_map(|(_, entry)| entry.value.split(','))).map(str::trim);
        if !known.any(|known| known == queue || Some(known) == queue.rsplit('.').next()) {
            return Err(refuse(config.wrong(keys::QUEUE, "is not a queue that the tracker knows")).advise(format!(
                "the queues are {}; {} lists them",
                show(&queues),
                QUEUE_LISTS[0]
            )));
        }
        for side in ["map", "reduce"] {
            let asked = format!("mapreduce.{side}.memory.mb");
            let limits =
                [format!("mapred.cluster.max.{side}.memory.mb"), format!("mapreduce.jobtracker.max{side}memory.mb")];
            for limit in limits.iter().map(String::as_str).chain(["yarn.scheduler.maximum-allocation-mb"]) {
                let Some(most) = config.number::<i64>(limit)?.filter(|most| *most > 0) else { continue };
                if config.number::<i64>(&asked)?.is_some_and(|megabytes| megabytes > most) {
                    return Err(refuse(config.wrong(&asked, &format!("is over the {most} MB that {limit} allows")))
                        .advise("ask for less, or ask the cluster's admins for more"));
                }
            }
        }
        Ok(())
    }

    pub(super) fn report_connection(&self) -> Result<()> {
        let config = &self.config;
        let api = if self.spec.api == Api::Old { "old API (mapred)" } else { "new API (mapreduce)" };
        step(config, "State", [format!("DEFINE, so it can be submitted. It uses the {api}")]);
        let tracker = config.get(keys::TRACKER)?.filter(|tracker| tracker != "local");
        let remote = tracker.or(config.get(keys::FRAMEWORK)?.filter(|framework| framework != "local"));
        let mut lines = vec![match self.rules.model.cluster {
            true => "playing a cluster's tracker (--cluster), here on this machine".to_owned(),
            false => "the local runner, which sets the maps hint to 1".to_owned(),
        }];
        if let Some(remote) = remote.filter(|_| self.namespace().hdfs_root.is_none()) {
            let message = format!(
                "the settings name a cluster ({}), but the job runs here; mr submit sends it there",
                show(remote)
            );
            config.events().warn_each("ignored-setting", message.clone());
            lines.push(message);
        }
        step(config, "Local or tracker", lines);
        Ok(())
    }

    /// Fills the job's folder, and returns the job's first record.
    pub(super) fn stage_in(&mut self, folder: &JobFolder, plan: &Plan, output: &Path) -> Result<Record> {
        let request = &self.defined.request;
        let (namespace, secrets, config) = (&request.namespace, &self.defined.secrets, &mut self.config);
        let uri = |path: &Path| String::from_utf8_lossy(&namespace.uri(path)).into_owned();
        let (user, host) = (storage::user_name(), storage::host_name());
        let staging = folder.path.parent().unwrap_or(&folder.path);
        step(config, "Staging area", [format!("{} (mode 700, owner {})", show_path(staging), show(&user))]);
        step(config, "Job id", [format!("{}, with a new folder of that name (mode 700)", folder.id)]);
        config.set("mapreduce.job.id", folder.id);
        config.set("mapreduce.job.dir", uri(&folder.path));

        stage::ship(&request.shipped, &folder.path)?;
        let mut copied = Vec::new();
        for (how, setting) in [
            (Shipment::File, keys::CACHE_FILES),
            (Shipment::Archive, keys::CACHE_ARCHIVES),
            (Shipment::Jar, "mapreduce.job.classpath.files"),
        ] {
            let items: Vec<_> = request.shipped.iter().filter(|item| item.how == how).collect();
            let paths: Vec<PathBuf> = items.iter().map(|item| stage::staged_path(&folder.path, item)).collect();
            let sizes: Vec<_> = paths.iter().map(|path| storage::tree_size(path)).collect();
            let joined =
                |describe: &dyn Fn(&PathBuf) -> String| paths.iter().map(describe).collect::<Vec<_>>().join(",");
            config.set(setting, joined(&|path| uri(path)));
            config.set(&format!("{setting}.filesizes"), sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(","));
            config.set(&format!("{setting}.timestamps"), joined(&|_| now().to_string()));
            config.set(&format!("{setting}.visibilities"), joined(&|_| "false".to_owned()));
            copied
                .extend(items.is_empty().then(|| format!("{}/ is not made: nothing is shipped with -{0}", how.word())));
            copied.extend(items.iter().zip(sizes).map(|(item, size)| {
                format!("{}/{} from {} ({})", how.word(), show(&item.name), show_path(&item.path), units::size(size))
            }));
        }
        step(config, "Shipped files", copied);

        let jar = config.get(keys::JOB_JAR)?.map(|jar| namespace.with_local_default().path(&jar)).transpose()?;
        let mut lines = vec!["no job.jar: the job's code is in this binary, or in its scripts".to_owned()];
        let (mut name, mut named_by) = (request.words[0].clone(), "the job's program");
        if let Some(jar) = jar {
            stage::refuse_special(&jar)?;
            std::fs::copy(&jar, folder.path.join(stage::JOB_JAR)).at("copy the job's jar", &jar)?;
            config.set(keys::JOB_JAR, uri(&folder.path.join(stage::JOB_JAR)));
            lines = vec![format!("job.jar from {}; mr stages it but runs no Java", show_path(&jar))];
            (name, named_by) = (jar.file_name().unwrap_or_default().to_string_lossy().into_owned(), "the jar");
        }
        match config.get(keys::JOB_NAME)? {
            Some(given) => (name, named_by) = (given, keys::JOB_NAME),
            None => config.set(keys::JOB_NAME, &name),
        }
        lines.push(format!("the job is named {}, after {named_by}", show(secrets.mask(&name))));
        step(config, "Jar and name", lines);

        step(config, "Working folder", [show(uri(&namespace.path(".")?))]);
        step(config, "Submitting host", [format!("{} as {}", show(&host), show(&user))]);
        config.set("mapreduce.job.working.dir", uri(&namespace.path(".")?));
        config.set("mapreduce.job.user.name", &user);
        config.set("mapreduce.job.submithostname", &host);
        config.set("mapreduce.job.submithostaddress", "127.0.0.1");
        let verdict = if output.exists() {
            "exists, and --overwrite may replace it"
        } else {
            "does not exist yet, as it must not"
        };
        step(config, "Output check", [format!("{} {verdict}", show_path(output))]);
        config.set(keys::OUTPUT_DIR, uri(output));

        let inputs: Vec<_> = plan.inputs.iter().map(|input| uri(input).replace(',', "\\,")).collect();
        config.set(keys::INPUT_DIR, inputs.join(","));
        config.set("mapreduce.input.fileinputformat.numinputfiles", plan.listing.files.len());
        let split_bytes = split_files::write(&folder.path, &plan.splits, self.spec.api, self.spec.method, namespace)?;
        let (files, maps) = (count(plan.listing.files.len() as u64, "file"), plan.splits.len() as u64);
        let mut lines = vec![format!(
            "{files} ({}) in {}, sorted largest first",
            units::size(plan.listing.bytes()),
            count(maps, "split")
        )];
        lines.extend(plan.splits.iter().enumerate().take(3).map(|(number, split)| format!("map {number}: {split}")));
        lines.push(format!("written to {} and {}; mr splits explains them", split_files::SPLITS, split_files::INDEX));
        step(config, "Splits", lines);
        step(
            config,
            "Map count",
            [format!("{} becomes {maps}; the job has {}", keys::MAPS, count(self.reducers as u64, "reducer"))],
        );
        config.set(keys::MAPS, maps);

        let queue = config.text(keys::QUEUE, "default")?;
        let admins_name = format!("mapred.queue.{queue}.acl-administer-jobs");
        let admins = config.text(&admins_name, " ")?;
        let shown_admins = if admins.trim().is_empty() { "nobody (one space)".to_owned() } else { show(&admins) };
        step(config, "Queue", [format!("{}, whose admins are {shown_admins}", show(&queue))]);
        config.set(&admins_name, admins);

        ["mapred.mapper.new-api", "mapred.reducer.new-api"]
            .iter()
            .for_each(|name| config.set(name, self.spec.api == Api::New));
        let settings = count(self.write_job_xml(folder)? as u64, "setting");
        step(&self.config, "job.xml", [format!("{settings}, written last")]);

        let mut record = self.new_record(folder, output, State::Staged)?;
        record.statistics.counters.add_framework(names::SPLIT_BYTES, split_bytes);
        Ok(Record { maps: plan.splits.len(), ..record })
    }

    /// Returns the number of settings written.
    pub fn write_job_xml(&self, folder: &JobFolder) -> Result<usize> {
        let (mut stored, path) = (self.config.clone(), folder.path.join(stage::JOB_XML));
        let of_chain = |name: &str| {
            let entry = self.defined.config.entry(name);
            [name, entry.map_or("", |entry| &entry.value), entry.map_or("", |entry| &entry.origin)].map(str::to_owned)
        };
        let overridden = self.spec.settings.iter().map(|(name, _)| &**name).chain([keys::MAPS]).map(of_chain).collect();
        let request = Request { step: self.step, overridden, ..self.defined.request.clone() };
        stored.set(keys::INVOCATION, serde_json::to_string(&request).at("write", &path)?);
        std::fs::write(&path, config::xml::to_xml(&stored)).at("write", &path)?;
        Ok(stored.entries().count())
    }

    pub fn new_record(&self, folder: &JobFolder, output: &Path, state: State) -> Result<Record> {
        let Self { config, defined, .. } = self;
        Ok(Record {
            version: Record::VERSION,
            id: folder.id,
            name: defined.secrets.mask(&config.text(keys::JOB_NAME, &defined.request.words[0])?),
            command: defined.command(),
            step: self.step,
            user: storage::user_name(),
            host: storage::host_name(),
            queue: config.text(keys::QUEUE, "default")?,
            state,
            pid: std::process::id(),
            submitted: now(),
            started: None,
            finished: None,
            maps: 0,
            reducers: self.reducers,
            output: output.to_owned(),
            side_files: Vec::new(),
            kept_files: Vec::new(),
            statistics: Statistics::default(),
            warnings: Vec::new(),
            error: None,
            cluster: None,
        })
    }
}
