//! A model as an SQLite database.

use std::fs::File;
use std::path::Path;

use rusqlite::{Connection, params};

use crate::{Error, Model, Result, WordId};

const SCHEMA: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -262144;
    BEGIN;
    CREATE TABLE ngrams (
        n INTEGER NOT NULL,
        ngram TEXT GENERATED ALWAYS AS (CASE n WHEN 1 THEN word ELSE context || ' ' || word END),
        context TEXT NOT NULL,
        word TEXT NOT NULL,
        count INTEGER,
        probability REAL,
        log10 REAL,
        backoff REAL
    );";

/// Indexes are quicker to build after the rows than with them.
const INDEXES: &str = "
    CREATE INDEX ngrams_by_context ON ngrams (context, probability DESC);
    CREATE INDEX ngrams_by_ngram ON ngrams (ngram);
    CREATE INDEX ngrams_by_word ON ngrams (word, n);
    CREATE INDEX ngrams_by_count ON ngrams (n, count DESC);
    COMMIT;";

impl Model {
    /// Replaces the file at `path` by a database with every n-gram in the table `ngrams`. Bytes that are not UTF-8
    /// become U+FFFD.
    pub fn export_sqlite(&self, path: &Path) -> Result<()> {
        let file = path.display().to_string();
        let failed = |source: Box<dyn std::error::Error + Send + Sync>| Error::Export { file: file.clone(), source };
        let folder = path.parent().unwrap_or(Path::new(""));
        let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path));
        let draft = draft.map_err(|error| failed(error.into()))?.into_temp_path();
        let database = Connection::open(&draft).map_err(|error| failed(error.into()))?;
        self.fill(&database, |error| failed(error.into()))?;
        database.close().map_err(|(_, error)| failed(error.into()))?;
        draft.persist(path).map_err(|error| failed(error.error.into()))
    }

    fn fill(&self, database: &Connection, failed: impl Fn(rusqlite::Error) -> Error) -> Result<()> {
        database.execute_batch(SCHEMA).map_err(&failed)?;
        let mut insert = database.prepare("INSERT INTO ngrams VALUES (?, ?, ?, ?, ?, ?, ?)").map_err(&failed)?;
        let text = |words: &[WordId]| {
            words
                .iter()
                .map(|&word| String::from_utf8_lossy(self.vocabulary().word(word)))
                .collect::<Vec<_>>()
                .join(" ")
        };
        for order in 1..=self.order() {
            self.for_each_ngram(order, |ngram| {
                let (context, word) = ngram.words.split_at(order - 1);
                let (probability, backoff) =
                    (10f64.powf(ngram.log10.into()), (order < self.order()).then_some(ngram.backoff));
                let row =
                    params![order as u32, text(context), text(word), ngram.count, probability, ngram.log10, backoff];
                insert.execute(row).map(drop).map_err(&failed)
            })?;
        }
        database.execute_batch(INDEXES).map_err(&failed)
    }
}
