//! Models as an SQLite database.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, params};
use sentval_store::AtomicFile;
use tempfile::{NamedTempFile, TempPath};

use crate::{Error, Model, Result, WordId};

const SETTINGS: &str = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -262144; BEGIN;";

const NGRAMS: &str = "
    CREATE TABLE $ (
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
const NGRAM_INDEXES: &str = "
    CREATE INDEX $_by_context ON $ (context, probability DESC);
    CREATE INDEX $_by_ngram ON $ (ngram);
    CREATE INDEX $_by_word ON $ (word, n);
    CREATE INDEX $_by_count ON $ (n, count DESC);";

const PAIRS: &str = "
    CREATE TABLE pairs (
        relation TEXT NOT NULL,
        noun TEXT NOT NULL,
        verb TEXT NOT NULL,
        count INTEGER NOT NULL,
        plausibility REAL NOT NULL
    );";

const PAIR_INDEXES: &str = "
    CREATE INDEX pairs_by_noun ON pairs (noun, relation);
    CREATE INDEX pairs_by_verb ON pairs (verb, relation);";

/// A database that is being written. It replaces the file at its path only when it is [finished](Self::finish).
///
/// SQLite cannot open a file without a name, so it works in a scratch file that is then copied.
pub struct Database {
    connection: Connection,
    scratch: File,
    /// The scratch file's name, where an open file cannot lose it.
    _scratch_name: Option<TempPath>,
    target: AtomicFile,
    path: PathBuf,
}

fn failed(path: &Path, error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Export { file: path.display().to_string(), source: error.into() }
}

impl Database {
    /// Starts one with no tables.
    pub fn create(path: &Path) -> Result<Self> {
        let target = AtomicFile::create(path).map_err(|error| failed(path, error))?;
        let scratch = target.folder().map_or_else(NamedTempFile::new, NamedTempFile::new_in);
        let (scratch, name) = scratch.map_err(|error| failed(path, error))?.into_parts();
        let connection = Connection::open(&name).map_err(|error| failed(path, error))?;
        connection.execute_batch(SETTINGS).map_err(|error| failed(path, error))?;
        Ok(Self { connection, scratch, _scratch_name: (!cfg!(unix)).then_some(name), target, path: path.into() })
    }

    fn execute(&self, statements: &str) -> Result<()> {
        self.connection.execute_batch(statements).map_err(|error| failed(&self.path, error))
    }

    /// Adds a table with every n-gram of a model. Bytes that are not UTF-8 become U+FFFD.
    pub fn add_ngrams(&self, table: &'static str, model: &Model) -> Result<()> {
        let failed = |error| failed(&self.path, error);
        self.execute(&NGRAMS.replace('$', table))?;
        let mut insert =
            self.connection.prepare(&format!("INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?)")).map_err(failed)?;
        let text = |words: &[WordId]| {
            let words = words.iter().map(|&word| String::from_utf8_lossy(model.vocabulary().word(word)));
            words.collect::<Vec<_>>().join(" ")
        };
        for order in 1..=model.order() {
            model.for_each_ngram(order, |ngram| {
                let (context, word) = ngram.words.split_at(order - 1);
                let (probability, backoff) =
                    (10f64.powf(ngram.log10.into()), (order < model.order()).then_some(ngram.backoff));
                let row =
                    params![order as u32, text(context), text(word), ngram.count, probability, ngram.log10, backoff];
                insert.execute(row).map(drop).map_err(failed)
            })?;
        }
        self.execute(&NGRAM_INDEXES.replace('$', table))
    }

    /// Adds the table `pairs`, from each pair's relation, noun, verb, count and plausibility.
    pub fn add_pairs<'a>(&self, pairs: impl Iterator<Item = (&'a str, &'a str, &'a str, u32, f32)>) -> Result<()> {
        let failed = |error| failed(&self.path, error);
        self.execute(PAIRS)?;
        let mut insert = self.connection.prepare("INSERT INTO pairs VALUES (?, ?, ?, ?, ?)").map_err(failed)?;
        for pair in pairs {
            insert.execute(pair).map_err(failed)?;
        }
        self.execute(PAIR_INDEXES)
    }

    /// Puts the database in place.
    pub fn finish(mut self) -> Result<()> {
        self.execute("COMMIT;")?;
        self.connection.close().map_err(|(_, error)| failed(&self.path, error))?;
        let copied = io::copy(&mut self.scratch, &mut self.target);
        copied.and_then(|_| self.target.commit()).map_err(|error| failed(&self.path, error))
    }
}
