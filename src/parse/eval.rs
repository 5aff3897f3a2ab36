//! `sentval parse eval`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use sentval_corpus::{
    AttachmentScores, BracketParameters, BracketScorer, BracketStatus, BracketTotals, Format, Matches, Sentence, Tree,
    forests_by_line,
};
use sentval_text::Input;
use serde_json::{Value, json};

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
    #[arg(long, value_enum, default_value = "table", ignore_case = true)]
    format: Report,
    #[command(flatten)]
    read: ReadArguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Report {
    Table,
    Json,
    /// evalb's own report, with a row for each sentence
    Evalb,
}

/// The pieces of a sentence's parse, and its line.
type Forest = (Vec<Tree>, usize);

struct File {
    name: String,
    /// Nothing, if it has to be read by line.
    sentences: Vec<Sentence>,
    /// What each line holds, if it is a file of brackets in which no tree takes several lines.
    lines: Option<Vec<Forest>>,
}

impl File {
    fn read(input: &Input, read: &ReadArguments) -> anyhow::Result<Self> {
        let text = input.text()?;
        let mut reader = read.open(&Input::memory(input.name(), &text), None)?;
        let may_be_brackets = reader.format() == Format::Brackets || text.trim_start().starts_with("(()");
        let lines = may_be_brackets.then(|| forests_by_line(&text)).flatten();
        let lines: Option<Vec<Forest>> = lines.map(|forests| forests.into_iter().zip(1..).collect());
        let sentences = match read_all(&mut reader) {
            Err(_) if lines.is_some() => Vec::new(),
            sentences => sentences?,
        };
        Ok(Self { name: input.name().into(), sentences, lines })
    }

    fn has_dependencies(&self) -> bool {
        self.sentences.first().is_some_and(|sentence| sentence.heads().is_some())
    }

    fn trees(&self) -> Result<Vec<Forest>, sentval_corpus::Error> {
        let tree = |sentence: &Sentence| match sentence.bracketed() {
            Ok(tree) => Ok((vec![tree.into_owned()], sentence.line)),
            Err(problem) => Err(problem.at(&self.name, sentence.line)),
        };
        match &self.lines {
            Some(lines) if self.sentences.is_empty() => Ok(lines.clone()),
            _ => self.sentences.iter().map(tree).collect(),
        }
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let parameters =
        arguments.parameters.as_ref().map(|path| BracketParameters::read(&Input::new(path))).transpose()?;
    let (gold, predicted) = (Input::new(&arguments.gold), Input::new(&arguments.predicted));
    ensure!(gold.path().is_some() || predicted.path().is_some(), "only one of the two files can be standard input");
    let (gold, predicted) = (File::read(&gold, &arguments.read)?, File::read(&predicted, &arguments.read.unnamed())?);
    let mut arcs = None;
    if gold.has_dependencies() && predicted.has_dependencies() {
        for file in [&gold, &predicted] {
            let faulty = file.sentences.iter().find_map(|one| Some(one.tree_heads().err()?.at(&file.name, one.line)));
            faulty.map_or(Ok(()), Err)?;
        }
        arcs = Some(AttachmentScores::new(&gold.sentences, &predicted.sentences));
    }
    let has_phrases =
        |file: &File| file.sentences.first().is_none_or(|one| one.tree.is_some() && one.heads().is_none());
    let (gold_has_phrases, name) = (has_phrases(&gold), &predicted.name);
    ensure!(
        !(gold_has_phrases && predicted.has_dependencies()),
        "{} has phrases, but {name} has dependencies",
        gold.name
    );
    // Universal Dependencies are scored by their arcs alone, unless brackets are asked for.
    let is_conllu = |file: &File| file.sentences.first().is_some_and(|one| one.is_conllu() && !one.is_grouped());
    let needs_brackets = arcs.is_none() || parameters.is_some() || arguments.format == Report::Evalb;
    let may_have_brackets =
        !(is_conllu(&gold) && is_conllu(&predicted)) && gold.sentences.len() == predicted.sentences.len();
    let brackets = (needs_brackets || may_have_brackets)
        .then(|| score_brackets(&gold, &predicted, parameters.unwrap_or_default()));
    let brackets = brackets.transpose()?;
    let arcs = match arcs.transpose() {
        Err(problem) if brackets.is_some() => {
            crate::report(&anyhow::anyhow!("no attachment scores, since {problem}"));
            None
        }
        arcs => arcs.with_context(|| format!("cannot compare {} with {name}", gold.name))?,
    };
    let mut out = io::stdout().lock();
    match (arguments.format, &brackets) {
        (Report::Evalb, Some(brackets)) => write!(out, "{brackets}"),
        (Report::Json, _) => writeln!(out, "{}", record(brackets.as_ref(), arcs.as_ref())),
        _ => write!(
            out,
            "{}",
            [brackets.as_ref().map(bracket_table), arcs.as_ref().map(arc_table)]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("\n")
        ),
    }?;
    Ok(())
}

/// Where there are as many lines as gold trees, a line without a tree is a sentence without a parse, as in evalb.
fn score_brackets(gold: &File, predicted: &File, parameters: BracketParameters) -> anyhow::Result<BracketScorer> {
    let (right, trees) = (gold.trees()?, predicted.trees()?);
    let is_by_line = |lines: &&Vec<Forest>| lines.len() == right.len();
    let guessed = predicted.lines.as_ref().filter(is_by_line).unwrap_or(&trees);
    let name = &predicted.name;
    ensure!(guessed.len() == right.len(), "{name} has {} trees, but {} has {}", guessed.len(), gold.name, right.len());
    let (mut scorer, mut errors) = (BracketScorer::new(parameters), 0);
    for ((right, _), (guessed, line)) in right.iter().zip(guessed) {
        if let BracketStatus::Error(cause) = &scorer.add_forests(right, guessed).status {
            crate::report(&anyhow::anyhow!("{name}:{line}: not scored: {cause}"));
            errors += 1;
        }
        if errors > scorer.parameters().max_errors {
            bail!("more sentences have errors than MAX_ERROR allows, which is {}", scorer.parameters().max_errors);
        }
    }
    ensure!(scorer.all().valid() > 0, "no sentence of {name} could be scored against {}", gold.name);
    Ok(scorer)
}

fn arc_figures(scores: &AttachmentScores) -> [(&'static str, Matches); 13] {
    [
        ("uas", scores.uas),
        ("las", scores.las),
        ("clas", scores.clas),
        ("mlas", scores.mlas),
        ("blex", scores.blex),
        ("upos", scores.upos),
        ("xpos", scores.xpos),
        ("features", scores.features),
        ("all_tags", scores.all_tags),
        ("lemmas", scores.lemmas),
        ("words", scores.words),
        ("tokens", scores.tokens),
        ("sentences", scores.sentences),
    ]
}

fn bracket_figures(totals: &BracketTotals) -> [(&'static str, Value); 12] {
    [
        ("recall", totals.brackets.recall().into()),
        ("precision", totals.brackets.precision().into()),
        ("f1", totals.brackets.f1().into()),
        ("complete_match", totals.complete_match().into()),
        ("average_crossing", totals.average_crossing().into()),
        ("no_crossing", totals.no_crossing().into()),
        ("two_or_less_crossing", totals.two_or_less_crossing().into()),
        ("tagging_accuracy", totals.tagging_accuracy().into()),
        ("sentences", totals.sentences.into()),
        ("error_sentences", totals.errors.into()),
        ("skipped_sentences", totals.skipped.into()),
        ("valid_sentences", totals.valid().into()),
    ]
}

fn record(brackets: Option<&BracketScorer>, arcs: Option<&AttachmentScores>) -> Value {
    let of_totals = |totals: BracketTotals| {
        let Matches { gold, predicted, correct } = totals.brackets;
        let counts =
            [("gold", gold), ("predicted", predicted), ("correct", correct)].map(|(name, count)| (name, count.into()));
        bracket_figures(&totals).into_iter().chain(counts).collect::<Value>()
    };
    let mut record = brackets.map_or(json!({}), |scorer| of_totals(scorer.all()));
    if let Some(scorer) = brackets {
        record["short"] = of_totals(scorer.short());
        record["short"]["cutoff"] = scorer.parameters().cutoff.into();
    }
    if let Some(scores) = arcs {
        (record["uas"], record["las"]) = (scores.uas.f1().into(), scores.las.f1().into());
        record["sentences"] = scores.sentences.gold.into();
        record["metrics"] =
            arc_figures(scores).into_iter().map(|(name, one)| (name, crate::corpus::matches_record(one))).collect();
    }
    record
}

fn bracket_table(scorer: &BracketScorer) -> String {
    let shown = |figure: &Value| {
        figure.as_u64().map_or_else(|| format!("{:.2}", figure.as_f64().unwrap_or(0.0)), |count| count.to_string())
    };
    let mut table = format!("{:<22}{:>10}{:>10}\n", "brackets", "all", format!("up to {}", scorer.parameters().cutoff));
    for ((name, all), (_, short)) in bracket_figures(&scorer.all()).iter().zip(&bracket_figures(&scorer.short())) {
        table += &format!("{:<22}{:>10}{:>10}\n", name.replace('_', " "), shown(all), shown(short));
    }
    table
}

fn arc_table(scores: &AttachmentScores) -> String {
    let mut table = format!("{:<22}{:>10}{:>10}{:>10}\n", "dependencies", "precision", "recall", "F1");
    for (name, one) in arc_figures(scores) {
        table += &format!(
            "{:<22}{:>10.2}{:>10.2}{:>10.2}\n",
            name.replace('_', " "),
            one.precision(),
            one.recall(),
            one.f1()
        );
    }
    table
}
