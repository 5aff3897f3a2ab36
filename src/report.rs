//! `sentval report`: a page of plots that compare the models.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::Args;
use sentval_check::Settings;
use sentval_check::eval::{Labelled, LabelledReader};
use sentval_check::score::{Score, Scorer, Signal};
use sentval_draw::report::{Entry, Finding, Measure, Model, Parse, Report, Scored};
use sentval_text::{Input, Sentence};

use crate::Status;
use crate::checking::CheckingArguments;
use crate::output::Output;
use crate::progress::Progress;

/// About how much text is scored at a time.
const BLOCK_BYTES: usize = 64 << 10;

#[derive(Args)]
#[command(after_help = "Examples:
  sentval report sentences.txt --output report.html
  sentval report essays.jsonl --signals ngram,chunked,relation --output report.html")]
pub struct Arguments {
    /// A sentence on each line, or JSON Lines with or without the labels that `eval` reads; `-` reads standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The page to write; `-` is standard output
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// Take the text from this field of JSON Lines [default: text]
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// Run only these: ngram, chunked, category, relation, parse, encoder
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    signals: Vec<Signal>,
    /// The page's heading [default: the file's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    #[command(flatten)]
    checking: CheckingArguments,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let input = Input::new(&arguments.file);
    let (scorer, settings) = (arguments.checking.scorer(&arguments.signals)?, arguments.checking.settings());
    let mut reader = LabelledReader::open(&input, arguments.field.as_deref())?;
    let output = Output::create(Some(&arguments.output), [&arguments.file])?;

    let name = input.path().and_then(Path::file_name).map_or("Standard input".into(), |name| name.to_string_lossy());
    let mut report = Report::new(arguments.title.as_deref().unwrap_or(&name), scorer.signals().map(describe).collect());
    let progress = Progress::start();
    while let block @ [_, ..] = &next_block(&mut reader)?[..] {
        entries(&scorer, &settings, block).for_each(|entry| report.add(entry));
        progress.stage(format!("{} sentences", report.sentences()));
    }
    drop(progress);
    ensure!(report.sentences() > 0, "{}: there are no sentences in it", input.name());
    output.write(&report.html())?;
    Ok(Status::Fine)
}

fn next_block(reader: &mut LabelledReader) -> anyhow::Result<Vec<Labelled>> {
    let (mut block, mut bytes) = (Vec::new(), 0);
    while bytes < BLOCK_BYTES
        && let Some(sentence) = reader.next_sentence()?
    {
        bytes += sentence.text.len() + 1;
        block.push(sentence);
    }
    Ok(block)
}

fn entries(scorer: &Scorer, settings: &Settings, block: &[Labelled]) -> impl Iterator<Item = Entry> {
    let texts = block.iter().flat_map(|sentence| [&sentence.text].into_iter().chain(&sentence.correction));
    let sentences: Vec<Sentence> = texts.map(|text| Sentence::new(text.as_str())).collect();
    let mut all = scorer.explain(&sentences, settings).into_iter().zip(sentences).map(scored);
    block.iter().map_while(move |Labelled { line, is_right, correction, .. }| {
        let (original, correction) = (all.next()?, correction.as_ref().and_then(|_| all.next()));
        Some(Entry { line: *line, original, is_right: *is_right, correction })
    })
}

fn scored((Score { verdict, tokens, signals, explanation }, sentence): (Score, Sentence)) -> Scored {
    let measure = |own: sentval_check::score::Measure| Measure {
        value: own.value.into(),
        percentile: own.percentile.into(),
        threshold: own.threshold.into(),
    };
    let gap = explanation.and_then(|explanation| explanation.parse);
    Scored {
        text: sentence.text,
        tokens,
        probability: verdict.probability,
        findings: verdict
            .findings
            .into_iter()
            .map(|found| Finding { span: found.span, message: found.message })
            .collect(),
        measures: signals.into_values().map(measure).collect(),
        parse: gap.map(|gap| Parse { actual: gap.actual.into(), expected: gap.expected.into() }),
    }
}

fn describe(signal: Signal) -> Model {
    const LOG10: &str = "log10 probability";
    let (name, unit, description) = match signal {
        Signal::Ngram => ("N-grams", LOG10, "The words as they stand."),
        Signal::Chunked => ("Chunked-off", LOG10, "The words, with each name replaced by its kind."),
        Signal::Category => ("Categories", LOG10, "The words, under the kind of text that they suggest."),
        Signal::Relation => {
            ("Relations", "log10 of the odds over chance", "How well subjects and objects suit their verbs.")
        }
        Signal::Parse => {
            ("Parse gap", "Actual − expected log10 probability", "The best parse, against those of like sentences.")
        }
        Signal::Encoder => ("Encoder", "Log odds of no error", "The encoder’s reading of the whole sentence."),
    };
    Model { name: name.into(), unit: unit.into(), description: description.into(), is_language_model: unit == LOG10 }
}
