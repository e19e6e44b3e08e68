//! The sort benchmark: rows of a 10-byte key and a 90-byte value.

mod generate;
mod sort;
mod validate;

pub use generate::generate;
pub use sort::sort;
pub use validate::validate;

use crate::{Arguments, Input, Output, Result, Text};

const KEY: usize = 10;
const ROW: usize = 100;

fn read_rows(input: String) -> Input<Text, Text> {
    Input::fixed_rows([input], KEY, ROW - KEY)
}

/// Hadoop's terasort syncs its parts by default; here that is the user's choice, as for any other job.
fn write_rows(output: String, arguments: &Arguments) -> Result<Output<Text, Text>> {
    let rows = Output::<Text, Text>::custom(output, |key, value, out| {
        out.extend_from_slice(key);
        out.extend_from_slice(value);
    });
    Ok(rows.durable(
        arguments
            .config
            .flag("mapreduce.terasort.final.sync", false)?,
    ))
}
