//! The `mr` command.

fn main() -> std::process::ExitCode {
    mr::main([mr::streaming()].into_iter().chain(mr::examples()))
}
