//! `sentval tag eval`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use sentval_corpus::{Cell, Evaluation, Matches, Scheme, Sentence, SupertagScores, column};
use sentval_text::Input;
use serde_json::{Value, json};

use crate::corpus::{ReadArguments, matches_record, read_all};
use crate::output::Figures;

/// Score predicted labels against the right ones
#[derive(clap::Args)]
#[command(after_help = "Example:
  sentval tag run --model tagger.sentval test.conllu | sentval tag eval test.conllu - --confusion")]
pub struct Arguments {
    /// The file with the right labels
    gold: PathBuf,
    /// The same tokens with predicted labels; - is standard input
    predicted: PathBuf,
    /// The column of GOLD to score [default: the last; in CoNLL-U, xpos, or upos if only that differs]
    #[arg(long)]
    column: Option<String>,
    /// The column of PREDICTED [default: the last if it has more columns than GOLD, else the same]
    #[arg(long, value_name = "COLUMN")]
    predicted_column: Option<String>,
    /// Also show how often each label was taken for each other
    #[arg(long)]
    confusion: bool,
    /// How to print the figures, which are percentages
    #[arg(long, value_enum, default_value = "table")]
    format: Figures,
    #[command(flatten)]
    read: ReadArguments,
}

struct File {
    input: Input,
    sentences: Vec<Sentence>,
}

impl File {
    fn labels(&self, column: Option<&str>) -> Result<Vec<&[Cell]>, sentval_corpus::Error> {
        let labels = self.sentences.iter().map(|sentence| match sentence.labels(column) {
            Ok(column) => Ok(&column.values[..]),
            Err(problem) => Err(problem.at(self.input.name(), sentence.line)),
        });
        labels.collect()
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let (gold, predicted) = (Input::new(&arguments.gold), Input::new(&arguments.predicted));
    let gold = File { sentences: read_words(&mut arguments.read.open(&gold, None)?)?, input: gold };
    let predicted =
        File { sentences: read_words(&mut arguments.read.unnamed().open(&predicted, None)?)?, input: predicted };
    let is_supertagged = gold.sentences.first().is_some_and(Sentence::is_grouped)
        && arguments.column.as_ref().is_none_or(|name| name == column::SUPERTAG)
        && arguments.predicted_column.is_none();
    let supertags = is_supertagged.then(|| SupertagScores::new(&gold.sentences, &predicted.sentences)).transpose();
    let supertags =
        supertags.with_context(|| format!("cannot compare {} with {}", gold.input.name(), predicted.input.name()))?;
    let mut out = io::stdout().lock();
    let alignment = check_alignment(&gold, &predicted);
    // Words that were grouped otherwise have no labels to pair.
    if let Some(scores) =
        supertags.filter(|_| alignment.is_err() || gold.sentences[0].is_conllu() || predicted.sentences[0].is_conllu())
    {
        return Ok(match arguments.format {
            Figures::Json => writeln!(out, "{}", with_supertags(json!({"accuracy": scores.both.f1()}), &scores)),
            Figures::Table => write_supertags(&mut out, &scores),
        }?);
    }
    alignment?;
    let (column, predicted_column) = columns(&arguments, &gold, &predicted)?;
    let (right, guessed) = (gold.labels(Some(&column))?, predicted.labels(predicted_column.as_deref())?);
    let mut evaluation = Evaluation::default();
    right.iter().zip(guessed).for_each(|(right, guessed)| evaluation.add(right, guessed));
    let has_spans = Scheme::detect(right).is_some();
    if arguments.format == Figures::Json {
        let record = record(&evaluation, &column, has_spans, arguments.confusion);
        return Ok(writeln!(out, "{}", supertags.iter().fold(record, with_supertags))?);
    }
    supertags.iter().try_for_each(|scores| write_supertags(&mut out, scores))?;
    write_table(&mut out, &evaluation, &column, has_spans)?;
    if arguments.confusion {
        write_confusion(&mut out, &evaluation)?;
    }
    Ok(())
}

fn read_words(reader: &mut sentval_corpus::Reader) -> Result<Vec<Sentence>, sentval_corpus::Error> {
    Ok(read_all(reader)?.into_iter().filter(|sentence| !sentence.is_empty()).collect())
}

fn check_alignment(gold: &File, predicted: &File) -> anyhow::Result<()> {
    let (gold_name, name) = (gold.input.name(), predicted.input.name());
    for (right, guessed) in gold.sentences.iter().zip(&predicted.sentences) {
        let (line, place) = (guessed.line, || format!("the sentence at {gold_name}:{}", right.line));
        ensure!(
            right.len() == guessed.len(),
            "{name}:{line}: this sentence has {} tokens, but {} has {}",
            guessed.len(),
            place(),
            right.len()
        );
        // Some formats cannot hold a space in a word.
        let differ =
            |(right, word): &(&Cell, &Cell)| right != word && right.replace(' ', "_") != **word && !right.is_empty();
        if let Some((right, word)) = right.words().iter().zip(guessed.words()).find(differ) {
            bail!("{name}:{line}: this sentence has `{word}` where {} has `{right}`", place());
        }
    }
    let (expected, found) = (gold.sentences.len(), predicted.sentences.len());
    ensure!(expected == found, "{name} has {found} sentences, but {gold_name} has {expected}");
    ensure!(expected > 0, "{gold_name} has no words");
    Ok(())
}

/// The columns to compare; `None` is the default one.
fn columns(arguments: &Arguments, gold: &File, predicted: &File) -> anyhow::Result<(String, Option<String>)> {
    let (right, guessed) = (&gold.sentences[0], &predicted.sentences[0]);
    let differs = |name| gold.labels(Some(name)).ok() != predicted.labels(Some(name)).ok();
    let are_conllu = right.is_conllu() && guessed.is_conllu();
    let changed = [column::XPOS, column::UPOS].into_iter().find(|name| are_conllu && differs(name));
    let column = right.labels(arguments.column.as_deref().or(changed));
    let column = column.map_err(|problem| problem.at(gold.input.name(), right.line))?.name.clone();
    let has_added = !guessed.is_conllu() && guessed.columns().len() > right.columns().len();
    let same = (!has_added && guessed.columns().iter().any(|other| other.name == column)).then(|| column.clone());
    Ok((column, arguments.predicted_column.clone().or(same)))
}

fn record(evaluation: &Evaluation, column: &str, has_spans: bool, has_confusion: bool) -> Value {
    let each = |all: BTreeMap<&str, Matches>| {
        all.into_iter().map(|(name, one)| (name, matches_record(one))).collect::<Value>()
    };
    let mut record = if has_spans { matches_record(evaluation.spans()) } else { json!({}) };
    record["column"] = column.into();
    (record["sentences"], record["tokens"]) = (evaluation.sentences().into(), evaluation.tokens().into());
    record["accuracy"] = evaluation.accuracy().into();
    record["sentence_accuracy"] = evaluation.sentence_accuracy().into();
    record["labels"] = each(evaluation.by_label());
    if has_spans {
        record["spans"] = each(evaluation.by_kind());
    }
    if has_confusion {
        record["confusion"] = json!(evaluation.confusion());
    }
    record
}

fn with_supertags(mut record: Value, scores: &SupertagScores) -> Value {
    (record["tag_accuracy"], record["chunk_accuracy"]) = (scores.tags.f1().into(), scores.chunks.f1().into());
    record["groups"] = matches_record(scores.groups);
    record
}

fn write_supertags(out: &mut impl Write, scores: &SupertagScores) -> io::Result<()> {
    let [tags, chunks, groups] = [scores.tags, scores.chunks, scores.groups].map(|matches| matches.f1());
    writeln!(out, "tag accuracy {tags:.2}, chunk accuracy {chunks:.2}, word groups {groups:.2}")
}

fn write_table(out: &mut impl Write, evaluation: &Evaluation, column: &str, has_spans: bool) -> io::Result<()> {
    writeln!(out, "column {column}: {} tokens in {} sentences", evaluation.tokens(), evaluation.sentences())?;
    writeln!(out, "accuracy {:.2}, whole sentences {:.2}\n", evaluation.accuracy(), evaluation.sentence_accuracy())?;
    let (heading, rows) = if has_spans { ("span", evaluation.by_kind()) } else { ("label", evaluation.by_label()) };
    writeln!(out, "{heading:<16}{:>10}{:>10}{:>10}{:>10}{:>10}", "precision", "recall", "F1", "gold", "predicted")?;
    for (name, matches) in has_spans.then(|| ("all", evaluation.spans())).into_iter().chain(rows) {
        let (precision, recall, f1) = (matches.precision(), matches.recall(), matches.f1());
        writeln!(
            out,
            "{name:<16}{precision:>10.2}{recall:>10.2}{f1:>10.2}{:>10}{:>10}",
            matches.gold, matches.predicted
        )?;
    }
    Ok(())
}

/// A row for each gold label and a column for each predicted one.
fn write_confusion(out: &mut impl Write, evaluation: &Evaluation) -> io::Result<()> {
    let labels = evaluation.by_label();
    let width = |label: &str| 1 + label.chars().count().max(labels[label].predicted.to_string().len());
    write!(out, "\n{:<16}", "gold \\ predicted")?;
    labels.keys().try_for_each(|label| write!(out, "{label:>0$}", width(label)))?;
    for (gold, row) in evaluation.confusion() {
        write!(out, "\n{gold:<16}")?;
        let count = |label: &str| row.get(label).map_or(".".into(), usize::to_string);
        labels.keys().try_for_each(|label| write!(out, "{:>1$}", count(label), width(label)))?;
    }
    writeln!(out)
}
