//! `sentval parse train`.

use std::path::PathBuf;

use anyhow::ensure;
use sentval_corpus::Sentence;
use sentval_parse::treebank::{self, HeadRules, Parser, PcfgOptions, Stemming, Training};
use sentval_store::Writer;
use sentval_tag::WordClasses;
use sentval_text::Input;

use super::folds;
use crate::corpus::{ReadArguments, report_folds};
use crate::model::{open_model, refuse_overwriting};
use crate::output::Figures;
use crate::progress::Progress;

/// Train a parser on a treebank
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sentval parse train train.mrg --method pcfg --classes english --output parser.sentval
  sentval parse train train.conllu --method dependency --output parser.sentval
  sentval parse train small.conllu --method pcfg --folds 5")]
pub struct Arguments {
    /// Files of brackets or of dependencies [default: standard input]
    files: Vec<PathBuf>,
    /// The model file to write
    #[arg(long, value_name = "MODEL", required_unless_present = "folds")]
    output: Option<PathBuf>,
    /// Measure by training K times, each without one part of the treebank
    #[arg(long, value_name = "K", value_parser = clap::value_parser!(u16).range(2..))]
    folds: Option<u16>,
    /// How to print the figures of --folds
    #[arg(long, value_enum, default_value = "table", requires = "folds")]
    format: Figures,
    /// Leave the word classes out of the file, for a part of a model that has them elsewhere
    #[arg(long, hide = true, requires = "classes")]
    shared_classes: bool,
    #[command(flatten)]
    training: TrainingArguments,
    #[command(flatten)]
    read: ReadArguments,
}

/// The options of every command that trains a parser.
#[derive(clap::Args)]
pub struct TrainingArguments {
    /// The sort of parser
    #[arg(long, value_enum, default_value = "pcfg")]
    method: Method,
    /// Word classes from `tag classes`, from another model, or `english`
    #[arg(long, value_name = "MODEL")]
    classes: Option<PathBuf>,
    #[command(flatten)]
    pcfg: PcfgArguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// A probabilistic context-free grammar
    Pcfg,
    /// A head-driven model that searches what a PCFG leaves: a little better, and slower
    Lexicalized,
    /// A fast discriminative parser of dependencies, which may cross
    Dependency,
}

#[derive(clap::Args)]
#[command(next_help_heading = "PCFG and lexicalized")]
struct PcfgArguments {
    /// How many grammars with learned states vote; 0 leaves the symbols whole
    #[arg(long, value_name = "N", default_value_t = PcfgOptions::default().grammars as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=32))]
    grammars: u8,
    /// Annotate each phrase with so many of its ancestors
    #[arg(long, value_name = "N", default_value_t = PcfgOptions::default().parents as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=2))]
    parents: u8,
    /// Let each child of a phrase depend on so many of the siblings before it
    #[arg(long, value_name = "N", default_value_t = PcfgOptions::default().siblings as u8)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=9))]
    siblings: u8,
    /// Stem the words, with Snowball's stemmer for this language, such as hindi
    #[arg(long, value_name = "LANGUAGE")]
    stem: Option<Stemming>,
    /// Rules that find the head of a phrase [default: those for Penn labels]
    #[arg(long, value_name = "FILE")]
    heads: Option<PathBuf>,
}

impl TrainingArguments {
    /// The files that training reads besides the treebank.
    pub fn inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.classes.iter().chain(&self.pcfg.heads)
    }

    pub fn training(&self) -> anyhow::Result<Training> {
        let PcfgArguments { grammars, parents, siblings, stem, ref heads } = self.pcfg;
        let heads = match heads.as_deref().map(Input::new) {
            Some(input) => HeadRules::parse(input.name(), &input.text()?)?,
            None => HeadRules::default(),
        };
        let classes = self.classes.as_deref().map(open_model).transpose()?;
        Ok(Training {
            method: match self.method {
                Method::Pcfg => treebank::Method::Pcfg,
                Method::Lexicalized => treebank::Method::Lexicalized,
                Method::Dependency => treebank::Method::Dependency,
            },
            pcfg: PcfgOptions {
                parents: parents.into(),
                siblings: siblings.into(),
                grammars: grammars.into(),
                stemming: stem,
                heads,
            },
            classes: classes.as_ref().map(WordClasses::load).transpose()?,
        })
    }
}

/// The sentences of a treebank, which must all have phrases or all have dependencies.
pub fn read_treebank(files: &[PathBuf], read: &ReadArguments) -> anyhow::Result<Vec<Sentence>> {
    let (mut sentences, mut expected) = (Vec::new(), None);
    read.for_each(files, |file, sentence| {
        if !sentence.is_empty() {
            let tree = sentence.bracketed().map_err(|problem| problem.at(file, sentence.line))?;
            let found = if tree.marks_heads() { "dependencies" } else { "phrases" };
            let (expected, line) = (*expected.get_or_insert(found), sentence.line);
            ensure!(found == expected, "{file}:{line}: this tree has {found}, but the first has {expected}");
            sentences.push(sentence);
        }
        Ok(())
    })?;
    Ok(sentences)
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let training = arguments.training.training()?;
    let output = arguments.output.as_deref();
    let inputs = Vec::from_iter(arguments.files.iter().chain(arguments.training.inputs()).cloned());
    output.map(|output| refuse_overwriting(&inputs, output)).transpose()?;
    let (writer, progress) = (output.map(Writer::create).transpose()?, Progress::start());
    progress.stage("reading");
    let sentences = read_treebank(&arguments.files, &arguments.read)?;
    let longest = training.method.max_training_words();
    if let count @ 1.. = sentences.iter().filter(|sentence| sentence.len() > longest).count() {
        progress.log(&format!("left out of training, for having more than {longest} words: {count}"));
    }
    if let Some(count) = arguments.folds {
        report_folds(&sentences, count.into(), arguments.format, &progress, |train, test| {
            folds::measure(&Parser::train(train, &training)?, test)
        })?;
    }
    let Some((output, mut writer)) = output.zip(writer) else { return Ok(()) };
    progress.stage("training");
    let parser = Parser::train(&sentences, &training)?;
    if arguments.shared_classes { parser.save_without_classes(&mut writer) } else { parser.save(&mut writer) }?;
    writer.finish()?;
    let tokens: usize = sentences.iter().map(Sentence::len).sum();
    progress.log(&format!("wrote {}: from {} trees of {tokens} tokens", output.display(), sentences.len()));
    Ok(())
}
