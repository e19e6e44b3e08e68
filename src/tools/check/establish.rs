//! Runs the job as it stands, which gives the baseline or the reason why there is none.

use super::baseline::Baseline;
use super::compare::Lines;
use super::diagnose;
use super::evidence::brief;
use super::java::unshipped_class;
use super::lab::{Conditions, Lab};
use super::node::NodeStudy;
use super::records::all_records;
use super::twice::{RandomOutput, Repetition, run_twice};
use super::unshipped::unshipped_file;
use crate::base::error::Result;
use crate::base::failure::Role;
use crate::base::finding::Finding;
use crate::base::rule::Rule;
use crate::hadoop::record::Batch;

/// Runs the job, and adds what is wrong with it to `findings`. Returns `None` if a finding makes
/// experiments pointless.
pub fn establish(lab: &mut Lab, findings: &mut Vec<Finding>) -> Result<Option<Baseline>> {
    let mut own = lab.conditions();
    // Unlike an experiment's warnings, these are about the job as it stands.
    own.context.reporter = lab.run.context.reporter.clone();
    NodeStudy::withhold_variables(&mut own);
    let mut study = NodeStudy::begin(lab)?;
    let run = BaselineRun {
        lab,
        own,
        study: study.as_mut(),
        findings,
    };
    let baseline = run.run()?;
    if let Some(study) = study {
        findings.extend(study.findings);
    }
    Ok(baseline)
}

/// A baseline in the making. Each step returns `None` if the check cannot go on after it.
struct BaselineRun<'a, 'lab> {
    lab: &'a mut Lab<'lab>,
    /// The conditions under which the job's warnings, counters and memory are noted.
    own: Conditions,
    study: Option<&'a mut NodeStudy>,
    findings: &'a mut Vec<Finding>,
}

impl BaselineRun<'_, '_> {
    fn run(mut self) -> Result<Option<Baseline>> {
        let Some(maps) = self.map()? else {
            return Ok(None);
        };
        if self.lab.reducers() == 0 {
            return Ok(Some(Baseline {
                output: Lines::of(&maps),
                maps,
                combined: None,
                observed: self.own.observed.into_inner(),
            }));
        }
        let mut combined = None;
        if self.lab.spec.combiner.is_some() {
            combined = self.combine(&maps)?;
            if combined.is_none() {
                return Ok(None);
            }
        }
        self.reduce(maps, combined)
    }

    fn map(&mut self) -> Result<Option<Vec<Batch>>> {
        let lab = &*self.lab;
        let map = |conditions: &Conditions| lab.map(conditions, &lab.sample.inputs);
        let study = self.study.as_deref_mut();
        match run_twice(lab, &self.own, study, Role::Mapper, map, |maps| {
            Lines::of(maps)
        })? {
            Repetition::Fails(error) => {
                self.findings.push(diagnose::failed_map(lab, &error)?);
                Ok(None)
            }
            Repetition::Random(random) => {
                let is_harmless = ends_the_same(lab, &random);
                Ok(self.accept_random(Role::Mapper, random, is_harmless))
            }
            repetition => Ok(self.accept(Role::Mapper, repetition)),
        }
    }

    fn combine(&mut self, maps: &[Batch]) -> Result<Option<Vec<Batch>>> {
        let combine = |conditions: &Conditions| self.lab.combine_each(conditions, maps);
        let study = self.study.as_deref_mut();
        let repetition = run_twice(
            self.lab,
            &self.own,
            study,
            Role::Combiner,
            combine,
            |output| Lines::of(output),
        )?;
        if let Repetition::Fails(error) = &repetition {
            self.findings
                .push(diagnose::failed_combiner(self.lab, error)?);
            return Ok(None);
        }
        Ok(self.accept(Role::Combiner, repetition))
    }

    /// Reduces the maps' own output, because a cluster is free to skip the combiner. The combined
    /// output is tried only if that fails.
    fn reduce(
        mut self,
        maps: Vec<Batch>,
        combined: Option<Vec<Batch>>,
    ) -> Result<Option<Baseline>> {
        let mut repetition = self.reduce_twice(&maps)?;
        let mut needed = None;
        if let Repetition::Fails(error) = &repetition
            && let Some(combined) = combined
        {
            let evidence = brief(error);
            repetition = self.reduce_twice(&combined)?;
            if !matches!(repetition, Repetition::Fails(_)) {
                let summary = "the reducer fails when the combiner has not run";
                let finding = Finding::new(Rule::CombinerChangesAnswer, summary);
                self.findings.push(finding.with(evidence));
            }
            needed = Some(combined);
        }
        if let Repetition::Fails(error) = &repetition {
            let records = all_records(needed.as_ref().unwrap_or(&maps));
            let finding = diagnose::failed_reduce(self.lab, &records, error)?;
            self.findings.push(finding);
            return Ok(None);
        }
        let Some(output) = self.accept(Role::Reducer, repetition) else {
            return Ok(None);
        };
        Ok(Some(Baseline {
            maps,
            combined: needed,
            output,
            observed: self.own.observed.into_inner(),
        }))
    }

    fn reduce_twice(&mut self, input: &[Batch]) -> Result<Repetition<Lines>> {
        let reduce = |conditions: &Conditions| self.lab.finish(conditions, &all_records(input));
        let study = self.study.as_deref_mut();
        run_twice(
            self.lab,
            &self.own,
            study,
            Role::Reducer,
            reduce,
            Lines::clone,
        )
    }

    /// Notes what two runs have shown, and returns their output if the check can build on it.
    fn accept<T>(&mut self, role: Role, repetition: Repetition<T>) -> Option<T> {
        match repetition {
            Repetition::Agrees(output) => Some(output),
            Repetition::Unshipped {
                output,
                evidence,
                failure,
                is_explained,
            } => {
                if !is_explained {
                    let of_class = failure.and_then(|error| unshipped_class(self.lab, &error));
                    let finding =
                        of_class.unwrap_or_else(|| unshipped_file(self.lab, role, evidence));
                    self.findings.push(finding);
                }
                // All later tasks run among the user's files, so that other faults can be found.
                self.lab.folder = self.lab.run.context.dirs.work.clone();
                // A study goes on to look for what the next tasks need.
                if self.study.is_none() {
                    self.own.context.dirs.work = self.lab.folder.clone();
                }
                Some(output)
            }
            Repetition::Random(random) => {
                let is_harmless = random.is_only_in_lists;
                self.accept_random(role, random, is_harmless)
            }
            Repetition::Fails(error) => {
                self.findings.push(Finding::of_failure(&error));
                None
            }
        }
    }

    fn accept_random<T>(
        &mut self,
        role: Role,
        random: RandomOutput<T>,
        is_harmless: bool,
    ) -> Option<T> {
        let finding = diagnose::random_output(self.lab, role, &random.difference, is_harmless);
        self.findings.push(finding);
        if is_harmless {
            Some(random.first)
        } else {
            None
        }
    }
}

/// Whether two different map outputs lead to the same result, as they do under random salting.
fn ends_the_same(lab: &Lab, maps: &RandomOutput<Vec<Batch>>) -> bool {
    let finish = |maps: &[Batch]| lab.finish(&lab.conditions(), &all_records(maps));
    if lab.reducers() > 0
        && let Ok(first) = finish(&maps.first)
        && let Ok(second) = finish(&maps.second)
    {
        return first.real_difference(&second).is_none();
    }
    maps.is_only_in_lists
}
