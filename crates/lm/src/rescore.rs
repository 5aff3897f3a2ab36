//! Choosing among a recogniser's hypotheses with the model's help, and tuning how much it helps.

use std::f64::consts::LN_10;

use rayon::prelude::*;

/// A search starts from each of these model weights, since recognisers' scores come in any scale.
const STARTS: [f64; 12] = [0.0, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0];
const MAX_ROUNDS: usize = 20;

/// One guess at an utterance.
#[derive(Clone, Copy, Debug)]
pub struct Hypothesis {
    /// The recogniser's score; higher is better.
    pub score: f64,
    /// The model's log10 probability of it.
    pub log10: f64,
    /// How many words it has.
    pub words: usize,
    /// Its [`word_errors`] against the reference, for tuning.
    pub errors: usize,
}

/// How a hypothesis's total is made: score + `model` × ln probability + `word_bonus` × words.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weights {
    /// The weight of the model's natural log probability.
    pub model: f64,
    /// What each word adds, against the model's liking for short sentences.
    pub word_bonus: f64,
}

impl Weights {
    /// A hypothesis's total; higher is better.
    pub fn total(self, hypothesis: &Hypothesis) -> f64 {
        hypothesis.score + self.added(hypothesis)
    }

    fn added(self, hypothesis: &Hypothesis) -> f64 {
        // A finite floor, since a weight of zero must silence even an impossible sentence.
        self.model * LN_10 * hypothesis.log10.max(-1e30) + self.word_bonus * hypothesis.words as f64
    }

    /// The places of the hypotheses, best first. Equals stay in the recogniser's order.
    pub fn ranking(self, hypotheses: &[Hypothesis]) -> Vec<usize> {
        let mut places: Vec<usize> = (0..hypotheses.len()).collect();
        places.sort_by(|&one, &other| self.total(&hypotheses[other]).total_cmp(&self.total(&hypotheses[one])));
        places
    }

    /// The word errors of the best hypothesis of each utterance, in all.
    pub fn errors(self, utterances: &[Vec<Hypothesis>]) -> usize {
        let errors = |hypotheses: &Vec<Hypothesis>| {
            let better_first = |one: &&Hypothesis, other: &&Hypothesis| self.total(other).total_cmp(&self.total(one));
            hypotheses.iter().min_by(better_first).map_or(0, |best| best.errors)
        };
        utterances.iter().map(errors).sum()
    }

    /// The weights with the fewest errors that exact line searches find (Och, 2003), and never more than these have.
    /// The model's weight is not negative.
    pub fn tuned(self, utterances: &[Vec<Hypothesis>]) -> Self {
        let starts: Vec<Self> = [self].into_iter().chain(STARTS.map(|model| Self { model, word_bonus: 0.0 })).collect();
        let ends: Vec<_> = starts.into_par_iter().map(|start| start.descend(utterances)).collect();
        ends.into_iter().min_by_key(|&(errors, _)| errors).map_or(self, |(_, weights)| weights)
    }

    fn descend(mut self, utterances: &[Vec<Hypothesis>]) -> (usize, Self) {
        let mut errors = self.errors(utterances);
        for _ in 0..MAX_ROUNDS {
            let before = errors;
            // The last direction scales both, which is to weigh the recogniser.
            for direction in [Self { model: 0.0, word_bonus: 1.0 }, Self { model: 1.0, word_bonus: 0.0 }, self] {
                let step = self.best_step(direction, utterances);
                let model = (self.model + step * direction.model).max(0.0);
                let moved = Self { model, word_bonus: self.word_bonus + step * direction.word_bonus };
                if let Some(fewer) = Some(moved.errors(utterances)).filter(|&new| new < errors) {
                    (errors, self) = (fewer, moved);
                }
            }
            if errors == before {
                break;
            }
        }
        (errors, self)
    }

    /// How far to go in a direction: to the middle of the stretch with the fewest errors.
    fn best_step(self, direction: Self, utterances: &[Vec<Hypothesis>]) -> f64 {
        let least = if direction.model > 0.0 { -self.model / direction.model } else { f64::NEG_INFINITY };
        let mut changes: Vec<(f64, isize)> = utterances.iter().flat_map(|list| self.changes(direction, list)).collect();
        changes.retain(|&(step, _)| step.is_finite() && step > least);
        changes.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (Some(&(first, _)), Some(&(last, _))) = (changes.first(), changes.last()) else { return 0.0 };
        let (mut errors, mut best) = (0, (0, least.max(first - 2.0).midpoint(first)));
        for (place, &(step, change)) in changes.iter().enumerate() {
            let next = changes.get(place + 1).map_or(last + 2.0, |&(next, _)| next);
            errors += change;
            if errors < best.0 && next > step {
                best = (errors, step.midpoint(next));
            }
        }
        best.1
    }

    /// The steps at which another hypothesis becomes the best, and how that changes the errors. Each total is a line in
    /// the step, and the best are their upper envelope.
    fn changes(self, direction: Self, hypotheses: &[Hypothesis]) -> Vec<(f64, isize)> {
        let mut lines: Vec<_> =
            hypotheses.iter().map(|one| (direction.added(one), self.total(one), one.errors as isize)).collect();
        lines.sort_by(|one, other| one.0.total_cmp(&other.0).then(other.1.total_cmp(&one.1)));
        lines.dedup_by_key(|line| line.0);
        let mut envelope: Vec<(f64, (f64, f64, isize))> = Vec::new();
        for line in lines {
            let overtakes = |earlier: (f64, f64, isize)| (earlier.1 - line.1) / (line.0 - earlier.0);
            while envelope.pop_if(|&mut (from, earlier)| overtakes(earlier) <= from).is_some() {}
            envelope.push((envelope.last().map_or(f64::NEG_INFINITY, |&(_, earlier)| overtakes(earlier)), line));
        }
        envelope.windows(2).map(|pair| (pair[1].0, pair[1].1.2 - pair[0].1.2)).collect()
    }
}

/// The fewest substitutions, insertions and deletions of words that turn one text into the other.
pub fn word_errors(hypothesis: &str, reference: &str) -> usize {
    let words = |text| Vec::from_iter(str::split_whitespace(text));
    strsim::generic_levenshtein(&words(hypothesis), &words(reference))
}
