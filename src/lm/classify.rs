//! `sentval lm classify`.

use std::io::Write;

use clap::Args;
use sentval_lm::{Categories, Markers, Scored, WordId};
use serde_json::json;

use super::category::open_categories;
use super::source::ModelArgument;
use super::text::TextSource;
use super::{Format, append_json, print};

/// Print each line's categories with their probabilities
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm classify english --text 'The function returns a null pointer.'
  sentval lm classify genres.lm posts.jsonl --top 3 --format text")]
pub struct Classify {
    #[command(flatten)]
    model: ModelArgument,
    #[command(flatten)]
    text: TextSource,
    /// Give only the likeliest categories [default: all]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Judge by single words, not by n-grams
    #[arg(long)]
    pure: bool,
    /// How to print
    #[arg(long, default_value = "json")]
    format: Format,
}

impl Classify {
    pub fn run(self) -> anyhow::Result<()> {
        let categories = open_categories(&self.model.path)?;
        let model = self.model.tokenizer.apply(categories.general().clone())?;
        let describe = |line: &Scored, out: &mut Vec<u8>| self.describe(&categories, line, out);
        model.score_text(&self.text.corpus(), Markers::Sentence, describe, print)
    }

    fn describe(&self, categories: &Categories, line: &Scored, out: &mut Vec<u8>) {
        let sentences = line.sentences().map(|words| words.map(|word| word.id).collect::<Vec<WordId>>());
        let names = categories.categories().iter().map(|category| &category.name);
        let mut ranked: Vec<_> = names.zip(categories.classify(sentences, self.pure)).collect();
        ranked.sort_by(|one, other| other.1.total_cmp(&one.1));
        let shown = ranked.iter().take(self.top.unwrap_or(usize::MAX));
        if self.format == Format::Json {
            let shown: Vec<_> =
                shown.map(|(name, probability)| json!({"name": name, "probability": probability})).collect();
            append_json(out, &json!({"category": ranked[0].0, "categories": shown}));
        } else {
            let pairs: Vec<_> = shown.map(|(name, probability)| format!("{name} {probability:.6}")).collect();
            let _ = writeln!(out, "{}", pairs.join("\t"));
        }
    }
}
