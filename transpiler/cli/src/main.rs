//! The `php2rs` command.

fn main() -> std::process::ExitCode {
    php2rs_cli::main()
}
