//! `sentval lm export`.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::Args;
use sentval_check::score::{CHUNKED_PREFIX, Relations, Signal};
use sentval_lm::{Database, Model, ModelFile};
use sentval_store::Store;

use super::note;
use super::source::ModelArgument;
use crate::files::ensure_unread;
use crate::progress::Progress;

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

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        ensure!(self.sqlite != Path::new("-"), "a database cannot go to standard output; name a file");
        ensure_unread(&self.sqlite, self.model.inputs())?;
        let (database, progress) = (Database::create(&self.sqlite)?, Progress::start());
        progress.stage("exporting");
        let file = self.model.open_file()?;
        if let ModelFile::Stored(store) = &file {
            add_signals(&database, store)?;
        }
        let model = file.into_model()?;
        database.add_ngrams("ngrams", &model)?;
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
