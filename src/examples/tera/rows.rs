//! The benchmark's files: rows of a 10-byte key and a 90-byte value, with nothing between them.

use crate::{Arguments, Input, Output, Result, Text};

pub const KEY_BYTES: usize = 10;
pub const ROW_BYTES: usize = 100;

pub fn read_rows(input: String) -> Input<Text, Text> {
    Input::fixed_rows([input], KEY_BYTES, ROW_BYTES - KEY_BYTES)
}

pub fn write_rows(output: String, arguments: &Arguments) -> Result<Output<Text, Text>> {
    let rows = Output::<Text, Text>::custom(output, |key, value, out| {
        out.extend_from_slice(key);
        out.extend_from_slice(value);
    });
    // This setting is on by default in Hadoop. Here it is off, so `--no-sync` works as for any job.
    let always_sync = arguments
        .config
        .flag("mapreduce.terasort.final.sync", false)?;
    Ok(rows.durable(always_sync))
}
