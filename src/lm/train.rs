//! `sentval lm train`.

use std::io::{self, BufRead, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{anyhow, bail, ensure};
use clap::Args;
use clap::builder::BoolishValueParser;
use sentval_lm::{ArpaStyle, Budget, Corpus, Discounts, Error, Label, Options, Records, Report, Trainer};
use sentval_text::Input;

use super::cluster::Storing;
use super::destination::{Destination, LayoutArguments, LayoutName};
use super::source::{FieldArgument, TokenizerArgument, read_words, warn_if_json};
use super::{note, size};
use crate::progress::Progress;

/// Estimate a modified Kneser-Ney model from text; takes the flags of KenLM's lmplz too
#[derive(Args)]
#[command(
    infer_long_args = true,
    after_help = "Examples:
  sentval lm train corpus.txt.gz --order 5 --output model.lm
  sentval lm train posts.jsonl --tokenizer sentval --prune 0 0 1 --layout compact --output small.lm
  sentval lm train posts.jsonl --by genre --output genres.lm
  sentval lm train -o 3 -S 2G < corpus.txt > model.arpa"
)]
pub struct Train {
    #[command(flatten)]
    estimation: Estimation,
    /// Where to write the model [default: ARPA on standard output]
    #[arg(long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Count <unk> in the text as a word
    #[arg(long)]
    count_unk: bool,
    /// Also train a model for each category: the values of this field of JSON Lines or CSV, or with `folder` the
    /// folders' names
    #[arg(long, value_name = "FIELD", requires = "output", conflicts_with_all = ["arpa", "collapse_values"])]
    by: Option<String>,
    #[command(flatten)]
    storing: Storing,
    #[command(flatten)]
    lmplz: Lmplz,
}

/// The text and the settings of any n-gram model.
#[derive(Args)]
pub struct Estimation {
    /// Text with a sentence on each line, compressed or not [default: standard input]
    corpus: Vec<PathBuf>,
    /// The longest n-grams, from 1 to 24
    #[arg(short, long, value_name = "N", default_value_t = 3, alias = "o")]
    order: usize,
    #[command(flatten)]
    pub layout: LayoutArguments,
    #[command(flatten)]
    tokenizer: TokenizerArgument,
    #[command(flatten)]
    pub field: FieldArgument,
    /// For each order, drop the n-grams seen at most this often; the last number repeats
    #[arg(long, value_name = "COUNT", num_args = 1..)]
    prune: Vec<String>,
    /// Drop the n-grams that hold a word which is not in this file
    #[arg(long, value_name = "FILE", alias = "limit_vocab_file")]
    limit_vocab_file: Option<PathBuf>,
    /// Drop <s>, </s> and <unk> from the text, where they are otherwise errors
    #[arg(long, alias = "skip_symbols")]
    skip_symbols: bool,
    /// The discounts of an order whose own cannot be estimated [default: 0.5 1 1.5]
    #[arg(long, value_name = "D", num_args = 0.., alias = "discount_fallback")]
    discount_fallback: Vec<String>,
    /// Fail if an order's discounts cannot be estimated
    #[arg(long, conflicts_with = "discount_fallback")]
    strict: bool,
    /// The most memory to use, such as 500M, 4G or 20%; the rest goes to disk [default: half of what is free]
    #[arg(short = 'S', long, value_name = "SIZE", value_parser = size::parse_memory)]
    memory: Option<usize>,
    /// The folder for what does not fit in memory [default: the system's temporary folder]
    #[arg(short = 'T', long, value_name = "FOLDER", alias = "temp_prefix")]
    temp_prefix: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "More of lmplz's options (each may be spelt with _ for -)")]
struct Lmplz {
    /// Another way to name a corpus
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,
    /// Write ARPA to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "layout"])]
    arpa: Option<PathBuf>,
    /// With 0, give all of the unigrams' discounted mass to <unk>, as SRILM does
    #[arg(long, value_name = "0|1", num_args = 0..=1, default_missing_value = "1")]
    #[arg(value_parser = BoolishValueParser::new(), alias = "interpolate_unigrams")]
    interpolate_unigrams: Option<bool>,
    /// Score <unk> as if there were at least this many words, to compare models with different vocabularies
    #[arg(long, value_name = "WORDS", alias = "vocab_pad")]
    vocab_pad: Option<u64>,
    /// Start the ARPA file with comments on its input
    #[arg(long, alias = "verbose_header")]
    verbose_header: bool,
    /// Sort the ARPA file by the ids of KenLM's trie
    #[arg(long)]
    renumber: bool,
    /// Fold the ARPA file's back-offs into its probabilities
    #[arg(long, alias = "collapse_values")]
    collapse_values: bool,
    #[arg(long, hide = true)]
    intermediate: Option<PathBuf>,
    /// These tune KenLM's buffers, and are ignored.
    #[arg(long = "vocab_estimate", hide = true, aliases = ["minimum_block", "sort_block", "block_count"])]
    tuning: Vec<String>,
}

/// A flag that takes any number of values takes the file names after it too; this hands them back.
fn leading_numbers<T: FromStr>(flag: &str, values: &[String], files: &mut Vec<PathBuf>) -> anyhow::Result<Vec<T>> {
    let numbers: Vec<T> = values.iter().map_while(|value| value.parse().ok()).collect();
    for value in &values[numbers.len()..] {
        ensure!(value == "-" || Path::new(value).exists(), "`{value}` is neither a value for {flag} nor a file");
        files.push(value.into());
    }
    Ok(numbers)
}

impl Train {
    pub fn run(mut self) -> anyhow::Result<()> {
        ensure!(self.lmplz.intermediate.is_none(), "--intermediate is for KenLM's `interpolate`; use `sentval lm mix`");
        let options = Options {
            interpolate_unigrams: self.lmplz.interpolate_unigrams.unwrap_or(true),
            vocabulary_pad: self.lmplz.vocab_pad.unwrap_or(0),
            count_unknown: self.count_unk,
            ..self.estimation.options()?
        };
        self.estimation.corpus.extend(self.lmplz.text.take());
        if let Some((by, output)) = self.by.as_deref().zip(self.output.as_deref()) {
            return self.storing.train(&self.estimation, options, by, output);
        }
        ensure!(!self.storing.is_given(), "--no-pure and --checker-part need --by");
        let tokenizer = options.tokenizer.clone();
        let mut trainer = Trainer::new(options)?;
        let destination = self.destination()?;
        let inputs = self.estimation.inputs()?;
        let corpora: Vec<Corpus> = inputs.iter().map(|input| self.estimation.field.corpus(input.clone())).collect();
        corpora.iter().try_for_each(inspect)?;

        let progress = Progress::start();
        for corpus in corpora {
            progress.stage(format!("reading {}", corpus.input.name()));
            trainer.add_records(&Records { corpus, label: Label::None }).map_err(with_remedy)?;
        }
        progress.stage("estimating");
        let Lmplz { verbose_header, renumber, collapse_values, .. } = self.lmplz;
        let input_name = verbose_header.then(|| inputs.iter().map(Input::name).collect::<Vec<_>>().join(" "));
        let style = ArpaStyle { input_name, renumber, collapse_values };
        let report =
            destination.write((trainer, &tokenizer), Trainer::write, |trainer, out| trainer.write_arpa(&style, out))?;
        drop(progress);
        describe(&report);
        Ok(())
    }

    fn destination(&mut self) -> anyhow::Result<Destination> {
        if self.lmplz.arpa.is_some() {
            self.estimation.layout.layout = Some(LayoutName::Arpa);
        }
        let destination = self
            .estimation
            .layout
            .create(self.lmplz.arpa.as_deref().or(self.output.as_deref()).unwrap_or(Path::new("-")))?;
        ensure!(
            self.output.is_some() || !destination.is_terminal(),
            "name the model with --output, or redirect the ARPA text"
        );
        let is_arpa = !matches!(destination, Destination::Model(..));
        ensure!(is_arpa || !self.lmplz.collapse_values, "--collapse-values is only for ARPA");
        Ok(destination)
    }
}

impl Estimation {
    /// Call this after [`Self::options`], which finds the files that follow a flag's numbers.
    pub fn inputs(&self) -> anyhow::Result<Vec<Input>> {
        ensure!(!self.corpus.is_empty() || !io::stdin().is_terminal(), "name a corpus, or pipe one in");
        Ok(Input::all(&self.corpus))
    }

    pub fn options(&mut self) -> anyhow::Result<Options> {
        let prune: Vec<u64> = leading_numbers("--prune", &self.prune, &mut self.corpus)?;
        if let ([threshold], [typed, ..]) = (&prune[..], &self.prune[..])
            && *threshold > 0
            && typed.starts_with('0')
        {
            note(format!("--prune {typed} is one threshold, {threshold}, for every order; put spaces between several"));
        }
        let fallback = match leading_numbers("--discount-fallback", &self.discount_fallback, &mut self.corpus)?[..] {
            [] => Discounts::FALLBACK,
            [all] => Discounts([all; 3]),
            [one, more] => Discounts([one, more, more]),
            [one, two, more] => Discounts([one, two, more]),
            _ => bail!("--discount-fallback takes at most three discounts"),
        };
        Ok(Options {
            order: self.order,
            prune,
            limit_vocabulary: self.limit_vocab_file.as_deref().map(read_words).transpose()?,
            fallback: (!self.strict).then_some(fallback),
            skip_symbols: self.skip_symbols,
            tokenizer: self.tokenizer.open()?.unwrap_or_default(),
            budget: Budget {
                memory: self.memory.unwrap_or_else(size::default_memory),
                temporary_folder: self.temporary_folder()?,
            },
            ..Options::default()
        })
    }

    /// `lmplz` also takes the start of a file name.
    fn temporary_folder(&self) -> anyhow::Result<PathBuf> {
        let Some(prefix) = &self.temp_prefix else { return Ok(std::env::temp_dir()) };
        let is_prefix = !prefix.is_dir() && !prefix.to_string_lossy().ends_with(std::path::is_separator);
        let folder = Path::new(".").join(prefix.parent().filter(|_| is_prefix).unwrap_or(prefix));
        ensure!(folder.is_dir(), "-T {}: there is no such folder", prefix.display());
        Ok(folder)
    }
}

/// Fails on a missing file before the ones before it are read, and on a model that was given as text.
pub fn inspect(corpus: &Corpus) -> anyhow::Result<()> {
    let input = &corpus.input;
    if input.path().is_some_and(|path| path.is_file() || !path.exists()) {
        let mut reader = input.bytes()?;
        let start = reader.fill_buf().unwrap_or_default().trim_ascii_start();
        if sentval_store::is_model_file(start) || start.starts_with(b"\\data\\") {
            bail!("{} is a model, not text; `sentval lm convert` changes a model's format", input.name());
        }
        warn_if_json(corpus, start);
    }
    Ok(())
}

pub fn with_remedy(error: Error) -> anyhow::Error {
    match error {
        Error::ReservedWordAt { word: "<unk>", .. } => {
            anyhow!("{error}; --count-unk counts it and --skip-symbols drops it")
        }
        Error::ReservedWordAt { .. } => anyhow!("{error} and adds to every line; --skip-symbols drops it"),
        error => error.into(),
    }
}

fn describe(report: &Report) {
    let mut summary = format!("{} sentences, {} words\n", report.sentences, report.tokens);
    for (order, figures) in (1..).zip(&report.orders) {
        let [one, two, more] = figures.discounts.0;
        let seen = if figures.kept < figures.seen { format!("/{}", figures.seen) } else { String::new() };
        summary += &format!("{order} {}{seen} D1={one:.6} D2={two:.6} D3+={more:.6}\n", figures.kept);
    }
    let _ = io::stderr().write_all(summary.as_bytes());
    let fallbacks: Vec<_> = (1..).zip(&report.orders).filter(|(_, order)| order.fallback_cause.is_some()).collect();
    if !fallbacks.is_empty() {
        let orders: Vec<String> = fallbacks.iter().map(|(order, _)| format!("{order}")).collect();
        note(format!(
            "fallback discounts were used for order {}: the text is too small, too repetitive or has too few \
             different words to estimate them",
            orders.join(", ")
        ));
    }
    if report.skipped_symbols > 0 {
        note(format!("<s>, </s> or <unk> was dropped from the text {} times", report.skipped_symbols));
    }
    if let Some(needed) = report.needed_memory {
        note(format!("more memory was used than -S allows; this vocabulary needs about {}M", needed.div_ceil(1 << 20)));
    }
}
