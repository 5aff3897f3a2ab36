//! `sentval grammar`: hand-written grammars.

mod check;
mod draw;
mod excerpt;
mod generate;
mod human;
mod json;
mod parse;
mod source;
mod train;

use std::io::Write;

use crate::Status;

#[derive(clap::Subcommand)]
pub enum Command {
    Parse(parse::Arguments),
    Generate(generate::Arguments),
    Train(train::Arguments),
    Draw(draw::Arguments),
    Check(check::Arguments),
}

pub fn run(command: Command) -> anyhow::Result<Status> {
    let status = match command {
        Command::Parse(arguments) => parse::run(&arguments),
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Train(arguments) => train::run(&arguments),
        Command::Draw(arguments) => draw::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
    };
    status.or_else(|error| match error.downcast_ref() {
        Some(sentval_parse::grammar::Error::Grammar(diagnostic)) => {
            write!(anstream::stderr(), "{}", excerpt::diagnostic("error", diagnostic))?;
            Ok(Status::Failed)
        }
        _ => Err(error),
    })
}

/// `1 parse`, `2 parses`.
fn counted(count: impl ToString, noun: &str) -> String {
    match count.to_string() {
        one if one == "1" => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// A probability to six digits, from its logarithm, since it may be far too small for a float.
fn probability_text(log10: f64) -> String {
    let rounded = |log10: f64| format!("{:.5e}", 10f64.powf(log10)).parse::<f64>().unwrap_or(0.0);
    if log10 == f64::NEG_INFINITY || log10 >= -4.0 {
        return rounded(log10).to_string();
    }
    // The margin keeps 9.9999999e-6 from being written 10e-6.
    let exponent = (log10 + 3e-7).floor();
    format!("{}e{exponent}", rounded(log10 - exponent).max(1.0))
}
