//! The counts over all of a report's sentences.

use super::curves::{BANDS, Curve};
use super::{Entry, Scored};

/// Sums from which a correlation follows.
#[derive(Clone, Default)]
struct Moments {
    sum: f64,
    /// With each model's percentile in turn.
    products: Vec<f64>,
}

/// What is counted for a model, or for the checker.
#[derive(Clone, Default)]
pub(super) struct Judged {
    /// How many sentences are below its threshold, or have a finding.
    pub flagged: u64,
    /// How many corrections it prefers to their originals; a tie counts half.
    pub preferred: f64,
    /// For each band of lengths.
    pub curves: [Curve; BANDS.len()],
}

#[derive(Default)]
pub(super) struct Tally {
    pub sentences: u64,
    pub words: u64,
    /// How many sentences are labelled, how many as wrong, and how many have a correction.
    pub labelled: u64,
    pub wrong: u64,
    pub corrections: u64,
    /// How many corrections have a likelier parse than their originals.
    pub likelier_parses: f64,
    /// Each model's, and last the checker's.
    pub judged: Vec<Judged>,
    moments: Vec<Moments>,
}

fn win(challenger: f64, holder: f64) -> f64 {
    if challenger == holder { 0.5 } else { f64::from(challenger > holder) }
}

impl Scored {
    /// Each model's value, and last the checker's.
    fn values(&self) -> impl Iterator<Item = f64> {
        self.measures.iter().map(|measure| measure.value).chain([self.probability])
    }
}

impl Tally {
    pub fn new(models: usize) -> Self {
        let moments = vec![Moments { sum: 0.0, products: vec![0.0; models] }; models];
        Self { judged: vec![Judged::default(); models + 1], moments, ..Self::default() }
    }

    pub fn add(&mut self, Entry { original, is_right, correction, .. }: &Entry) {
        assert!(correction.iter().chain([original]).all(|scored| scored.measures.len() == self.moments.len()));
        self.sentences += 1;
        self.words += original.words() as u64;
        let below = original.measures.iter().map(|measure| measure.value < measure.threshold);
        for (judged, is_flagged) in self.judged.iter_mut().zip(below.chain([!original.findings.is_empty()])) {
            judged.flagged += u64::from(is_flagged);
        }
        for (moments, own) in self.moments.iter_mut().zip(&original.measures) {
            moments.sum += own.percentile;
            let products = moments.products.iter_mut().zip(&original.measures);
            products.for_each(|(product, other)| *product += own.percentile * other.percentile);
        }
        if let &Some(is_right) = is_right {
            self.labelled += 1;
            self.wrong += u64::from(!is_right);
            self.add_labelled(original, is_right);
        }
        if let Some(correction) = correction {
            self.corrections += 1;
            self.add_labelled(correction, true);
            for (judged, (new, old)) in self.judged.iter_mut().zip(correction.values().zip(original.values())) {
                judged.preferred += win(new, old);
            }
            self.likelier_parses +=
                correction.parse.zip(original.parse).map_or(0.0, |(new, old)| win(new.actual, old.actual));
        }
    }

    fn add_labelled(&mut self, scored: &Scored, is_right: bool) {
        let band = (scored.words() / 10).min(BANDS.len() - 1);
        let shares = scored.measures.iter().map(|measure| measure.percentile / 100.0).chain([scored.probability]);
        self.judged.iter_mut().zip(shares).for_each(|(judged, share)| judged.curves[band].add(share, is_right));
    }

    /// Pearson's, of two models' percentiles; `None` if either never varies.
    pub fn correlation(&self, one: usize, other: usize) -> Option<f64> {
        let count = self.sentences as f64;
        let covariance = |a: usize, b: usize| {
            (self.moments[a].products[b] - self.moments[a].sum * self.moments[b].sum / count) / count
        };
        let [first, second] = [one, other].map(|model| covariance(model, model));
        (first > 1e-6 && second > 1e-6).then(|| covariance(one, other) / (first * second).sqrt())
    }
}
