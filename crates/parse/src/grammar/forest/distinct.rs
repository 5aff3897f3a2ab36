//! Counting a tree once where two rules build it, as `NP[NUM=?n] -> N[NUM=?n]` and `NP[NUM=pl] -> N[NUM=pl]` do.

use foldhash::{HashSet, HashSetExt};

use super::{Builder, Edge, Forest, NOTHING, NodeId};
use crate::grammar::Error;
use crate::grammar::rules::{RuleId, Rules, SymbolId};
use crate::grammar::term::Term;

/// A rule's categories, each with which of its features the rule names. NLTK keeps apart the trees of rules that
/// differ in this.
fn shape(rules: &Rules, rule: RuleId) -> impl Iterator<Item = (Option<SymbolId>, Vec<bool>)> {
    let rule = rules.rule(rule);
    let is_named = |value: &Term| value.as_variable().is_none_or(|number| rule.variables[number as usize].is_some());
    rule.body
        .iter()
        .map(move |element| (element.symbol(), rules.terms.arguments(element.term()).iter().map(is_named).collect()))
}

impl Forest {
    /// The same trees, with one derivation each. The forest must be the tabled parser's, where the right part of an
    /// edge is one child, and equal subtrees are the same node.
    pub(in crate::grammar) fn with_distinct_trees(&self, rules: &Rules) -> Result<Self, Error> {
        let Some(root) = self.root() else { return Ok(Self::default()) };

        let mut builder = Builder::new();
        (1..self.nodes()).for_each(|_| _ = builder.node());
        for node in 1..self.nodes() {
            let mut own_rules: Vec<RuleId> = self.edges(node).iter().filter_map(Edge::rule).collect();
            own_rules.sort_unstable();
            own_rules.dedup();
            let has_rival = |&rule: &RuleId| {
                own_rules.iter().any(|&other| other != rule && shape(rules, other).eq(shape(rules, rule)))
            };
            let rivals: Vec<RuleId> = own_rules.iter().copied().filter(has_rival).collect();
            let mut seen = HashSet::new();
            for edge in self.edges(node) {
                let Some(rule) = edge.rule().filter(|rule| rivals.contains(rule)) else {
                    builder.edge(node as NodeId, edge.label, edge.parts);
                    continue;
                };
                let first_rival = rivals.iter().find(|&&other| shape(rules, other).eq(shape(rules, rule)));
                // Each entry is what is left to unpack, and the children after it, last first.
                let mut unpacking = vec![(edge.parts[0], vec![edge.parts[1]])];
                while let Some((rest, children)) = unpacking.pop() {
                    if rest != NOTHING {
                        let longer = |edge: &Edge| (edge.parts[0], [&children[..], &[edge.parts[1]]].concat());
                        unpacking.extend(self.edges(rest as usize).iter().map(longer));
                        continue;
                    }
                    let whole = children.iter().rfold(NOTHING, |before, &child| builder.join([before, child]));
                    if seen.insert((first_rival.copied(), children)) {
                        builder.edge(node as NodeId, edge.label, [whole, NOTHING]);
                    }
                    builder.check_size()?;
                }
            }
        }
        Ok(builder.finish(root as NodeId))
    }
}
