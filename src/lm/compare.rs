//! `sentval lm compare`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::ensure;
use clap::Args;
use sentval_lm::{Compared, Comparison, Differing, Line, Reader, Scored};

use super::category::CategoryArguments;
use super::source::TokenizerArgument;
use super::text::TextArgument;
use super::{Format, note, print, print_json};

/// The length of the longest bar.
const BAR: usize = 40;

/// Set two models, or two modes of one, side by side on the same text
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm compare old.lm new.lm held-out.txt
  sentval lm compare genres.lm genres.lm test.jsonl --category-b known --pure-b")]
pub struct Compare {
    /// The first model
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The second, which may be the same
    #[arg(value_name = "B")]
    second: PathBuf,
    #[command(flatten)]
    text: TextArgument,
    #[command(flatten)]
    tokenizer: TokenizerArgument,
    /// A's categories: `known`, `progressive`, one by its name, or `none`
    #[arg(long, value_name = "MODE")]
    category_a: Option<String>,
    /// B's categories
    #[arg(long, value_name = "MODE")]
    category_b: Option<String>,
    /// Use A's categories in their pure form
    #[arg(long, requires = "category_a")]
    pure_a: bool,
    /// Use B's categories in their pure form
    #[arg(long, requires = "category_b")]
    pure_b: bool,
    /// Carry A's belief about the category over a document's sentences
    #[arg(long, requires = "category_a")]
    carry_a: bool,
    /// Carry B's belief about the category over a document's sentences
    #[arg(long, requires = "category_b")]
    carry_b: bool,
    /// How many of each model's greatest wins to show
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// How to print
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Compare {
    pub fn run(self) -> anyhow::Result<()> {
        let open =
            |path, category, pure, carry| CategoryArguments { category, pure }.open(path, &self.tokenizer, carry);
        let first = open(&self.first, self.category_a.clone(), self.pure_a, self.carry_a)?;
        let second = open(&self.second, self.category_b.clone(), self.pure_b, self.carry_b)?;
        let corpus = self.text.source.corpus();
        let mut texts = [first.labelled(corpus.clone())?, second.labelled(corpus.clone())?];
        // Both must read the same records, and a pipe can be read only once.
        let (has_labels, input) = (texts.iter().any(|text| text.fields.label.is_some()), corpus.replayable()?.input);
        for text in &mut texts {
            text.input = input.clone();
            text.fields.text = text.fields.text.take().or(has_labels.then(|| "text".into()));
        }

        let (mut comparison, markers) = (Comparison::new(self.top), self.text.markers());
        let describe = |line: &Scored, _: Option<&Reader>, lines: &mut Vec<Line>| lines.push(line.into());
        first.score(&texts[0], markers, describe, |lines| {
            lines.iter().for_each(|line| comparison.add_first(line));
            Ok(())
        })?;
        second.score(&texts[1], markers, describe, |lines| {
            lines.iter().for_each(|line| comparison.add_second(line));
            Ok(())
        })?;
        let compared = comparison.finish();
        ensure!(compared.lines > 0, "{} has no words that both models know", input.name());
        if compared.split_differently > 0 {
            note(format!(
                "the models split {} lines differently; those count whole, unknown words too, over A's number of words",
                compared.split_differently
            ));
        }
        if self.format == Format::Json { print_json(&compared) } else { print(describe_in_text(&compared)?.as_bytes()) }
    }
}

fn describe_in_text(compared: &Compared) -> Result<String, std::fmt::Error> {
    let Compared { lines, tokens, a, b, ties, quantiles, histogram, .. } = compared;
    let mut text = format!("{lines} lines, {tokens} tokens that both models know\n\n   perplexity   lines won\n");
    for (name, side) in [("A", a), ("B", b)] {
        writeln!(text, "{name} {:>11.1} {:>10.1}%", side.perplexity, 100.0 * side.wins)?;
    }
    if *ties > 0.0 {
        writeln!(text, "{:<13} {:>10.1}%", "equal", 100.0 * ties)?;
    }
    let quantiles = quantiles.iter().map(|quantile| format!("{}%: {:.2}", quantile.percent, quantile.ratio));
    writeln!(
        text,
        "\nA's perplexity over B's, above 1 where B is better\n{}",
        quantiles.collect::<Vec<_>>().join("   ")
    )?;
    let most = histogram.iter().map(|bin| bin.lines).max().unwrap_or(1).max(1);
    for bin in histogram {
        let range =
            bin.below.map_or(format!("{:.2} and up", bin.from), |below| format!("{:.2} to {below:.2}", bin.from));
        writeln!(
            text,
            "{}",
            format!("{range:<13} {:>8} {}", bin.lines, "█".repeat((bin.lines * BAR).div_ceil(most))).trim_end()
        )?;
    }
    for (name, side) in [("A", a), ("B", b)].into_iter().filter(|(_, side)| !side.best.is_empty()) {
        writeln!(text, "\nWhere {name} is better\n{:>8} {:>10} {:>10}", "number", "A", "B")?;
        for Differing { number, a, b, text: words, .. } in &side.best {
            writeln!(text, "{number:>8} {a:>10.1} {b:>10.1}  {}", words.replace(char::is_control, " "))?;
        }
    }
    Ok(text)
}
