//! `sentval filter`: keeps the good lines or records of a corpus.

mod measure;
mod outputs;
mod shards;
mod sieve;
mod work;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::{ArgGroup, Args};
use sentval_lm::Normalization;
use sentval_text::Input;

use crate::Status;
use crate::files::{cannot_write, ensure_unread, is_device, resolved};
use crate::lm::note;
use crate::lm::text::FieldArguments;
use crate::progress::Progress;
use measure::Measure;
use outputs::Streams;
use sieve::{Counts, Sieve};

#[derive(Args)]
#[command(group(ArgGroup::new("job").args(["min_probability", "max_perplexity", "annotate"]).multiple(true).required(true)))]
#[command(after_help = "Examples:
  sentval filter sentences.txt --min-probability 0.5 --rejected doubtful.txt
  sentval filter crawl/ --fast --min-probability 0.7 --output-dir kept/
  sentval filter pages.jsonl.gz --lm en.arpa.bin --tokenizer en.sp.model --normalize ccnet --max-perplexity 340")]
pub struct Arguments {
    /// Lines of text, JSON Lines or CSV, or folders of such files; `-` reads standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Keep what is at least this likely to be right, from 0 to 1
    #[arg(long, value_name = "P", value_parser = probability, conflicts_with = "lm")]
    min_probability: Option<f64>,
    /// A model from `sentval train`, or `english` for the built-in one [default: english]
    #[arg(long, conflicts_with = "lm")]
    model: Option<PathBuf>,
    /// Leave out the encoder: many times as fast, but finds fewer errors
    #[arg(long, conflicts_with = "lm")]
    fast: bool,
    /// Go by perplexity under this n-gram model: a sentval model, an ARPA file or a KenLM binary
    #[arg(long, value_name = "MODEL")]
    lm: Option<PathBuf>,
    /// Keep what has at most this perplexity
    #[arg(long, value_name = "P", value_parser = perplexity, requires = "lm", conflicts_with_all = ["min_probability", "model", "fast"])]
    max_perplexity: Option<f64>,
    /// How --lm splits text: `whitespace`, `sentval`, `sentval-lower`, or a SentencePiece model file [default: the model's, or whitespace]
    #[arg(long, value_name = "NAME|FILE", requires = "lm", conflicts_with_all = ["min_probability", "model", "fast"])]
    tokenizer: Option<PathBuf>,
    /// What --lm does to a text first: `ccnet`, `datatrove` or `none` [default: none]
    #[arg(long, alias = "normalise", value_name = "NAME", requires = "lm", conflicts_with_all = ["min_probability", "model", "fast"])]
    normalize: Option<Normalization>,
    #[command(flatten)]
    fields: FieldArguments,
    /// Drop nothing, and add the score: before a line, or in a record's new field NAME [default: probability or perplexity]
    #[arg(long, value_name = "NAME", require_equals = true, conflicts_with = "rejected")]
    annotate: Option<Option<String>>,
    /// Write what is kept to this file, compressed if it is *.gz or *.zst [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a file for each input here, and go on from where an earlier run stopped; --rejected and --bad-records then name folders too
    #[arg(long, value_name = "DIR", conflicts_with = "output")]
    output_dir: Option<PathBuf>,
    /// Write what is not kept to this file
    #[arg(long, value_name = "FILE")]
    rejected: Option<PathBuf>,
    /// Set malformed records aside in this file, and go on
    #[arg(long, value_name = "FILE")]
    bad_records: Option<PathBuf>,
}

fn probability(text: &str) -> Result<f64, &'static str> {
    crate::checking::probability(text).map(|single| text.parse().unwrap_or(single.into()))
}

fn perplexity(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|value| *value >= 1.0).ok_or("expected a number of at least 1")
}

impl Arguments {
    /// Where the kept, the rejected and the malformed records go.
    fn destinations(&self) -> [Option<&Path>; 3] {
        let kept = self.output_dir.as_deref().or(self.output.as_deref().filter(|&path| path != Path::new("-")));
        [kept, self.rejected.as_deref(), self.bad_records.as_deref()]
    }

    /// Refuses outputs that would replace an input or one another, or be read as input by the next run.
    fn ensure_apart(&self) -> anyhow::Result<()> {
        let models = [&self.model, &self.lm, &self.tokenizer].into_iter().flatten();
        let mut taken = Vec::new();
        for path in self.destinations().into_iter().flatten().filter(|path| !is_device(path)) {
            ensure!(path != Path::new("-"), "only what is kept can go to standard output; name a file");
            ensure_unread(path, self.files.iter().chain(models.clone()))?;
            ensure!(!taken.contains(&resolved(path)), "{}: it is another output", cannot_write(path));
            taken.push(resolved(path));
        }
        Ok(())
    }
}

pub fn run(arguments: &Arguments) -> anyhow::Result<Status> {
    arguments.ensure_apart()?;
    let (found, measure) = (shards::find(&arguments.files)?, Measure::open(arguments)?);
    let sieve = Sieve::new(arguments, measure, Progress::start());
    let (counts, status) = match arguments.output_dir {
        Some(_) => shards::filter(&sieve, &found)?,
        None => {
            let (mut streams, mut counts) = (Streams::create(arguments.destinations())?, Counts::default());
            for shard in &found {
                let input = Input::new(&shard.path);
                sieve.sift(&input, 0, |sifted| {
                    counts += sifted.counts;
                    streams.write(sifted, input.name())
                })?;
            }
            streams.commit()?;
            (counts, Status::Fine)
        }
    };
    drop(sieve);
    note(summary(arguments, counts));
    Ok(status)
}

fn summary(arguments: &Arguments, Counts { passed, failed, bad }: Counts) -> String {
    let (all, has_limit) = (passed + failed, arguments.min_probability.or(arguments.max_perplexity).is_some());
    let records = if all == 1 { "record" } else { "records" };
    let share = format!("({:.1}%)", 100.0 * passed as f64 / all.max(1) as f64);
    let done = match arguments.annotate {
        None => format!("kept {passed} of {all} {records} {share}"),
        Some(_) if has_limit => format!("annotated {all} {records}, of which {passed} {share} would be kept"),
        Some(_) => format!("annotated {all} {records}"),
    };
    if bad == 0 { done } else { format!("{done}, and set aside {bad} malformed") }
}
