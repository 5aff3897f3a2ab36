//! The first-order lattice: every label at every position, and the same arcs throughout.

use super::{FORBIDDEN, Lattice};
use crate::simd::{self, LANES};

/// The score of each label after each other. One more label, [`edge`](Self::edge), stands before and after a sequence.
#[derive(Clone, Debug)]
pub struct Transitions {
    labels: usize,
    stride: usize,
    scores: Vec<f32>,
    weights: Vec<f32>,
    handicaps: Vec<f32>,
}

impl Transitions {
    /// Scores are kept within this of zero, so that products of their weights stay in range.
    pub const LIMIT: f32 = 16.0;

    /// `score(from, to)` is asked for every pair of labels and the edge.
    pub fn new(labels: usize, score: impl Fn(usize, usize) -> f32) -> Self {
        let stride = Self::stride_for(labels);
        let (mut scores, mut weights) = (vec![FORBIDDEN; (labels + 1) * stride], vec![0.0; (labels + 1) * stride]);
        for from in 0..=labels {
            for to in 0..=labels {
                let score = score(from, to);
                if score > FORBIDDEN {
                    scores[from * stride + to] = score.clamp(-Self::LIMIT, Self::LIMIT);
                    weights[from * stride + to] = simd::exp(scores[from * stride + to]);
                }
            }
        }
        Self { labels, stride, scores, weights, handicaps: Vec::new() }
    }

    /// Works out the [handicaps](Lattice::handicaps), in time cubic in the labels.
    pub fn with_handicaps(mut self) -> Self {
        let mut handicaps = vec![0.0; self.labels * self.stride];
        let mut gains = Vec::new();
        for (leader, row) in handicaps.chunks_mut(self.stride).enumerate() {
            for (state, handicap) in row[..self.labels].iter_mut().enumerate() {
                self.row(state)[..self.labels].clone_into(&mut gains);
                simd::update(&mut gains, &self.row(leader)[..self.labels], |own, leading| own - leading);
                // The margin keeps rounding from dropping a tie.
                *handicap = simd::larger(0.0, simd::max(&gains)) + 1e-3;
            }
        }
        self.handicaps = handicaps;
        self
    }

    pub(crate) fn stride_for(labels: usize) -> usize {
        (labels + 1).next_multiple_of(LANES)
    }

    /// The length of a row of scores: the labels, and padding.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// The label before the first position and after the last.
    pub fn edge(&self) -> usize {
        self.labels
    }

    /// The scores of the arcs from a label.
    #[inline(always)]
    pub fn row(&self, from: usize) -> &[f32] {
        &self.scores[from * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub(crate) fn weights(&self, from: usize) -> &[f32] {
        &self.weights[from * self.stride..][..self.stride]
    }
}

/// A sequence's label scores under some [`Transitions`].
pub struct Chain<'a> {
    transitions: &'a Transitions,
    scores: &'a [f32],
}

impl<'a> Chain<'a> {
    /// `scores` has a row of [`Transitions::stride`] for each position, and is changed.
    pub fn new(transitions: &'a Transitions, scores: &'a mut [f32]) -> Self {
        Self::between(transitions, scores, transitions.edge(), transitions.edge())
    }

    /// The same for a stretch that has the labels `before` and `after` around it.
    pub(crate) fn between(transitions: &'a Transitions, scores: &'a mut [f32], before: usize, after: usize) -> Self {
        let Transitions { labels, stride, .. } = *transitions;
        scores.chunks_exact_mut(stride).for_each(|row| row[labels..].fill(FORBIDDEN));
        if let Some(last) = scores.len().checked_sub(stride) {
            simd::update(scores, transitions.row(before), |score, arc| score + arc);
            (0..labels).for_each(|label| scores[last + label] += transitions.row(label)[after]);
        }
        Self { transitions, scores }
    }
}

impl Lattice for Chain<'_> {
    #[inline(always)]
    fn positions(&self) -> usize {
        self.scores.len() / self.transitions.stride
    }

    #[inline(always)]
    fn scores(&self, position: usize) -> &[f32] {
        &self.scores[position * self.transitions.stride..][..self.transitions.stride]
    }

    #[inline(always)]
    fn label(&self, _position: usize, state: usize) -> usize {
        state
    }

    #[inline(always)]
    fn arcs<'a>(&'a self, _position: usize, from: usize, _buffer: &'a mut Vec<f32>) -> (usize, &'a [f32]) {
        (0, self.transitions.row(from))
    }

    #[inline(always)]
    fn arc_weights<'a>(&'a self, _position: usize, from: usize, _buffer: &'a mut Vec<f32>) -> (usize, &'a [f32]) {
        (0, self.transitions.weights(from))
    }

    #[inline(always)]
    fn handicaps(&self, leader: usize) -> Option<&[f32]> {
        let stride = self.transitions.stride;
        self.transitions.handicaps.get(leader * stride..(leader + 1) * stride)
    }
}
