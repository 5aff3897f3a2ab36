//! Packed forests: every derivation of a sentence, with what they share stored once.
//!
//! A node is a choice among edges, and an edge puts two nodes side by side. The rules met from the root down, left part
//! first, are a leftmost derivation.

mod count;
mod distinct;
mod ranking;
mod weights;

use std::ops::Range;

pub use self::count::Count;
pub(crate) use self::ranking::Ranking;
use super::graph::Components;
use super::rules::RuleId;
use super::{Error, limits};

pub(super) type NodeId = u32;

/// The node of no rules, which has exactly one derivation.
pub(crate) const NOTHING: NodeId = 0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Label {
    /// The parts are some of a rule's children.
    Join,
    /// The parts are all of this rule's children.
    Rule(RuleId),
    /// One of the words that generation chooses among.
    Word(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub label: Label,
    pub parts: [NodeId; 2],
}

impl Edge {
    pub fn rule(&self) -> Option<RuleId> {
        if let Label::Rule(rule) = self.label { Some(rule) } else { None }
    }
}

/// A forest whose nodes can still get more edges.
#[derive(Clone)]
pub(crate) struct Builder {
    nodes: u32,
    /// Each edge, with its node.
    edges: Vec<(NodeId, Edge)>,
}

impl Builder {
    pub fn new() -> Self {
        Self { nodes: NOTHING + 1, edges: Vec::new() }
    }

    pub fn node(&mut self) -> NodeId {
        self.nodes += 1;
        self.nodes - 1
    }

    #[inline]
    pub fn edge(&mut self, node: NodeId, label: Label, parts: [NodeId; 2]) {
        self.edges.push((node, Edge { label, parts }));
    }

    /// A new node with one edge.
    pub fn join(&mut self, parts: [NodeId; 2]) -> NodeId {
        let node = self.node();
        self.edge(node, Label::Join, parts);
        node
    }

    pub fn check_size(&self) -> Result<(), Error> {
        let limit = Error::Limit { limit: limits::EDGES, what: "edges in a sentence's forest" };
        if self.edges.len() > limits::EDGES { Err(limit) } else { Ok(()) }
    }

    /// The edges sorted by node, with the nodes as they are.
    fn grouped(self) -> Forest {
        let mut starts = vec![0; self.nodes as usize + 1];
        self.edges.iter().for_each(|&(node, _)| starts[node as usize] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut edges = vec![Edge { label: Label::Join, parts: [NOTHING; 2] }; self.edges.len()];
        for (node, edge) in self.edges {
            starts[node as usize] -= 1;
            edges[starts[node as usize] as usize] = edge;
        }
        Forest { starts, edges, layers: Vec::new() }
    }

    /// Keeps what is below `root`, in order from the leaves up.
    pub fn finish(self, root: NodeId) -> Forest {
        let all = self.grouped();
        let parts = |node| all.edges(node as usize).iter().flat_map(|edge| edge.parts).filter(|&part| part != NOTHING);
        let Components { order, cycles } = Components::new(all.nodes(), root, parts);
        let mut numbers = vec![NOTHING; all.nodes()];
        (1..).zip(&order).for_each(|(number, &node)| numbers[node as usize] = number);
        let mut forest = Forest { starts: vec![0, 0], ..Forest::default() };
        forest.edges.reserve_exact(order.iter().map(|&node| all.edges(node as usize).len()).sum());
        for &node in &order {
            let renumbered = |edge: &Edge| Edge { parts: edge.parts.map(|part| numbers[part as usize]), ..*edge };
            forest.edges.extend(all.edges(node as usize).iter().map(renumbered));
            forest.starts.push(forest.edges.len() as u32);
        }
        let mut start = 1;
        for cycle in cycles {
            forest.layers.push(Layer { nodes: start..cycle.start + 1, is_cycle: false });
            forest.layers.push(Layer { nodes: cycle.start + 1..cycle.end + 1, is_cycle: true });
            start = cycle.end + 1;
        }
        forest.layers.push(Layer { nodes: start..order.len() + 1, is_cycle: false });
        forest
    }
}

/// Nodes that follow each other. Outside a cycle, a node's parts all come before it.
pub(crate) struct Layer {
    pub nodes: Range<usize>,
    pub is_cycle: bool,
}

/// Every node takes part in some derivation. The default is the forest without any.
#[derive(Default)]
pub(crate) struct Forest {
    starts: Vec<u32>,
    edges: Vec<Edge>,
    pub layers: Vec<Layer>,
}

impl Forest {
    pub fn nodes(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    pub fn size(&self) -> usize {
        self.edges.len()
    }

    pub fn root(&self) -> Option<usize> {
        self.nodes().checked_sub(1)
    }

    pub fn edges(&self, node: usize) -> &[Edge] {
        &self.edges[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// Updates each node from the leaves up, going round each cycle until `update` reports no change.
    pub fn settle(&self, mut update: impl FnMut(usize) -> bool) {
        for Layer { nodes, is_cycle } in &self.layers {
            while nodes.clone().filter(|&node| update(node)).count() > 0 && *is_cycle {}
        }
    }
}
