//! `sentval parse select`.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::ArgGroup;
use rayon::prelude::*;
use sentval_corpus::{Sentence, Writer};
use sentval_draw::plot::{Plot, Threshold};
use sentval_parse::select::{Curves, Point, Selection, Simulation};
use sentval_text::Input;
use serde_json::json;

use super::train::{TrainingArguments, read_treebank};
use super::{TextArguments, folds};
use crate::output::Output;
use crate::progress::Progress;

/// Pick the sentences most worth annotating, or simulate what that saves
#[derive(clap::Args)]
#[command(group(ArgGroup::new("picking").args(["count", "tokens", "annotated", "model", "tokenized"]).multiple(true)))]
#[command(group(simulating(ArgGroup::new("simulating").args(["simulate", "steps", "seeds", "plot", "method", "classes"]))))]
#[command(mut_group("PcfgArguments", simulating))]
#[command(after_help = "Examples:
  sentval parse select --model hindi.sentval --tokens 2000 --format conllu unannotated.txt > next.conllu
  sentval parse select pool.conllu --simulate test.conllu --method dependency --plot curves.svg")]
pub struct Arguments {
    /// The pool: raw text or any annotated file; with --simulate, a treebank [default: standard input]
    files: Vec<PathBuf>,
    /// How many sentences to pick
    #[arg(long, short = 'n', value_name = "N", default_value_t = 100)]
    count: usize,
    /// Pick sentences until they have so many tokens
    #[arg(long, value_name = "N", conflicts_with = "count")]
    tokens: Option<usize>,
    /// Never pick a sentence of this file; may be repeated
    #[arg(long, value_name = "FILE")]
    annotated: Vec<PathBuf>,
    /// What to write
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    text: TextArguments,
    /// Compare with random choice, revealing half the pool's trees and scoring on this treebank
    #[arg(long, value_name = "TEST", help_heading = "Simulation")]
    simulate: Option<PathBuf>,
    /// In how many steps to reveal them
    #[arg(long, value_name = "N", default_value_t = 8, help_heading = "Simulation")]
    #[arg(value_parser = clap::value_parser!(u16).range(2..=1000))]
    steps: u16,
    /// How many random starts to try
    #[arg(long, value_name = "N", default_value_t = 3, help_heading = "Simulation")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    seeds: u16,
    /// Draw the learning curves in this SVG file
    #[arg(long, value_name = "FILE", help_heading = "Simulation")]
    plot: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Simulation")]
    training: TrainingArguments,
}

/// Makes a group's options those of a simulation alone.
fn simulating(group: ArgGroup) -> ArgGroup {
    group.multiple(true).requires("simulate").conflicts_with("picking")
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A sentence on each line; with --simulate, a table
    #[value(aliases = ["human", "table"])]
    Text,
    /// The model's parses, ready to be corrected
    Conllu,
    /// The same as trees
    Brackets,
    /// An object for each sentence, with its place and uncertainty; with --simulate, the curves
    Json,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    match &arguments.simulate {
        Some(test) => simulate(arguments, test),
        None => select(arguments),
    }
}

fn select(arguments: &Arguments) -> anyhow::Result<()> {
    let (parser, progress) = (arguments.text.parser()?, Progress::start());
    let read = |input: &Input| -> anyhow::Result<Vec<Sentence>> {
        let sentences = arguments.text.read(input, usize::MAX)?;
        Ok(sentences.into_par_iter().map(|sentence| arguments.text.prepared(&parser, sentence)).collect())
    };
    progress.stage("reading");
    let (inputs, mut pool, mut files, mut annotated) =
        (Input::all(&arguments.files), Vec::new(), Vec::new(), Vec::new());
    for input in &inputs {
        pool.extend(read(input)?);
        files.resize(pool.len(), input.name());
    }
    ensure!(!pool.is_empty(), "there are no sentences to pick from");
    for path in &arguments.annotated {
        annotated.extend(read(&Input::new(path))?);
    }
    progress.stage(format!("parsing {} sentences", pool.len()));
    let selection = Selection::new(&parser, &pool, &annotated);
    drop(progress);
    let (mut out, mut tokens) = (BufWriter::new(io::stdout().lock()), 0);
    for (picked, pick) in selection.enumerate() {
        if arguments.tokens.map_or(picked >= arguments.count, |wanted| tokens >= wanted) {
            break;
        }
        let sentence = &mut pool[pick.index];
        tokens += sentence.len();
        if matches!(arguments.format, Format::Conllu | Format::Brackets) {
            parser.annotate(sentence);
        }
        let written = |format| {
            let mut text = String::new();
            let result = Writer::new(format).write(sentence, &mut text);
            result.map(|()| text).map_err(|problem| problem.at(files[pick.index], sentence.line))
        };
        let text = match arguments.format {
            Format::Text => written(sentval_corpus::Format::Text)?,
            Format::Conllu => written(sentval_corpus::Format::Conllu)?,
            Format::Brackets => written(sentval_corpus::Format::Brackets)?,
            Format::Json => {
                let record = json!({
                    "path": files[pick.index],
                    "line": sentence.line,
                    "text": sentence.text(),
                    "tokens": sentence.words(),
                    "uncertainty": pick.uncertainty,
                });
                format!("{record}\n")
            }
        };
        out.write_all(text.as_bytes())?;
    }
    Ok(out.flush()?)
}

fn simulate(arguments: &Arguments, test: &Path) -> anyhow::Result<()> {
    ensure!(matches!(arguments.format, Format::Text | Format::Json), "--simulate writes only text or json");
    let (training, test) = (arguments.training.training()?, [test.to_owned()]);
    let inputs = arguments.files.iter().chain(&test).chain(arguments.training.inputs());
    let plot_file = arguments.plot.as_deref().map(|path| Output::create(Some(path), inputs)).transpose()?;
    let progress = Progress::start();
    let (pool, test) =
        (read_treebank(&arguments.files, &arguments.text.read)?, read_treebank(&test, &arguments.text.read)?);
    let simulation = Simulation { steps: arguments.steps.into(), seeds: arguments.seeds.into() };
    let least = 2 * simulation.steps;
    ensure!(pool.len() >= least, "the pool has {} trees, but {} steps need {least}", pool.len(), simulation.steps);
    let (mut trained, mut figure) = (0, "");
    progress.stage(format!("trained 0 of {} parsers", simulation.trainings()));
    let curves = simulation.run(&pool, &training, |parser| {
        trained += 1;
        progress.stage(format!("trained {trained} of {} parsers", simulation.trainings()));
        let (name, score) = folds::measure(parser, &test)?.pop().expect("there are figures");
        figure = name;
        anyhow::Ok(score)
    })?;
    drop(progress);
    let text = match arguments.format {
        Format::Json => {
            let (active, random, tokens) = (&curves.active, &curves.random, curves.tokens_to_match());
            format!("{}\n", json!({"figure": figure, "active": active, "random": random, "tokens_to_match": tokens}))
        }
        _ => table(&curves, figure),
    };
    plot_file.map_or(Ok(()), |file| file.write(&plot(&curves, figure)))?;
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn table(curves: &Curves, figure: &str) -> String {
    let cells =
        |Point { tokens, score }: &Point| format!("{tokens:>8.0}  {:>6.2} ± {:<5.2}", score.mean, score.deviation);
    let mut table = format!("{:>8}  {:<14}  {:>8}  random {figure}\n", "tokens", format!("active {figure}"), "tokens");
    for (active, random) in curves.active.iter().zip(&curves.random) {
        table += &format!("{}  {}\n", cells(active), cells(random).trim_end());
    }
    let all = curves.random.last().map_or(0.0, |point| point.tokens);
    table
        + &match curves.tokens_to_match() {
            Some(tokens) => format!(
                "Active learning matches random choice at half the pool with {tokens:.0} tokens, {:.0}% fewer.\n",
                100.0 * (1.0 - tokens / all)
            ),
            None => "Active learning does not match random choice at half the pool.\n".into(),
        }
}

fn plot(curves: &Curves, figure: &str) -> String {
    let mut plot = Plot::new("Learning curves: mean, least and greatest", "Tokens annotated", &figure.to_uppercase());
    for (name, points) in [("active learning", &curves.active), ("random choice", &curves.random)] {
        plot = plot
            .band(name, points.iter().map(|point| [point.tokens, point.score.min, point.score.max]))
            .line(name, points.iter().map(|point| [point.tokens, point.score.mean]));
    }
    let target = curves.random.last().map_or(f64::NAN, |point| point.score.mean);
    plot.threshold("random choice at half the pool", Threshold::Horizontal(target)).svg()
}
