//! A model that is ready for queries.

use std::sync::Arc;

use sentval_store::{Store, Writer};

use crate::layout::Ngrams;
use crate::{Result, Vocabulary};

/// The section prefix of a file that holds only an n-gram model.
pub const PREFIX: &str = "words";

/// A back-off n-gram model, read in place. Threads may share it, and cloning is cheap.
#[derive(Clone)]
pub struct Model {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) ngrams: Arc<Ngrams>,
    sizes: Vec<u64>,
}

impl Model {
    /// Opens the model that was written under `prefix`. This reads only a few hundred bytes, unless the store is a
    /// file whose checksums must be verified.
    pub fn from_store(store: &Store, prefix: &str) -> Result<Self> {
        let (header, vocabulary, ngrams) = Ngrams::open(store, prefix)?;
        Ok(Self { vocabulary, ngrams: Arc::new(ngrams), sizes: header.sizes })
    }

    /// Opens what `write` adds to a model file in memory.
    pub(crate) fn from_writing(write: impl FnOnce(&mut Writer, &str) -> Result<()>) -> Result<Self> {
        let mut writer = Writer::in_memory();
        write(&mut writer, PREFIX)?;
        Self::from_store(&Store::from_bytes(writer.finish()?)?, PREFIX)
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.sizes.len()
    }

    /// How many n-grams each order has, from unigrams up.
    pub fn sizes(&self) -> &[u64] {
        &self.sizes
    }

    /// The words and their ids.
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }
}
