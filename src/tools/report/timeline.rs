//! Lays out when each task of a job ran.

use crate::base::error::Error;
use crate::base::units::{duration, grouped};
use crate::engine::history::{JobRecord, TaskReport};

const MAX_ROWS: usize = 64;
/// Even the shortest task is this many percent wide, so that it can be seen.
const MIN_WIDTH: f64 = 0.05;

/// One task's box. `left` and `width` are percentages of the job's time.
pub struct TaskSpan {
    pub class: &'static str,
    pub title: String,
    pub row: usize,
    pub left: f64,
    pub width: f64,
}

/// The boxes of all the tasks that ran.
pub struct Timeline {
    pub spans: Vec<TaskSpan>,
    pub rows: usize,
    pub duration: String,
}

impl Timeline {
    /// Puts each task on the first row that is free when it starts.
    pub fn of(record: &JobRecord) -> Self {
        let all = &record.statistics.tasks;
        let end = all.iter().map(|task| task.end).max().unwrap_or(0).max(1);
        let percent = |microseconds: u64| 100.0 * microseconds as f64 / end as f64;
        let failed = record.error.as_ref().and_then(Error::task);
        let mut tasks: Vec<_> = all.iter().filter(|task| task.attempts > 0).collect();
        tasks.sort_by_key(|task| task.start);

        // For each row, this holds the time at which its last task ends.
        let mut free_at = Vec::new();
        let mut spans = Vec::new();
        for task in tasks {
            let free_row = free_at.iter().position(|free| *free <= task.start);
            let row = free_row.unwrap_or(free_at.len() % MAX_ROWS);
            if row == free_at.len() {
                free_at.push(task.end);
            } else {
                free_at[row] = task.end;
            }
            let class = if failed == Some(&task.id.to_string()) {
                "failed"
            } else {
                task.id.phase.name()
            };
            spans.push(TaskSpan {
                class,
                title: title(task),
                row,
                left: percent(task.start),
                width: percent(task.end - task.start).max(MIN_WIDTH),
            });
        }
        Self {
            spans,
            rows: free_at.len(),
            duration: show_microseconds(end),
        }
    }
}

fn title(task: &TaskReport) -> String {
    format!(
        "{}: {}, {} records in, {} out",
        task.id,
        show_microseconds(task.end - task.start),
        grouped(task.tally.records_in),
        grouped(task.tally.records_out)
    )
}

pub fn show_microseconds(microseconds: u64) -> String {
    duration(microseconds as f64 / 1e6)
}
