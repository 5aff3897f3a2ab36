//! Accuracy, span F1 and confusions. Every figure is a percentage.

use std::collections::BTreeMap;

use crate::spans::spans;

/// How many things were expected, were predicted, and were both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Matches {
    pub gold: usize,
    pub predicted: usize,
    pub correct: usize,
}

impl Matches {
    /// The share of predictions that are right; 0 if there are none.
    pub fn precision(&self) -> f64 {
        percent(self.correct, self.predicted)
    }

    /// The share of expected things that were found; 0 if there are none.
    pub fn recall(&self) -> f64 {
        percent(self.correct, self.gold)
    }

    /// The harmonic mean of precision and recall.
    pub fn f1(&self) -> f64 {
        percent(2 * self.correct, self.gold + self.predicted)
    }
}

impl std::iter::Sum for Matches {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            gold: sum.gold + part.gold,
            predicted: sum.predicted + part.predicted,
            correct: sum.correct + part.correct,
        })
    }
}

pub(crate) fn percent(part: usize, whole: usize) -> f64 {
    if whole == 0 { 0.0 } else { 100.0 * part as f64 / whole as f64 }
}

/// Predicted labels against gold ones, gathered sentence by sentence.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    sentences: usize,
    right_sentences: usize,
    confusion: BTreeMap<String, BTreeMap<String, usize>>,
    spans: BTreeMap<String, Matches>,
}

impl Evaluation {
    /// Adds a sentence.
    ///
    /// # Panics
    /// If the lengths differ.
    pub fn add(&mut self, gold: &[impl AsRef<str>], predicted: &[impl AsRef<str>]) {
        assert_eq!(gold.len(), predicted.len(), "each token needs a gold and a predicted label");
        let pairs = gold.iter().map(AsRef::as_ref).zip(predicted.iter().map(AsRef::as_ref));
        self.sentences += 1;
        self.right_sentences += usize::from(pairs.clone().all(|(gold, predicted)| gold == predicted));
        for (gold, predicted) in pairs {
            *self.confusion.entry(gold.into()).or_default().entry(predicted.into()).or_default() += 1;
        }
        let gold = spans(gold);
        for span in &gold {
            self.spans.entry(span.kind.into()).or_default().gold += 1;
        }
        for span in spans(predicted) {
            let same_start = gold.binary_search_by_key(&span.tokens.start, |gold| gold.tokens.start);
            let matches = self.spans.entry(span.kind.into()).or_default();
            matches.predicted += 1;
            matches.correct += usize::from(same_start.is_ok_and(|index| gold[index] == span));
        }
    }

    /// How many sentences were added.
    pub fn sentences(&self) -> usize {
        self.sentences
    }

    /// How many tokens they had.
    pub fn tokens(&self) -> usize {
        self.confusion.values().flat_map(BTreeMap::values).sum()
    }

    /// The share of tokens with the right label.
    pub fn accuracy(&self) -> f64 {
        self.by_label().into_values().sum::<Matches>().recall()
    }

    /// The share of sentences with every label right.
    pub fn sentence_accuracy(&self) -> f64 {
        percent(self.right_sentences, self.sentences)
    }

    /// Spans whose kind and both ends are right, as `conlleval` counts them.
    pub fn spans(&self) -> Matches {
        self.spans.values().copied().sum()
    }

    /// The same for each kind of span.
    pub fn by_kind(&self) -> BTreeMap<&str, Matches> {
        self.spans.iter().map(|(kind, matches)| (kind.as_str(), *matches)).collect()
    }

    /// Tokens, for each label.
    pub fn by_label(&self) -> BTreeMap<&str, Matches> {
        let mut labels = BTreeMap::<&str, Matches>::new();
        for (gold, row) in &self.confusion {
            for (predicted, count) in row {
                labels.entry(gold).or_default().gold += count;
                let matches = labels.entry(predicted).or_default();
                matches.predicted += count;
                matches.correct += if gold == predicted { *count } else { 0 };
            }
        }
        labels
    }

    /// For each gold label, how often each label was predicted.
    pub fn confusion(&self) -> &BTreeMap<String, BTreeMap<String, usize>> {
        &self.confusion
    }
}
