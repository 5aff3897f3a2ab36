//! The one decoder: the best path, the n best and the marginals of any [`Lattice`], each in time linear in its length.

mod chain;
mod posterior;
mod viterbi;

pub use chain::{Chain, Transitions};
pub use posterior::Posterior;
pub use viterbi::{Path, Viterbi};

/// The score of what may not happen.
pub const FORBIDDEN: f32 = f32::NEG_INFINITY;

/// Scored states at each position of a sequence, and scored arcs between neighbouring positions. A path's score is
/// the sum of these, and its probability is proportional to `e^score`. At least one path must be allowed.
pub trait Lattice {
    /// The number of positions.
    fn positions(&self) -> usize;

    /// The score of each state at a position, with that of starting or ending there.
    fn scores(&self, position: usize) -> &[f32];

    /// The label that a state gives its position.
    fn label(&self, position: usize, state: usize) -> usize;

    /// The arcs into `position` from the state `from` before it. They lead to a run of states: this gives the first
    /// of them and a score for each, in `buffer` if they are not stored that way.
    fn arcs<'a>(&'a self, position: usize, from: usize, buffer: &'a mut Vec<f32>) -> (usize, &'a [f32]);

    /// The same with `e^score` for each score.
    fn arc_weights<'a>(&'a self, position: usize, from: usize, buffer: &'a mut Vec<f32>) -> (usize, &'a [f32]);

    /// For each state, the most by which an arc from it beats the arc from `leader` to the same state. A state that
    /// trails the leader by more is on no best path, so the search drops it and stays exact.
    fn handicaps(&self, _leader: usize) -> Option<&[f32]> {
        None
    }
}
