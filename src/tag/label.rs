//! `sentval tag run`.

use std::path::PathBuf;

use anyhow::ensure;
use sentval_corpus::{Cell, Cut, Format, Problem, Reader, Sentence, Writer, column};
use sentval_tag::{Grouper, Labels, Pipeline, Tagger};
use sentval_text::Input;
use serde_json::{Value, json};

use super::{BUILT_IN, Decode, open_model};
use crate::corpus::{ReadArguments, print_each};
use crate::progress::Progress;

/// JSON leaves out labels that are less likely than this.
const SMALLEST_MARGINAL: f32 = 0.0005;

/// Label raw text, CoNLL-U, columns or FASTA
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo \"Mary flew to Paris.\" | sentval tag run
  sentval tag run --model tagger.sentval test.conllu > predicted.conllu
  echo \"Time flies.\" | sentval tag run --column xpos --n-best 3")]
pub struct Arguments {
    /// The files to label [default: standard input]
    files: Vec<PathBuf>,
    /// A model from `tag train`, or the built-in one
    #[arg(long, default_value = BUILT_IN)]
    model: PathBuf,
    /// Fill only these of the model's columns; english has xpos, upos, chunk and name
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    column: Vec<String>,
    /// What to write [default: CoNLL-U and FASTA for themselves, word//tag//chunk for a model of that, else columns]
    #[arg(long, value_parser = ["columns", "conllu", "tagged", "chunked", "inline", "fasta", "json"])]
    format: Option<String>,
    /// Add each label's probability; in JSON, that of every likely label
    #[arg(long)]
    marginals: bool,
    /// Write JSON with the N likeliest labellings
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    n_best: Option<u16>,
    /// Which labelling counts as the best
    #[arg(long, value_enum, default_value = "path")]
    decode: Decode,
    /// Raw text has a sentence on each line and spaces between its tokens
    #[arg(long)]
    tokenized: bool,
    #[command(flatten)]
    read: ReadArguments,
}

struct Job<'a> {
    arguments: &'a Arguments,
    pipeline: &'a Pipeline,
    grouper: Option<&'a Grouper>,
    /// `None` writes JSON.
    writer: Option<Writer>,
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let store = open_model(&arguments.model)?;
    let (mut pipeline, grouper) = (Pipeline::load(&store)?, Grouper::load(&store)?);
    pipeline.narrow(&arguments.column)?;
    let format = arguments.format.as_deref();
    ensure!(arguments.n_best.is_none() || matches!(format, None | Some("json")), "--n-best needs --format json");
    let holds_one_column = matches!(format, Some("tagged" | "chunked" | "inline" | "fasta"));
    ensure!(!(arguments.marginals && holds_one_column), "--marginals needs --format columns, conllu or json");
    let cut = if arguments.tokenized { Cut::Words } else { pipeline.cut() };
    let progress = Progress::start();
    for input in Input::all(&arguments.files) {
        let mut reader = arguments.read.open(&input, Some(cut))?;
        let writer = arguments.writer(&reader, &pipeline);
        let job = Job { arguments: &arguments, pipeline: &pipeline, grouper: grouper.as_ref(), writer };
        print_each(&mut reader, &progress, |sentence| job.label(&mut job.grouped(sentence)))?;
    }
    Ok(())
}

impl Arguments {
    fn wants(&self, column: &str) -> bool {
        self.column.is_empty() || self.column.iter().any(|name| name.eq_ignore_ascii_case(column))
    }

    /// How to write what `reader` reads; `None` is JSON.
    fn writer(&self, reader: &Reader, pipeline: &Pipeline) -> Option<Writer> {
        let is_supertagger = matches!(pipeline.taggers(), [only] if only.column() == column::SUPERTAG);
        let format = match (&self.format, reader.format()) {
            _ if self.n_best.is_some() => return None,
            (Some(name), _) => name.parse().ok()?,
            (None, Format::Conllu) => Format::Conllu,
            (None, Format::Fasta) if !self.marginals => Format::Fasta,
            (None, Format::Text | Format::Anncorra | Format::Chunked) if is_supertagger && !self.marginals => {
                Format::Chunked
            }
            (None, _) => Format::Columns,
        };
        // Of several columns, `word/TAG` shows the first, which has tags, and marks show the last, which has spans.
        let mut wanted = pipeline.taggers().iter().map(Tagger::column).filter(|column| self.wants(column));
        let column = if format == Format::Tagged { wanted.next() } else { wanted.next_back() };
        Some(Writer { format, column: column.map(String::from), ..reader.writer() })
    }
}

impl Job<'_> {
    fn grouped(&self, sentence: Sentence) -> Sentence {
        match self.grouper {
            Some(grouper) if sentence.source.is_some() => grouper.group(sentence),
            _ => sentence,
        }
    }

    fn label(&self, sentence: &mut Sentence) -> Result<String, Problem> {
        let known = self.grouper.and_then(|grouper| grouper.transliterated(sentence.words()));
        let (given, mut record) = (sentence.columns().len(), Value::Null);
        let mut confidences = Vec::new();
        for tagger in self.pipeline.taggers() {
            let mut inputs = tagger.inputs_of(sentence)?;
            inputs[0] = known.as_deref().unwrap_or(inputs[0]);
            let (labels, own) = self.ask(tagger, &inputs, &mut record);
            confidences.push(own);
            sentence.push(tagger.column(), labels);
        }
        let Some(writer) = &self.writer else {
            (record["text"], record["tokens"]) = (sentence.text().into(), json!(sentence.words()));
            return Ok(format!("{record}\n"));
        };
        // A column file keeps its own labels beside the new ones.
        let add = if writer.format == Format::Columns { Sentence::push } else { Sentence::set };
        for (column, confidences) in sentence.split_off(given).into_iter().zip(confidences) {
            if self.arguments.wants(&column.name) {
                add(sentence, &column.name, column.values);
                if self.arguments.marginals {
                    let values = confidences.iter().map(|confidence| format!("{confidence:.3}").into()).collect();
                    add(sentence, &format!("{}_probability", column.name), values);
                }
            }
        }
        let mut text = String::with_capacity(8 * sentence.len() * sentence.columns().len());
        writer.write(sentence, &mut text)?;
        Ok(text)
    }

    /// A tagger's labels and, if asked for, their probabilities. For JSON it also fills `record`.
    fn ask<'t>(&self, tagger: &'t Tagger, inputs: &[&[Cell]], record: &mut Value) -> (Labels<'t>, Vec<f32>) {
        let (Arguments { marginals, decode, n_best, .. }, column) = (self.arguments, tagger.column());
        let is_recorded = self.writer.is_none() && self.arguments.wants(column);
        let (labels, confidences) = if *marginals || *decode == Decode::Marginals {
            let all = tagger.marginals(inputs, (*decode).into());
            if is_recorded && *marginals {
                let likely = |position| all.at(position).filter(|(_, probability)| *probability >= SMALLEST_MARGINAL);
                let rounded = |(label, probability)| (label, (f64::from(probability) * 1e4).round() / 1e4);
                record["marginals"][column] =
                    (0..all.best.len()).map(|at| likely(at).map(rounded).collect::<Value>()).collect();
            }
            (all.best, all.confidences)
        } else {
            (tagger.tag(inputs), Vec::new())
        };
        if is_recorded {
            record["labels"][column] = json!(labels);
        }
        if let Some(count) = n_best.filter(|_| is_recorded) {
            let best = tagger.n_best(inputs, count.into()).into_iter();
            record["n_best"][column] =
                best.map(|one| json!({"labels": one.labels, "probability": one.log_probability.exp()})).collect();
        }
        (labels, confidences)
    }
}
