//! Learning states by expectation maximisation over the treebank's derivations.

use std::collections::BTreeMap;

use super::seeds::{PAIRS, kinds_of, seed_states};
use super::{States, Vector};
use crate::treebank::forest::Forest;
use crate::treebank::rules::{NO_SYMBOL, Rules};

const ROUNDS: usize = 30;
/// A rule has as many variants as its uses to this power.
const VARIANT_GROWTH: f32 = 0.45;
/// The same in the grammars that only vote, which can be smaller.
const VOTER_GROWTH: f32 = 0.37;
const MAX_VARIANTS: usize = 16;
/// How many uses a broader distribution of states counts as.
const SMOOTHING: f32 = 1.0;
/// The share of every distribution of states that is its symbol's. It starts high, so that nodes can leave their seeds.
const BLUR: f32 = 0.015;
const SEED_BLUR: f32 = 0.32;

/// Whether and how symbols are split.
#[derive(Clone, Copy)]
pub(in crate::treebank) enum Splitting {
    None,
    /// The grammar with this number among several.
    Learned(usize),
}

impl States {
    pub(in crate::treebank) fn train(derivations: &[Forest], rules: &Rules, splitting: Splitting) -> Self {
        let (states, rounds) = match splitting {
            Splitting::None => (derivations.iter().map(|derivation| vec![0; derivation.nodes.len()]).collect(), 0),
            Splitting::Learned(number) => {
                (seed_states(derivations, rules.shares.len(), PAIRS[number % PAIRS.len()], number as u64), ROUNDS)
            }
        };
        let growth = if matches!(splitting, Splitting::Learned(1..)) { VOTER_GROWTH } else { VARIANT_GROWTH };
        let (starts, counts) = seed_counts(derivations, &states, rules, growth);
        let mut model = estimate(&starts, counts, rules, SEED_BLUR);
        for _ in 0..rounds {
            let mut counts = vec![Vector::default(); model.vectors.len()];
            for derivation in derivations {
                model.outside(
                    derivation,
                    &model.inside(derivation),
                    #[inline(always)]
                    |vector, states, factor| counts[vector].add_scaled(&states, factor),
                );
            }
            model = estimate(&starts, counts, rules, BLUR);
        }
        model
    }
}

/// Where each rule's vectors start, and their counts if each node has the given state.
fn seed_counts(derivations: &[Forest], states: &[Vec<u8>], rules: &Rules, growth: f32) -> (Vec<u32>, Vec<Vector>) {
    let uses = || {
        derivations.iter().zip(states).flat_map(|(derivation, states)| {
            derivation.upwards().map(|node| {
                let edge = derivation.only_edge(node);
                (
                    edge.rule as usize,
                    [node, edge.head as usize, edge.dependent as usize].map(|node| u32::from(states[node])),
                )
            })
        })
    };
    let mut pairs = vec![BTreeMap::new(); rules.all.len()];
    uses().for_each(|(rule, [_, head, dependent])| *pairs[rule].entry([head, dependent]).or_default() += 1);
    let limit = |uses: usize| ((uses as f32).powf(growth) as usize).clamp(1, MAX_VARIANTS);
    let variants = Vec::from_iter(pairs.iter().map(|pairs| kinds_of(pairs, limit(pairs.values().sum()))));
    let width = |rule: usize| rules.all[rule].shape.symbols().count();
    let mut starts = vec![0];
    for (rule, variants) in variants.iter().enumerate() {
        starts.push(starts[rule] + (width(rule) * (variants.values().max().unwrap_or(&0) + 1)) as u32);
    }
    let mut counts = vec![Vector::default(); starts[rules.all.len()] as usize];
    for (rule, states) in uses() {
        let variant =
            &mut counts[starts[rule] as usize + width(rule) * variants[rule][&[states[1], states[2]]]..][..width(rule)];
        variant.iter_mut().zip(states).for_each(|(counts, state)| counts.0[state as usize] += 1.0);
    }
    (starts, counts)
}

/// The distribution of `counts`, with `weight` more that are spread as in `prior`.
fn smoothed(counts: &Vector, prior: &Vector, weight: f32) -> Vector {
    counts.map(prior, |count, prior| count + weight * prior).scaled(1.0 / (counts.sum() + weight))
}

/// Turns counts into probabilities. A variant's states are smoothed by its rule's, and those by its symbol's, which also
/// get the share `blur` outright. Each rule keeps its probability, summed over the states.
fn estimate(starts: &[u32], mut vectors: Vec<Vector>, rules: &Rules, blur: f32) -> States {
    let own = |rule: usize| starts[rule] as usize..starts[rule + 1] as usize;
    let mut priors = vec![Vector::default(); rules.shares.len()];
    for (number, rule) in rules.all.iter().enumerate() {
        let parents = vectors[own(number)].iter().step_by(rule.shape.symbols().count());
        parents.for_each(|counts| priors[usize::from(rule.shape.parent)].add_scaled(counts, 1.0));
    }
    priors.iter_mut().for_each(|prior| *prior = prior.scaled(1.0 / prior.sum()));

    let mut totals = vec![Vector::default(); priors.len()];
    for (number, rule) in rules.all.iter().enumerate() {
        let (variants, width) = (&mut vectors[own(number)], rule.shape.symbols().count());
        let masses = Vec::from_iter(variants.iter().step_by(width).map(|counts| counts.sum() + 1e-3));
        let scale = rule.probability / masses.iter().sum::<f32>();
        for (place, symbol) in rule.shape.symbols().enumerate() {
            let mut counts = Vector::default();
            variants[place..].iter().step_by(width).for_each(|own| counts.add_scaled(own, 1.0));
            let is_word = rule.shape.head == NO_SYMBOL;
            let usual = if is_word { priors[symbol] } else { smoothed(&counts, &priors[symbol], SMOOTHING) };
            for (vector, mass) in variants[place..].iter_mut().step_by(width).zip(&masses) {
                *vector =
                    smoothed(vector, &usual, SMOOTHING).map(&priors[symbol], |own, prior| own + blur * (prior - own));
                if place == 0 {
                    *vector = vector.scaled(mass * scale);
                    totals[symbol].add_scaled(vector, 1.0);
                }
            }
        }
    }
    for (number, rule) in rules.all.iter().enumerate() {
        for vector in vectors[own(number)].iter_mut().step_by(rule.shape.symbols().count()) {
            *vector =
                vector.map(
                    &totals[usize::from(rule.shape.parent)],
                    |joint, total| if total > 0.0 { joint / total } else { 0.0 },
                );
        }
    }
    States { starts: starts.to_vec().into(), vectors: vectors.into(), priors: priors.into() }
}
