//! The `mr` command.

fn main() -> std::process::ExitCode {
    mr::main(mr::examples())
}
