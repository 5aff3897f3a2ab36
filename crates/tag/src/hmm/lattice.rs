//! A second-order model as a first-order lattice, whose states are pairs of neighbouring candidates.

use super::trigrams::Trigrams;
use crate::decode::Lattice;

/// A state is `index of the candidate before × candidates here + index of the candidate here`, so the states that
/// may follow it are a run.
pub(crate) struct PairLattice<'a> {
    trigrams: &'a Trigrams,
    /// The edge, then each position's candidates.
    candidates: Vec<u16>,
    candidate_starts: Vec<usize>,
    scores: Vec<f32>,
    score_starts: Vec<usize>,
}

impl<'a> PairLattice<'a> {
    pub(super) fn new(trigrams: &'a Trigrams) -> Self {
        let (candidates, candidate_starts) = (vec![trigrams.edge()], vec![0, 1]);
        Self { trigrams, candidates, candidate_starts, scores: Vec::new(), score_starts: vec![0] }
    }

    /// Adds a position, with `emission(before, candidate)` as the score of each pair.
    pub(super) fn push(&mut self, candidates: &[u16], emission: impl Fn(u16, u16) -> f32) {
        let (position, edge) = (self.positions(), self.trigrams.edge());
        let start = |state: u16| if position == 0 { self.trigrams.after(edge, edge)[usize::from(state)] } else { 0.0 };
        for &before in &self.candidates[self.candidate_starts[position]..] {
            self.scores.extend(candidates.iter().map(|&state| emission(before, state) + start(state)));
        }
        self.candidates.extend(candidates);
        self.candidate_starts.push(self.candidates.len());
        self.score_starts.push(self.scores.len());
    }

    /// Adds the score of ending to the last position.
    pub(super) fn finish(mut self) -> Self {
        if let Some(last) = self.positions().checked_sub(1) {
            for state in 0..self.scores(last).len() {
                let end = self.trigrams_after(last, state)[usize::from(self.trigrams.edge())];
                self.scores[self.score_starts[last] + state] += end;
            }
        }
        self
    }

    fn before(&self, position: usize) -> &[u16] {
        &self.candidates[self.candidate_starts[position]..self.candidate_starts[position + 1]]
    }

    fn at(&self, position: usize) -> &[u16] {
        self.before(position + 1)
    }

    fn trigrams_after(&self, position: usize, state: usize) -> &'a [f32] {
        let here = self.at(position);
        self.trigrams.after(self.before(position)[state / here.len()], here[state % here.len()])
    }

    fn gather(&self, position: usize, from: usize, buffer: &mut Vec<f32>, convert: impl Fn(f32) -> f32) -> usize {
        let row = self.trigrams_after(position - 1, from);
        buffer.clear();
        buffer.extend(self.at(position).iter().map(|&state| convert(row[usize::from(state)])));
        from % self.before(position).len() * buffer.len()
    }
}

impl Lattice for PairLattice<'_> {
    fn positions(&self) -> usize {
        self.score_starts.len() - 1
    }

    fn scores(&self, position: usize) -> &[f32] {
        &self.scores[self.score_starts[position]..self.score_starts[position + 1]]
    }

    fn label(&self, position: usize, state: usize) -> usize {
        self.at(position)[state % self.at(position).len()].into()
    }

    fn arcs<'b>(&'b self, position: usize, from: usize, buffer: &'b mut Vec<f32>) -> (usize, &'b [f32]) {
        (self.gather(position, from, buffer, |score| score), buffer)
    }

    fn arc_weights<'b>(&'b self, position: usize, from: usize, buffer: &'b mut Vec<f32>) -> (usize, &'b [f32]) {
        (self.gather(position, from, buffer, f32::exp), buffer)
    }
}
