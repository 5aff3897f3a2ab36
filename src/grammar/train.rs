//! `sentval grammar train`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use sentval_corpus::{Format, ReadOptions, Reader, Tree};
use sentval_parse::grammar::{Error, Grammar, Notation, TrainOptions, Trained};
use sentval_text::Input;

use super::source::{GrammarOptions, WordOptions};
use super::{counted, human};
use crate::Status;
use crate::output::Output;
use crate::progress::Progress;

const PLACES_LISTED: usize = 5;

/// Fit a grammar's probabilities to sentences or trees, or read a grammar off trees
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sentval grammar train examples/grammars/attachment.pcfg sentences.txt --output fitted.pcfg
  sentval grammar train examples/grammars/agreement.dcg trees.mrg --output fitted.dcg
  sentval grammar train trees.mrg --output treebank.dcg")]
pub struct Arguments {
    /// A grammar, then files of sentences or of bracketed trees [default: standard input]; or trees alone
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The file to write the grammar to [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The most rounds of expectation maximisation
    #[arg(long, value_name = "N", default_value_t = TrainOptions::default().iterations)]
    iterations: usize,
    /// A count to add to every rule's, so that an unused rule keeps some probability
    #[arg(long, value_name = "COUNT", default_value_t = TrainOptions::default().smoothing, value_parser = parse_count)]
    smoothing: f64,
    /// Shake the first probabilities, to part rules that the examples cannot tell apart
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// With trees alone, keep traces, function tags and indices: `NP-SBJ-1` is not cut to `NP`
    #[arg(long)]
    keep_labels: bool,
    #[command(flatten)]
    options: GrammarOptions,
    #[command(flatten)]
    words: WordOptions,
}

fn parse_count(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|count| (0.0..=1e9).contains(count)).ok_or("give a number from 0 to a billion")
}

/// Lines or trees, and where each is from.
#[derive(Default)]
struct Examples {
    lines: Vec<String>,
    trees: Vec<Tree>,
    places: Vec<String>,
}

/// The same input in memory, since a pipe cannot be read a second time once its format is known.
fn held(input: &Input) -> anyhow::Result<Input> {
    let mut bytes = Vec::new();
    io::copy(&mut input.bytes()?, &mut bytes).map_err(|error| anyhow!("{}: {error}", input.name()))?;
    Ok(Input::memory(input.name(), bytes))
}

fn as_trees(input: &Input) -> Option<Reader> {
    Reader::open(input, &ReadOptions::default()).ok().filter(|reader| reader.format() == Format::Brackets)
}

impl Examples {
    /// An error with the file and line of its example.
    fn located(&self, error: Error) -> anyhow::Error {
        match error {
            Error::Example(index, cause) => anyhow!("{}: {cause}", self.places[index]),
            other => other.into(),
        }
    }

    fn add(&mut self, input: &Input) -> anyhow::Result<()> {
        if let Some(reader) = as_trees(input) {
            for sentence in reader {
                let sentence = sentence?;
                self.places.push(format!("{}:{}", input.name(), sentence.line));
                self.trees.extend(sentence.tree);
            }
        } else {
            for (number, line) in (1..).zip(input.lines()?) {
                let Some(line) = Some(line?).filter(|line| !line.trim().is_empty()) else { continue };
                self.places.push(format!("{}:{number}", input.name()));
                self.lines.push(line);
            }
        }
        ensure!(self.lines.is_empty() || self.trees.is_empty(), "{}: give only trees or only sentences", input.name());
        Ok(())
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let output =
        Output::create(arguments.output.as_deref(), arguments.files.iter().chain(arguments.options.lexicons()))?;
    let (first, rest) = (held(&Input::new(&arguments.files[0]))?, &arguments.files[1..]);
    let grammar =
        if as_trees(&first).is_some() { read_off(arguments, &first, rest)? } else { fit(arguments, &first, rest)? };
    output.write(&text_for(&grammar, arguments.output.as_deref())?)?;
    Ok(Status::Fine)
}

/// The grammar in the notation that the output's extension asks for, or else in its own.
fn text_for(grammar: &Grammar, output: Option<&Path>) -> io::Result<String> {
    let extension = output.and_then(Path::extension).map(|extension| extension.to_string_lossy().to_lowercase());
    let notation = match extension.as_deref() {
        Some("cfg" | "pcfg") => Notation::Nltk,
        Some("dcg" | "pl") => Notation::Prolog,
        _ => return Ok(grammar.to_string()),
    };
    if let Some(text) = grammar.text_in(notation) {
        return Ok(text);
    }
    writeln!(io::stderr(), "sentval: the output's usual notation cannot say these rules, so they keep their own")?;
    Ok(grammar.to_string())
}

fn read_off(arguments: &Arguments, first: &Input, rest: &[PathBuf]) -> anyhow::Result<Grammar> {
    let needs_grammar = arguments.options.changes_the_grammar() || arguments.smoothing > 0.0;
    ensure!(!needs_grammar, "--lexicon, --start and --smoothing need a grammar before the trees");
    let mut examples = Examples::default();
    examples.add(first)?;
    rest.iter().try_for_each(|path| examples.add(&held(&Input::new(path))?))?;
    if !arguments.keep_labels {
        let cleaned = |(tree, place): (Tree, String)| Some((tree.cleaned()?, place));
        (examples.trees, examples.places) = examples.trees.into_iter().zip(examples.places).filter_map(cleaned).unzip();
    }
    let (trees, grammar) =
        (&examples.trees, Grammar::from_trees(&examples.trees).map_err(|error| examples.located(error))?);
    writeln!(io::stderr(), "{} from {}", counted(grammar.rules().len(), "rule"), counted(trees.len(), "tree"))?;
    Ok(grammar)
}

fn fit(arguments: &Arguments, source: &Input, files: &[PathBuf]) -> anyhow::Result<Grammar> {
    let is_shared =
        arguments.files[0] == Path::new("-") && Input::all(files).iter().any(|input| input.path().is_none());
    ensure!(!is_shared, "the grammar and the examples cannot both come from standard input");
    let grammar = arguments.options.read_and_warn(source)?;
    let mut examples = Examples::default();
    Input::all(files).iter().try_for_each(|input| examples.add(&held(input)?))?;
    ensure!(!examples.places.is_empty(), "there are no sentences or trees to train on");
    let options =
        TrainOptions { iterations: arguments.iterations, smoothing: arguments.smoothing, seed: arguments.seed };
    let progress = Progress::start();
    progress.stage("parsing");
    let show_round = |round| progress.stage(format!("round {round}"));
    let trained = if examples.trees.is_empty() {
        let sentences: Vec<_> =
            examples.lines.iter().map(|line| grammar.sentence(line, arguments.words.splitting())).collect();
        grammar.train(&sentences, options, show_round)
    } else {
        grammar.train_on_trees(&examples.trees, options, show_round)
    };
    drop(progress);
    let Trained { grammar, rejected, log10_likelihoods } = trained.map_err(|error| examples.located(error))?;
    if !rejected.is_empty() {
        let places = human::listed(
            rejected.iter().map(|&index| examples.places[index].clone()).collect(),
            PLACES_LISTED,
            " and ",
        );
        writeln!(
            io::stderr(),
            "sentval: left out {} that the grammar rejects: {places}",
            counted(rejected.len(), "example")
        )?;
    }
    let rounds = log10_likelihoods.len() - 1;
    let (used, before, after) =
        (examples.places.len() - rejected.len(), log10_likelihoods[0], log10_likelihoods[rounds]);
    let (used, rounds) = (counted(used, "example"), counted(rounds, "round"));
    writeln!(io::stderr(), "log10 probability of {used}: {before:.4} at first, {after:.4} after {rounds}")?;
    Ok(grammar)
}
