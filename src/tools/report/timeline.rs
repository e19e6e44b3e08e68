//! Lays out when each task of a job ran.

use super::progress::{JobProgress, TaskEnding};
use crate::base::units::{duration, grouped};
use crate::engine::history::{JobRecord, TaskReport};

const MAX_ROWS: usize = 64;
/// With more tasks than this, short ones that follow each other share a box.
const MAX_SINGLE_TASKS: usize = 300;
/// Even the shortest task is this many percent wide, so that it can be seen.
const MIN_WIDTH: f64 = 0.2;

/// One box. `left` and `width` are percentages of the job's time.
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
    pub has_shared_boxes: bool,
}

impl Timeline {
    pub fn of(record: &JobRecord, progress: &JobProgress) -> Self {
        let all = &record.statistics.tasks;
        let end = all.iter().map(|task| task.end).max().unwrap_or(0).max(1);
        let percent = |microseconds: u64| 100.0 * microseconds as f64 / end as f64;
        let rows = rows_of(all);
        let tasks_run: usize = rows.iter().map(Vec::len).sum();
        let mut max_shared_time = 0;
        if tasks_run > MAX_SINGLE_TASKS {
            max_shared_time = end * rows.len() as u64 / MAX_SINGLE_TASKS as u64;
        }
        let mut spans = Vec::new();
        for (row, tasks) in rows.iter().enumerate() {
            for shared in boxes_of(tasks, max_shared_time, progress) {
                let start = shared[0].start;
                let end = shared.iter().map(|task| task.end).max().unwrap_or(start);
                let width = percent(end - start).max(MIN_WIDTH);
                spans.push(TaskSpan {
                    class: class_of(shared[0], progress),
                    title: title(&shared, end - start, progress),
                    row,
                    left: percent(start).min(100.0 - width),
                    width,
                });
            }
        }
        // The failed task is drawn last, so that no neighbour covers it.
        spans.sort_by_key(|span| span.class == TaskEnding::Failed.name());
        Self {
            has_shared_boxes: spans.len() < tasks_run,
            spans,
            rows: rows.len(),
            duration: show_microseconds(end),
        }
    }

    pub fn has(&self, class: &str) -> bool {
        self.spans.iter().any(|span| span.class == class)
    }
}

/// Puts each task that ran on the first row that is free when it starts.
fn rows_of(all: &[TaskReport]) -> Vec<Vec<&TaskReport>> {
    let mut tasks: Vec<_> = all.iter().filter(|task| task.attempts > 0).collect();
    tasks.sort_by_key(|task| task.start);
    let mut rows: Vec<Vec<&TaskReport>> = Vec::new();
    for task in tasks {
        let is_free =
            |row: &Vec<&TaskReport>| row.last().is_some_and(|last| last.end <= task.start);
        match rows.iter().position(is_free) {
            Some(row) => rows[row].push(task),
            None if rows.len() < MAX_ROWS => rows.push(vec![task]),
            None => rows[task.id.number % MAX_ROWS].push(task),
        }
    }
    rows
}

/// Groups a row's tasks. Those of one box are alike, and take less than `max_time` together.
fn boxes_of<'a>(
    row: &[&'a TaskReport],
    max_time: u64,
    progress: &JobProgress,
) -> Vec<Vec<&'a TaskReport>> {
    let mut boxes: Vec<Vec<&TaskReport>> = Vec::new();
    for &task in row {
        if let Some(last) = boxes.last_mut()
            && class_of(last[0], progress) == class_of(task, progress)
            && task.end - last[0].start < max_time
        {
            last.push(task);
        } else {
            boxes.push(vec![task]);
        }
    }
    boxes
}

fn class_of(task: &TaskReport, progress: &JobProgress) -> &'static str {
    match progress.ending(task) {
        TaskEnding::Finished => task.id.phase.name(),
        ending => ending.name(),
    }
}

fn title(tasks: &[&TaskReport], microseconds: u64, progress: &JobProgress) -> String {
    let first = tasks[0];
    let time = show_microseconds(microseconds);
    if tasks.len() > 1 {
        let others = grouped(tasks.len() as u64 - 1);
        return format!("{} and {others} more: {time}", first.id);
    }
    match progress.ending(first) {
        TaskEnding::Finished => format!(
            "{}: {time}, {} records in, {} out",
            first.id,
            grouped(first.tally.records_in),
            grouped(first.tally.records_out)
        ),
        ending => format!("{}: {} after {time}", first.id, ending.name()),
    }
}

pub fn show_microseconds(microseconds: u64) -> String {
    if microseconds < 1000 {
        return format!("{microseconds} µs");
    }
    duration(microseconds as f64 / 1e6)
}
