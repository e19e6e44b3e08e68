//! Reaches a job on its cluster after its `mr submit` has gone.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::client::Client;
use super::target::Cluster;
use crate::base::error::{At, Cause, Error, Result};
use crate::base::event::Reporter;
use crate::base::text::{show, show_path};
use crate::engine::history::{JobFolder, now};
use crate::engine::{Invocation, read_stored};
use crate::hadoop::config::Secrets;

const FILE: &str = "client.json";

/// What a later kill needs besides the job's options. Those may hold secrets, and so are only in
/// `job.xml`.
#[derive(Serialize, Deserialize)]
pub struct Handover {
    pub client: Client,
    /// Our folder on the cluster.
    pub scratch: Option<String>,
}

impl Handover {
    pub fn save(&self, folder: &JobFolder) -> Result<()> {
        let path = folder.path.join(FILE);
        let bytes = serde_json::to_vec(self).at("write", &path)?;
        std::fs::write(&path, bytes).at("write", &path)
    }

    fn load(folder: &JobFolder) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(folder.path.join(FILE)).ok()?).ok()
    }
}

/// The error for a job that nothing is known to have ended.
pub fn may_still_run(id: &str, refusal: &Error) -> Error {
    let message = format!("{} may still run on the cluster", show(id));
    let mut error = Error::new(Cause::Refused, message).detail(refusal.message());
    for detail in refusal.details() {
        error = error.detail(detail);
    }
    error
}

/// The error for a job that cannot be killed, since its id is not known.
pub fn unnamed(cluster: &Cluster, secrets: &Secrets) -> Error {
    let list = cluster.advice(&cluster.words("job", &["-list"]), secrets);
    Error::new(
        Cause::Refused,
        "Hadoop's client has ended without naming the job, which may still run on the cluster",
    )
    .advise(format!(
        "look for it with {list}, and end it with -kill ID in place of -list"
    ))
}

/// Makes the paths in the options mean what they meant where the job was submitted.
fn anchor_files(cluster: &mut Cluster, invocation: &Invocation) -> Result<()> {
    for option in cluster
        .options
        .iter_mut()
        .filter(|option| option.names_local_file())
    {
        let path = invocation.namespace.path(&option.value)?;
        // Hadoop would pass over it, and turn to its default cluster.
        if !path.exists() {
            return Err(is_gone(option.name, &path));
        }
        option.value = path.to_string_lossy().into_owned();
    }
    Ok(())
}

fn is_gone(option: &str, path: &Path) -> Error {
    Error::new(
        Cause::MissingInput,
        format!("the job's -{option} {} is gone", show_path(path)),
    )
    .advise("put it back, or kill the job with the cluster's own mapred job -kill")
}

/// Kills the job through the client that submitted it, removes what was uploaded, and records how
/// the job ended.
pub fn kill_detached(folder: &JobFolder, reporter: &Reporter) -> Result<()> {
    let mut record = folder.record()?;
    let (invocation, config) = read_stored(&folder.path)?;
    let secrets = Secrets::of_words(&invocation.words).with_settings(&config);
    let handover = Handover::load(folder);
    let client = match &handover {
        Some(handover) if handover.client.is_installed() => handover.client.clone(),
        _ => Client::find()?,
    };
    let mut cluster = Cluster::named_by(&invocation, client)?;
    let Some(id) = record.cluster.as_ref().and_then(|job| job.id.clone()) else {
        anchor_files(&mut cluster, &invocation)?;
        return Err(unnamed(&cluster, &secrets));
    };
    anchor_files(&mut cluster, &invocation)
        .map_err(|error| error.detail(format!("{} may still run", show(&id))))?;
    let killed = cluster.kill(&id);
    record.state = killed
        .map_err(|refusal| may_still_run(&id, &refusal).rewrite(|text| secrets.mask(text)))?;
    record.finished = Some(now());
    record.error = None;
    folder.save(&record)?;
    if let Some(scratch) = handover.and_then(|handover| handover.scratch) {
        cluster.remove_scratch(&scratch, &secrets, reporter);
    }
    Ok(())
}
