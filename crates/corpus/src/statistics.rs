//! Counts that describe a corpus.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Serialize;

use crate::{Cell, Sentence, spans};

/// Counts over the sentences [added](Self::add) so far.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Statistics {
    /// Marked documents.
    pub documents: usize,
    /// Sentences, or other sequences.
    pub sentences: usize,
    /// Words, without traces, multiword tokens and empty nodes.
    pub tokens: usize,
    /// Distinct words.
    pub types: usize,
    /// The tokens of the longest sentence.
    pub longest: usize,
    /// Tokens with each label.
    pub labels: BTreeMap<String, usize>,
    /// Spans of each kind.
    pub spans: BTreeMap<String, usize>,
    #[serde(skip)]
    vocabulary: HashSet<Cell>,
}

impl Statistics {
    /// Counts a sentence and its labels, if it has any.
    pub fn add(&mut self, sentence: &Sentence, labels: &[Cell]) {
        self.documents += usize::from(sentence.starts_document());
        self.sentences += 1;
        self.tokens += sentence.len();
        self.longest = self.longest.max(sentence.len());
        self.vocabulary.extend(sentence.words().iter().cloned());
        self.types = self.vocabulary.len();
        labels.iter().for_each(|label| *self.labels.entry(label.to_string()).or_default() += 1);
        spans(labels).iter().for_each(|span| *self.spans.entry(span.kind.into()).or_default() += 1);
    }
}
