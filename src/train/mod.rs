//! `sentval train`: makes a checker from text.

mod annotators;
mod destination;
mod summary;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use sentval_check::Advice;
use sentval_check::train::{Options, Sources, train};
use sentval_project::{Configs, Overrides};
use sentval_store::Store;
use sentval_text::Input;

use crate::Status;
use crate::checking::probability;
use crate::model::{open_model, refuse_overwriting};
use crate::output::Figures;
use crate::progress::Progress;
use destination::Destination;

/// The options that `--base` has no use for.
const FOR_NEW_MODELS: [&str; 21] = [
    "treebank",
    "annotators",
    "chunk_nouns",
    "advice",
    "ablation",
    "entities",
    "keep_examples",
    "language",
    "marked",
    "judged",
    "rare_words",
    "us_words",
    "gb_words",
    "misspellings",
    "pronunciations",
    "wordnet",
    "encoder",
    "passes",
    "thorough",
    "false_alarms",
    "checkpoints",
];

#[derive(Args)]
#[command(after_help = "Examples:
  sentval train hindi/*.txt --output hindi.sentval
  sentval train docs/ --base english --output house.sentval")]
pub struct Arguments {
    /// Clean text: plain, documents, JSON Lines, or folders of documents; `-` or none reads standard input
    corpus: Vec<PathBuf>,
    /// The model file to write, or an existing folder to get one file for each part
    #[arg(long, value_name = "MODEL")]
    output: PathBuf,
    /// Adapt this model to the corpus's terms and phrases; `english` is the built-in one
    #[arg(long, value_name = "MODEL", conflicts_with_all = FOR_NEW_MODELS)]
    base: Option<PathBuf>,
    /// Take the text from this field of JSON Lines or CSV [default: text]
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// How to print the closing evaluation
    #[arg(long, value_enum, default_value = "table")]
    format: Figures,
    /// Trees in brackets or dependencies, which give the model a tagger and a parser
    #[arg(long, value_name = "FILE", num_args = 1.., group = "parser")]
    treebank: Vec<PathBuf>,
    /// Words with labels such as B-PER and O, which give the model a name finder
    #[arg(long, value_name = "FILE", num_args = 1..)]
    entities: Vec<PathBuf>,
    /// Store some of the corpus's sentences in the model, for `score --explain` to show
    #[arg(long, requires = "parser")]
    keep_examples: bool,
    /// Take the tagger, the name finder, the parser and the categories from this model; `english` is the built-in one
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["treebank", "entities"], group = "parser")]
    annotators: Option<PathBuf>,
    /// In the chunked-off n-grams, also replace the words that have these tags by their tag [default: NN,NNS,NOUN]
    #[arg(long, value_name = "TAG,…", value_delimiter = ',', num_args = 0..=1, require_equals = true, default_missing_values = ["NN", "NNS", "NOUN"], requires = "parser")]
    chunk_nouns: Vec<String>,
    /// Let the judge also hear these: tags, chunks, chunked, category, relation, parse
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    advice: Vec<Advice>,
    /// Measure on these labelled errors what each kind of advice adds to each judge, and what it costs
    #[arg(long, value_name = "SET", num_args = 1..)]
    ablation: Vec<PathBuf>,
    /// More text, whose words are counted but whose sentences are not taken as right
    #[arg(long, value_name = "FILE", num_args = 1..)]
    unedited: Vec<PathBuf>,
    /// The language file: inflections, confusions and messages
    #[arg(long, value_name = "FILE")]
    language: Option<PathBuf>,
    /// Corrected sentences: marked as [wrong→right], JSON Lines or M2
    #[arg(long, value_name = "FILE", num_args = 1..)]
    marked: Vec<PathBuf>,
    /// More corrected sentences, which only the judges learn from
    #[arg(long, value_name = "FILE", num_args = 1..)]
    judged: Vec<PathBuf>,
    /// Lists of words, one on each line
    #[arg(long, value_name = "FILE", num_args = 1..)]
    words: Vec<PathBuf>,
    /// Lists of words so rare that they may be misspellings
    #[arg(long, value_name = "FILE", num_args = 1..)]
    rare_words: Vec<PathBuf>,
    /// Lists of US spellings
    #[arg(long, value_name = "FILE", num_args = 1..)]
    us_words: Vec<PathBuf>,
    /// Lists of British spellings
    #[arg(long, value_name = "FILE", num_args = 1..)]
    gb_words: Vec<PathBuf>,
    /// Lists with a misspelling, a tab and its fix on each line
    #[arg(long, value_name = "FILE", num_args = 1..)]
    misspellings: Vec<PathBuf>,
    /// A pronouncing dictionary in the CMU format
    #[arg(long, value_name = "FILE")]
    pronunciations: Option<PathBuf>,
    /// A folder with WordNet's index files, for parts of speech
    #[arg(long, value_name = "DIR")]
    wordnet: Option<PathBuf>,
    /// An encoder that training/train.py made from the same corpus and marked texts
    #[arg(long, value_name = "FILE")]
    encoder: Option<PathBuf>,
    /// Learn from all of a large corpus: many times as slow, and finds more errors
    #[arg(long)]
    thorough: bool,
    /// How many times the corpus's length the network sees, with new errors each time [default: by its size]
    #[arg(long, value_name = "N")]
    passes: Option<f32>,
    /// The share of the corpus that is held out, from 0.05 to 0.5; never much over 1.2 million words
    #[arg(long, value_name = "SHARE", default_value_t = Options::default().held_out)]
    held_out: f64,
    /// The share of held-out clean sentences that the default threshold may flag
    #[arg(long, value_name = "P", default_value_t = Options::default().false_alarms, value_parser = probability)]
    false_alarms: f32,
    /// Keep each slow stage's result in this folder, and take from it those that are already there
    #[arg(long, value_name = "DIR")]
    checkpoints: Option<PathBuf>,
}

impl Arguments {
    /// The files that are read besides the text and the models.
    fn other_inputs(&self) -> Vec<PathBuf> {
        let sentences = [&self.marked, &self.judged, &self.treebank, &self.entities, &self.ablation];
        let lists = [&self.words, &self.rare_words, &self.us_words, &self.gb_words, &self.misspellings];
        sentences
            .into_iter()
            .chain(lists)
            .flatten()
            .chain(&self.language)
            .chain(&self.pronunciations)
            .cloned()
            .collect()
    }
}

pub fn run(arguments: Arguments) -> anyhow::Result<Status> {
    ensure!(
        arguments.passes.is_none_or(|passes| (0.001..=1000.0).contains(&passes)),
        "--passes must be from 0.001 to 1000"
    );
    ensure!((0.05..=0.5).contains(&arguments.held_out), "--held-out must be from 0.05 to 0.5");
    ensure!(
        arguments.base.is_none() || !arguments.output.is_dir(),
        "--base writes one file, so --output cannot be a folder"
    );
    let [corpus, unedited] = [documents(&arguments.corpus)?, documents(&arguments.unedited)?];
    refuse_overwriting(&[&corpus[..], &unedited, &arguments.other_inputs()].concat(), &arguments.output)?;
    let inputs = |paths: &[PathBuf]| paths.iter().map(Input::new).collect();
    let mut sources = Sources {
        corpus: Input::all(&corpus),
        field: arguments.field,
        base: arguments.base.as_deref().map(open_model).transpose()?,
        unedited: inputs(&unedited),
        marked: inputs(&arguments.marked),
        judged: inputs(&arguments.judged),
        language: arguments.language.map(Input::new),
        words: inputs(&arguments.words),
        rare_words: inputs(&arguments.rare_words),
        us_words: inputs(&arguments.us_words),
        gb_words: inputs(&arguments.gb_words),
        misspellings: inputs(&arguments.misspellings),
        pronunciations: arguments.pronunciations.map(Input::new),
        wordnet: arguments.wordnet,
        encoder: arguments.encoder.map(Store::open).transpose()?,
        ablation: inputs(&arguments.ablation),
        ..Sources::default()
    };
    // Whatever cannot be written should fail before the long work, not after it.
    let destination = Destination::open(&arguments.output, sources.encoder.is_some())?;
    if let Some(folder) = &arguments.checkpoints {
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    let options = Options {
        passes: arguments.passes,
        is_thorough: arguments.thorough,
        held_out: arguments.held_out,
        false_alarms: arguments.false_alarms,
        keeps_examples: arguments.keep_examples,
        noun_tags: arguments.chunk_nouns,
        advice: Advice::ALL.into_iter().filter(|advice| arguments.advice.contains(advice)).collect(),
        checkpoints: arguments.checkpoints,
    };
    let progress = Progress::start();
    [sources.taggers, sources.parser] = annotators::train(&arguments.treebank, &arguments.entities, &progress)?;
    if let Some(path) = &arguments.annotators {
        sources.take_annotators(&open_model(path)?)?;
        ensure!(sources.taggers.is_some() || sources.parser.is_some(), "{} has no tagger or parser", path.display());
    }
    progress.stage("training");
    let trained = train(&sources, &options, &|message| progress.log(message))?;
    destination.write(&trained.parts)?;
    progress.log(&format!("wrote {}", arguments.output.display()));
    drop(progress);
    summary::print(&trained, arguments.format)?;
    Ok(Status::Fine)
}

/// The files among `paths`, and the documents that `check` would find in the folders.
fn documents(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let (configs, mut files) = (Configs::new(Overrides::default(), None), Vec::new());
    for path in paths {
        if path.as_os_str() != "-" {
            std::fs::metadata(path).with_context(|| path.display().to_string())?;
        }
        let found = if path.is_dir() {
            configs.documents_in(path, rayon::current_num_threads())
        } else {
            vec![Ok(path.clone())]
        };
        ensure!(!found.is_empty(), "{} holds no documents; name other files one by one", path.display());
        files.extend(found.into_iter().collect::<Result<Vec<_>, _>>()?);
    }
    Ok(files)
}
