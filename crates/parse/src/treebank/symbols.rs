//! The symbols of a binary grammar, and the way between trees and its derivations.
//!
//! A phrase is built from its head outwards: first the children on the right, then those on the left. What has been
//! built so far is a partial symbol, which remembers only its last few children.

use std::collections::{BTreeMap, BTreeSet};

use sentval_corpus::Tree;
use serde::{Deserialize, Serialize};

use super::Error;
use super::forest::{Forest, NOTHING, Node};
use super::headed::Headed;
use super::rules::ON_LEFT;

const MAX_SYMBOLS: usize = 20_000;
/// This leaves room for the last phrase, its tags, and the two brackets of a fall-back.
const MAX_LEVELS: usize = Tree::MAX_DEPTH - 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Tag,
    /// A head with some of the children on its right.
    Right,
    /// A head with all the children on its right and some on its left.
    Left,
    Phrase,
    Root,
}

/// Symbols sort so that the child of a unary rule comes before its parent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Symbol {
    pub kind: Kind,
    /// How many unary rules in a row below it go against the order of the labels.
    #[serde(default, skip_serializing_if = "is_zero")]
    level: u16,
    /// An index into the labels, whose first are the tags.
    pub label: u16,
    /// The labels of its nearest ancestors, and then of its latest children.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    context: Vec<u16>,
}

fn is_zero(level: &u16) -> bool {
    *level == 0
}

impl Symbol {
    pub fn is_partial(&self) -> bool {
        matches!(self.kind, Kind::Left | Kind::Right)
    }
}

/// A node of a derivation before it has numbers. Its children count the steps from 1.
pub(super) struct Step {
    pub symbol: Symbol,
    pub start: u32,
    pub end: u32,
    pub head: u32,
    pub dependent: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Symbols {
    /// The tags, sorted, and then the phrases, those that are seldom above a lone phrase first.
    pub labels: Vec<String>,
    pub tags: usize,
    parents: usize,
    siblings: usize,
    /// Sorted, so a tag's number is that of its label, and the root is last.
    pub all: Vec<Symbol>,
}

impl Symbols {
    pub fn new(trees: &[&Headed], parents: usize, siblings: usize) -> Result<Self, Error> {
        let (mut tags, mut unaries) = (BTreeSet::new(), BTreeMap::<&str, [f64; 2]>::new());
        for tree in trees {
            tree.visit(&mut |node| match &node.children[..] {
                [] => _ = tags.insert(node.label.as_str()),
                [only] if !only.is_tag() && !node.label.is_empty() => {
                    unaries.entry(&node.label).or_default()[0] += 1.0;
                    unaries.entry(&only.label).or_default()[1] += 1.0;
                }
                _ => _ = unaries.entry(&node.label).or_default(),
            });
        }
        let mut phrases =
            Vec::from_iter(unaries.into_iter().map(|(label, [above, below])| (above / (below + 1.0), label)));
        phrases.sort_by(|one, other| one.0.total_cmp(&other.0));
        let labels = tags.iter().copied().chain(phrases.into_iter().map(|(_, label)| label)).map(String::from);
        let mut symbols = Self { labels: labels.collect(), tags: tags.len(), parents, siblings, all: Vec::new() };
        let check =
            |found| if found > MAX_SYMBOLS { Err(Error::TooManySymbols { found, limit: MAX_SYMBOLS }) } else { Ok(()) };
        check(symbols.labels.len())?;
        let steps = trees.iter().flat_map(|tree| symbols.steps(tree).expect("every label is known"));
        symbols.all = Vec::from_iter(BTreeSet::from_iter(steps.map(|step| step.symbol)));
        check(symbols.all.len()).map(|()| symbols)
    }

    pub fn root(&self) -> u16 {
        self.all.len() as u16 - 1
    }

    pub fn label_of(&self, symbol: u16) -> &str {
        &self.labels[usize::from(self.all[usize::from(symbol)].label)]
    }

    pub fn tag_number(&self, tag: &str) -> Option<u16> {
        self.labels[..self.tags].binary_search_by(|label| label.as_str().cmp(tag)).ok().map(|tag| tag as u16)
    }

    pub fn phrase_number(&self, phrase: &str) -> Option<u16> {
        Some((self.tags + self.labels[self.tags..].iter().position(|label| label == phrase)?) as u16)
    }

    pub fn node_of(&self, step: &Step) -> Option<Node> {
        Some(Node { symbol: self.all.binary_search(&step.symbol).ok()? as u16, start: step.start, end: step.end })
    }

    pub fn is_sound(&self) -> bool {
        let is_in_place = |(number, symbol): (usize, &Symbol)| match symbol.kind {
            Kind::Tag => number < self.tags && usize::from(symbol.label) == number,
            _ => number >= self.tags,
        };
        (1..self.all.len()).contains(&self.tags)
            && self.all.len() <= MAX_SYMBOLS
            && self.all.iter().enumerate().all(is_in_place)
            && self.all.iter().all(|symbol| usize::from(symbol.label) < self.labels.len())
    }

    /// The derivation of a tree, children first; `None` if it has a label that the grammar lacks.
    pub fn steps(&self, root: &Headed) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        self.add_steps(root, &mut Vec::new(), &mut steps)?;
        let top = &mut steps.last_mut()?.symbol;
        (top.kind, top.level) = (Kind::Root, 0);
        Some(steps)
    }

    fn add_steps(&self, node: &Headed, ancestors: &mut Vec<u16>, steps: &mut Vec<Step>) -> Option<u32> {
        if node.is_tag() {
            let symbol =
                Symbol { kind: Kind::Tag, level: 0, label: self.tag_number(&node.label)?, context: Vec::new() };
            let start = steps.last().map_or(0, |step| step.end);
            steps.push(Step { symbol, start, end: start + 1, head: NOTHING, dependent: NOTHING });
            return Some(steps.len() as u32);
        }
        let label = self.phrase_number(&node.label)?;
        ancestors.push(label);
        let children: Vec<u32> =
            node.children.iter().map(|child| self.add_steps(child, ancestors, steps)).collect::<Option<_>>()?;
        ancestors.pop();
        let above = &ancestors[ancestors.len().saturating_sub(self.parents)..];
        let (mut head, mut latest) = (children[node.head], Vec::new());
        if children.len() == 1 {
            let Step { symbol: ref below, start, end, .. } = steps[head as usize - 1];
            let level = below.level + u16::from(below.label >= label);
            let symbol = Symbol { kind: Kind::Phrase, level, label, context: above.into() };
            steps.push(Step { symbol, start, end, head, dependent: NOTHING });
        }
        for (side, child) in node.outwards() {
            let (kind, dependent) = (if side == ON_LEFT { Kind::Left } else { Kind::Right }, children[child]);
            let [inner, outer] = [head, dependent].map(|step| &steps[step as usize - 1]);
            latest.push(outer.symbol.label);
            let (kind, remembered) = match latest.len() + 1 == children.len() {
                true => (Kind::Phrase, &[][..]),
                false => (kind, &latest[latest.len().saturating_sub(self.siblings)..]),
            };
            let symbol = Symbol { kind, level: 0, label, context: [above, remembered].concat() };
            steps.push(Step {
                symbol,
                start: inner.start.min(outer.start),
                end: inner.end.max(outer.end),
                head,
                dependent,
            });
            head = steps.len() as u32;
        }
        Some(steps.len() as u32)
    }

    /// The tree of a derivation. What would lie deeper than a reader of trees allows is only its tags.
    pub fn tree(&self, derivation: &Forest) -> Headed {
        self.subtree(derivation, derivation.root(), MAX_LEVELS)
    }

    fn subtree(&self, derivation: &Forest, node: usize, levels: usize) -> Headed {
        let Node { symbol, start, end } = derivation.nodes[node];
        let mut tree = Headed::tag(self.label_of(symbol));
        if levels == 0 && usize::from(symbol) >= self.tags {
            let is_tag_below = |tag: &&Node| usize::from(tag.symbol) < self.tags && (start..end).contains(&tag.start);
            let mut tags = Vec::from_iter(derivation.nodes[1..].iter().filter(is_tag_below));
            tags.sort_by_key(|tag| tag.start);
            tree.children.extend(tags.iter().map(|tag| Headed::tag(self.label_of(tag.symbol))));
            return tree;
        }
        let (mut edge, mut right) = (derivation.only_edge(node), Vec::new());
        while edge.head != NOTHING {
            let (head, dependent) = (edge.head as usize, edge.dependent as usize);
            if edge.dependent != NOTHING {
                let is_left = derivation.nodes[dependent].start < derivation.nodes[head].start;
                if is_left { &mut tree.children } else { &mut right }.push(self.subtree(
                    derivation,
                    dependent,
                    levels - 1,
                ));
            }
            if !self.all[usize::from(derivation.nodes[head].symbol)].is_partial() {
                tree.head = tree.children.len();
                tree.children.push(self.subtree(derivation, head, levels - 1));
                break;
            }
            edge = derivation.only_edge(head);
        }
        tree.children.extend(right.into_iter().rev());
        tree
    }
}
