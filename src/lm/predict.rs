//! `sentval lm predict`.

use std::io::Write;

use clap::Args;
use sentval_lm::{Markers, Reader, Scored, ScoredWord};
use serde_json::json;

use super::category::TextCategoryArguments;
use super::oracle::Oracle;
use super::source::ModelArgument;
use super::text::TextArgument;
use super::{Format, append_json, print, print_json};

/// Print the likeliest words after each line
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm predict english --text 'I would like to' --top 5
  sentval lm predict english --text 'I would like to th' --complete
  sentval lm predict model.lm held-out.txt --ranks --summary")]
pub struct Predict {
    #[command(flatten)]
    model: ModelArgument,
    #[command(flatten)]
    text: TextArgument,
    /// How many words to give
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Take the last word of each line as unfinished, and complete it
    #[arg(long)]
    complete: bool,
    /// Instead, give the rank that each word of the text had among the predictions before it
    #[arg(long, conflicts_with = "complete")]
    ranks: bool,
    /// Sum those ranks up in one JSON object
    #[arg(long, requires = "ranks")]
    summary: bool,
    /// How to print
    #[arg(long, default_value = "json")]
    format: Format,
    #[command(flatten)]
    categories: TextCategoryArguments,
}

impl Predict {
    pub fn run(self) -> anyhow::Result<()> {
        let oracle = Oracle::new(self.categories.open(&self.model)?, self.text.markers())?;
        if self.summary {
            return self.summarize(&oracle);
        }
        let describe = if self.ranks { Self::describe_ranks } else { Self::describe_next };
        oracle.score(&self.text, |line, reader, out| describe(&self, &oracle, line, reader, out), print)
    }

    fn describe_next(&self, oracle: &Oracle, line: &Scored, reader: Option<&Reader>, out: &mut Vec<u8>) {
        let mut sentences: Vec<Vec<ScoredWord>> = line.sentences().map(Iterator::collect).collect();
        let unfinished = sentences.last_mut().and_then(|words| {
            words.pop_if(|_| oracle.markers == Markers::Sentence);
            words.pop_if(|_| self.complete)
        });
        let next = oracle.read(sentences.into_iter(), reader, |_, _| {}).next(&oracle.predictor);
        let best = unfinished.map_or_else(|| next.top(self.top), |word| next.completions(word.text, self.top));
        let best = best.iter().map(|prediction| {
            let word = String::from_utf8_lossy(oracle.chosen.model.vocabulary().word(prediction.word));
            (word, 10f64.powf(prediction.log10.into()))
        });
        if self.format == Format::Json {
            let next: Vec<_> =
                best.map(|(word, probability)| json!({"word": word, "probability": probability})).collect();
            append_json(out, &json!({ "next": next }));
        } else {
            let pairs: Vec<_> = best.map(|(word, probability)| format!("{word} {probability:.6}")).collect();
            let _ = writeln!(out, "{}", pairs.join("\t"));
        }
    }

    fn describe_ranks(&self, oracle: &Oracle, line: &Scored, reader: Option<&Reader>, out: &mut Vec<u8>) {
        let ranks = oracle.ranks(line, reader).into_iter().map(|(word, rank)| (String::from_utf8_lossy(word), rank));
        if self.format == Format::Json {
            let words: Vec<_> = ranks.map(|(word, rank)| json!({"word": word, "rank": rank})).collect();
            append_json(out, &json!({ "words": words }));
        } else {
            let text = |rank: Option<usize>| rank.map_or("-".into(), |rank| rank.to_string());
            let pairs: Vec<_> = ranks.map(|(word, rank)| format!("{word} {}", text(rank))).collect();
            let _ = writeln!(out, "{}", pairs.join("\t"));
        }
    }

    fn summarize(&self, oracle: &Oracle) -> anyhow::Result<()> {
        let (mut tokens, mut known) = (0, Vec::new());
        let describe = |line: &Scored, reader: Option<&Reader>, ranks: &mut Vec<_>| {
            ranks.extend(oracle.ranks(line, reader).into_iter().map(|(_, rank)| rank));
        };
        oracle.score(&self.text, describe, |ranks| {
            tokens += ranks.len();
            known.extend(ranks.iter().flatten());
            anyhow::Ok(())
        })?;
        known.sort_unstable();
        let share_within = |top: usize| known.partition_point(|&rank: &usize| rank <= top) as f64 / tokens as f64;
        print_json(&json!({
            "tokens": tokens,
            "oovs": tokens - known.len(),
            "first": share_within(1),
            "top": self.top,
            "in_top": share_within(self.top),
            "mean_reciprocal_rank": known.iter().map(|&rank| 1.0 / rank as f64).sum::<f64>() / tokens as f64,
            "median_rank": known.get(tokens / 2),
        }))
    }
}
