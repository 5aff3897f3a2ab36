//! Learning from one sentence and its tree.

use super::features;
use super::lattice::{Beam, Lattice};
use super::tokens::{CHOICES, Reading};
use super::transitions::{Action, FINISH, LEFT, Link, RIGHT, SLOTS, State, derivation};
use super::weights::{Learner, WIDE};

const BEAM: Beam = Beam { width: 8, depth: 20.0, slot_depth: 1.0 };
/// By how much the right action learns to beat one with a wrong head, slot or tag, or one that comes too early or
/// too late for an arc of the tree.
const HEAD_MARGIN: f32 = 5.0;
const SLOT_MARGIN: f32 = 3.0;
const TAG_MARGIN: f32 = 1.0;
const TIMING_MARGIN: f32 = 4.0;
/// How much the loss of each beginning of a derivation counts beside that of the whole. It teaches the model to rank
/// beginnings, by which the search prunes.
const PREFIX_WEIGHT: f32 = 0.2;

pub(super) struct Lesson<'a> {
    reading: &'a Reading,
    links: &'a [Link],
    /// The position of each word's last dependent, or 0.
    last_dependents: Vec<usize>,
}

impl<'a> Lesson<'a> {
    pub fn new(reading: &'a Reading, links: &'a [Link]) -> Self {
        let mut last_dependents = vec![0; links.len()];
        (1..links.len()).for_each(|word| last_dependents[links[word].head] = word);
        Self { reading, links, last_dependents }
    }

    /// Raises the score of each wrong action by its margin.
    #[inline(always)]
    fn favour_errors(&self, states: &[State], from: usize, scores: &mut [f32; WIDE]) {
        let mut raise = |first: usize, count: usize, margin: f32| {
            for score in &mut scores[first..first + count] {
                *score += margin;
            }
        };
        let (state, links) = (&states[from], self.links);
        let (top, second) = (state.top.position as usize, states[state.below as usize].top.position as usize);
        if let Some(next) = links.get(state.read as usize + 1) {
            raise(0, CHOICES, TAG_MARGIN);
            raise(next.rank.into(), 1, -TAG_MARGIN);
        }
        if second == 0 {
            return raise(FINISH, 1, if links[top].head == 0 { 0.0 } else { HEAD_MARGIN });
        }
        for (first, word, head) in [(LEFT, second, top), (RIGHT, top, second)] {
            if links[word].head == head {
                raise(first, SLOTS, SLOT_MARGIN);
                raise(first + usize::from(links[word].slot), 1, -SLOT_MARGIN);
            } else {
                raise(first, SLOTS, HEAD_MARGIN);
            }
        }
        if links[top].head == second && self.last_dependents[top] > state.read as usize {
            raise(RIGHT, SLOTS, TIMING_MARGIN);
        } else if links[top].head == second || links[second].head == top && state.top.right.count == 0 {
            raise(0, CHOICES, TIMING_MARGIN);
        }
    }

    /// Notes the gradient of the right derivation's log loss among those that the search finds. Whenever that
    /// derivation falls out of the beam, the loss is taken there, and the search goes on from the right state alone.
    pub fn teach(&self, lattice: &mut Lattice, learner: &mut Learner) {
        lattice.start();
        let (mut state, mut right_edges) = (0, Vec::new());
        for action in derivation(self.links) {
            let adjust = |states: &[State], from, scores: &mut _| self.favour_errors(states, from, scores);
            let kept = lattice.step(BEAM, self.reading, learner, Some((state, action)), adjust);
            let kept = kept.expect("an action was named");
            right_edges.push(kept.edge);
            state = lattice.edges[kept.edge].to;
            if kept.is_outside_beam || action == Action::Finish {
                lattice.weigh(PREFIX_WEIGHT);
                for (later_steps, edge) in right_edges.drain(..).rev().enumerate() {
                    lattice.edges[edge].mass -= 1.0 + PREFIX_WEIGHT * later_steps as f32;
                }
                self.blame(lattice, learner);
                lattice.restart(state);
            }
        }
    }

    /// Takes each edge's mass as the derivative of the loss by its score.
    fn blame(&self, lattice: &mut Lattice, learner: &mut Learner) {
        lattice.edges.sort_unstable_by_key(|edge| edge.from);
        for edges in lattice.edges.chunk_by(|a, b| a.from == b.from) {
            let mut errors = [0.0; WIDE];
            edges.iter().for_each(|edge| errors[edge.action.lane()] = edge.mass);
            features::blame(&lattice.states, edges[0].from, self.reading, errors, learner);
        }
    }
}
