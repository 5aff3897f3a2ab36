//! `sentval tag train`.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use sentval_corpus::Sentence;
use sentval_store::Writer;
use sentval_tag::{CrfOptions, Error, Grouper, Pipeline, Subkinds, Tagger, Templates, Training, WordClasses};
use sentval_text::Input;

use super::{folds, open_model};
use crate::corpus::{ReadArguments, read_all, report_folds};
use crate::model::refuse_overwriting;
use crate::output::Figures;
use crate::progress::Progress;

/// Train a tagger on labelled sequences
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sentval tag train train.conllu --column upos --output tagger.sentval
  sentval tag train names.conll --classes english --output names.sentval
  sentval tag train mail/*.txt --fields speaker,location --output mail.sentval
  sentval tag train hindi.anncorra --method hmm --folds 5")]
pub struct Arguments {
    /// Annotated files with the same columns [default: standard input]
    files: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, value_name = "MODEL", required_unless_present = "folds")]
    output: Option<PathBuf>,
    /// Measure by training K times, each without one part of the data
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(2..))]
    folds: Option<u16>,
    /// How to print the figures of --folds
    #[arg(long, value_enum, default_value = "table", requires = "folds")]
    format: Figures,
    /// The sort of model
    #[arg(long, value_enum, default_value = "crf")]
    method: Method,
    /// The column to learn, by name or number [default: the last; in CoNLL-U, xpos]
    #[arg(long)]
    column: Option<String>,
    /// Also keep the taggers of this model, which run first and lend their word classes
    #[arg(long, value_name = "MODEL")]
    after: Option<PathBuf>,
    /// Head words that give spans a finer kind, in lines such as `PLACE FACILITY: airport bridge`
    #[arg(long, value_name = "FILE")]
    subkinds: Option<PathBuf>,
    #[command(flatten)]
    crf: CrfArguments,
    #[command(flatten)]
    read: ReadArguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// A conditional random field: more accurate, and reads every column
    Crf,
    /// A trigram hidden Markov model: trains at once, and reads only the words
    Hmm,
}

#[derive(clap::Args)]
#[command(next_help_heading = "CRF")]
struct CrfArguments {
    /// Feature templates, in place of the default ones
    #[arg(long, value_name = "FILE")]
    templates: Option<PathBuf>,
    /// Word classes from `tag classes`, from another tagger, or `english`
    #[arg(long, value_name = "MODEL")]
    classes: Option<PathBuf>,
    /// The penalty that makes the model smaller
    #[arg(long, default_value_t = CrfOptions::default().l1, value_parser = number_up_to(1e6))]
    l1: f32,
    /// The penalty that keeps weights small
    #[arg(long, default_value_t = CrfOptions::default().l2, value_parser = number_up_to(1e6))]
    l2: f32,
    /// The share of features left out at each visit of a token
    #[arg(long, default_value_t = CrfOptions::default().dropout, value_parser = number_up_to(0.9))]
    dropout: f32,
    /// By how much the right label learns to win; 0 is plain likelihood
    #[arg(long, default_value_t = CrfOptions::default().margin, value_parser = number_up_to(10.0))]
    margin: f32,
    /// A further margin against missing a span: more recall, less precision [default: 3 if spans are rare, else 0]
    #[arg(long, value_parser = number_up_to(10.0))]
    recall: Option<f32>,
    /// Passes over the data
    #[arg(long, value_name = "N", default_value_t = CrfOptions::default().epochs)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    epochs: u32,
    /// Ignore features that occur less often [default: 2 from 100,000 tokens on, else 1]
    #[arg(long, value_name = "N")]
    min_count: Option<u32>,
    /// Seeds the order of the sentences and the dropout
    #[arg(long, default_value_t = CrfOptions::default().seed)]
    seed: u64,
}

fn number_up_to(most: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| text.parse().ok().filter(|number| (0.0..=most).contains(number)).ok_or(format!("use 0 to {most}"))
}

pub fn run(arguments: Arguments) -> anyhow::Result<()> {
    let store = arguments.after.as_deref().map(open_model).transpose()?;
    let earlier = store.as_ref().map(Pipeline::load).transpose()?;
    let training = training(&arguments, earlier.as_ref())?;
    let output = arguments.output.as_deref();
    output.map(|output| refuse_overwriting(&arguments.files, output)).transpose()?;
    let (writer, progress) = (output.map(Writer::create).transpose()?, Progress::start());
    progress.stage("reading");
    let inputs = Input::all(&arguments.files);
    let sentences = read(&inputs, &arguments)?;
    let placed = |error| match error {
        Error::BlankLabels(_) | Error::WordsAsLabels | Error::TooManyStates(_) => {
            anyhow::anyhow!("{}:{}: {error}", inputs[0].name(), sentences[0].line)
        }
        other => other.into(),
    };
    if let Some(count) = arguments.folds {
        report_folds(&sentences, count.into(), arguments.format, &progress, |train, test| {
            let tagger = Tagger::train(train, &training, |_| {}).map_err(placed)?;
            folds::measure(&tagger, arguments.column.as_deref(), train, test)
        })?;
    }
    let Some((output, mut writer)) = output.zip(writer) else { return Ok(()) };
    progress.stage("training");
    let epochs = training.crf.epochs;
    let tagger = Tagger::train(&sentences, &training, |epoch| {
        progress.stage(format!("epoch {} of {epochs}: loss {:.4}", epoch.number, epoch.loss));
    });
    let tagger = tagger.map_err(placed)?;
    let tokens: usize = sentences.iter().map(Sentence::len).sum();
    let summary = format!("{} labels, from {} sequences of {tokens} tokens", tagger.labels().len(), sentences.len());
    match earlier {
        Some(mut pipeline) => pipeline.push(tagger).and_then(|()| pipeline.save(&mut writer)),
        None => Pipeline::from(tagger).save(&mut writer),
    }?;
    let kept = store.as_ref().map(Grouper::load).transpose()?.flatten();
    Grouper::train(&sentences)?.or(kept).iter().try_for_each(|grouper| grouper.save(&mut writer))?;
    writer.finish()?;
    progress.log(&format!("wrote {}: {summary}", output.display()));
    Ok(())
}

fn training(arguments: &Arguments, earlier: Option<&Pipeline>) -> anyhow::Result<Training> {
    let CrfArguments { ref templates, ref classes, l1, l2, dropout, margin, recall, epochs, min_count, seed } =
        arguments.crf;
    let is_crf = arguments.method == Method::Crf;
    ensure!(is_crf || templates.is_none() && classes.is_none(), "only a CRF takes --templates and --classes");
    let classes = classes.as_deref().map(open_model).transpose()?.as_ref().map(WordClasses::load).transpose()?;
    Ok(Training {
        method: if is_crf { sentval_tag::Method::Crf } else { sentval_tag::Method::Hmm },
        column: arguments.column.clone(),
        templates: parse_file(templates.as_deref(), Templates::parse)?,
        classes: classes.or_else(|| earlier?.classes().cloned()),
        crf: CrfOptions { l1, l2, dropout, margin, recall, epochs, min_count, seed },
        subkinds: parse_file(arguments.subkinds.as_deref(), Subkinds::parse)?.unwrap_or_default(),
    })
}

fn parse_file<T>(path: Option<&Path>, parse: fn(&str, &str) -> Result<T, Error>) -> Result<Option<T>, Error> {
    path.map(Input::new).map(|input| parse(input.name(), &input.text()?)).transpose()
}

fn read(inputs: &[Input], arguments: &Arguments) -> anyhow::Result<Vec<Sentence>> {
    let names = |sentence: &Sentence| sentence.columns().iter().map(|c| &c.name[..]).collect::<Vec<_>>().join(", ");
    let mut all: Vec<Sentence> = Vec::new();
    for input in inputs {
        let sentences = read_all(&mut arguments.read.open(input, None)?)?;
        let expected = names(all.first().unwrap_or(&sentences[0]));
        for sentence in &sentences {
            sentence.labels(arguments.column.as_deref()).map_err(|problem| problem.at(input.name(), sentence.line))?;
        }
        let (file, line, found) = (input.name(), sentences[0].line, names(&sentences[0]));
        ensure!(found == expected, "{file}:{line}: the columns are {found}, but the first file has {expected}");
        all.extend(sentences);
    }
    Ok(all)
}
