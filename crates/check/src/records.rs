//! One probability for a text of many sentences.

use rayon::prelude::*;
use sentval_text::{Format, Passage, Sentence, TokenKind};

use crate::{Checker, Settings, Verdict};

/// How many sentences are checked at a time, so that their verdicts take little memory.
const SENTENCES: usize = 1 << 14;

impl Checker {
    /// For each plain text, the mean probability that its sentences are right, weighted by their words.
    /// A text without words gets 0.
    pub fn probabilities(&self, texts: &[impl AsRef<str> + Sync], settings: &Settings) -> Vec<f64> {
        mean_probabilities(texts, |sentences| self.check(sentences, settings))
    }
}

/// [`Checker::probabilities`], with the verdicts that `check` gives.
pub fn mean_probabilities(texts: &[impl AsRef<str> + Sync], check: impl Fn(&[Sentence]) -> Vec<Verdict>) -> Vec<f64> {
    let words = |sentence: &Sentence| sentence.tokens.iter().filter(|token| token.kind == TokenKind::Word).count();
    let split: Vec<_> = texts.par_iter().map(|text| Passage::new(text.as_ref(), Format::Plain).sentences).collect();
    let (mut sentences, mut shares) = (Vec::new(), Vec::new());
    for (text, own) in split.into_iter().enumerate() {
        let total: usize = own.iter().map(words).sum();
        for sentence in own.into_iter().filter(|sentence| words(sentence) > 0) {
            shares.push((text, words(&sentence) as f64 / total as f64));
            sentences.push(sentence);
        }
    }
    let mut means = vec![0.0; texts.len()];
    for (verdict, (text, share)) in sentences.chunks(SENTENCES).flat_map(check).zip(shares) {
        means[text] += share * verdict.probability;
    }
    means
}
