//! `sentval lm train`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::Args;
use clap::builder::BoolishValueParser;
use sentval_lm::{ArpaStyle, Options, Report, Trainer};

use super::destination::{Destination, LayoutName};
use super::estimation::{Estimation, with_remedy};
use super::labelled::Storing;
use super::note;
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
        let sources = self.estimation.sources()?;

        let progress = Progress::start();
        for source in &sources {
            progress.stage(format!("reading {}", source.corpus.input.name()));
            trainer.add_text(&source.corpus).map_err(with_remedy)?;
        }
        progress.stage("estimating");
        let Lmplz { verbose_header, renumber, collapse_values, .. } = self.lmplz;
        let names: Vec<_> = sources.iter().map(|source| source.corpus.input.name()).collect();
        let input_name = verbose_header.then(|| names.join(" "));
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
        let output = self.lmplz.arpa.as_deref().or(self.output.as_deref()).unwrap_or(Path::new("-"));
        let destination = self.estimation.create(output)?;
        ensure!(
            self.output.is_some() || !destination.is_terminal(),
            "name the model with --output, or redirect the ARPA text"
        );
        let is_arpa = !matches!(destination, Destination::Model(..));
        ensure!(is_arpa || !self.lmplz.collapse_values, "--collapse-values is only for ARPA");
        Ok(destination)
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
