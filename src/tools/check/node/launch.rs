//! Finds the fewest entries of the launch folder and variables of the shell that the tasks need.

use std::ffi::OsString;

use super::trial::Trial;
use super::variables;
use crate::base::error::Result;
use crate::hadoop::cache::TaskFolder;
use crate::tools::check::unshipped::unshipped_names;

/// The search stops at so many needs, since a task may read a whole folder.
const MAX_NEEDS: usize = 12;

/// Something that a node lacks, and that an experiment can lend to a task.
#[derive(Clone, PartialEq)]
pub enum Loan {
    /// A file or folder of the launch folder.
    Entry(String),
    Variable(String),
}

/// A loan that the tasks cannot do without.
pub struct Need {
    pub loan: Loan,
    pub evidence: Vec<String>,
}

/// Lends things to tasks that run as on a node.
struct Lender<'a> {
    trial: &'a Trial<'a>,
    isolated: &'a TaskFolder,
}

/// Returns nothing if no loan makes the tasks work as they do among the user's files.
pub fn needs(trial: &Trial, isolated: &TaskFolder) -> Result<Vec<Need>> {
    let lender = Lender { trial, isolated };
    let mut suspects = Vec::new();
    suspects.extend(unshipped_names(trial.lab).into_iter().map(Loan::Entry));
    suspects.extend(variables::of_shell_alone().into_iter().map(Loan::Variable));
    if lender.harm(&suspects)?.is_some() {
        return Ok(Vec::new());
    }

    // The tasks always work with the needs so far and the suspects that are left.
    let mut needs = Vec::new();
    let mut lent = Vec::new();
    while needs.len() < MAX_NEEDS
        && !suspects.is_empty()
        && let Some(evidence) = lender.harm(&lent)?
    {
        let need = lender.last_need(&lent, &mut suspects, evidence)?;
        lent.push(need.loan.clone());
        needs.push(need);
    }
    needs.reverse();
    Ok(needs)
}

impl Lender<'_> {
    /// Halves its way to the shortest start of `suspects` with which the tasks work. The last one
    /// of that start is needed, and only those before it stay suspects. `evidence` is the harm
    /// when no suspect is lent.
    fn last_need(
        &self,
        lent: &[Loan],
        suspects: &mut Vec<Loan>,
        mut evidence: Vec<String>,
    ) -> Result<Need> {
        let mut too_few = 0;
        let mut enough = suspects.len();
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            match self.harm(&[lent, &suspects[..middle]].concat())? {
                Some(harm) => {
                    too_few = middle;
                    evidence = harm;
                }
                None => enough = middle,
            }
        }
        let loan = suspects[too_few].clone();
        suspects.truncate(too_few);
        Ok(Need { loan, evidence })
    }

    fn harm(&self, loans: &[Loan]) -> Result<Option<Vec<String>>> {
        let mut entries: Vec<OsString> = Vec::new();
        let mut withheld = variables::of_shell_alone();
        for loan in loans {
            match loan {
                Loan::Entry(name) => entries.push(name.into()),
                Loan::Variable(name) => withheld.retain(|other| other != name),
            }
        }
        let widened = self.isolated.widened(self.trial.launch(), &entries)?;
        let mut conditions = self.trial.lab.conditions();
        conditions.context.dirs.work = widened.folder.clone();
        conditions.context.child_changes.withheld = withheld;
        self.trial.harm(&conditions)
    }
}
