//! `sentval lm info`.

use anyhow::ensure;
use clap::Args;
use sentval_lm::{Categories, Error};
use serde_json::json;

use super::labelled::table;
use super::source::ModelArgument;
use super::{Format, print, print_json};
use crate::progress::Progress;

/// Describe a model: its format, order, size and tokenizer
#[derive(Args)]
#[command(after_help = "Examples:
  sentval lm info model.lm
  sentval lm info kenlm.bin --words > vocabulary.txt")]
pub struct Info {
    #[command(flatten)]
    model: ModelArgument,
    /// Instead, list its words, one a line
    #[arg(long)]
    words: bool,
    /// How to print
    #[arg(long, default_value = "text", conflicts_with = "words")]
    format: Format,
}

impl Info {
    pub fn run(self) -> anyhow::Result<()> {
        let progress = Progress::start();
        progress.stage("reading");
        let file = self.model.open_file()?;
        let categories = match file.categories() {
            Err(Error::NoCategories { .. }) => None,
            categories => Some(categories?),
        };
        let model = self.model.tokenizer.apply(file.into_model()?)?;
        drop(progress);
        if self.words {
            ensure!(model.vocabulary().has_spellings(), "{} was built without its words", self.model.path.display());
            return print(&model.vocabulary().words().flat_map(|word| [word, b"\n"]).collect::<Vec<_>>().concat());
        }
        let (format, tokenizer, order) = (model.format(), model.tokenizer().name(), model.order());
        let bytes = self.model.path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        if self.format == Format::Json {
            return print_json(&json!({
                "format": format,
                "order": order,
                "ngrams": model.sizes(),
                "tokenizer": tokenizer,
                "counts": model.has_counts(),
                "bytes": bytes,
                "by": categories.as_ref().and_then(Categories::field),
                "categories": categories.as_ref().map(Categories::categories),
            }));
        }
        let counts = if model.has_counts() { "yes" } else { "no" };
        let mut text =
            format!("format     {format}\norder      {order}\ntokenizer  {tokenizer}\ncounts     {counts}\n");
        for (order, size) in (1..).zip(model.sizes()) {
            text += &format!("{:<10} {size}\n", format!("{order}-grams"));
        }
        if let Some(bytes) = bytes {
            let each = bytes as f64 / model.sizes().iter().sum::<u64>() as f64;
            text += &format!("bytes      {bytes} ({each:.1} an n-gram)\n");
        }
        if let Some(categories) = categories {
            text += &categories.field().map_or(String::new(), |field| format!("by         {field}\n"));
            text += &format!("\n{}", table(categories.categories()));
        }
        print(text.as_bytes())
    }
}
