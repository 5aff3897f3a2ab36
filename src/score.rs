//! `sentval score`: every signal for each line.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use sentval_check::score::{Explanation, Score, Scorer, Signal};
use sentval_text::{Input, Sentence};

use crate::Status;
use crate::checking::CheckingArguments;
use crate::progress::Progress;
use crate::spreadsheet::as_text;

/// About how much text is scored at a time, if that much has arrived.
const BLOCK_BYTES: usize = 64 << 10;

#[derive(Args)]
#[command(after_help = "Example:\n  echo \"Mary flew to Paris.\" | sentval score --explain")]
pub struct Arguments {
    /// A sentence on each line; `-` or none reads standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// How to write the scores
    #[arg(long, value_enum, default_value = "table")]
    format: OutputFormat,
    /// Run only these: ngram, chunked, category, relation, parse, encoder. Without the encoder, the probability is that of --fast
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    signals: Vec<Signal>,
    /// Add the surprising words, the chunked-off sentence, the categories, the pairs, the parse and its neighbours
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    checking: CheckingArguments,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum OutputFormat {
    #[value(aliases = ["human", "text"])]
    Table,
    Json,
    Csv,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let (format, settings) = (arguments.format, arguments.checking.settings());
    anyhow::ensure!(!arguments.explain || format != OutputFormat::Csv, "--explain needs --format table or json");
    let scorer = arguments.checking.scorer(&arguments.signals)?;
    let (mut lines, mut out) = (Input::new(&arguments.file).lines()?, BufWriter::new(io::stdout().lock()));
    let (progress, signals) = (Progress::start(), Vec::from_iter(scorer.signals()));
    match format {
        OutputFormat::Table => table_header(&mut out, &signals)?,
        OutputFormat::Csv => csv_row(&mut out, csv_header(&signals))?,
        OutputFormat::Json => {}
    }
    let score = if arguments.explain { Scorer::explain } else { Scorer::score };
    let (mut sentences, mut bytes) = (Vec::new(), 0);
    loop {
        // The lines before a fault are still scored.
        let next = lines.next_line().map(|line| line.map(Sentence::new));
        let has_more = matches!(next, Ok(Some(_)));
        let fault = next.map(|sentence| sentences.extend(sentence.inspect(|own| bytes += own.text.len() + 1)));
        if has_more && bytes < BLOCK_BYTES && lines.has_line_ready() {
            continue;
        }
        let scores = score(&scorer, &sentences, &settings);
        progress.suspend(|| -> anyhow::Result<()> {
            for (Sentence { text, .. }, score) in sentences.drain(..).zip(&scores) {
                match format {
                    OutputFormat::Table => table_row(&mut out, &text, score)?,
                    OutputFormat::Csv => csv_row(&mut out, csv_cells(&text, score))?,
                    OutputFormat::Json => writeln!(out, "{}", serde_json::to_string(&score.record(&text))?)?,
                }
            }
            Ok(out.flush()?)
        })?;
        fault?;
        if !has_more {
            return Ok(Status::Fine);
        }
        bytes = 0;
        progress.stage(format!("{} lines", lines.number()));
    }
}

fn csv_header(signals: &[Signal]) -> Vec<String> {
    let of_signals = signals.iter().flat_map(|signal| [signal.to_string(), format!("{signal}_percentile")]);
    ["text", "valid", "probability"].map(String::from).into_iter().chain(of_signals).collect()
}

fn csv_cells(text: &str, Score { verdict, signals, .. }: &Score) -> Vec<String> {
    let of_signals =
        signals.values().flat_map(|measure| [measure.value, measure.percentile].map(|own| own.to_string()));
    let first = [as_text(text).into(), verdict.findings.is_empty().to_string(), verdict.probability.to_string()];
    first.into_iter().chain(of_signals).collect()
}

fn csv_row(out: &mut impl Write, cells: Vec<String>) -> anyhow::Result<()> {
    let mut row = csv::Writer::from_writer(Vec::new());
    row.write_record(cells)?;
    Ok(out.write_all(&row.into_inner()?)?)
}

fn table_header(out: &mut impl Write, signals: &[Signal]) -> io::Result<()> {
    let names: String = signals.iter().map(|signal| format!("{signal:>13}")).collect();
    writeln!(out, "valid  probability{names}  text")
}

/// A signal is shown as its value and its percentile.
fn table_row(out: &mut impl Write, text: &str, score: &Score) -> io::Result<()> {
    let valid = if score.verdict.findings.is_empty() { "yes" } else { "no" };
    let cells: String =
        score.signals.values().map(|own| format!(" {:7.1} {:3.0}%", own.value, own.percentile)).collect();
    let mut lines = vec![format!("{valid:5}  {:11.3}{cells}  {text}", score.verdict.probability)];
    lines.extend(score.explanation.iter().flat_map(explanation).map(|(label, said)| format!("  {label:12}{said}")));
    // The text may hold a terminal's control codes.
    lines.iter().try_for_each(|line| writeln!(out, "{}", line.replace(char::is_control, " ").trim_end()))
}

fn explanation(explanation: &Explanation) -> Vec<(&'static str, String)> {
    const NEIGHBOURS: usize = 5;
    fn list(items: impl Iterator<Item = String>) -> String {
        Some(items.collect::<Vec<_>>().join("; ")).filter(|list| !list.is_empty()).unwrap_or("none".into())
    }
    let mut lines = Vec::new();
    if let Some(words) = &explanation.surprising {
        lines.push(("surprising", list(words.iter().map(|own| format!("{} {:.1}", own.word, own.log10)))));
    }
    lines.extend(explanation.chunked.iter().map(|text| ("chunked", text.clone())));
    if let Some(categories) = &explanation.categories {
        lines.push(("categories", list(categories.iter().map(|(name, share)| format!("{name} {share:.2}")))));
    }
    if let Some(pairs) = &explanation.pairs {
        let pairs = pairs.iter().map(|pair| {
            let kind = pair.kind.as_ref().map_or_else(String::new, |kind| format!(" ({kind})"));
            format!("{}{kind}, {} of {} {:+.1}", pair.noun, pair.relation.name(), pair.verb, pair.plausibility)
        });
        lines.push(("pairs", list(pairs)));
    }
    if let Some(parse) = explanation.parse.as_ref().filter(|parse| !parse.tree.is_empty()) {
        lines.push(("parse", parse.tree.clone()));
        lines.push(("", format!("{:.1}, where {:.1} was expected", parse.actual, parse.expected)));
        lines.extend(parse.weakest.iter().map(|phrase| ("weakest", format!("{} {:.1}", phrase.text, phrase.gap))));
        for (rank, neighbour) in parse.neighbours.iter().take(NEIGHBOURS).enumerate() {
            let text = neighbour.text.as_deref().unwrap_or("(the model keeps no examples)");
            lines.push((if rank == 0 { "neighbours" } else { "" }, format!("{:.1} {text}", neighbour.log10)));
        }
    }
    lines
}
