//! `mr trace` without a key: the picture of a whole job, from its input lines to its output lines.
//!
//! The picture is made by running the job's own tasks again. `scope` decides how much of the job
//! fits, `maps` and `reducers` draw the two sides, and `sources` finds out which record has led to
//! which. `model` holds the result, which `columns` and `page` lay out.

mod columns;
mod maps;
mod model;
mod page;
mod reducers;
mod rerunning;
mod scope;
mod sources;

pub use columns::{PictureLine, columns};
pub use model::Picture;
pub use page::page;

use crate::base::error::Result;
use crate::engine::check_unchanged;
use crate::engine::schedule::JobRun;
use crate::mapreduce::task::Parallelism;

use model::Canvas;
use rerunning::Rerun;
use scope::Scope;

pub fn picture(run: &JobRun) -> Result<Picture> {
    check_unchanged(run.splits)?;
    let rerun = Rerun::new(run)?;
    let scope = Scope::choose(&rerun)?;
    let mut canvas = Canvas::new(&run.context.secrets);
    let map_side = maps::draw(&rerun, &scope, &mut canvas)?;
    let reducers = reducers::draw(&rerun, &scope, map_side.output, &mut canvas)?;

    let mut notes = scope.notes(run);
    if run.job.spec.mapper.parallelism() == Parallelism::Folding {
        let note =
            "This job also folds a key's values as they are emitted, which is left out here.";
        notes.push(note.to_owned());
    }
    Ok(Picture {
        job: run.context.id,
        is_whole: scope.is_whole(),
        notes,
        maps: map_side.pictures,
        reducers,
    })
}
