//! What a task's code was seen to do, beside emitting records.

use crate::base::id::TaskId;

/// Of each kind, no more than this many notices are kept.
const MAX_NOTICES_OF_A_KIND: usize = 64;

/// One thing that the JVM has seen a studied task do. `Study.notice` sends it.
#[derive(Clone, Debug)]
pub struct Notice {
    /// A fixed word, such as `left-open`.
    pub kind: String,
    /// What it was done to, such as a file.
    pub subject: String,
    /// The user's innermost call, as `Join$Reduce.reduce (Join.java:41)`. It may be empty.
    pub place: String,
    pub task: TaskId,
}

impl Notice {
    /// Adds it to a list, unless that has it already from some task of the same phase.
    pub fn add_to(self, notices: &mut Vec<Notice>) {
        let mut of_its_kind = 0;
        for known in notices.iter().filter(|known| known.kind == self.kind) {
            of_its_kind += 1;
            if known.subject == self.subject
                && known.place == self.place
                && known.task.phase == self.task.phase
            {
                return;
            }
        }
        if of_its_kind < MAX_NOTICES_OF_A_KIND {
            notices.push(self);
        }
    }
}
