//! A model that is ready for queries.

use std::sync::Arc;

use sentval_store::{Store, Writer};

use crate::layout::{Ngrams, counts_section};
use crate::{Error, Layout, Result, Tokenizer, Vocabulary, kenlm};

/// The section prefix of the n-gram model that a model file is opened as.
pub const PREFIX: &str = "words";

/// A back-off n-gram model, read in place. Threads may share it, and cloning is cheap.
#[derive(Clone)]
pub struct Model {
    /// What errors call it.
    pub(crate) name: String,
    pub(crate) ngrams: Arc<Ngrams>,
    /// Where the counts are, to be read only if asked for.
    pub(crate) counts: Option<(Store, String)>,
    format: &'static str,
    sizes: Vec<u64>,
    vocabulary: Vocabulary,
    tokenizer: Tokenizer,
}

/// A model file in memory, with the sections that `write` adds.
pub(crate) fn in_memory(write: impl FnOnce(&mut Writer) -> Result<()>) -> Result<Store> {
    let mut writer = Writer::in_memory();
    write(&mut writer)?;
    Ok(Store::from_bytes(writer.finish()?)?)
}

impl Model {
    /// Opens the model that was written under `prefix`. This reads only a few hundred bytes, unless the store is a
    /// file whose checksums must be verified.
    pub fn from_store(store: &Store, prefix: &str) -> Result<Self> {
        let (header, vocabulary, ngrams) = Ngrams::open(store, prefix)?;
        Ok(Self {
            name: store.name().into(),
            ngrams: Arc::new(ngrams),
            counts: store.contains(&counts_section(prefix, 1)).then(|| (store.clone(), prefix.into())),
            format: if header.layout == Layout::Fast { "fast" } else { "compact" },
            sizes: header.sizes,
            vocabulary,
            tokenizer: Tokenizer::open(store, prefix)?,
        })
    }

    pub(crate) fn from_kenlm(binary: kenlm::Binary, name: &str) -> Self {
        let kenlm::Binary { kind: format, sizes, vocabulary, ngrams } = binary;
        let (name, ngrams) = (name.into(), Arc::new(ngrams));
        Self { name, ngrams, counts: None, format, sizes, vocabulary, tokenizer: Tokenizer::Whitespace }
    }

    /// Opens what `write` adds to a model file in memory.
    pub(crate) fn from_writing(write: impl FnOnce(&mut Writer, &str) -> Result<()>) -> Result<Self> {
        Self::from_store(&in_memory(|writer| write(writer, PREFIX))?, PREFIX)
    }

    pub(crate) fn described_as(self, name: String, format: &'static str) -> Self {
        Self { name, format, ..self }
    }

    /// The same model with another way to split text, for a file that does not record one.
    pub fn with_tokenizer(self, tokenizer: Tokenizer) -> Self {
        Self { tokenizer, ..self }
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

    /// How text is split into those words.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// What kind of file it came from: `fast`, `compact`, `ARPA`, `KenLM probing`, `KenLM trie` and so on.
    pub fn format(&self) -> &'static str {
        self.format
    }

    /// Whether it knows how often each n-gram occurred, as a model trained into the fast layout does.
    pub fn has_counts(&self) -> bool {
        self.counts.is_some()
    }

    pub(crate) fn require_spellings(&self) -> Result<()> {
        if self.vocabulary.has_spellings() { Ok(()) } else { Err(Error::NoWords { file: self.name.clone() }) }
    }
}
