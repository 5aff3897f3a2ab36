//! `sentval lm convert`, `mix` and `prune`, which make a model from others.

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use clap::{ArgGroup, Args};
use sentval_lm::{ArpaOptions, ModelFile, Table, fit_weights};
use sentval_text::Input;
use serde_json::json;

use super::destination::{Destination, LayoutArguments};
use super::source::{ModelArgument, TokenizerArgument, open_file};
use super::text::{FieldArguments, read_words};
use super::{note, print_json, size};
use crate::progress::Progress;

/// Write a model as ARPA, or in the fast or compact layout
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm convert model.arpa.gz model.lm
  sentval lm convert model.lm small.lm --layout compact
  sentval lm convert kenlm.trie.bin model.arpa")]
pub struct Convert {
    #[command(flatten)]
    model: ModelArgument,
    /// Where to write it, or `-` for ARPA on standard output
    output: PathBuf,
    #[command(flatten)]
    layout: LayoutArguments,
    #[command(flatten)]
    dropping: Dropping,
    /// Repair an ARPA file's positive probabilities, stray back-offs, missing contexts and missing <s> or </s>
    #[arg(long)]
    lenient: bool,
    /// The log10 probability of <unk> in an ARPA file that has none
    #[arg(long, value_name = "LOG10", allow_negative_numbers = true)]
    #[arg(default_value_t = ArpaOptions::default().unknown_log10)]
    unk: f32,
}

/// Mix models linearly into one
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm mix general.lm medical.arpa --weights 0.7,0.3 --output mixed.lm
  sentval lm mix general.lm medical.arpa --fit held-out.txt --output mixed.arpa")]
pub struct Mix {
    /// The models, of any orders and vocabularies
    #[arg(required = true, num_args = 2..)]
    models: Vec<PathBuf>,
    /// A weight for each model, with commas between [default: equal]
    #[arg(long, value_name = "W,W", value_delimiter = ',')]
    weights: Vec<f64>,
    /// Choose the weights that suit this held-out text best
    #[arg(long, value_name = "FILE", conflicts_with = "weights")]
    fit: Option<PathBuf>,
    #[command(flatten)]
    field: FieldArguments,
    #[command(flatten)]
    tokenizer: TokenizerArgument,
    /// Where to write the mixture
    #[arg(long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    layout: LayoutArguments,
    #[command(flatten)]
    dropping: Dropping,
}

/// Shrink a model: drop the n-grams that matter least by relative entropy, or the words outside a list
#[derive(Args)]
#[command(group = ArgGroup::new("how").required(true).multiple(true), after_help = "Examples:
  sentval lm prune model.lm --size 20M --layout compact --output small.lm
  sentval lm prune model.arpa --vocabulary words.txt --ngrams 1000000 --output small.arpa")]
pub struct Prune {
    #[command(flatten)]
    model: ModelArgument,
    /// Make the file at most this large, such as 20M; not for ARPA
    #[arg(long, group = "how", value_parser = size::parse_file_size)]
    size: Option<u64>,
    /// Keep this many n-grams, with the unigrams
    #[arg(long, group = "how", value_name = "N")]
    ngrams: Option<u64>,
    /// Drop the n-grams that each lower the perplexity by less than this share, such as 1e-8
    #[arg(long, group = "how", value_name = "SHARE")]
    threshold: Option<f64>,
    /// Keep only the words in this file
    #[arg(long, group = "how", value_name = "FILE")]
    vocabulary: Option<PathBuf>,
    /// Where to write the smaller model
    #[arg(long, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    layout: LayoutArguments,
    #[command(flatten)]
    dropping: Dropping,
}

#[derive(Args)]
struct Dropping {
    /// Use only the general model of a model with categories
    #[arg(long)]
    drop_categories: bool,
}

impl Dropping {
    /// Refuses a model whose categories would be lost unasked.
    fn allow(&self, file: ModelFile, path: &Path) -> anyhow::Result<ModelFile> {
        ensure!(
            self.drop_categories || file.prefix_with_categories().is_none(),
            "{} has categories, which the new model cannot keep; --drop-categories takes its general model alone",
            path.display()
        );
        Ok(file)
    }

    fn table(&self, file: ModelFile, model: &ModelArgument) -> anyhow::Result<Table> {
        let (tokenizer, mut table) = (model.tokenizer.open()?, self.allow(file, &model.path)?.into_table()?);
        table.tokenizer = tokenizer.unwrap_or(table.tokenizer);
        Ok(table)
    }
}

impl Convert {
    pub fn run(self) -> anyhow::Result<()> {
        ensure!(self.unk <= 0.0, "--unk is a log10 probability, so it cannot be positive");
        let (destination, progress) = (self.layout.create(&self.output, self.model.inputs())?, Progress::start());
        progress.stage("reading");
        let file = open_file(&self.model.path, ArpaOptions { unknown_log10: self.unk, lenient: self.lenient })?;
        progress.stage("converting");
        match (file.prefix_with_categories(), destination) {
            (Some(prefix), Destination::Model(layout, mut writer)) if !self.dropping.drop_categories => {
                let categories = file.categories()?;
                let general = self.model.tokenizer.apply(categories.general().clone())?;
                categories.write(layout, general.tokenizer(), &mut writer, prefix)?;
                Ok(writer.finish().map(drop)?)
            }
            (_, destination) => destination.write_table(self.dropping.table(file, &self.model)?),
        }
    }
}

impl Mix {
    pub fn run(self) -> anyhow::Result<()> {
        let inputs = self.models.iter().chain(&self.fit).chain(&self.tokenizer.tokenizer);
        let (destination, progress) = (self.layout.create(&self.output, inputs)?, Progress::start());
        let open = |path: &PathBuf| {
            progress.stage(format!("reading {}", path.display()));
            self.tokenizer.apply(self.dropping.allow(open_file(path, ArpaOptions::default())?, path)?.into_model()?)
        };
        let models = self.models.iter().map(open).collect::<anyhow::Result<Vec<_>>>()?;
        progress.stage("mixing");
        let weights = match &self.fit {
            Some(path) => fit_weights(&models, &self.field.corpus(Input::new(path)))?,
            None if self.weights.is_empty() => vec![1.0; models.len()],
            None => self.weights,
        };
        let (table, total) = (Table::mix(&models, &weights)?, weights.iter().sum::<f64>());
        let report =
            json!({"weights": Vec::from_iter(weights.iter().map(|weight| weight / total)), "ngrams": table.sizes()});
        write_and_report(destination, table, progress, &report)
    }
}

impl Prune {
    pub fn run(self) -> anyhow::Result<()> {
        ensure!(self.threshold.is_none_or(|threshold| threshold >= 0.0), "--threshold cannot be negative");
        let destination = self.layout.create(&self.output, self.model.inputs().chain(&self.vocabulary))?;
        let size = match (self.size, &destination) {
            (Some(bytes), Destination::Model(layout, _)) => Some((bytes, *layout)),
            (Some(_), _) => bail!("--size is for the fast and compact layouts; for ARPA use --ngrams"),
            (None, _) => None,
        };
        let words = self.vocabulary.as_deref().map(read_words).transpose()?;
        let progress = Progress::start();
        progress.stage("reading");
        let mut table = self.dropping.table(self.model.open_file()?, &self.model)?;
        let before = table.sizes();
        progress.stage("pruning");
        if let Some(words) = words {
            table.keep_words(words);
        }
        if let Some(threshold) = self.threshold {
            table.prune_below(threshold);
        }
        if let Some(count) = self.ngrams {
            table.prune_to_ngrams(count)?;
        }
        if let Some((bytes, layout)) = size {
            table.prune_to_bytes(bytes, layout)?;
        }
        let report = json!({"ngrams": table.sizes(), "ngrams_before": before});
        write_and_report(destination, table, progress, &report)
    }
}

fn write_and_report(
    destination: Destination,
    table: Table,
    progress: Progress,
    report: &serde_json::Value,
) -> anyhow::Result<()> {
    let takes_standard_output = matches!(destination, Destination::StandardOutput);
    progress.stage("writing");
    destination.write_table(table)?;
    drop(progress);
    if takes_standard_output {
        note(report);
        return Ok(());
    }
    print_json(report)
}
