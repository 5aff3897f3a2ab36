//! The arguments that `lm train` and `lm cluster` share: the text, and how to estimate from it.

use std::io::{self, BufRead, IsTerminal};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{anyhow, bail, ensure};
use clap::Args;
use sentval_lm::{Budget, Corpus, Discounts, Error, Options};
use sentval_text::Input;

use super::destination::{Destination, LayoutArguments};
use super::source::TokenizerArgument;
use super::text::{FieldArguments, read_words};
use super::{note, size};
use crate::files::files_under;

/// The text and the settings of any n-gram model.
#[derive(Args)]
pub struct Estimation {
    /// Text with a sentence on each line, JSON Lines, CSV, or folders of those [default: standard input]
    pub corpus: Vec<PathBuf>,
    /// The longest n-grams, from 1 to 24
    #[arg(short, long, value_name = "N", default_value_t = 3, alias = "o")]
    order: usize,
    #[command(flatten)]
    pub layout: LayoutArguments,
    #[command(flatten)]
    tokenizer: TokenizerArgument,
    #[command(flatten)]
    field: FieldArguments,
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

/// A file of text, and the folder among the arguments that it was found in.
pub struct Source {
    pub corpus: Corpus,
    pub folder: Option<PathBuf>,
}

impl Estimation {
    /// Starts the model's file, unless it is one that is read.
    pub fn create(&self, output: &Path) -> anyhow::Result<Destination> {
        let corpus = self.corpus();
        self.layout.create(output, corpus.iter().chain(&self.limit_vocab_file).chain(&self.tokenizer.tokenizer))
    }

    /// Every file of text. One that is missing, or is a model, fails before the others are read.
    pub fn sources(&self) -> anyhow::Result<Vec<Source>> {
        ensure!(!self.corpus.is_empty() || !io::stdin().is_terminal(), "name a corpus, or pipe one in");
        let mut sources = Vec::new();
        for path in self.corpus() {
            for file in files_under(&path)? {
                let corpus = self.field.corpus(Input::new(&file));
                ensure_text(&corpus.input)?;
                sources.push(Source { corpus, folder: (file != path).then(|| path.clone()) });
            }
        }
        Ok(sources)
    }

    fn corpus(&self) -> Vec<PathBuf> {
        if self.corpus.is_empty() { vec!["-".into()] } else { self.corpus.clone() }
    }

    /// Call this first: it also finds the files that follow a flag's numbers.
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
            budget: Budget { memory: size::budget(self.memory), temporary_folder: self.temporary_folder()? },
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

/// A flag that takes any number of values takes the file names after it too; this hands them back.
fn leading_numbers<T: FromStr>(flag: &str, values: &[String], files: &mut Vec<PathBuf>) -> anyhow::Result<Vec<T>> {
    let numbers: Vec<T> = values.iter().map_while(|value| value.parse().ok()).collect();
    for value in &values[numbers.len()..] {
        ensure!(value == "-" || Path::new(value).exists(), "`{value}` is neither a value for {flag} nor a file");
        files.push(value.into());
    }
    Ok(numbers)
}

fn ensure_text(input: &Input) -> anyhow::Result<()> {
    if input.path().is_some_and(Path::is_file) {
        let mut reader = input.bytes()?;
        let start = reader.fill_buf().unwrap_or_default().trim_ascii_start();
        if sentval_store::is_model_file(start) || start.starts_with(b"\\data\\") {
            bail!("{} is a model, not text; `sentval lm convert` changes a model's format", input.name());
        }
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
