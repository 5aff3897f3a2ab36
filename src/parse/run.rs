//! `sentval parse run`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use sentval_corpus::{Problem, Sentence, Writer, column};
use sentval_parse::treebank::{Parse, Parses, Search};
use sentval_text::Input;
use serde_json::{Value, json};

use super::TextArguments;
use crate::corpus::print_each;
use crate::progress::Progress;
use crate::tag::Decode;

/// The comments that this command adds to CoNLL-U, and so removes from its input.
const COMMENTS: [&str; 4] = ["# rank = ", "# log10 = ", "# sentence_log10 = ", "# fallback = "];

/// Parse raw text, or the words of an annotated file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  echo \"I saw the man with a telescope.\" | sentval parse run
  echo \"Time flies like an arrow.\" | sentval parse run --n-best 3 --probabilities
  sentval parse run --model hindi.sentval test.conllu > predicted.conllu")]
pub struct Arguments {
    /// The files to parse [default: standard input]
    files: Vec<PathBuf>,
    /// What to write [default: conllu if the model learned from dependencies, but brackets for
    /// phrases and for AnnCorra]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the N likeliest parses of each sentence
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    n_best: u16,
    /// Add the log10 probabilities of each parse and of its sentence
    #[arg(long)]
    probabilities: bool,
    /// Which single parse counts as the best
    #[arg(long, value_enum, default_value = "marginals")]
    decode: Decode,
    /// Prune the parts of a parse that are less probable than this; lower is slower
    #[arg(long, value_name = "P", default_value_t = Search::BEAM, value_parser = beam)]
    beam: f32,
    #[command(flatten)]
    text: TextArguments,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A tree on each line
    Brackets,
    /// With tags, heads and relations; a phrase parser's come from its head rules
    Conllu,
    /// The same in the linear notation
    Anncorra,
    /// An object on each line, with all of these and the probabilities
    Json,
}

/// Below the least beam, a long sentence's forest would outgrow the memory.
fn beam(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|beam| (1e-6..=0.1).contains(beam)).ok_or("use 1e-6 to 0.1")
}

pub fn run(arguments: &Arguments) -> anyhow::Result<()> {
    let parser = arguments.text.parser()?;
    let search = Search { count: arguments.n_best.into(), decoding: arguments.decode.into(), beam: arguments.beam };
    let (progress, fallbacks) = (Progress::start(), AtomicUsize::new(0));
    for input in Input::all(&arguments.files) {
        let mut reader = arguments.text.open(&input)?;
        let is_drawn =
            parser.has_groups() && parser.pcfg().is_some() && reader.format() != sentval_corpus::Format::Conllu;
        let format = arguments.format.unwrap_or(if parser.has_dependencies() && !is_drawn {
            Format::Conllu
        } else {
            Format::Brackets
        });
        print_each(&mut reader, &progress, |sentence| {
            let sentence = arguments.text.prepared(&parser, sentence);
            let parses = parser.parse(sentence.words(), &search);
            fallbacks.fetch_add(parses.is_fallback.into(), Ordering::Relaxed);
            match format {
                Format::Brackets => arguments.brackets(&sentence, &parses),
                Format::Conllu => arguments.dependencies(sentence, &parses, sentval_corpus::Format::Conllu),
                Format::Anncorra => arguments.dependencies(sentence, &parses, sentval_corpus::Format::Anncorra),
                Format::Json => Ok(format!("{}\n", record(&sentence, &parses))),
            }
        })?;
    }
    if let count @ 1.. = fallbacks.into_inner() {
        progress.log(&format!("fall-backs, for sentences that are too long or have no parse: {count}"));
    }
    Ok(())
}

impl Arguments {
    fn brackets(&self, sentence: &Sentence, parses: &Parses) -> Result<String, Problem> {
        let mut text = String::new();
        for parse in &parses.best {
            if self.probabilities {
                let sum = parses.log10.map_or_else(String::new, |sum| format!("{sum:.4}"));
                text += &format!("{:.4}\t{sum}\t", parse.log10);
            }
            text += &format!("{}\n", parse.tree()?);
        }
        // A tree of nothing but traces is copied, so that the output keeps in step with the input.
        text.extend(sentence.tree.iter().filter(|_| parses.best.is_empty()).map(|tree| format!("{tree}\n")));
        text.extend((self.n_best > 1).then_some('\n'));
        Ok(text)
    }

    fn dependencies(
        &self,
        mut sentence: Sentence,
        parses: &Parses,
        format: sentval_corpus::Format,
    ) -> Result<String, Problem> {
        sentence.comments.retain(|comment| !COMMENTS.iter().any(|own| comment.starts_with(own)));
        let (given, mut text) = (sentence.comments.len(), String::new());
        for (rank, parse) in (1..).zip(&parses.best) {
            let shown = |log10: f64| self.probabilities.then(|| format!("{log10:.4}"));
            let values: [Option<String>; 4] = [
                (self.n_best > 1).then(|| format!("{rank}")),
                shown(parse.log10),
                parses.log10.and_then(shown),
                parses.is_fallback.then(|| "yes".into()),
            ];
            sentence.comments.truncate(given);
            sentence
                .comments
                .extend(COMMENTS.iter().zip(values).filter_map(|(key, value)| Some(format!("{key}{}", value?))));
            parse.fill(&mut sentence);
            Writer::new(format).write(&sentence, &mut text)?;
        }
        Ok(text)
    }
}

fn record(sentence: &Sentence, parses: &Parses) -> Value {
    let record_of = |parse: &Parse| {
        let own = &parse.sentence;
        json!({
            "tree": parse.tree().ok().map(|tree| tree.to_string()),
            "tags": own.column(column::XPOS).or(own.column(column::UPOS)),
            "heads": own.heads(),
            "relations": own.relations(),
            "log10": parse.log10,
        })
    };
    json!({
        "line": sentence.line,
        "text": sentence.text(),
        "tokens": sentence.words(),
        "parses": parses.best.iter().map(record_of).collect::<Value>(),
        "log10": parses.log10,
        "fallback": parses.is_fallback,
        "uncertainty": parses.uncertainty,
    })
}
