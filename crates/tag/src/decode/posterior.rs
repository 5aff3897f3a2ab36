//! Forward–backward: the probability of each state, given the whole sequence.

use super::{FORBIDDEN, Lattice};
use crate::simd;

/// An allowed state scores at most this far below the best of its position, so that no sum underflows.
const DEEPEST_SCORE: f32 = -40.0;
/// A state whose share of its position is smaller than this counts as impossible.
const SMALLEST_SHARE: f32 = 1e-30;

/// The marginals of the lattice last [computed](Self::compute), with space that is reused.
#[derive(Default)]
pub struct Posterior {
    /// Where each position's states start in the next two, and the last end.
    starts: Vec<usize>,
    weights: Vec<f32>,
    /// Forward probabilities, each position's summing to one; the backward pass turns them into marginals.
    shares: Vec<f32>,
    backward: Vec<f32>,
    ahead: Vec<f32>,
    buffer: Vec<f32>,
}

impl Posterior {
    /// Computes the marginals. Returns the log of the sum of `e^score` over all paths.
    pub fn compute(&mut self, lattice: &(impl Lattice + ?Sized)) -> f64 {
        simd::vectorized(
            #[inline(always)]
            || self.compute_with_arcs(lattice, |_, _, _, _| {}),
        )
    }

    /// The probability of each state at a position.
    #[inline(always)]
    pub fn marginals(&self, position: usize) -> &[f32] {
        &self.shares[self.starts[position]..self.starts[position + 1]]
    }

    /// The same, calling `visit(from, marginal, factor, ahead)` for each state that has arcs. The probability of its
    /// arc to the state `to` is `factor × weight × ahead[to]`.
    #[inline(always)]
    pub(crate) fn compute_with_arcs(
        &mut self,
        lattice: &(impl Lattice + ?Sized),
        mut visit: impl FnMut(usize, f32, f32, &[f32]),
    ) -> f64 {
        let log_partition = self.forward(lattice);
        let Self { starts, weights, shares, backward, ahead, buffer } = self;
        backward.clear();
        backward.resize(starts[starts.len() - 1] - starts[starts.len().saturating_sub(2)], 1.0);
        for position in (1..lattice.positions()).rev() {
            std::mem::swap(ahead, backward);
            simd::update(ahead, &weights[starts[position]..starts[position + 1]], |beta, weight| beta * weight);
            let shares = &mut shares[starts[position - 1]..starts[position]];
            backward.clear();
            backward.resize(shares.len(), 0.0);
            for (from, &share) in shares.iter().enumerate() {
                if share > SMALLEST_SHARE {
                    let (first, arcs) = lattice.arc_weights(position, from, buffer);
                    backward[from] = simd::dot(arcs, &ahead[first..]);
                }
            }
            let scale = simd::dot(shares, backward).max(f32::MIN_POSITIVE).recip();
            for (from, (share, beta)) in shares.iter_mut().zip(backward.iter_mut()).enumerate() {
                let factor = *share * scale;
                (*share, *beta) = (factor * *beta, *beta * scale);
                visit(from, *share, factor, ahead);
            }
        }
        log_partition
    }

    #[inline(always)]
    fn forward(&mut self, lattice: &(impl Lattice + ?Sized)) -> f64 {
        let Self { starts, weights, shares, buffer, .. } = self;
        starts.clear();
        starts.push(0);
        weights.clear();
        shares.clear();
        let mut log_partition = 0.0;
        for position in 0..lattice.positions() {
            let (scores, start) = (lattice.scores(position), starts[position]);
            let top = simd::max(scores);
            starts.push(start + scores.len());
            weights.resize(start + scores.len(), 0.0);
            simd::update(&mut weights[start..], scores, |_, score| {
                let weight = simd::exp(simd::larger(DEEPEST_SCORE, score - top));
                if score > FORBIDDEN { weight } else { 0.0 }
            });
            shares.resize(start + scores.len(), if position == 0 { 1.0 } else { 0.0 });
            let (earlier, own) = shares.split_at_mut(start);
            for (from, &share) in earlier[starts[position.saturating_sub(1)]..].iter().enumerate() {
                if share > SMALLEST_SHARE {
                    let (first, arcs) = lattice.arc_weights(position, from, buffer);
                    simd::update(&mut own[first..], arcs, |sum, arc| sum + share * arc);
                }
            }
            let reached = simd::dot(own, &weights[start..]).max(f32::MIN_POSITIVE);
            let scale = reached.recip();
            simd::update(own, &weights[start..], |sum, weight| sum * weight * scale);
            log_partition += f64::from(top) + f64::from(reached.ln());
        }
        log_partition
    }
}
