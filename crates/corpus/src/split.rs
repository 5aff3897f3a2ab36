//! Dividing a corpus into training, development and test parts.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;

use crate::Sentence;

/// How to divide sentences.
#[derive(Clone, Debug)]
pub struct Split {
    /// The relative sizes of the parts, in sentences.
    pub shares: Vec<f64>,
    /// Deals at random with this seed; without one, each part is a stretch of the corpus.
    pub seed: Option<u64>,
    /// Keeps a document's sentences together, so that no part is tested on the text of another.
    pub by_document: bool,
}

impl Split {
    /// The part, as an index into `shares`, of each sentence.
    pub fn parts(&self, sentences: &[Sentence]) -> Vec<usize> {
        let mut units = Vec::new();
        for unit in sentences.chunk_by(|_, next| self.by_document && !next.starts_document()) {
            let start = units.last().map_or(0, |last: &std::ops::Range<usize>| last.end);
            units.push(start..start + unit.len());
        }
        if let Some(seed) = self.seed {
            units.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
        }
        let sentences_per_share = sentences.len() as f64 / self.shares.iter().sum::<f64>();
        let (mut parts, mut dealt) = (vec![0; sentences.len()], 0);
        for unit in units {
            // A unit goes to the part in which its middle falls.
            let (middle, mut end) = (dealt as f64 + unit.len() as f64 / 2.0, 0.0);
            let part = self.shares.iter().position(|share| {
                end += share * sentences_per_share;
                middle < end
            });
            dealt += unit.len();
            parts[unit].fill(part.unwrap_or(0));
        }
        parts
    }
}
