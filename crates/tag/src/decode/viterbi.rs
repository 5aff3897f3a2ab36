//! The best path and the n best.

use super::{FORBIDDEN, Lattice};
use crate::simd;

/// A way through a lattice.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The label at each position.
    pub labels: Vec<usize>,
    /// The sum of the scores of its states and arcs.
    pub score: f64,
}

/// A state that may be on a wanted path.
#[derive(Clone, Copy, Default)]
struct Survivor {
    state: u32,
    /// The score of the best path to it, less that of the best path to its position. Relative scores keep their
    /// precision however long the sequence is.
    score: f32,
}

/// A path that follows an earlier one from the end back to `position`, takes `state` there, and then goes the best way.
struct Detour {
    parent: usize,
    position: usize,
    state: usize,
    score: f64,
}

/// The search, with space that is reused from one lattice to the next.
#[derive(Default)]
pub struct Viterbi {
    survivors: Vec<Survivor>,
    /// Where each position's survivors start, and the last end.
    starts: Vec<usize>,
    scores: Vec<f32>,
    buffer: Vec<f32>,
}

impl Viterbi {
    /// The path with the highest score.
    pub fn best(&mut self, lattice: &(impl Lattice + ?Sized)) -> Path {
        let score = self.search(lattice, true);
        let mut states = vec![0; lattice.positions()];
        self.trace_back(lattice, &mut states, lattice.positions());
        Path { labels: labels_of(lattice, states), score }
    }

    /// The `count` paths with the highest scores, best first; fewer if there are no more.
    pub fn n_best(&mut self, lattice: &(impl Lattice + ?Sized), count: usize) -> Vec<Path> {
        let mut score = self.search(lattice, false);
        let (mut states, mut fixed_from) = (vec![0; lattice.positions()], lattice.positions());
        let (mut found, mut detours) = (Vec::<(Vec<usize>, f64)>::new(), Vec::new());
        while found.len() < count {
            self.trace_back(lattice, &mut states, fixed_from);
            for position in 0..fixed_from {
                let chosen = self.score_to(lattice, &states, position, states[position]);
                self.for_each_way(lattice, &states, position, |state, way| {
                    if state != states[position] && way > FORBIDDEN {
                        let score = score + f64::from(way - chosen);
                        detours.push(Detour { parent: found.len(), position, state, score });
                    }
                });
                if detours.len() > count.saturating_mul(4) {
                    keep_best(&mut detours, count);
                }
            }
            found.push((states.clone(), score));
            keep_best(&mut detours, count);
            if detours.is_empty() {
                break;
            }
            let detour = detours.remove(0);
            states.clone_from(&found[detour.parent].0);
            (states[detour.position], fixed_from, score) = (detour.state, detour.position, detour.score);
        }
        found.into_iter().map(|(states, score)| Path { labels: labels_of(lattice, states), score }).collect()
    }

    /// Finds the survivors of every position, and returns the best score.
    fn search(&mut self, lattice: &(impl Lattice + ?Sized), only_best: bool) -> f64 {
        let Self { survivors, starts, scores, buffer } = self;
        starts.clear();
        starts.push(0);
        simd::vectorized(
            #[inline(always)]
            || {
                let mut total = 0.0;
                for position in 0..lattice.positions() {
                    let own = lattice.scores(position);
                    scores.clear();
                    scores.resize(own.len(), if position == 0 { 0.0 } else { FORBIDDEN });
                    for from in &survivors[starts[position.saturating_sub(1)]..starts[position]] {
                        let ((first, arcs), score) = (lattice.arcs(position, from.state as usize, buffer), from.score);
                        simd::update(&mut scores[first..], arcs, |best, arc| simd::larger(best, score + arc));
                    }
                    simd::update(scores, own, |best, own| best + own);
                    let leader = simd::argmax(scores);
                    total += f64::from(scores[leader]);
                    let handicaps = lattice.handicaps(leader).filter(|_| only_best);
                    starts.push(keep_survivors(survivors, starts[position], scores, scores[leader], handicaps));
                }
                total
            },
        )
    }

    /// Fills `states[..fixed_from]` with the best way to the states that follow.
    fn trace_back(&mut self, lattice: &(impl Lattice + ?Sized), states: &mut [usize], fixed_from: usize) {
        for position in (0..fixed_from).rev() {
            let mut best = (0, FORBIDDEN);
            self.for_each_way(lattice, states, position, |state, way| {
                best = if way > best.1 { (state, way) } else { best }
            });
            states[position] = best.0;
        }
    }

    fn score_to(&mut self, lattice: &(impl Lattice + ?Sized), states: &[usize], position: usize, wanted: usize) -> f32 {
        let mut score = FORBIDDEN;
        self.for_each_way(lattice, states, position, |state, way| score = if state == wanted { way } else { score });
        score
    }

    /// Visits each survivor at `position` with the score of the best way through it to `states[position + 1]`.
    #[inline(always)]
    fn for_each_way(
        &mut self,
        lattice: &(impl Lattice + ?Sized),
        states: &[usize],
        position: usize,
        mut visit: impl FnMut(usize, f32),
    ) {
        for survivor in &self.survivors[self.starts[position]..self.starts[position + 1]] {
            let arc = states.get(position + 1).map_or(0.0, |next| {
                let (first, arcs) = lattice.arcs(position + 1, survivor.state as usize, &mut self.buffer);
                arcs.get(next.wrapping_sub(first)).copied().unwrap_or(FORBIDDEN)
            });
            visit(survivor.state as usize, survivor.score + arc);
        }
    }
}

/// Writes the states that can still matter from `survivors[end]` on, without branches. Returns the new end.
#[inline(always)]
fn keep_survivors(
    survivors: &mut Vec<Survivor>,
    end: usize,
    scores: &[f32],
    top: f32,
    handicaps: Option<&[f32]>,
) -> usize {
    if survivors.len() < end + scores.len() {
        survivors.resize(end + scores.len(), Survivor::default());
    }
    let (room, mut kept) = (&mut survivors[end..], 0);
    let mut offer = |state: usize, score: f32, handicap: f32| {
        room[kept] = Survivor { state: state as u32, score: score - top };
        kept += usize::from(score + handicap >= top);
    };
    match handicaps {
        Some(handicaps) => {
            scores.iter().zip(handicaps).enumerate().for_each(|(at, (&score, &by))| offer(at, score, by))
        }
        None => scores.iter().enumerate().for_each(|(at, &score)| offer(at, score, f32::INFINITY)),
    }
    end + kept
}

fn keep_best(detours: &mut Vec<Detour>, count: usize) {
    detours.sort_by(|left, right| right.score.total_cmp(&left.score));
    detours.truncate(count);
}

fn labels_of(lattice: &(impl Lattice + ?Sized), mut states: Vec<usize>) -> Vec<usize> {
    states.iter_mut().enumerate().for_each(|(position, state)| *state = lattice.label(position, *state));
    states
}
