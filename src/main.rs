//! The `sentval` command.

fn main() -> std::process::ExitCode {
    sentval::run(std::env::args_os()).into()
}
