//! MapReduce itself. Read the modules in this order, which is the way that a record goes.
//!
//! | Step | Module | What happens to the line `to be or not to be` in a word count |
//! | --- | --- | --- |
//! | 1 | [`split`] | Its file is cut into byte ranges, and each range becomes one map task. |
//! | 2 | [`read`] | It is read as a record: its offset is the key, and its text is the value. |
//! | 3 | [`map`] | The mapper turns it into `(to, 1)`, `(be, 1)`, `(or, 1)` and so on. |
//! | 4 | [`shuffle`] | Each pair goes to the partition of its key, where equal keys are sorted together. |
//! | 5 | [`combine`] | If the job has a combiner, it shrinks one map's `(be, 1), (be, 1)` to `(be, 2)`. |
//! | 6 | [`reduce`] | The reducer gets `be` with the values from all maps, and emits their sum. |
//! | 7 | [`write`] | `(be, 2)` becomes a line in the partition's part file. |
//! | 8 | [`commit`] | The folder of parts appears under its name, whole. |
//!
//! The built-in `wordcount` skips step 5. It has a *fold* instead of a combiner, which adds up the
//! pairs between steps 3 and 4, before they are sorted; see [`shuffle::fold`].
//!
//! Two more modules hold what the steps work with: [`job`] says what a job consists of, and
//! [`task`] is what a mapper or a reducer sees.
//!
//! [`map::run_map`] and [`reduce::run_reduce`] are the only places that run a task, whatever the
//! verb. They start no threads: `engine::schedule` decides which worker runs what.

pub mod split;

pub mod read;

pub mod map;

pub mod shuffle;

pub mod combine;

pub mod reduce;

pub mod write;

pub mod commit;

pub mod job;

pub mod task;
