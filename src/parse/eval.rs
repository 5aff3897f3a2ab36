//! `sentval parse eval`.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use rayon::prelude::*;
use sentval_corpus::{
    AttachmentScores, BracketParameters, BracketScorer, BracketStatus, Format, Malformed, Sentence, Tree, WrittenTree,
    forests_by_line, written_trees,
};
use sentval_text::Input;

use super::figures;
use crate::corpus::{ReadArguments, read_all};

/// Score parses against the right ones, as evalb and the CoNLL 2018 scorer do
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sentval parse run --model parser.sentval test.mrg | sentval parse eval test.mrg -
  sentval parse eval test.mrg predicted.mrg --parameters COLLINS.prm --format evalb
  sentval parse eval test.conllu predicted.conllu --format json")]
pub struct Arguments {
    /// The file with the right trees
    gold: PathBuf,
    /// The same text with predicted trees; - is standard input
    predicted: PathBuf,
    /// An evalb parameter file [default: Collins's, without the outer bracket, and with the gold punctuation]
    #[arg(long, short, value_name = "FILE", alias = "param")]
    parameters: Option<PathBuf>,
    /// How to print the figures, which are percentages
    #[arg(long, value_enum, default_value = "table")]
    format: Report,
    #[command(flatten)]
    read: ReadArguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Report {
    #[value(aliases = ["human", "text"])]
    Table,
    Json,
    /// evalb's own report, with a row for each sentence
    Evalb,
}

/// A sentence's parse in brackets, which may be several trees or none, and its line.
type Written<'a> = (Cow<'a, str>, usize);

/// Trees of phrases are scored as they are written, which is far quicker than building them.
struct File<'a> {
    name: &'a str,
    text: &'a str,
    /// The trees, if it is a file of brackets.
    written: Option<Vec<WrittenTree<'a>>>,
    /// Nothing, if those are all that is needed.
    sentences: Vec<Sentence>,
}

impl<'a> File<'a> {
    fn read(name: &'a str, text: &'a str, read: &ReadArguments) -> anyhow::Result<Self> {
        let mut reader = read.open(&Input::memory(name, text), None)?;
        let may_be_brackets = reader.format() == Format::Brackets || text.trim_start().starts_with("(()");
        let written = may_be_brackets.then(|| written_trees(text)).flatten().filter(|trees| !trees.is_empty());
        let marks_heads = |tree: &WrittenTree| {
            let forests = forests_by_line(&tree.text.replace('\n', " ")).unwrap_or_default();
            forests.iter().flatten().any(Tree::marks_heads)
        };
        let sentences = match &written {
            // The reader refuses the `(())` of a failed parse.
            Some(trees) if marks_heads(&trees[0]) => read_all(&mut reader).unwrap_or_default(),
            Some(_) => Vec::new(),
            None => read_all(&mut reader)?,
        };
        Ok(Self { name, text, written, sentences })
    }

    fn has_dependencies(&self) -> bool {
        self.sentences.first().is_some_and(|sentence| sentence.heads().is_some())
    }

    fn has_phrases(&self) -> bool {
        self.sentences.first().is_none_or(|sentence| sentence.tree.is_some() && sentence.heads().is_none())
    }

    fn is_conllu(&self) -> bool {
        self.sentences.first().is_some_and(|sentence| sentence.is_conllu() && !sentence.is_grouped())
    }

    fn check_heads(&self) -> Result<(), sentval_corpus::Error> {
        let check = |one: &Sentence| one.tree_heads().map(drop).map_err(|problem| problem.at(self.name, one.line));
        self.sentences.iter().try_for_each(check)
    }

    fn trees(&self) -> Result<Vec<Written<'a>>, sentval_corpus::Error> {
        let of_sentence = |sentence: &Sentence| match sentence.bracketed() {
            Ok(tree) => Ok((tree.to_string().into(), sentence.line)),
            Err(problem) => Err(problem.at(self.name, sentence.line)),
        };
        match &self.written {
            Some(trees) if self.sentences.is_empty() => {
                Ok(trees.iter().map(|tree| (tree.text.into(), tree.line)).collect())
            }
            _ => self.sentences.iter().map(of_sentence).collect(),
        }
    }

    /// The parses of so many sentences. If there are as many lines and no tree takes several, each line is one, as in
    /// evalb; so a blank line is a sentence without a parse.
    fn parses(&self, count: usize) -> Result<Vec<Written<'a>>, sentval_corpus::Error> {
        let trees = self.trees()?;
        let fit_lines = |trees: &Vec<WrittenTree>| trees.iter().all(|tree| !tree.text.contains('\n'));
        if !(self.written.as_ref().is_some_and(fit_lines) && self.text.lines().count() == count) {
            return Ok(trees);
        }
        let mut lines: Vec<Written> = (1..=count).map(|line| ("".into(), line)).collect();
        trees.into_iter().for_each(|(tree, line)| lines[line - 1].0 += tree);
        Ok(lines)
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let parameters =
        arguments.parameters.as_ref().map(|path| BracketParameters::read(&Input::new(path))).transpose()?;
    let (gold, predicted) = (Input::new(&arguments.gold), Input::new(&arguments.predicted));
    ensure!(gold.path().is_some() || predicted.path().is_some(), "only one of the two files can be standard input");
    let (gold_text, predicted_text) = (gold.text()?, predicted.text()?);
    let (gold, predicted) = rayon::join(
        || File::read(gold.name(), &gold_text, &arguments.read),
        || File::read(predicted.name(), &predicted_text, &arguments.read.unnamed()),
    );
    let (gold, predicted) = (gold?, predicted?);
    let (gold_name, name) = (gold.name, predicted.name);
    ensure!(
        !(gold.has_phrases() && predicted.has_dependencies()),
        "{gold_name} has phrases, but {name} has dependencies"
    );

    let mut arcs = None;
    if gold.has_dependencies() && predicted.has_dependencies() {
        gold.check_heads().and_then(|()| predicted.check_heads())?;
        arcs = Some(AttachmentScores::new(&gold.sentences, &predicted.sentences));
    }
    // Universal Dependencies are scored by their arcs alone, unless brackets are asked for.
    let needs_brackets = arcs.is_none() || parameters.is_some() || arguments.format == Report::Evalb;
    let may_have_brackets =
        !(gold.is_conllu() && predicted.is_conllu()) && gold.sentences.len() == predicted.sentences.len();
    let brackets = (needs_brackets || may_have_brackets)
        .then(|| score_brackets(&gold, &predicted, parameters.unwrap_or_default()))
        .transpose()?;
    let arcs = match arcs.transpose() {
        Err(problem) if brackets.is_some() => {
            crate::report(&anyhow::anyhow!("no attachment scores, since {problem}"));
            None
        }
        arcs => arcs.with_context(|| format!("cannot compare {gold_name} with {name}"))?,
    };

    let mut out = BufWriter::new(io::stdout().lock());
    match (arguments.format, &brackets) {
        (Report::Evalb, Some(brackets)) => write!(out, "{brackets}"),
        (Report::Json, _) => writeln!(out, "{}", figures::record(brackets.as_ref(), arcs.as_ref())),
        _ => write!(out, "{}", figures::tables(brackets.as_ref(), arcs.as_ref())),
    }?;
    Ok(out.flush()?)
}

fn score_brackets(gold: &File, predicted: &File, parameters: BracketParameters) -> anyhow::Result<BracketScorer> {
    let right = gold.trees()?;
    let (guessed, name) = (predicted.parses(right.len())?, predicted.name);
    ensure!(guessed.len() == right.len(), "{name} has {} trees, but {} has {}", guessed.len(), gold.name, right.len());
    let (max_errors, mut scorer, mut errors) = (parameters.max_errors, BracketScorer::new(parameters), 0);
    let score = |((right, gold_line), (guessed, line)): (&Written, &Written)| {
        scorer.score_written(right, guessed).map_err(|malformed| match malformed {
            Malformed::Gold(problem) => problem.at(gold.name, *gold_line),
            Malformed::Predicted(problem) => problem.at(name, *line),
        })
    };
    let scores: Vec<_> = right.par_iter().zip(&guessed).map(score).collect();
    for (score, (_, line)) in scores.into_iter().zip(&guessed) {
        let score = score?;
        if let BracketStatus::Error(cause) = &score.status {
            crate::report(&anyhow::anyhow!("{name}:{line}: not scored: {cause}"));
            errors += 1;
        }
        if errors > max_errors {
            bail!("more sentences have errors than MAX_ERROR allows, which is {max_errors}");
        }
        scorer.add_score(score);
    }
    ensure!(scorer.all().valid() > 0, "no sentence of {name} could be scored against {}", gold.name);
    Ok(scorer)
}
