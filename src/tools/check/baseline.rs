//! Runs the job as it stands, twice: as on a cluster, and among the user's files.
//!
//! Those two runs find crashes, unshipped files and random output, none of which may be blamed on an experiment.

use bstr::ByteSlice;

use super::compare::{Difference, Lines};
use super::lab::{Conditions, Lab, Observed, job_outcome, records};
use super::room::Held;
use crate::base::error::{Cause, Error, Result};
use crate::base::failure::How;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::id::Phase;
use crate::base::rule::Rule;
use crate::base::text::show;
use crate::hadoop::record::Batch;
use crate::tools::rerun::bisect_map;

pub struct Baseline {
    /// Each map's output.
    pub maps: Vec<Batch>,
    /// What the reducers get: `maps`, unless they can only read the combiner's output.
    combined: Option<Vec<Batch>>,
    pub output: Lines,
    pub observed: Observed,
}

/// One phase's result in the two runs, if it is fit to build on.
enum Verdict<T> {
    Sound(T),
    /// It works only among the user's files.
    Unshipped(T, Vec<String>),
    Random {
        difference: Difference,
        only_in_lists: bool,
        results: [T; 2],
    },
    Fails(Error),
}

/// A failure's message and the very end of its stderr.
pub fn brief(error: &Error) -> Vec<String> {
    let tail = error.stderr_tail();
    let mut lines = vec![error.message().to_owned()];
    for line in &tail[tail.len().saturating_sub(3)..] {
        lines.push(format!("| {line}"));
    }
    lines
}

/// Names the entries of the launch folder that the evidence, or else a shipped script, speaks of.
fn unshipped(lab: &Lab, title: &str, evidence: Vec<String>) -> Finding {
    let invocation = lab.step.invocation();
    let entries = std::fs::read_dir(&invocation.namespace.working_folder)
        .into_iter()
        .flatten()
        .flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    let mut names: Vec<_> = names
        .filter(|name| invocation.shipped.iter().all(|item| item.name != *name))
        .collect();
    names.sort();
    let named_in = |text: &[u8]| {
        let is_named = |name: &&String| {
            let module = name.strip_suffix(".py").unwrap_or(name);
            let as_path = ["'", "\"", " ", "`", "./"].iter().any(|before| {
                text.contains_str(format!(
                    "{before}{name}{}",
                    if name.contains('.') { "" } else { "/" }
                ))
            });
            as_path
                || [
                    format!("'{module}'"),
                    format!("import {module}\n"),
                    format!("from {module} "),
                ]
                .iter()
                .any(|form| text.contains_str(form))
        };
        names.iter().filter(is_named).map(show).collect::<Vec<_>>()
    };
    let mut suspects = named_in(evidence.join("\n").as_bytes());
    if suspects.is_empty() {
        suspects = named_in(
            &lab.step
                .task_files(None)
                .scripts()
                .into_iter()
                .flat_map(|script| script.text)
                .collect::<Vec<_>>(),
        );
    }
    let what = if suspects.is_empty() {
        "a file of the launch folder".to_owned()
    } else {
        suspects.join(" and ")
    };
    let finding = Finding::new(
        Rule::UnshippedFile,
        format!("{title} needs {what}, which the job does not ship"),
    )
    .with(evidence);
    if suspects.is_empty() {
        finding
    } else {
        Finding {
            fix: format!(
                "add {} to -files",
                crate::base::shell_quote::posix_word(&suspects.join(","))
            ),
            ..finding
        }
    }
}

impl Baseline {
    pub fn records(&self) -> Vec<super::lab::Record<'_>> {
        records(self.combined.as_ref().unwrap_or(&self.maps))
    }

    pub fn needs_combiner(&self) -> bool {
        self.combined.is_some()
    }

    /// The final output for other map output, treated as the baseline's was.
    pub fn finish(&self, lab: &Lab, maps: &[Batch]) -> Result<Lines> {
        match &self.combined {
            _ if lab.reducers() == 0 => Ok(Lines::of(maps)),
            Some(_) => lab.finish(
                &lab.conditions(),
                &records(&combine_each(lab, &lab.conditions(), maps)?),
            ),
            None => lab.finish(&lab.conditions(), &records(maps)),
        }
    }

    /// `None` if a finding makes further experiments pointless.
    pub fn establish(lab: &mut Lab, findings: &mut Vec<Finding>) -> Result<Option<Self>> {
        let mut own = lab.conditions();
        own.context.reporter = lab.run.context.reporter.clone();
        let title = lab.title(Role::Mapper);
        let maps = match twice(
            lab,
            &own,
            |conditions| lab.map(conditions, &lab.sample.inputs),
            |maps| Lines::of(maps),
        )? {
            Verdict::Fails(error) => {
                findings.push(failed_map(lab, &error)?);
                return Ok(None);
            }
            Verdict::Random {
                difference,
                only_in_lists,
                results: [first, second],
            } => {
                // Output that differs on the way, as under random salting, may still end the same.
                let ends = [&first, &second].map(|maps| {
                    (lab.reducers() > 0)
                        .then(|| lab.finish(&lab.conditions(), &records(maps)).ok())
                        .flatten()
                });
                let is_harmless = match &ends {
                    [Some(a), Some(b)] => a
                        .difference(b)
                        .is_none_or(|result| result.is_reordered_lists(a)),
                    _ => only_in_lists,
                };
                findings.push(random(&title, &difference, is_harmless));
                is_harmless.then_some(first)
            }
            verdict => sound(verdict, lab, &mut own, &title, findings),
        };
        let Some(maps) = maps else { return Ok(None) };
        if lab.reducers() == 0 {
            return Ok(Some(Self {
                output: Lines::of(&maps),
                maps,
                combined: None,
                observed: own.observed.into_inner(),
            }));
        }

        let mut combined = None;
        if lab.spec.combiner.is_some() {
            let title = lab.title(Role::Combiner);
            let verdict = twice(
                lab,
                &own,
                |conditions| combine_each(lab, conditions, &maps),
                |combined| Lines::of(combined),
            )?;
            combined = sound(verdict, lab, &mut own, &title, findings);
            if combined.is_none() {
                return Ok(None);
            }
        }
        let reduce = |input: &[Batch]| {
            twice(
                lab,
                &own,
                |conditions| lab.finish(conditions, &records(input)),
                Lines::clone,
            )
        };
        let mut verdict = reduce(&maps)?;
        let needed = combined.take_if(|_| matches!(verdict, Verdict::Fails(_)));
        if let (Verdict::Fails(error), Some(combined)) = (&verdict, &needed) {
            let without = Finding::new(
                Rule::CombinerChangesAnswer,
                "the reducer fails when the combiner has not run",
            )
            .with(brief(error));
            verdict = reduce(combined)?;
            findings.extend((!matches!(verdict, Verdict::Fails(_))).then_some(without));
        }
        if let Verdict::Fails(error) = &verdict {
            findings.push(super::reducer::failed(
                lab,
                &records(needed.as_ref().unwrap_or(&maps)),
                error,
            )?);
            return Ok(None);
        }
        let title = lab.title(Role::Reducer);
        let output = sound(verdict, lab, &mut own, &title, findings);
        Ok(output.map(|output| Self {
            maps,
            combined: needed,
            output,
            observed: own.observed.into_inner(),
        }))
    }
}

pub fn combine_each(lab: &Lab, conditions: &Conditions, maps: &[Batch]) -> Result<Vec<Batch>> {
    crate::base::parallel::map(lab.run.resources.threads, maps, |map| {
        lab.combine(conditions, &map.iter().collect::<Vec<_>>())
    })
}

/// Chance is harmless if it leaves the result alone, or only reorders lists, as printing a set does.
fn random(title: &str, difference: &Difference, is_harmless: bool) -> Finding {
    let note = if is_harmless {
        "; the result is the same, but for the order of any lists"
    } else {
        ""
    };
    Finding::new(
        Rule::Nondeterministic,
        format!("{title} gives other output when it is run again on the same input{note}"),
    )
    .with(difference.evidence("first run", "second run"))
    .fault_if(!is_harmless)
}

/// Turns a verdict into findings, and returns the result if the check can go on with it.
fn sound<T>(
    verdict: Verdict<T>,
    lab: &mut Lab,
    own: &mut Conditions,
    title: &str,
    findings: &mut Vec<Finding>,
) -> Option<T> {
    match verdict {
        Verdict::Sound(result) => return Some(result),
        Verdict::Unshipped(result, evidence) => {
            findings.push(unshipped(lab, title, evidence));
            lab.folder = lab.run.context.dirs.work.clone();
            own.context.dirs.work = lab.folder.clone();
            return Some(result);
        }
        Verdict::Random {
            difference,
            only_in_lists,
            results: [first, _],
        } => {
            findings.push(random(title, &difference, only_in_lists));
            return only_in_lists.then_some(first);
        }
        Verdict::Fails(error) => findings.push(Finding::of_failure(&error)),
    }
    None
}

fn twice<T: Send>(
    lab: &Lab,
    own: &Conditions,
    run: impl Fn(&Conditions) -> Result<T> + Sync,
    lines: impl Fn(&T) -> Lines,
) -> Result<Verdict<T>> {
    let (again, mut at_home) = (
        Conditions {
            attempt: 1,
            ..lab.conditions()
        },
        Conditions {
            attempt: 1,
            ..lab.conditions()
        },
    );
    at_home.context.dirs.work = lab.run.context.dirs.work.clone();
    let mut both =
        crate::base::parallel::map(lab.run.resources.threads, [own, &at_home], |conditions| {
            job_outcome(run(conditions))
        })?;
    let (Some(second), Some(first)) = (both.pop(), both.pop()) else {
        return Err(Error::interrupted());
    };
    Ok(match (first, second) {
        (Err(_), Err(error)) | (Ok(_), Err(error)) => Verdict::Fails(error),
        (Err(error), Ok(second)) => match job_outcome(run(&again))? {
            Err(_) => Verdict::Unshipped(second, brief(&error)),
            Ok(_) => Verdict::Fails(error.detail("a second attempt on the same input succeeded")),
        },
        (Ok(first), Ok(second)) => match lines(&first).difference(&lines(&second)) {
            None => Verdict::Sound(first),
            Some(difference) => {
                // Chance could repeat a small output once, so it takes a repeat in each folder to blame the folder.
                let repeats =
                    |conditions, result| {
                        Ok::<_, Error>(job_outcome(run(conditions))?.is_ok_and(|repeat| {
                            lines(&repeat).difference(&lines(result)).is_none()
                        }))
                    };
                // A small set has so few orders that even those repeats happen.
                let only_in_lists = difference.is_reordered_lists(&lines(&first));
                if !only_in_lists && repeats(&again, &first)? && repeats(&at_home, &second)? {
                    Verdict::Unshipped(
                        second,
                        difference
                            .evidence("with the shipped files", "among yours")
                            .into(),
                    )
                } else {
                    Verdict::Random {
                        difference,
                        only_in_lists,
                        results: [first, second],
                    }
                }
            }
        },
    })
}

/// Adds the record on which the mapper fails.
fn failed_map(lab: &Lab, error: &Error) -> Result<Finding> {
    let id = error
        .task_id()
        .filter(|id| id.phase == Phase::Map && error.cause() == Cause::TaskFailed);
    let input = id.and_then(|id| {
        lab.sample
            .inputs
            .iter()
            .find(|input| input.number == id.number)
    });
    let Some(input) = input.filter(|_| error.how() != Some(&How::TimedOut)) else {
        return Ok(Finding::of_failure(error));
    };
    let mut conditions = lab.conditions();
    conditions.context.dirs.work = lab.run.context.dirs.work.clone();
    let (split, reader) = (&lab.run.splits[input.number], &lab.run.reader);
    let culprit = bisect_map(split, reader, input.records.end, error, |window| {
        lab.map_window(&conditions, input, window, &Held::default())
            .map(drop)
    })?;
    let evidence = [culprit.verdict]
        .into_iter()
        .chain(culprit.records)
        .chain(brief(&culprit.failure).into_iter().skip(1));
    Ok(Finding {
        evidence: evidence.collect(),
        ..Finding::of_failure(error)
    })
}
