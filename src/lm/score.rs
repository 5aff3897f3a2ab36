//! `sentval lm score` and `sentval lm perplexity`.

use std::borrow::Cow;
use std::io::Write;
use std::sync::OnceLock;

use clap::Args;
use sentval_lm::{Reader, Scored, ScoredWord, Totals, UNKNOWN};
use serde::Serialize;

use super::category::{Chosen, TextCategoryArguments};
use super::source::{ModelArgument, warn_if_pieces_were_expected};
use super::text::TextArgument;
use super::{Format, append_json, print, print_json};

/// Print the log10 probability of each line
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm score model.lm sentences.txt
  sentval lm score english --words --text 'The cat sat on the mat.'")]
pub struct Score {
    #[command(flatten)]
    model: ModelArgument,
    #[command(flatten)]
    text: TextArgument,
    /// Also give each word's score and the length of the n-gram that it matched
    #[arg(long)]
    words: bool,
    /// How to print; text is laid out as KenLM's query prints it
    #[arg(long, default_value = "json")]
    format: Format,
    #[command(flatten)]
    categories: TextCategoryArguments,
}

/// Print the perplexity of a text
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm perplexity model.arpa.gz held-out.txt
  sentval lm perplexity genres.lm held-out.jsonl --category known")]
pub struct Perplexity {
    #[command(flatten)]
    model: ModelArgument,
    #[command(flatten)]
    text: TextArgument,
    /// How to print; text is laid out as KenLM's query prints it
    #[arg(long, default_value = "json")]
    format: Format,
    #[command(flatten)]
    categories: TextCategoryArguments,
}

#[derive(Serialize)]
struct LineReport<'a> {
    log10: f32,
    oovs: u64,
    tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    words: Option<Vec<WordReport<'a>>>,
}

#[derive(Serialize)]
struct WordReport<'a> {
    word: Cow<'a, str>,
    log10: f32,
    order: u8,
    oov: bool,
}

#[derive(Serialize)]
struct TextReport {
    perplexity: f64,
    perplexity_without_oovs: f64,
    tokens: u64,
    oovs: u64,
    log10: f64,
}

/// Scores the text, and warns if it is split differently from the model's.
fn score_text<T: Send>(
    chosen: &Chosen,
    text: &TextArgument,
    describe: impl Fn(&Scored, &mut Vec<T>) + Sync,
    sink: impl FnMut(&[T]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (corpus, has_pieces) = (chosen.labelled(text.source.corpus())?, OnceLock::new());
    let inspect_and_describe = |line: &Scored, _: Option<&Reader>, out: &mut Vec<T>| {
        if has_pieces.get().is_none() && line.totals().tokens > 1 {
            has_pieces.get_or_init(|| line.sentences().flatten().any(|word| word.text.starts_with("▁".as_bytes())));
        }
        describe(line, out);
    };
    chosen.score(&corpus, text.markers(), inspect_and_describe, sink)?;
    warn_if_pieces_were_expected(&chosen.model, has_pieces.into_inner().unwrap_or(true));
    Ok(())
}

impl Score {
    pub fn run(self) -> anyhow::Result<()> {
        score_text(&self.categories.open(&self.model)?, &self.text, |line, out| self.describe(line, out), print)
    }

    fn describe<'a>(&self, line: &Scored<'a>, out: &mut Vec<u8>) {
        let Totals { log10, oovs, tokens, .. } = line.totals();
        let (log10, words) = (log10 as f32, self.words.then(|| line.sentences().flatten()));
        if self.format == Format::Json {
            let report = |ScoredWord { text, id, score }: ScoredWord<'a>| WordReport {
                word: String::from_utf8_lossy(text),
                log10: score.log10,
                order: score.order,
                oov: id == UNKNOWN,
            };
            return append_json(
                out,
                &LineReport { log10, oovs, tokens, words: words.map(|words| words.map(report).collect()) },
            );
        }
        for ScoredWord { text, id, score } in words.into_iter().flatten() {
            out.extend_from_slice(text);
            let _ = write!(out, "={id} {} {}\t", score.order, score.log10);
        }
        let _ = writeln!(out, "Total: {log10} OOV: {oovs}");
    }
}

impl Perplexity {
    pub fn run(self) -> anyhow::Result<()> {
        let mut totals = Totals::default();
        score_text(
            &self.categories.open(&self.model)?,
            &self.text,
            |line, lines| lines.push(line.totals()),
            |lines| {
                lines.iter().for_each(|&line| totals += line);
                Ok(())
            },
        )?;
        let (perplexity, perplexity_without_oovs) = (totals.perplexity(), totals.perplexity_without_oovs());
        let Totals { tokens, oovs, log10, .. } = totals;
        match self.format {
            Format::Json => print_json(&TextReport { perplexity, perplexity_without_oovs, tokens, oovs, log10 }),
            Format::Text => print(
                format!(
                    "Perplexity including OOVs:\t{perplexity}\nPerplexity excluding OOVs:\t{perplexity_without_oovs}\n\
                     OOVs:\t{oovs}\nTokens:\t{tokens}\n"
                )
                .as_bytes(),
            ),
        }
    }
}
