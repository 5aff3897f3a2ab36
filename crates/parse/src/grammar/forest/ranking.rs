//! Derivations from the cheapest on, each found only when it is asked for (Jiménez and Marzal's recursive
//! enumeration). No cost is negative, so cycles are no obstacle.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashMapExt};

use super::{Forest, NOTHING};
use crate::grammar::rules::RuleId;
use crate::grammar::{Error, limits};

/// A derivation of a node: one of its edges, and the rank of the derivation of each part.
#[derive(Clone, Copy, PartialEq)]
struct Choice {
    cost: f64,
    edge: u32,
    ranks: [u32; 2],
}

impl Eq for Choice {}

impl Ord for Choice {
    fn cmp(&self, other: &Self) -> Ordering {
        self.cost.total_cmp(&other.cost).then((self.edge, self.ranks).cmp(&(other.edge, other.ranks)))
    }
}

impl PartialOrd for Choice {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A node's derivations after the cheapest.
struct Queue {
    found: Vec<Choice>,
    candidates: BinaryHeap<Reverse<Choice>>,
    is_exhausted: bool,
}

pub(crate) struct Ranking<'a> {
    forest: &'a Forest,
    costs: &'a [f64],
    cheapest: Vec<Choice>,
    queues: HashMap<usize, Queue>,
    next_rank: u32,
}

impl<'a> Ranking<'a> {
    /// `costs` has a finite cost for each rule.
    pub fn new(forest: &'a Forest, costs: &'a [f64]) -> Self {
        let mut cheapest = vec![Choice { cost: f64::INFINITY, edge: 0, ranks: [0; 2] }; forest.nodes().max(1)];
        cheapest[NOTHING as usize].cost = 0.0;
        let mut ranking = Self { forest, costs, cheapest, queues: HashMap::new(), next_rank: 0 };
        forest.settle(|node| {
            let best = ranking.first_choices(node).min().filter(|best| best.cost < ranking.cheapest[node].cost);
            best.map(|best| ranking.cheapest[node] = best).is_some()
        });
        ranking
    }

    fn first_choices(&self, node: usize) -> impl Iterator<Item = Choice> {
        (0..self.forest.edges(node).len() as u32).filter_map(move |edge| self.choice(node, edge, [0; 2]))
    }

    fn choice(&self, node: usize, edge: u32, ranks: [u32; 2]) -> Option<Choice> {
        let own = &self.forest.edges(node)[edge as usize];
        let part = |side: usize| Some(self.found(own.parts[side] as usize, ranks[side])?.cost);
        let cost = own.rule().map_or(0.0, |rule| self.costs[rule as usize]) + part(0)? + part(1)?;
        Some(Choice { cost, edge, ranks })
    }

    fn found(&self, node: usize, rank: u32) -> Option<Choice> {
        match rank.checked_sub(1) {
            None => Some(self.cheapest[node]),
            Some(index) => self.queues.get(&node)?.found.get(index as usize).copied(),
        }
    }

    fn is_unknown(&self, node: usize, rank: u32) -> bool {
        let is_exhausted = node == NOTHING as usize || self.queues.get(&node).is_some_and(|queue| queue.is_exhausted);
        !is_exhausted && self.found(node, rank).is_none()
    }

    /// Finds one more derivation of a node, after those of its parts that this depends on.
    fn advance(&mut self, node: usize) {
        let mut unfinished = vec![node];
        while let Some(&node) = unfinished.last() {
            let last =
                self.queues.get(&node).and_then(|queue| queue.found.last().copied()).unwrap_or(self.cheapest[node]);
            let (parts, [left, right]) = (self.forest.edges(node)[last.edge as usize].parts, last.ranks);
            // Each pair of ranks follows from just one other, so no candidate comes twice.
            let successors = [Some((1, [left, right + 1])), (right == 0).then_some((0, [left + 1, 0]))];
            let mut needed = successors.iter().flatten().map(|&(side, ranks)| (parts[side] as usize, ranks[side]));
            if let Some((part, _)) = needed.find(|&(part, rank)| self.is_unknown(part, rank)) {
                unfinished.push(part);
                continue;
            }
            let successors = successors.map(|successor| self.choice(node, last.edge, successor?.1));
            let mut candidates: Vec<Choice> = successors.into_iter().flatten().collect();
            if !self.queues.contains_key(&node) {
                candidates.extend(self.first_choices(node).filter(|choice| choice.edge != last.edge));
            }
            let new_queue = || Queue { found: Vec::new(), candidates: BinaryHeap::new(), is_exhausted: false };
            let queue = self.queues.entry(node).or_insert_with(new_queue);
            queue.candidates.extend(candidates.into_iter().map(Reverse));
            match queue.candidates.pop() {
                Some(Reverse(next)) => queue.found.push(next),
                None => queue.is_exhausted = true,
            }
            unfinished.pop();
        }
    }

    fn rules(&self, root: usize, rank: u32) -> Result<Vec<RuleId>, Error> {
        let (mut rules, mut unvisited) = (Vec::new(), vec![(root, rank)]);
        while let Some((node, rank)) = unvisited.pop() {
            let Some(choice) = self.found(node, rank).filter(|_| node != NOTHING as usize) else { continue };
            let edge = &self.forest.edges(node)[choice.edge as usize];
            rules.extend(edge.rule());
            unvisited.extend([1, 0].map(|side| (edge.parts[side] as usize, choice.ranks[side])));
            if rules.len() > limits::PARSE_RULES {
                return Err(Error::Limit { limit: limits::PARSE_RULES, what: "rules in one parse" });
            }
        }
        Ok(rules)
    }
}

/// The rules of each leftmost derivation.
impl Iterator for Ranking<'_> {
    type Item = Result<Vec<RuleId>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let (root, rank) = (self.forest.root()?, self.next_rank);
        if self.is_unknown(root, rank) {
            self.advance(root);
        }
        self.found(root, rank)?;
        self.next_rank += 1;
        Some(self.rules(root, rank))
    }
}
