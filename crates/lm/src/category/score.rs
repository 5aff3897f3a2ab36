//! Scoring and classifying sentences.

use super::lists::Rows;
use super::reader::{add_evidence, normalize_logs};
use super::{Categories, Mode};
use crate::{END, Error, Result, Totals, WordId};

/// A sentence as the progressive model scores it.
#[derive(Clone, Debug, PartialEq)]
pub struct Classified {
    /// Its log10 probability and its number of tokens, with `</s>`.
    pub totals: Totals,
    /// Each category's probability after it.
    pub posterior: Vec<f32>,
}

impl Categories {
    /// Tokenizes one sentence and scores it with the progressive model.
    pub fn score_sentence(&self, text: &str) -> Result<Classified> {
        let general = self.general();
        let words = general.tokenizer().words(text.as_bytes()).map_err(|problem| Error::Text(problem.into()))?;
        let (mut reader, mut totals) = (self.reader(Mode::default())?, Totals::default());
        for word in words.iter().map(|word| general.vocabulary().id(word)).chain([END]) {
            totals.add_word(word, reader.advance(word));
        }
        Ok(Classified { totals, posterior: reader.posterior().into() })
    }

    /// Each category's probability of having written all these sentences, which end with [`END`]. With `pure` the
    /// evidence is each word alone, and otherwise its n-grams.
    pub fn classify(&self, sentences: impl IntoIterator<Item = impl AsRef<[WordId]>>, pure: bool) -> Vec<f64> {
        let (mixture, mut rows) = (&self.0.mixture, Rows::default());
        let prior = &self.prior(None)[..self.categories().len()];
        let mut logs: Vec<f64> = prior.iter().map(|&share| f64::from(share).ln()).collect();
        for sentence in sentences {
            if !pure {
                add_evidence(self.general(), mixture, sentence.as_ref(), &mut logs);
                continue;
            }
            for &word in sentence.as_ref() {
                let likings = mixture.likings(mixture.start(0, word), &mut rows);
                logs.iter_mut().zip(likings).for_each(|(log, liking)| *log += f64::from(liking.ln()));
            }
        }
        normalize_logs(&mut logs);
        logs
    }
}
