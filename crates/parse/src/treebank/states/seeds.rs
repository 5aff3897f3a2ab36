//! The states that training starts from: each node annotated with its parent, its sibling, or its head.

use std::collections::BTreeMap;

use sentval_tag::mix;

use super::STATES;
use crate::treebank::forest::{Forest, NOTHING};

/// A symbol gets a state for each so many of its nodes.
const NODES_PER_STATE: usize = 20;

#[derive(Clone, Copy)]
pub(super) enum Annotation {
    /// The symbol above, and whether the node is its head.
    Parent,
    /// The other child of the node above.
    Neighbour,
    /// The child that was added last.
    Latest,
    HeadTag,
    HeadWord,
}

/// Each grammar starts from another pair, so that they make different mistakes.
pub(super) const PAIRS: [[Annotation; 2]; 6] = {
    use Annotation::*;
    [
        [HeadTag, HeadWord],
        [Parent, Latest],
        [HeadTag, Parent],
        [Latest, HeadWord],
        [Parent, HeadWord],
        [Neighbour, HeadTag],
    ]
};

/// Sorts pairs of values into at most `limit` kinds. The commonest pairs are kinds of their own, and any other joins
/// the commonest that has its first value, or else its second.
pub(super) fn kinds_of(counts: &BTreeMap<[u32; 2], usize>, limit: usize) -> BTreeMap<[u32; 2], usize> {
    let mut pairs: Vec<[u32; 2]> = counts.keys().copied().collect();
    pairs.sort_by_key(|pair| std::cmp::Reverse(counts[pair]));
    let own = &pairs[..limit.min(pairs.len())];
    let kind = |pair: &[u32; 2]| {
        let sharing = |side: usize| own.iter().position(|other| other[side] == pair[side]);
        let by_chance = || (mix(0, pair[0].into()) % own.len() as u64) as usize;
        own.iter()
            .position(|other| other == pair)
            .or_else(|| sharing(0))
            .or_else(|| sharing(1))
            .unwrap_or_else(by_chance)
    };
    pairs.iter().map(|pair| (*pair, kind(pair))).collect()
}

fn annotations(derivation: &Forest, annotation: Annotation) -> Vec<u32> {
    let symbol = |node: u32| if node == NOTHING { u32::MAX } else { derivation.nodes[node as usize].symbol.into() };
    let mut values = vec![0; derivation.nodes.len()];
    for node in derivation.upwards() {
        let edge = derivation.only_edge(node);
        let (head, dependent, own) = (edge.head as usize, edge.dependent as usize, symbol(node as u32));
        match annotation {
            Annotation::Parent => (values[head], values[dependent]) = (2 * own, 2 * own + 1),
            Annotation::Neighbour => (values[head], values[dependent]) = (symbol(edge.dependent), symbol(edge.head)),
            Annotation::Latest | Annotation::HeadWord if edge.head == NOTHING => values[node] = edge.rule,
            Annotation::HeadTag if edge.head == NOTHING => values[node] = own,
            Annotation::Latest => {
                values[node] = symbol(if edge.dependent == NOTHING { edge.head } else { edge.dependent })
            }
            Annotation::HeadTag | Annotation::HeadWord => values[node] = values[head],
        }
    }
    values
}

/// The state of each node of each derivation.
pub(super) fn seed_states(derivations: &[Forest], symbols: usize, pair: [Annotation; 2], seed: u64) -> Vec<Vec<u8>> {
    let values_of = |derivation| {
        let [first, second] = pair.map(|annotation| annotations(derivation, annotation));
        Vec::from_iter(first.into_iter().zip(second).map(<[u32; 2]>::from))
    };
    let values: Vec<Vec<[u32; 2]>> = derivations.iter().map(values_of).collect();
    let mut counts = vec![BTreeMap::new(); symbols];
    for (derivation, values) in derivations.iter().zip(&values) {
        derivation
            .upwards()
            .for_each(|node| *counts[usize::from(derivation.nodes[node].symbol)].entry(values[node]).or_default() += 1);
    }
    let limits =
        Vec::from_iter(counts.iter().map(|counts| (1 + counts.values().sum::<usize>() / NODES_PER_STATE).min(STATES)));
    let kinds = Vec::from_iter(counts.iter().zip(&limits).map(|(counts, &limit)| kinds_of(counts, limit)));
    let mut chance = seed;
    let mut state = |symbol: usize, value: &[u32; 2]| {
        // States that the annotations leave over are shared out by chance.
        let (kinds, copies) = (&kinds[symbol], (limits[symbol] / kinds[symbol].len()).max(1));
        chance = mix(chance, 1);
        (kinds[value] + kinds.len() * (chance % copies as u64) as usize) as u8
    };
    let states_of = |(derivation, values): (&Forest, &Vec<[u32; 2]>)| {
        let states = derivation.upwards().map(|node| state(derivation.nodes[node].symbol.into(), &values[node]));
        [0].into_iter().chain(states).collect()
    };
    derivations.iter().zip(&values).map(states_of).collect()
}
