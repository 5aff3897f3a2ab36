//! The rules of a binary grammar, with their relative frequencies.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use sentval_store::{Array, Store, Writer};

use super::Error;
use super::forest::{Edge, Forest, NOTHING};
use super::lexicon::{Group, Reading, Token};
use super::symbols::{Step, Symbols};

const SECTION: &str = "parse.rules";

/// The symbol of a child that a rule lacks.
pub(super) const NO_SYMBOL: u16 = u16::MAX;
/// Where a rule's dependent is.
pub(super) const ON_LEFT: u16 = 0;
pub(super) const ON_RIGHT: u16 = 1;
pub(super) const NOWHERE: u16 = 2;

/// What a rule rewrites, and as what.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Shape {
    pub parent: u16,
    pub side: u16,
    pub head: u16,
    pub dependent: u16,
}

impl Shape {
    /// The parent and the children that it has.
    pub fn symbols(&self) -> impl Iterator<Item = usize> + use<> {
        [self.parent, self.head, self.dependent].into_iter().filter(|&symbol| symbol != NO_SYMBOL).map(usize::from)
    }

    fn of(step: &Step, steps: &[Step], symbols: &Symbols) -> Option<Self> {
        let child = |number: u32| steps.get((number as usize).checked_sub(1)?);
        let symbol = |step: Option<&Step>| step.map_or(Some(NO_SYMBOL), |step| Some(symbols.node_of(step)?.symbol));
        let side =
            child(step.dependent).map_or(NOWHERE, |outer| if outer.start == step.start { ON_LEFT } else { ON_RIGHT });
        Some(Self {
            parent: symbol(Some(step))?,
            side,
            head: symbol(child(step.head))?,
            dependent: symbol(child(step.dependent))?,
        })
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rule {
    pub shape: Shape,
    pub probability: f32,
}

/// The rules of phrases, sorted, and then a rule for each group of words.
pub(super) struct Rules {
    pub all: Array<Rule>,
    phrasal: usize,
    /// Each symbol's share of the treebank's nodes.
    pub shares: Array<f32>,
}

impl Rules {
    pub fn new(derivations: &[Vec<Step>], symbols: &Symbols, groups: &[Group]) -> Self {
        let (mut counts, mut totals) = (BTreeMap::<Shape, f64>::new(), vec![0.0; symbols.all.len()]);
        for steps in derivations {
            for shape in steps.iter().filter_map(|step| Shape::of(step, steps, symbols)) {
                totals[usize::from(shape.parent)] += 1.0;
                if shape.head != NO_SYMBOL {
                    *counts.entry(shape).or_default() += 1.0;
                }
            }
        }
        let phrasal = counts.iter().map(|(&shape, count)| (shape, count / totals[usize::from(shape.parent)]));
        let shape = |parent| Shape { parent, side: NOWHERE, head: NO_SYMBOL, dependent: NO_SYMBOL };
        let rules = phrasal.chain(groups.iter().map(|group| (shape(group.tag), group.probability)));
        let all = Vec::from_iter(rules.map(|(shape, probability)| Rule { shape, probability: probability as f32 }));
        let nodes: f64 = totals.iter().sum();
        let shares = Vec::from_iter(totals.iter().map(|total| (total / nodes) as f32));
        Self { all: all.into(), phrasal: counts.len(), shares: shares.into() }
    }

    pub fn phrasal(&self) -> &[Rule] {
        &self.all[..self.phrasal]
    }

    pub fn groups(&self) -> usize {
        self.all.len() - self.phrasal
    }

    /// The edge from a tag to its word.
    pub fn edge_of(&self, reading: &Reading) -> Edge {
        let rule = self.phrasal + reading.group as usize;
        Edge {
            rule: rule as u32,
            head: NOTHING,
            dependent: NOTHING,
            weight: reading.probability / self.all[rule].probability,
        }
    }

    /// The derivation with these steps, if the grammar has it.
    pub fn derivation(&self, steps: &[Step], tokens: &[Token], symbols: &Symbols) -> Option<Forest> {
        let mut derivation = Forest::new();
        for step in steps {
            let shape = Shape::of(step, steps, symbols)?;
            let edge = if step.head == NOTHING {
                self.edge_of(tokens.get(step.start as usize)?.reading(shape.parent)?)
            } else {
                let rule = self.phrasal().binary_search_by_key(&shape, |rule| rule.shape).ok()?;
                Edge { rule: rule as u32, head: step.head, dependent: step.dependent, weight: 1.0 }
            };
            derivation.add(symbols.node_of(step)?, [edge]);
        }
        Some(derivation)
    }

    pub fn save(&self, writer: &mut Writer) -> Result<(), Error> {
        writer.add(SECTION, &self.all)?;
        Ok(writer.add(&format!("{SECTION}.shares"), &self.shares)?)
    }

    pub fn load(store: &Store, symbols: &Symbols) -> Result<Self, Error> {
        let (all, shares): (Array<Rule>, Array<f32>) =
            (store.array(SECTION)?, store.array(&format!("{SECTION}.shares"))?);
        let rules = Self { phrasal: all.partition_point(|rule| rule.shape.head != NO_SYMBOL), all, shares };
        let (tags, count) = (symbols.tags as u16, symbols.all.len() as u16);
        let builds_phrase = |&Rule { shape: Shape { parent, side, head, dependent }, .. }: &Rule| {
            // The order of a unary rule's symbols rules out cycles.
            let fits = if side == NOWHERE { dependent == NO_SYMBOL && head < parent } else { dependent < count };
            fits && side <= NOWHERE && head < count && (tags..count).contains(&parent)
        };
        let is_sound = rules.shares.len() == symbols.all.len()
            && rules.all.iter().all(|rule| (0.0..=1.0).contains(&rule.probability))
            && rules.phrasal().is_sorted_by_key(|rule| rule.shape)
            && rules.phrasal().iter().all(builds_phrase);
        if is_sound { Ok(rules) } else { Err(store.corrupt(SECTION, "does not fit the symbols").into()) }
    }
}
