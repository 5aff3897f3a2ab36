//! `sentval grammar parse`.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::ensure;
use rayon::prelude::*;
use sentval_corpus::Tree;
use sentval_parse::grammar::{Error, Grammar, Labels, Parses, Sentence};
use sentval_text::Input;

use super::source::{GrammarOptions, WordOptions};
use super::{draw, human, json, probability_text};
use crate::Status;
use crate::progress::Progress;

const BATCH_LINES: usize = 256;
/// Up to this many trees of a sentence are kept in memory. More are written as they are found.
const TREES_HELD: usize = 1_000;

/// Accept or reject sentences, and show their parses or why they have none
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo \"Them see he.\" | sentval grammar parse examples/grammars/case.dcg
  sentval grammar parse examples/grammars/attachment.pcfg sentences.txt --trees 3
  sentval grammar parse atis.cfg sentences.txt --count")]
pub struct Arguments {
    /// Rules in Prolog's or NLTK's notation
    grammar: PathBuf,
    /// A sentence on each line [default: standard input]
    files: Vec<PathBuf>,
    /// How to show the parses
    #[arg(long, value_enum, default_value_t = Format::Human)]
    format: Format,
    /// Show each parse as its leftmost derivation, step by step
    #[arg(long)]
    derivation: bool,
    #[command(flatten)]
    figure: Figure,
    #[command(flatten)]
    trees: TreeOptions,
    #[command(flatten)]
    options: GrammarOptions,
    #[command(flatten)]
    words: WordOptions,
}

#[derive(clap::Args)]
#[group(multiple = false, conflicts_with_all = ["format", "derivation", "trees", "bare"])]
struct Figure {
    /// Print only the exact number of parses of each line, or `infinite`
    #[arg(long)]
    count: bool,
    /// Print only the probability of each line
    #[arg(long)]
    probability: bool,
    /// Print only `yes` or `no` for each line; a regular grammar runs its automaton
    #[arg(long)]
    accepts: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Drawings for the terminal, and reasons for rejections
    #[value(aliases = ["table", "text"])]
    Human,
    /// A tree on each line, and an empty line after each sentence
    Brackets,
    /// An object for each line
    Json,
    /// One picture with all the trees
    Svg,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct TreeOptions {
    /// How many parses of a sentence to show, the best first, or `all`
    #[arg(long, short = 'k', value_name = "N", default_value = "10", value_parser = parse_limit)]
    trees: usize,
    /// Leave the arguments off the categories in trees
    #[arg(long)]
    bare: bool,
}

fn parse_limit(text: &str) -> Result<usize, &'static str> {
    if text.eq_ignore_ascii_case("all") { Ok(usize::MAX) } else { text.parse().map_err(|_| "give a number, or `all`") }
}

impl TreeOptions {
    pub fn limit(&self) -> usize {
        self.trees
    }

    pub fn labels(&self) -> Labels {
        if self.bare { Labels::Bare } else { Labels::Full }
    }

    /// The trees to draw, each with a caption.
    pub fn figures(
        &self,
        grammar: &Grammar,
        sentence: &Sentence,
        parses: &Parses,
    ) -> Result<Vec<(String, Tree)>, Error> {
        let (count, text) = (parses.count()?, grammar.words(sentence).join(" "));
        if self.trees > TREES_HELD && count > TREES_HELD.into() {
            return Err(Error::Limit { limit: TREES_HELD, what: "trees of a sentence in a picture" });
        }
        let mut figures = Vec::new();
        for (number, parse) in (1..).zip(parses.iter().take(self.trees)) {
            let parse = parse?;
            let mut caption = if count == 1.into() { text.clone() } else { format!("{text} ({number} of {count})") };
            if grammar.has_probabilities() {
                caption += &format!(": {}", probability_text(parse.log10_probability()?));
            }
            figures.push((caption, parse.tree(self.labels())?));
        }
        Ok(figures)
    }
}

pub struct Line<'a> {
    pub file: &'a str,
    pub number: u64,
    pub text: String,
}

impl fmt::Display for Line<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.number)
    }
}

/// What a line gives besides its output.
#[derive(Default)]
struct Outcome {
    is_rejected: bool,
    has_failed: bool,
    /// For standard error.
    message: String,
    figures: Vec<(String, Tree)>,
}

struct Job<'a> {
    arguments: &'a Arguments,
    grammar: Grammar,
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    let (source, inputs) = (Input::new(&arguments.grammar), Input::all(&arguments.files));
    let is_shared = source.path().is_none() && inputs.iter().any(|input| input.path().is_none());
    ensure!(!is_shared, "the grammar and the sentences cannot both come from standard input");
    let can_derive = matches!(arguments.format, Format::Human | Format::Json);
    ensure!(can_derive || !arguments.derivation, "--derivation is shown only in the formats human and json");
    let job = Job { arguments, grammar: arguments.options.read_and_warn(&source)? };
    // Only drawings have colours to strip; in other output, an escape is a part of some word.
    let is_plain = arguments.format != Format::Human || job.prints_one_figure();
    let mut out = BufWriter::new(match is_plain {
        true => anstream::AutoStream::always_ansi(io::stdout()),
        false => anstream::stdout(),
    });
    let (mut status, mut figures, mut messages) = (Status::Fine, Vec::new(), anstream::stderr());
    for input in &inputs {
        let mut lines = input.lines()?;
        loop {
            // A batch ends where the input pauses, so that a typed sentence is answered at once.
            let (mut batch, mut unreadable) = (Vec::new(), None);
            while batch.is_empty() || (batch.len() < BATCH_LINES && lines.has_line_ready()) {
                match lines.next().transpose() {
                    Ok(Some(text)) => batch.push(Line { file: input.name(), number: lines.number(), text }),
                    other => {
                        unreadable = Some(other);
                        break;
                    }
                }
            }
            for outcome in job.answer_all(&batch, &mut out)? {
                status = status.max(if outcome.is_rejected { Status::Findings } else { Status::Fine });
                status = status.max(if outcome.has_failed { Status::Failed } else { Status::Fine });
                write!(messages, "{}", outcome.message)?;
                figures.extend(outcome.figures);
            }
            if unreadable.transpose()?.is_some() {
                break;
            }
        }
    }
    if arguments.format == Format::Svg {
        out.write_all(draw::figures(&figures, true).as_bytes())?;
    }
    out.flush()?;
    Ok(status)
}

impl Job<'_> {
    fn prints_one_figure(&self) -> bool {
        let Figure { count, probability, accepts } = self.arguments.figure;
        count || probability || accepts
    }

    fn answer_all(&self, batch: &[Line], out: &mut dyn Write) -> anyhow::Result<Vec<Outcome>> {
        let mut outcomes = Vec::with_capacity(batch.len());
        if self.arguments.trees.limit() > TREES_HELD {
            batch.iter().try_for_each(|line| self.answer(line, out).map(|outcome| outcomes.push(outcome)))?;
        } else {
            let progress = Progress::start();
            progress.stage(batch.first().map_or_else(String::new, |line| format!("parsing from {line}")));
            let answer = |line| {
                let mut text = Vec::new();
                self.answer(line, &mut text).map(|outcome| (text, outcome))
            };
            let answers: Vec<(Vec<u8>, Outcome)> = batch.par_iter().map(answer).collect::<anyhow::Result<_>>()?;
            drop(progress);
            for (text, outcome) in answers {
                out.write_all(&text)?;
                outcomes.push(outcome);
            }
        }
        out.flush()?;
        Ok(outcomes)
    }

    /// A sentence that meets a limit is reported, keeps its place in the output, and does not stop the others.
    fn answer(&self, line: &Line, out: &mut dyn Write) -> anyhow::Result<Outcome> {
        let error = match self.try_answer(line, out) {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error.downcast::<Error>()?,
        };
        match self.arguments.format {
            _ if self.prints_one_figure() => writeln!(out, "error")?,
            Format::Json => writeln!(out, "{}", json::failure(line, &error))?,
            Format::Brackets => writeln!(out)?,
            Format::Human | Format::Svg => {}
        }
        Ok(Outcome { has_failed: true, message: format!("sentval: {line}: {error}\n"), ..Outcome::default() })
    }

    fn try_answer(&self, line: &Line, out: &mut dyn Write) -> anyhow::Result<Outcome> {
        let (grammar, Arguments { figure, trees, derivation, words, format, .. }) = (&self.grammar, self.arguments);
        let sentence = grammar.sentence(&line.text, words.splitting());
        // An empty line is the empty sentence if the grammar has it, and otherwise no sentence at all.
        let outcome =
            |is_accepted: bool| Outcome { is_rejected: !is_accepted && !sentence.is_empty(), ..Outcome::default() };
        if figure.accepts {
            let is_accepted = grammar.accepts(&sentence)?;
            writeln!(out, "{}", if is_accepted { "yes" } else { "no" })?;
            return Ok(outcome(is_accepted));
        }
        let parses = grammar.parse(&sentence)?;
        let mut outcome = outcome(!parses.is_empty());
        match format {
            _ if figure.count => writeln!(out, "{}", parses.count()?)?,
            _ if figure.probability => writeln!(out, "{}", probability_text(parses.log10_probability()?))?,
            Format::Json => json::Record { grammar, line, sentence: &sentence, options: trees, derives: *derivation }
                .write(out, &parses)?,
            _ if parses.is_empty() && !outcome.is_rejected => {}
            Format::Human if outcome.is_rejected => write!(out, "{}", human::rejection(grammar, line, &sentence)?)?,
            Format::Human => human::parses(out, grammar, line, &parses, trees, *derivation)?,
            Format::Brackets => {
                for parse in parses.iter().take(trees.limit()) {
                    writeln!(out, "{}", parse?.tree(Labels::Treebank)?)?;
                }
                writeln!(out)?;
            }
            Format::Svg => outcome.figures = trees.figures(grammar, &sentence, &parses)?,
        }
        if outcome.is_rejected && matches!(format, Format::Brackets | Format::Svg) {
            outcome.message = human::rejection(grammar, line, &sentence)?;
        }
        Ok(outcome)
    }
}
