//! `sentval eval`: measures a checker on labelled errors.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use sentval_check::eval::{Figure, Set};
use sentval_text::Input;
use serde_json::{Map, Value, json};

use crate::Status;
use crate::checking::CheckingArguments;
use crate::output::Figures;

#[derive(Args)]
#[command(after_help = "Example:\n  sentval eval essays.jsonl --by-type")]
pub struct Arguments {
    /// Labelled sentences as JSON Lines; `-` reads standard input
    #[arg(default_value = "-")]
    set: PathBuf,
    /// Score these predictions, from any checker, in place of a model's
    #[arg(long, value_name = "FILE", conflicts_with_all = ["model", "dialect", "min_confidence"])]
    predictions: Option<PathBuf>,
    /// Add recall for each type of error, or accuracy for each paradigm of pairs
    #[arg(long)]
    by_type: bool,
    /// How to write the figures
    #[arg(long, value_enum, default_value = "table")]
    format: Figures,
    #[command(flatten)]
    checking: CheckingArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let set = Set::read(&Input::new(&arguments.set))?;
    let predictions = match &arguments.predictions {
        Some(path) => set.read_predictions(&Input::new(path))?,
        None => set.predict(&arguments.checking.checker()?, &arguments.checking.settings()),
    };
    let figures = set.score(&predictions);
    let by_type = figures.by_type.iter().filter(|_| arguments.by_type);
    let mut out = std::io::stdout().lock();
    match arguments.format {
        Figures::Table => {
            for (name, figure) in &figures.overall {
                writeln!(out, "{name:24} {}", json!(figure))?;
            }
            for (kind, figures) in by_type {
                let cells: String =
                    figures.iter().map(|(name, figure)| format!(" {name} {:6}", json!(figure).to_string())).collect();
                writeln!(out, "{kind:24}{}", cells.trim_end())?;
            }
        }
        Figures::Json => {
            let mut all = object(&figures.overall);
            if arguments.by_type {
                all.insert("by_type".into(), by_type.map(|(kind, figures)| (kind, object(figures))).collect());
            }
            writeln!(out, "{}", Value::from(all))?;
        }
    }
    Ok(Status::Fine)
}

fn object(figures: &[(&str, Figure)]) -> Map<String, Value> {
    figures.iter().map(|&(name, figure)| (name.into(), json!(figure))).collect()
}
