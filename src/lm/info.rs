//! `sentval lm info` and `sentval lm export`, which show what a model holds.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::Args;
use sentval_check::score::{CHUNKED_PREFIX, Relations, Signal};
use sentval_lm::{Categories, Database, Model};
use sentval_store::Store;
use serde_json::json;

use super::category::open_categories;
use super::cluster::table;
use super::source::ModelArgument;
use super::{Format, note, print, print_json};
use crate::model::{BUILT_IN, open_model};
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

/// Write a model's n-grams, counts and probabilities to an SQLite database
#[derive(Args)]
#[command(after_help = r#"Example:
  sentval lm export model.lm --sqlite model.db
  sqlite3 model.db "SELECT word, count, probability FROM ngrams WHERE context = 'of the' LIMIT 5""#)]
pub struct Export {
    #[command(flatten)]
    model: ModelArgument,
    /// The database to write; it replaces any file of that name
    #[arg(long, value_name = "FILE")]
    sqlite: PathBuf,
}

impl Info {
    pub fn run(self) -> anyhow::Result<()> {
        let model = self.model.open()?;
        if self.words {
            ensure!(model.vocabulary().has_spellings(), "{} was built without its words", self.model.path.display());
            return print(&model.vocabulary().words().flat_map(|word| [word, b"\n"]).collect::<Vec<_>>().concat());
        }
        let (format, tokenizer, order) = (model.format(), model.tokenizer().name(), model.order());
        let bytes = self.model.path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        let can_reopen =
            (format == "fast" || format == "compact") && (bytes.is_some() || self.model.path == Path::new(BUILT_IN));
        let categories = can_reopen.then(|| open_categories(&self.model.path).ok()).flatten();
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

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        let model = self.model.open()?;
        let progress = Progress::start();
        progress.stage("exporting");
        let database = Database::create(&self.sqlite)?;
        database.add_ngrams("ngrams", &model)?;
        // ARPA and KenLM files hold nothing else.
        if let Ok(store) = open_model(&self.model.path) {
            add_signals(&database, &store)?;
        }
        database.finish()?;
        drop(progress);
        if !model.has_counts() {
            note("the column `count` is empty: only a model that was trained into the fast layout keeps its counts");
        }
        Ok(())
    }
}

/// Adds a checker's chunked-off n-grams and its pairs, if it has them.
fn add_signals(database: &Database, store: &Store) -> anyhow::Result<()> {
    let signals = Signal::all_in(store);
    if signals.contains(&Signal::Chunked) {
        database.add_ngrams("chunked", &Model::from_store(store, CHUNKED_PREFIX)?)?;
    }
    if signals.contains(&Signal::Relation) {
        let relations = Relations::read(store)?;
        let pairs = relations.listed();
        database.add_pairs(pairs.map(|own| (own.relation.name(), own.noun, own.verb, own.count, own.plausibility)))?;
    }
    Ok(())
}
