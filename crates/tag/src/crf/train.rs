//! Training by proximal AdaGrad on small batches.
//!
//! A batch takes two parallel steps. First each piece finds its gradient under the same weights; then each template
//! applies these to its own weights, in the order of the batch. No sum depends on the number of threads.

use rand::seq::SliceRandom;
use rand::{RngCore, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use sentval_corpus::Cell;

use super::examples::{Examples, Piece, RARE};
use super::objective::{Gradient, Hardship, PREFETCH_DISTANCE};
use super::{Crf, allowed_transitions, weights};
use crate::decode::Transitions;
use crate::features::Features;
use crate::states::{OUTSIDE_STATE, States};
use crate::table::Rows;
use crate::{Error, simd};

const BATCH_TOKENS: usize = 512;
/// A small corpus has smaller batches, so that an epoch has about this many.
const MIN_BATCHES: usize = 32;
/// With their step sizes, 8 GB.
const MAX_WEIGHTS: usize = 1 << 30;
/// The step size falls from this to zero in a straight line.
const FIRST_RATE: f32 = 0.2;
/// Arcs get one step for a batch, where features get one for each token.
const ARC_RATE_FACTOR: f32 = 3.0;
/// The sum of squared gradients starts here, which keeps the first steps of dozens of features from overshooting.
const FIRST_SQUARES: f32 = 10.0;
/// A token whose squared gradient is smaller than this is already right, and changes no weight.
const NEGLIGIBLE_ERROR: f32 = 1e-4;
/// From this many tokens on, features that occur once only add to the size of the model.
const LARGE_CORPUS_TOKENS: usize = 100_000;
/// A margin makes a model too sure. Dividing its scores by one plus this times the margin changes no best path, and
/// brings its probabilities nearer its accuracy on held-out data.
const MARGIN_INFLATION: f32 = 0.125;
const RARE_SPANS_MARGIN: f32 = 3.0;

/// The settings of CRF training. It minimises the negative log likelihood of all the data, plus `l1` times the sum of
/// the weights' sizes, plus `l2` times half the sum of their squares.
#[derive(Clone, Debug)]
pub struct CrfOptions {
    /// The penalty that makes weights zero, and so the model small.
    pub l1: f32,
    /// The penalty that keeps weights small.
    pub l2: f32,
    /// The share of a token's features that are left out at each visit, from 0 to 0.9.
    pub dropout: f32,
    /// What each right state's score loses in training, so that it learns to win by that much.
    pub margin: f32,
    /// A further margin against missing a span, which trades precision for recall. Plain labels ignore it.
    /// By default 3 if spans cover at most a fifth of the tokens, else 0.
    pub recall: Option<f32>,
    /// Passes over the data.
    pub epochs: u32,
    /// Features that occur less often are ignored; by default 2 from 100,000 tokens on, else 1.
    pub min_count: Option<u32>,
    /// Seeds the order of the sentences and the dropout.
    pub seed: u64,
}

impl Default for CrfOptions {
    fn default() -> Self {
        Self { l1: 0.02, l2: 0.1, dropout: 0.35, margin: 4.0, recall: None, epochs: 15, min_count: None, seed: 1 }
    }
}

impl CrfOptions {
    /// Where spans are rare, a model learns that it is safest to find none.
    fn recall_margin(&self, states: &States, examples: &Examples) -> f32 {
        let inside = examples.states.iter().filter(|&&state| state != OUTSIDE_STATE).count();
        let usual = if 5 * inside <= examples.states.len() { RARE_SPANS_MARGIN } else { 0.0 };
        if states.inventory.scheme.is_some() { self.recall.unwrap_or(usual) } else { 0.0 }
    }
}

/// A finished pass over the data.
#[derive(Clone, Copy, Debug)]
pub struct Epoch {
    /// Its number, from 1.
    pub number: u32,
    /// The mean negative log likelihood of a token during it.
    pub loss: f64,
}

/// Rows of weights. Each weight has its own step size, which falls as its squared gradients add up.
struct Parameters {
    weights: Vec<f32>,
    squares: Vec<f32>,
    stride: usize,
}

impl Parameters {
    fn new(rows: usize, stride: usize) -> Self {
        Self { weights: vec![0.0; rows * stride], squares: vec![FIRST_SQUARES; rows * stride], stride }
    }

    #[inline(always)]
    fn descend(&mut self, start: usize, gradient: &[f32], rate: f32) {
        let squares = &mut self.squares[start..][..gradient.len()];
        simd::update(squares, gradient, |sum, slope| sum + slope * slope);
        simd::update_by_two(&mut self.weights[start..], gradient, squares, |weight, slope, squares| {
            weight - rate * slope / squares.sqrt()
        });
    }

    /// Learns from each mistake's feature in one slot.
    fn descend_slot(&mut self, slot: usize, mistakes: &[Mistake], rate: f32) {
        let found = mistakes.iter().map(|mistake| (mistake.features[slot * mistake.tokens], mistake.row));
        let found: Vec<_> = found.filter(|(number, _)| *number != RARE).collect();
        simd::vectorized(
            #[inline(always)]
            || {
                for (index, &(number, row)) in found.iter().enumerate() {
                    if let Some(&(later, _)) = found.get(index + PREFETCH_DISTANCE) {
                        simd::prefetch(&self.squares[later as usize * self.stride..][..self.stride]);
                        simd::prefetch(&self.weights[later as usize * self.stride..][..self.stride]);
                    }
                    self.descend(number as usize * self.stride, row, rate);
                }
            },
        );
    }

    /// The proximal step of both penalties, for a whole epoch.
    fn shrink(&mut self, rate: f32, &CrfOptions { l1, l2, .. }: &CrfOptions) {
        simd::vectorized(
            #[inline(always)]
            || {
                simd::update(&mut self.weights, &self.squares, |weight, squares| {
                    let step = rate / squares.sqrt();
                    simd::larger(0.0, weight.abs() - step * l1).copysign(weight) / (1.0 + step * l2)
                })
            },
        );
    }
}

struct Trainer<'a> {
    examples: &'a Examples,
    states: &'a States,
    options: &'a CrfOptions,
    recall: f32,
    families: Vec<Parameters>,
    arcs: Parameters,
    gradients: Vec<Gradient>,
    random: Pcg64Mcg,
}

impl Trainer<'_> {
    /// Learns from a batch and returns its loss.
    fn step(&mut self, batch: &[&Piece], rate: f32) -> f64 {
        let transitions = allowed_transitions(self.states, &self.arcs.weights);
        let weights: Vec<&[f32]> = self.families.iter().map(|family| &family.weights[..]).collect();
        let (seed, &CrfOptions { dropout, margin, .. }) = (self.random.next_u64(), self.options);
        self.gradients.resize_with(self.gradients.len().max(batch.len()), Gradient::default);
        let gradients = &mut self.gradients[..batch.len()];
        gradients.par_iter_mut().zip(batch).for_each(|(gradient, piece)| {
            let hardship = Hardship { dropout, margin, recall: self.recall, seed: seed ^ piece.tokens.start as u64 };
            gradient.compute(self.examples, piece, &weights, &transitions, hardship);
        });

        let (gradients, stride) = (&*gradients, transitions.stride());
        let mistakes = mistakes(gradients, stride);
        let families = &self.examples.families;
        let update_features = || {
            self.families.par_iter_mut().enumerate().for_each(|(index, parameters)| {
                let first: usize = families[..index].iter().map(|family| family.slots.len()).sum();
                (first..first + families[index].slots.len())
                    .for_each(|slot| parameters.descend_slot(slot, &mistakes, rate));
            })
        };
        rayon::join(update_features, || descend_arcs(&mut self.arcs, gradients, rate * ARC_RATE_FACTOR));
        gradients.iter().map(|gradient| gradient.loss).sum()
    }

    fn run(&mut self, mut report: impl FnMut(Epoch)) {
        let (tokens, epochs) = (self.examples.states.len(), self.options.epochs);
        let batch_tokens = BATCH_TOKENS.min(tokens / MIN_BATCHES);
        let rate_at = |epoch: f32| FIRST_RATE * (1.0 - epoch / epochs as f32);
        let mut pieces: Vec<&Piece> = self.examples.pieces.iter().collect();
        for epoch in 0..epochs {
            pieces.shuffle(&mut self.random);
            let (mut loss, mut seen, mut batch, mut batch_start) = (0.0, 0, Vec::new(), 0);
            for &piece in &pieces {
                batch.push(piece);
                seen += piece.tokens.len();
                if seen - batch_start >= batch_tokens || seen == tokens {
                    loss += self.step(&batch, rate_at(epoch as f32 + batch_start as f32 / tokens as f32));
                    batch.clear();
                    batch_start = seen;
                }
            }
            let all = self.families.par_iter_mut().chain([&mut self.arcs]);
            all.for_each(|parameters| parameters.shrink(rate_at(epoch as f32 + 0.5), self.options));
            report(Epoch { number: epoch + 1, loss: loss / tokens as f64 });
        }
    }
}

/// A token that has something to teach.
struct Mistake<'a> {
    row: &'a [f32],
    /// Its feature in the first slot; those in the others follow at intervals of `tokens`.
    features: &'a [u32],
    tokens: usize,
}

fn mistakes(gradients: &[Gradient], stride: usize) -> Vec<Mistake<'_>> {
    let mistakes = gradients.iter().flat_map(|gradient| {
        let tokens = gradient.rows.len() / stride;
        let rows = gradient.rows.chunks_exact(stride).enumerate();
        rows.map(move |(at, row)| Mistake { row, features: &gradient.features[at..], tokens })
    });
    mistakes.filter(|mistake| simd::dot(mistake.row, mistake.row) > NEGLIGIBLE_ERROR).collect()
}

fn descend_arcs(arcs: &mut Parameters, gradients: &[Gradient], rate: f32) {
    let mut sum = vec![0.0; arcs.weights.len()];
    gradients.iter().for_each(|gradient| simd::update(&mut sum, &gradient.arcs, |sum, part| sum + part));
    arcs.descend(0, &sum, rate);
}

impl Crf {
    /// Each sequence is its input columns and its states.
    pub fn train(
        sequences: &[(Vec<&[Cell]>, Vec<u16>)],
        states: &States,
        features: Features,
        options: &CrfOptions,
        report: impl FnMut(Epoch),
    ) -> Result<Self, Error> {
        let is_large = sequences.iter().map(|(_, own)| own.len()).sum::<usize>() >= LARGE_CORPUS_TOKENS;
        let min_count = options.min_count.unwrap_or(if is_large { 2 } else { 1 });
        let examples = Examples::new(sequences, &features, states.len(), min_count);
        let stride = Transitions::stride_for(states.len());
        let count = stride * examples.families.iter().map(|family| family.keys.len()).sum::<usize>();
        if count > MAX_WEIGHTS {
            return Err(Error::TooManyWeights(count, MAX_WEIGHTS));
        }
        let mut trainer = Trainer {
            examples: &examples,
            states,
            options: &CrfOptions { dropout: options.dropout.clamp(0.0, 0.9), ..options.clone() },
            recall: options.recall_margin(states, &examples),
            families: examples.families.iter().map(|family| Parameters::new(family.keys.len(), stride)).collect(),
            arcs: Parameters::new(states.len() + 1, stride),
            gradients: Vec::new(),
            random: Pcg64Mcg::seed_from_u64(options.seed),
        };
        trainer.run(report);
        let scale = (1.0 + MARGIN_INFLATION * options.margin).recip();
        let arcs: Vec<f32> = trainer.arcs.weights.iter().map(|arc| scale * arc).collect();
        let rows = examples.families.par_iter().zip(trainer.families).flat_map_iter(|(family, parameters)| {
            let rows = family.keys.iter().zip(parameters.weights.chunks_exact(stride));
            rows.map(|(&key, row)| (key, weights::pack(row.iter().map(|weight| scale * weight))))
                .filter(|(_, row)| !row.is_empty())
                .collect::<Vec<_>>()
        });
        Ok(Self::new(features, Rows::new(rows.collect()), allowed_transitions(states, &arcs)))
    }
}
