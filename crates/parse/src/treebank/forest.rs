//! The likely derivations of a sentence, with what they share stored once. One derivation is a forest too.

use std::ops::Range;

use crate::grammar::forest::{Builder, Label, Ranking};

/// The first node, which stands for a child that an edge lacks.
pub(super) const NOTHING: u32 = crate::grammar::forest::NOTHING;

/// A symbol over some words.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub symbol: u16,
    pub start: u32,
    pub end: u32,
}

/// A use of a rule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub rule: u32,
    pub head: u32,
    pub dependent: u32,
    /// For a tag's rule, the word's probability within the rule's group of words; else 1.
    pub weight: f32,
}

/// Children come before their parents, and the root is last.
#[derive(Clone, Debug)]
pub(super) struct Forest {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Where each node's edges start, and the last end.
    starts: Vec<u32>,
}

impl Forest {
    pub fn new() -> Self {
        Self { nodes: vec![Node::default()], edges: Vec::new(), starts: vec![0, 0] }
    }

    /// Adds a node, and returns its number.
    pub fn add(&mut self, node: Node, edges: impl IntoIterator<Item = Edge>) -> u32 {
        self.nodes.push(node);
        self.edges.extend(edges);
        self.starts.push(self.edges.len() as u32);
        self.root() as u32
    }

    pub fn root(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The nodes from the leaves up.
    pub fn upwards(&self) -> Range<usize> {
        1..self.nodes.len()
    }

    #[inline(always)]
    pub fn edges_of(&self, node: usize) -> Range<usize> {
        self.starts[node] as usize..self.starts[node + 1] as usize
    }

    /// The edge of a node in a forest of one derivation.
    pub fn only_edge(&self, node: usize) -> &Edge {
        &self.edges[self.starts[node] as usize]
    }

    /// The derivations that use only the edges to `keep`, if there are any.
    pub fn retained(&self, keep: impl Fn(usize) -> bool) -> Option<Self> {
        let mut is_derived = vec![true; self.nodes.len()];
        let mut is_whole = vec![false; self.edges.len()];
        for node in self.upwards() {
            let mut has_edge = false;
            for at in self.edges_of(node) {
                let Edge { head, dependent, .. } = self.edges[at];
                is_whole[at] = keep(at) & is_derived[head as usize] & is_derived[dependent as usize];
                has_edge |= is_whole[at];
            }
            is_derived[node] = has_edge;
        }
        let whole_edges = |node| self.edges_of(node).filter(|&at| is_whole[at]).map(|at| self.edges[at]);
        let mut is_reached = vec![false; self.nodes.len()];
        is_reached[self.root()] = true;
        for node in self.upwards().rev() {
            if is_reached[node] {
                for edge in whole_edges(node) {
                    (is_reached[edge.head as usize], is_reached[edge.dependent as usize]) = (true, true);
                }
            }
        }
        let (mut kept, mut numbers) = (Self::new(), vec![NOTHING; self.nodes.len()]);
        for node in self.upwards().filter(|&node| is_reached[node]) {
            let renumbered = |edge: Edge| Edge {
                head: numbers[edge.head as usize],
                dependent: numbers[edge.dependent as usize],
                ..edge
            };
            numbers[node] = kept.add(self.nodes[node], whole_edges(node).map(renumbered));
        }
        is_derived[self.root()].then_some(kept)
    }

    /// The derivation with these edges.
    pub fn derivation(&self, edges: &[u32]) -> Self {
        let mut is_used = vec![false; self.edges.len()];
        edges.iter().for_each(|&edge| is_used[edge as usize] = true);
        self.retained(|edge| is_used[edge]).expect("the edges make a derivation")
    }

    /// The edges of the derivation whose edges cost least.
    pub fn cheapest(&self, costs: &[f32]) -> Vec<u32> {
        let mut best = vec![(0.0, 0); self.nodes.len()];
        for node in self.upwards() {
            let cost = |at: usize| {
                let Edge { head, dependent, .. } = self.edges[at];
                (costs[at] + best[head as usize].0 + best[dependent as usize].0, at as u32)
            };
            best[node] = self.edges_of(node).map(cost).min_by(|a, b| a.0.total_cmp(&b.0)).expect("nodes have edges");
        }
        let (mut edges, mut unvisited) = (Vec::new(), vec![self.root() as u32]);
        while let Some(node) = unvisited.pop() {
            let (_, at) = best[node as usize];
            let Edge { head, dependent, .. } = self.edges[at as usize];
            unvisited.extend([head, dependent].into_iter().filter(|&child| child != NOTHING));
            edges.push(at);
        }
        edges
    }

    /// The edges of the `count` cheapest derivations, the cheapest first. No cost may be negative.
    pub fn ranked(&self, costs: &[f32], count: usize) -> Vec<Vec<u32>> {
        let mut builder = Builder::new();
        for node in self.upwards() {
            let number = builder.node();
            for at in self.edges_of(node) {
                builder.edge(number, Label::Rule(at as u32), [self.edges[at].head, self.edges[at].dependent]);
            }
        }
        let costs: Vec<f64> = costs.iter().map(|&cost| cost.into()).collect();
        Ranking::new(&builder.finish(self.root() as u32), &costs).take(count).map_while(Result::ok).collect()
    }
}
