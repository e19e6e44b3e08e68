//! The `mr` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    let mut programs = vec![mr::streaming()];
    programs.extend(mr::examples());
    mr::main!(programs)
}
