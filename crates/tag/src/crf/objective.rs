//! The negative log likelihood of one piece, and its gradient.

use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::examples::{Examples, Piece, RARE};
use crate::decode::{Chain, Lattice, Posterior, Transitions};
use crate::simd;
use crate::states::OUTSIDE_STATE;

/// The arcs from a state that is less likely than this add nothing to the gradient.
const NEGLIGIBLE_MARGINAL: f32 = 1e-5;

/// How many rows of weights are fetched from memory ahead of their use.
pub(super) const PREFETCH_DISTANCE: usize = 12;

/// What makes a piece harder in training than in use.
#[derive(Clone, Copy)]
pub(super) struct Hardship {
    /// The probability that a feature is left out.
    pub dropout: f32,
    /// Decides which are.
    pub seed: u64,
    /// What the score of each right state loses.
    pub margin: f32,
    /// What the score of `O` gains inside a span.
    pub recall: f32,
}

/// One piece's gradient, with space that is reused.
#[derive(Default)]
pub(super) struct Gradient {
    pub loss: f64,
    /// For each token, the derivative of the loss by the weight of any of its features for each state.
    pub rows: Vec<f32>,
    /// For each slot, the number of each token's feature, or [`RARE`] if it was left out.
    pub features: Vec<u32>,
    /// The derivative by the score of each arc.
    pub arcs: Vec<f32>,
    posterior: Posterior,
}

impl Gradient {
    /// `weights` has, for each family, a row for each feature.
    pub fn compute(
        &mut self,
        examples: &Examples,
        piece: &Piece,
        weights: &[&[f32]],
        transitions: &Transitions,
        hardship: Hardship,
    ) {
        self.choose_features(examples, piece, hardship);
        let scale = (1.0 - hardship.dropout).recip();
        simd::vectorized(
            #[inline(always)]
            || {
                self.sum_weights(examples, piece.tokens.len(), weights, transitions.stride(), scale);
                let states = &examples.states[piece.tokens.clone()];
                for (row, &state) in self.rows.chunks_exact_mut(transitions.stride()).zip(states) {
                    row[usize::from(state)] -= hardship.margin;
                    row[usize::from(OUTSIDE_STATE)] += if state == OUTSIDE_STATE { 0.0 } else { hardship.recall };
                }
                self.differentiate(piece, states, transitions, scale);
            },
        );
    }

    fn choose_features(&mut self, examples: &Examples, piece: &Piece, hardship: Hardship) {
        let mut random = Pcg64Mcg::seed_from_u64(hardship.seed);
        let threshold = (hardship.dropout * 256.0).round() as u8;
        self.features.clear();
        for slot in examples.families.iter().flat_map(|family| &family.slots) {
            self.features.extend(&slot[piece.tokens.clone()]);
        }
        for numbers in self.features.chunks_mut(8) {
            for (number, draw) in numbers.iter_mut().zip(random.next_u64().to_le_bytes()) {
                *number = if draw < threshold { RARE } else { *number };
            }
        }
    }

    #[inline(always)]
    fn sum_weights(&mut self, examples: &Examples, tokens: usize, weights: &[&[f32]], stride: usize, scale: f32) {
        self.rows.clear();
        self.rows.resize(tokens * stride, 0.0);
        let mut slots = self.features.chunks_exact(tokens);
        let mut found = Vec::with_capacity(self.features.len());
        for (family, weights) in examples.families.iter().zip(weights) {
            for numbers in slots.by_ref().take(family.slots.len()) {
                let kept = numbers.iter().enumerate().filter(|(_, number)| **number != RARE);
                found.extend(kept.map(|(token, &number)| (token, &weights[number as usize * stride..][..stride])));
            }
        }
        for (index, &(token, weights)) in found.iter().enumerate() {
            simd::prefetch(found.get(index + PREFETCH_DISTANCE).map_or(&[][..], |later| later.1));
            simd::update(&mut self.rows[token * stride..], weights, |sum, weight| sum + scale * weight);
        }
    }

    /// Turns `rows` from scores into derivatives: what the model expects, less what is right.
    #[inline(always)]
    fn differentiate(&mut self, piece: &Piece, states: &[u16], transitions: &Transitions, scale: f32) {
        let Self { loss, rows, arcs, posterior, .. } = self;
        let (stride, edge) = (transitions.stride(), transitions.edge());
        arcs.clear();
        arcs.resize((edge + 1) * stride, 0.0);
        let chain = Chain::between(transitions, rows, piece.before, piece.after);
        *loss = posterior.compute_with_arcs(
            &chain,
            #[inline(always)]
            |from, marginal, factor, ahead| {
                if marginal > NEGLIGIBLE_MARGINAL {
                    simd::update(&mut arcs[from * stride..], ahead, |sum, ahead| sum + factor * ahead);
                }
            },
        );
        for (from, row) in arcs.chunks_exact_mut(stride).enumerate() {
            simd::update(row, transitions.weights(from), |sum, weight| sum * weight);
        }
        simd::update(&mut arcs[piece.before * stride..], posterior.marginals(0), |sum, marginal| sum + marginal);
        for (from, marginal) in posterior.marginals(states.len() - 1)[..edge].iter().enumerate() {
            arcs[from * stride + piece.after] += marginal;
        }
        let mut before = piece.before;
        for (position, state) in states.iter().map(|&state| usize::from(state)).enumerate() {
            let arc = if position == 0 { 0.0 } else { transitions.row(before)[state] };
            *loss -= f64::from(chain.scores(position)[state] + arc);
            arcs[before * stride + state] -= 1.0;
            before = state;
        }
        arcs[before * stride + piece.after] -= 1.0;
        for (position, (row, &state)) in rows.chunks_exact_mut(stride).zip(states).enumerate() {
            simd::update(row, posterior.marginals(position), |_, marginal| scale * marginal);
            row[usize::from(state)] -= scale;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use sentval_corpus::Cut;

    use super::*;
    use crate::Templates;
    use crate::crf::allowed_transitions;
    use crate::features::Features;
    use crate::states::{Inventory, States};

    fn strings(text: &str) -> Vec<sentval_corpus::Cell> {
        text.split(' ').map(Into::into).collect()
    }

    /// Compares every derivative of the last piece of a sequence with a central difference of the loss.
    fn check(words: &str, labels: &str, dropout: f32) {
        let (words, labels) = (strings(words), strings(labels));
        let states = States::new(Inventory::of(&[&labels])).unwrap();
        let templates =
            Templates::parse("test", "bias\nform[0] @ -1..1\nform[0] form[1]\nform[0] @ any -2..2").unwrap();
        let sort = crate::features::Sort { cut: Cut::Words, has_classes: false, has_groups: false };
        let templates = templates.expand(sort, &[], &|name| Ok(name.into())).unwrap();
        let features = Features::new(templates, &["form"], None).unwrap();
        let examples = Examples::new(&[(vec![&words], states.encode(&labels))], &features, states.len(), 1);
        let (piece, stride) = (examples.pieces.last().unwrap(), Transitions::stride_for(states.len()));
        let compute = |parameters: &[Vec<f32>]| {
            let (arcs, weights) = parameters.split_last().unwrap();
            let weights: Vec<&[f32]> = weights.iter().map(Vec::as_slice).collect();
            let mut gradient = Gradient::default();
            gradient.compute(
                &examples,
                piece,
                &weights,
                &allowed_transitions(&states, arcs),
                Hardship { dropout, seed: 7, margin: 4.0 * dropout, recall: dropout },
            );
            gradient
        };

        let mut random = Pcg64Mcg::seed_from_u64(1);
        let rows = examples.families.iter().map(|family| family.keys.len()).chain([states.len() + 1]);
        let mut parameters: Vec<Vec<f32>> =
            rows.map(|rows| (0..rows * stride).map(|_| random.random_range(-0.5..0.5)).collect()).collect();
        let gradient = compute(&parameters);
        let mut derivatives: Vec<Vec<f32>> = parameters.iter().map(|values| vec![0.0; values.len()]).collect();
        for (slot, numbers) in features.slots.iter().zip(gradient.features.chunks(piece.tokens.len())) {
            for (&number, row) in numbers.iter().zip(gradient.rows.chunks(stride)).filter(|(n, _)| **n != RARE) {
                simd::update(&mut derivatives[slot.template][number as usize * stride..], row, |sum, part| sum + part);
            }
        }
        *derivatives.last_mut().unwrap() = gradient.arcs;

        const STEP: f32 = 0.01;
        for (family, derivatives) in derivatives.iter().enumerate() {
            assert!(derivatives.iter().any(|derivative| derivative.abs() > 0.05));
            for (index, &derivative) in derivatives.iter().enumerate() {
                let value = parameters[family][index];
                let [up, down, _] = [STEP, -STEP, 0.0].map(|step| {
                    parameters[family][index] = value + step;
                    compute(&parameters).loss
                });
                let difference = (up - down) as f32 / (2.0 * STEP);
                assert!((derivative - difference).abs() < 2e-3, "{family}/{index}: {derivative} against {difference}");
            }
        }
    }

    #[test]
    fn gradient_matches_finite_differences() {
        check("the dog saw the cat", "D N V D N", 0.0);
    }

    #[test]
    fn gradient_matches_with_spans_dropout_and_margin() {
        check("Ann Lee met Bo in Old Town", "B-P I-P O B-P O B-L I-L", 0.25);
    }

    #[test]
    fn gradient_matches_on_a_piece_of_a_long_sequence() {
        check(&["a b c"; 44].join(" "), &["B-X I-X I-X"; 44].join(" "), 0.0);
    }
}
