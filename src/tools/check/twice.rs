//! Runs some tasks twice: as on a cluster's node, and among the user's files and variables.
//!
//! The two runs find crashes, unshipped files and random output. None of these may later be blamed
//! on an experiment.

use std::cell::Cell;

use super::compare::{Difference, Lines};
use super::evidence::brief;
use super::lab::{Conditions, Lab, job_outcome};
use super::node::{NodeStudy, Trial};
use crate::base::error::{Error, Result};
use crate::base::failure::Role;
use crate::base::parallel;

/// What two runs of the same tasks show. `T` is the tasks' output.
pub enum Repetition<T> {
    /// Both runs gave this output.
    Agrees(T),
    /// The tasks need a file that is not shipped. The output is the one among the user's files.
    Unshipped {
        output: T,
        evidence: Vec<String>,
        /// How the tasks fail with the shipped files alone, if they do.
        failure: Option<Error>,
        /// Whether the study has named what they need.
        is_explained: bool,
    },
    Random(RandomOutput<T>),
    Fails(Error),
}

/// The outputs of two runs that differ by chance.
pub struct RandomOutput<T> {
    pub first: T,
    pub second: T,
    pub difference: Difference,
    /// Whether they differ only in the order of lists, as when a set is printed.
    pub is_only_in_lists: bool,
}

/// Calls `run` under the job's `own` conditions and among the user's files, and compares the lines.
/// The `study` then learns what these tasks take from this machine.
pub fn run_twice<T: Send>(
    lab: &Lab,
    own: &Conditions,
    study: Option<&mut NodeStudy>,
    role: Role,
    run: impl Fn(&Conditions) -> Result<T> + Sync,
    lines: impl Fn(&T) -> Lines,
) -> Result<Repetition<T>> {
    let mut at_home = lab.among_users_files();
    at_home.attempt = 1;
    let Some(study) = study else {
        return compare_runs(lab, own, at_home, &run, &lines);
    };
    study.watch(&mut at_home)?;
    let mut repetition = compare_runs(lab, own, at_home, &run, &lines)?;

    let mut is_steady = None;
    let expected = match &repetition {
        Repetition::Agrees(output) | Repetition::Unshipped { output, .. } => lines(output),
        Repetition::Random(random) => {
            is_steady = Some(random.is_only_in_lists);
            lines(&random.second)
        }
        Repetition::Fails(_) => return Ok(repetition),
    };
    let trial = Trial {
        lab,
        role,
        run: &|conditions| Ok(lines(&run(conditions)?)),
        expected,
        is_steady: Cell::new(is_steady),
    };
    if let Repetition::Unshipped { is_explained, .. } = &mut repetition {
        *is_explained = study.search_launch(&trial)?;
    }
    study.search_machine(&trial)?;
    Ok(repetition)
}

fn compare_runs<T: Send>(
    lab: &Lab,
    own: &Conditions,
    at_home: Conditions,
    run: &(impl Fn(&Conditions) -> Result<T> + Sync),
    lines: &impl Fn(&T) -> Lines,
) -> Result<Repetition<T>> {
    let mut own_again = lab.conditions();
    own_again.context = own.context.for_experiment();
    own_again.attempt = 1;

    let threads = lab.run.resources.threads;
    let outcomes = parallel::map(threads, [own, &at_home], |conditions| {
        job_outcome(run(conditions))
    })?;
    let Ok([first, second]) = <[Result<T>; 2]>::try_from(outcomes) else {
        return Err(Error::interrupted());
    };
    let second = match second {
        Ok(output) => output,
        Err(error) => return Ok(Repetition::Fails(error)),
    };
    let first = match first {
        Ok(output) => output,
        Err(error) => {
            let fails_again = job_outcome(run(&own_again))?.is_err();
            return Ok(only_first_failed(error, second, fails_again));
        }
    };

    let Some(difference) = lines(&first).difference(&lines(&second)) else {
        return Ok(Repetition::Agrees(first));
    };
    // The folder is blamed only if each folder gives its own output again, because chance could
    // repeat a small output once. A small set has so few orders that it could even do so twice.
    let repeats = |conditions: &Conditions, output: &T| -> Result<bool> {
        let outcome = job_outcome(run(conditions))?;
        Ok(outcome.is_ok_and(|again| lines(&again).is_same_as(&lines(output))))
    };
    let is_only_in_lists = difference.is_reordered_lists(&lines(&first));
    if !is_only_in_lists && repeats(&own_again, &first)? && repeats(&at_home, &second)? {
        return Ok(Repetition::Unshipped {
            output: second,
            evidence: difference.evidence("with the shipped files", "among yours"),
            failure: None,
            is_explained: false,
        });
    }
    Ok(Repetition::Random(RandomOutput {
        first,
        second,
        difference,
        is_only_in_lists,
    }))
}

/// The tasks failed with only the shipped files, and gave `output` among the user's.
fn only_first_failed<T>(error: Error, output: T, fails_again: bool) -> Repetition<T> {
    if fails_again {
        Repetition::Unshipped {
            output,
            evidence: brief(&error),
            failure: Some(error),
            is_explained: false,
        }
    } else {
        Repetition::Fails(error.detail("a second attempt on the same input succeeded"))
    }
}
