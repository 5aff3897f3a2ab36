//! Replaying annotation on a treebank: trees are revealed in the order of a [`Selection`], or at random.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use sentval_corpus::{Sentence, Spread};
use serde::Serialize;

use super::Selection;
use crate::treebank::{Error, Parser, Training};

/// The plan of a simulation. It reveals half the tokens of the pool, in equal steps, of which the first is random.
#[derive(Clone, Copy, Debug)]
pub struct Simulation {
    /// How many times a parser is trained in one run.
    pub steps: usize,
    /// How many runs there are of each kind, each with another random start.
    pub seeds: u64,
}

/// The runs' results after one step.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// The mean number of tokens annotated.
    pub tokens: f64,
    /// The parsers' scores.
    pub score: Spread,
}

/// The learning curves of the two ways to choose.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Curves {
    pub active: Vec<Point>,
    pub random: Vec<Point>,
}

impl Curves {
    /// The tokens with which active learning comes to stay at or above the last score of random choice, on straight
    /// lines between the means. `None` if it ends below.
    pub fn tokens_to_match(&self) -> Option<f64> {
        let target = self.random.last()?.score.mean;
        let Some(below) = self.active.iter().rposition(|point| point.score.mean < target) else {
            return Some(self.active.first()?.tokens);
        };
        let (from, to) = (&self.active[below], self.active.get(below + 1)?);
        Some(from.tokens + (to.tokens - from.tokens) * (target - from.score.mean) / (to.score.mean - from.score.mean))
    }
}

/// The sentences that have been revealed.
#[derive(Clone, Default)]
struct Annotated {
    indices: std::collections::BTreeSet<usize>,
    tokens: usize,
}

impl Annotated {
    /// Takes sentences until it has so many tokens.
    fn grow(&mut self, mut order: impl Iterator<Item = usize>, pool: &[Sentence], tokens: usize) {
        while self.tokens < tokens
            && let Some(index) = order.next()
        {
            self.tokens += if self.indices.insert(index) { pool[index].len() } else { 0 };
        }
    }

    /// In the order of the pool, so that only the choice of sentences sets two runs apart.
    fn sentences(&self, pool: &[Sentence]) -> Vec<Sentence> {
        self.indices.iter().map(|&index| pool[index].clone()).collect()
    }
}

impl Simulation {
    /// How many parsers [`run`](Self::run) trains.
    pub fn trainings(&self) -> u64 {
        self.seeds * (2 * self.steps as u64).saturating_sub(1)
    }

    /// Trains parsers on growing parts of `pool`, and has `measure` score each, on sentences that are not in the pool.
    pub fn run<E: From<Error>>(
        &self,
        pool: &[Sentence],
        training: &Training,
        mut measure: impl FnMut(&Parser) -> Result<f64, E>,
    ) -> Result<Curves, E> {
        let half = pool.iter().map(Sentence::len).sum::<usize>().div_ceil(2);
        let (mut active, mut random) = (vec![Vec::new(); self.steps], vec![Vec::new(); self.steps]);
        let mut learn = |annotated: &Annotated| -> Result<_, E> {
            let parser = Parser::train(&annotated.sentences(pool), training)?;
            Ok(((annotated.tokens as f64, measure(&parser)?), parser))
        };
        for seed in 0..self.seeds {
            let mut order: Vec<usize> = (0..pool.len()).collect();
            order.shuffle(&mut Pcg64Mcg::seed_from_u64(seed));
            let (mut chosen, mut drawn, mut latest) = (Annotated::default(), Annotated::default(), None);
            for step in 0..self.steps {
                let tokens = (half * (step + 1)).div_ceil(self.steps);
                drawn.grow(order.iter().copied(), pool, tokens);
                let (by_chance, parser) = learn(&drawn)?;
                let (by_choice, parser) = match &latest {
                    None => {
                        chosen = drawn.clone();
                        (by_chance, parser)
                    }
                    Some(latest) => {
                        let picks = Selection::new(latest, pool, &chosen.sentences(pool)).map(|pick| pick.index);
                        chosen.grow(picks.chain(order.iter().copied()), pool, tokens);
                        learn(&chosen)?
                    }
                };
                random[step].push(by_chance);
                active[step].push(by_choice);
                latest = Some(parser);
            }
        }
        let curve = |steps: Vec<Vec<(f64, f64)>>| {
            let point = |runs: Vec<(f64, f64)>| {
                let (tokens, scores): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
                Point { tokens: Spread::of(&tokens).mean, score: Spread::of(&scores) }
            };
            steps.into_iter().filter(|runs| !runs.is_empty()).map(point).collect()
        };
        Ok(Curves { active: curve(active), random: curve(random) })
    }
}
