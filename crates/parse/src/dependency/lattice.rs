//! Beam search. Derivations that reach states with the same future are merged, so a narrow beam holds very many
//! trees; their probabilities are proportional to the exponentials of their scores.

use std::ops::Range;

use sentval_tag::simd::vectorized;

use super::features;
use super::tokens::Reading;
use super::transitions::{Action, LEFT, Link, RIGHT, SLOTS, State, apply, words_of};
use super::weights::{WIDE, Weights};

/// What survives a step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Beam {
    /// The most states.
    pub width: usize,
    /// The most by which a log probability may fall short of the best.
    pub depth: f32,
    /// The most by which the second slot for an arc may fall short of the first. No third is tried.
    pub slot_depth: f32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: usize,
    pub to: usize,
    pub action: Action,
    /// Less what its step added to the scale.
    pub score: f32,
    /// The weight of the derivations that end with it, as the step's best has 1; after [`Lattice::weigh`], the
    /// probability of those that pass through it.
    pub mass: f32,
}

/// The states that a search reached and the actions between them, both in the order of its steps.
#[derive(Default)]
pub(super) struct Lattice {
    pub states: Vec<State>,
    pub edges: Vec<Edge>,
    /// For each state, the sum of the masses of the edges into it.
    masses: Vec<f32>,
    /// The states from which the next step starts, and those that each earlier step reached.
    frontier: Range<usize>,
    earlier: Vec<Range<usize>>,
    /// The sum of what was taken from each step's scores to make its best zero; after [`Lattice::weigh`], the log of
    /// the total weight of the derivations.
    pub log_scale: f64,
    candidates: Vec<(f32, u32, u8)>,
}

/// What became of the action that a step had to keep.
pub(super) struct Kept {
    pub edge: usize,
    pub is_outside_beam: bool,
}

/// One instruction, unlike `f32::max`.
#[inline(always)]
fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// A bit for each lane that is worth trying. Without a limit, slots would crowd other trees out of the beam.
#[inline(always)]
fn promising(scores: &[f32; WIDE], slot_depth: f32) -> u32 {
    let mut lanes = 0;
    for (lane, &score) in scores[..LEFT].iter().enumerate() {
        lanes |= u32::from(score > f32::NEG_INFINITY) << lane;
    }
    for first in [LEFT, RIGHT] {
        let slots = &scores[first..][..SLOTS];
        let (mut best, mut second) = (f32::MIN, f32::MIN);
        for &score in slots {
            (best, second) = (larger(best, score), larger(second, if score < best { score } else { best }));
        }
        let least = larger(second, best - slot_depth);
        for (slot, &score) in slots.iter().enumerate() {
            lanes |= u32::from(score >= least) << (first + slot);
        }
    }
    lanes
}

impl Lattice {
    /// Makes it hold only the first state.
    pub fn start(&mut self) {
        self.states.clear();
        self.states.push(State::default());
        self.masses.clear();
        self.masses.push(1.0);
        self.restart(0);
    }

    /// Forgets all derivations, to go on from one state alone.
    pub fn restart(&mut self, state: usize) {
        self.edges.clear();
        self.earlier.clear();
        (self.frontier, self.masses[state], self.log_scale) = (state..state + 1, 1.0, 0.0);
    }

    /// Searches a whole sentence, and [weighs](Self::weigh) the edges.
    pub fn search(&mut self, reading: &Reading, weights: &impl Weights, beam: Beam) {
        self.start();
        for _ in 0..2 * reading.words {
            self.step(beam, reading, weights, None, |_, _, _| {});
        }
        self.weigh(0.0);
    }

    /// Takes one more action from each state of the frontier. `must` names a state and an action to keep in any case,
    /// and `adjust` may change the scores of a state's actions.
    pub fn step(
        &mut self,
        beam: Beam,
        reading: &Reading,
        weights: &impl Weights,
        must: Option<(usize, Action)>,
        adjust: impl Fn(&[State], usize, &mut [f32; WIDE]),
    ) -> Option<Kept> {
        self.candidates.clear();
        let mut required = 0.0;
        vectorized(
            #[inline(always)]
            || {
                for from in self.frontier.clone() {
                    let mut scores = features::score(&self.states, from, reading, weights);
                    adjust(&self.states, from, &mut scores);
                    let before = self.masses[from].ln();
                    let lane = must.filter(|must| must.0 == from).map(|must| must.1.lane());
                    required = lane.map_or(required, |lane| before + scores[lane]);
                    let mut lanes = promising(&scores, beam.slot_depth) | lane.map_or(0, |lane| 1 << lane);
                    while lanes != 0 {
                        let lane = lanes.trailing_zeros() as usize;
                        self.candidates.push((before + scores[lane], from as u32, lane as u8));
                        lanes &= lanes - 1;
                    }
                }
            },
        );
        let best = self.candidates.iter().fold(f32::MIN, |best, candidate| larger(best, candidate.0));
        self.log_scale += f64::from(best);
        self.candidates.retain(|candidate| candidate.0 >= best - beam.depth);
        self.candidates.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));

        let (first_state, first_edge) = (self.states.len(), self.edges.len());
        // Those that come too late for a state of their own may still merge.
        for index in 0..self.candidates.len().min(2 * beam.width) {
            let (score, from, lane) = self.candidates[index];
            self.extend(
                from as usize,
                Action::in_lane(lane.into()),
                score - best,
                reading,
                first_state..first_state + beam.width,
            );
        }
        let kept = must.map(|(from, action)| {
            let inside = self.states.len();
            let found = self.edges[first_edge..].iter().position(|edge| (edge.from, edge.action) == (from, action));
            if found.is_none() {
                self.extend(from, action, (required - best).max(-50.0), reading, first_state..usize::MAX);
            }
            let edge = found.map_or(self.edges.len() - 1, |found| first_edge + found);
            Kept { edge, is_outside_beam: self.states.len() > inside }
        });
        let reached = std::mem::replace(&mut self.frontier, first_state..self.states.len());
        self.earlier.push(reached);
        kept
    }

    /// Adds an edge, if its state is already among those of this step or there is `room` for it.
    #[inline(always)]
    fn extend(&mut self, from: usize, action: Action, log_mass: f32, reading: &Reading, room: Range<usize>) {
        let state = apply(&self.states, from, action, reading);
        let twin = self.states[room.start..].iter().position(|other| other.signature == state.signature);
        let to = twin.map_or(self.states.len(), |twin| room.start + twin);
        if to < room.end {
            if twin.is_none() {
                self.states.push(state);
                self.masses.push(0.0);
            }
            let mass = log_mass.exp();
            self.masses[to] += mass;
            self.edges.push(Edge { from, to, action, score: log_mass - self.masses[from].ln(), mass });
        }
    }

    /// Gives each edge its probability among the derivations that reach the frontier, plus `prefix_weight` times that
    /// among those that reach each earlier step.
    pub fn weigh(&mut self, prefix_weight: f32) {
        let first = self.earlier[0].start;
        let total_of = |states: &Range<usize>| self.masses[states.clone()].iter().sum::<f32>();
        self.log_scale += f64::from(total_of(&self.frontier).ln());
        let mut shares = vec![0.0; self.states.len() - first];
        let prefixes = self.earlier.iter().filter(|_| prefix_weight > 0.0).map(|states| (states, prefix_weight));
        for (states, weight) in prefixes.chain([(&self.frontier, 1.0)]) {
            let scale = weight / total_of(states);
            states.clone().for_each(|state| shares[state - first] = scale * self.masses[state]);
        }
        for edge in self.edges.iter_mut().rev() {
            edge.mass *= shares[edge.to - first] / self.masses[edge.to];
            shares[edge.from - first] += edge.mass;
        }
    }

    #[inline]
    pub fn words_of(&self, edge: &Edge) -> (usize, usize) {
        words_of(&self.states, edge.from, edge.action)
    }

    /// The `count` derivations of a finished search with the greatest sums of gains, best first.
    pub fn best_paths(&self, count: usize, gain: impl Fn(&Edge) -> f32) -> Vec<Vec<&Edge>> {
        /// A way into a state: its sum, its last edge, and the number of the way that it extends.
        type Way<'a> = (f32, Option<&'a Edge>, usize);
        let mut ways: Vec<Way> = vec![(0.0, None, 0)];
        let mut ways_into = vec![0..1; self.states.len()];
        let mut edges: Vec<&Edge> = self.edges.iter().collect();
        edges.sort_by_key(|edge| edge.to);
        for edges in edges.chunk_by(|a, b| a.to == b.to) {
            let first = ways.len();
            for &edge in edges {
                let gain = gain(edge);
                ways_into[edge.from].clone().for_each(|way| ways.push((ways[way].0 + gain, Some(edge), way)));
            }
            ways[first..].sort_by(|a, b| b.0.total_cmp(&a.0));
            ways.truncate(first.saturating_add(count));
            ways_into[edges[0].to] = first..ways.len();
        }
        let path =
            |last: usize| std::iter::successors(Some(ways[last]), |way| Some(ways[way.2])).map_while(|way| way.1);
        ways_into[self.frontier.start].clone().map(|last| path(last).collect()).collect()
    }

    /// The natural log of a derivation's probability among those of a finished search.
    pub fn log_probability(&self, path: &[&Edge]) -> f64 {
        path.iter().map(|edge| f64::from(edge.score)).sum::<f64>() - f64::from(self.masses[self.frontier.start].ln())
    }

    /// The tree that a derivation builds.
    pub fn links(&self, path: &[&Edge], words: usize) -> Vec<Link> {
        let mut links = vec![Link::default(); words + 1];
        for edge in path {
            let (word, head) = self.words_of(edge);
            match edge.action {
                Action::Shift(rank) => links[word].rank = rank,
                action => (links[word].head, links[word].slot) = (head, action.slot()),
            }
        }
        links
    }
}
