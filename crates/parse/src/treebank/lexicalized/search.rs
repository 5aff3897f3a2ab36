//! Splitting each node of the PCFG's forest by its head word, so that the model's choices fall on single edges.

use std::ops::Range;

use foldhash::HashMap;

use super::Lexicalized;
use super::events::{Event, Growing, Word};
use crate::treebank::forest::{Edge, Forest, NOTHING};
use crate::treebank::symbols::Symbol;

/// A node keeps at most so many of its heads, and only those within this many nats of its best.
const MAX_ITEMS: usize = 12;
const BEAM: f32 = 12.0;

/// What the choices above a node need to know of it.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Growing(Growing),
    Whole(Word),
    /// The top of the forest, whose head word has been chosen too.
    Top,
}

/// A way to reach a state.
struct Way {
    state: State,
    edge: Edge,
    /// The edge of the PCFG's forest.
    origin: u32,
    /// Minus the natural logarithm of the probability of this edge, and of the best derivation that ends in it.
    cost: f32,
    total: f32,
}

/// The lexicalized forest.
pub(super) struct Expanded {
    pub forest: Forest,
    /// For each edge, its [`Way::origin`] and its [`Way::cost`].
    pub origins: Vec<u32>,
    pub costs: Vec<f32>,
}

pub(super) struct Expansion<'a> {
    model: &'a Lexicalized,
    plain: &'a Forest,
    expanded: Expanded,
    /// The new nodes of each plain one.
    items: Vec<Range<u32>>,
    /// The state of each new node, and the cost of its best derivation.
    states: Vec<(State, f32)>,
    known_costs: HashMap<Event, f32>,
}

impl<'a> Expansion<'a> {
    pub fn of(model: &'a Lexicalized, plain: &'a Forest) -> Expanded {
        let expanded = Expanded { forest: Forest::new(), origins: Vec::new(), costs: Vec::new() };
        let (items, states) = (Vec::from([NOTHING..NOTHING + 1; 1]), vec![(State::Top, 0.0)]);
        let mut expansion = Self { model, plain, expanded, items, states, known_costs: HashMap::default() };
        for node in plain.upwards() {
            let mut ways = Vec::new();
            for origin in plain.edges_of(node) {
                let edge = plain.edges[origin];
                for head in expansion.items[edge.head as usize].clone() {
                    for dependent in expansion.items[edge.dependent as usize].clone() {
                        ways.push(expansion.way(node, origin, Edge { head, dependent, ..edge }));
                    }
                }
            }
            expansion.keep_best(node, &ways);
        }
        expansion.expanded
    }

    fn symbol(&self, node: usize) -> &'a Symbol {
        &self.model.pcfg.symbols.all[usize::from(self.plain.nodes[node].symbol)]
    }

    fn cost_of(&mut self, event: Event) -> f32 {
        *self.known_costs.entry(event).or_insert_with(|| -self.model.probability(&event).ln())
    }

    fn way(&mut self, node: usize, origin: usize, edge: Edge) -> Way {
        let (symbol, plain) = (self.symbol(node), self.plain.edges[origin]);
        let (head_label, modifier) =
            (self.symbol(plain.head as usize).label, self.symbol(plain.dependent as usize).label);
        let side = self.model.pcfg.rules.all[edge.rule as usize].shape.side;
        let ((head, head_total), (dependent, dependent_total)) =
            (self.states[edge.head as usize], self.states[edge.dependent as usize]);
        let (is_top, mut cost) = (node == self.plain.root(), -edge.weight.ln());
        let emit = &mut |event| cost += self.cost_of(event);
        let phrase = match head {
            State::Top => None,
            State::Growing(phrase) => Some(phrase),
            State::Whole(word) => Some(Growing::new(symbol.label, head_label, word, emit)),
        };
        let phrase = match dependent {
            State::Whole(word) => phrase.map(|phrase| phrase.modified(side, modifier, word, emit)),
            _ => phrase,
        };
        let word = phrase.map_or(Word { tag: symbol.label, rule: edge.rule }, |phrase| phrase.word);
        let state = match phrase {
            Some(phrase) if symbol.is_partial() => State::Growing(phrase),
            _ => {
                phrase.inspect(|phrase| phrase.finish(emit));
                Event::of_word(None, symbol.label, word).filter(|_| is_top).for_each(emit);
                if is_top { State::Top } else { State::Whole(word) }
            }
        };
        Way { state, edge, origin: origin as u32, cost, total: cost + head_total + dependent_total }
    }

    /// Makes nodes of the best states. No choice of the head word has been paid for yet, so its prior stands in.
    fn keep_best(&mut self, node: usize, ways: &[Way]) {
        let mut best: Vec<(State, f32)> = Vec::new();
        for way in ways {
            match best.iter_mut().find(|(state, _)| *state == way.state) {
                Some((_, total)) => *total = total.min(way.total),
                None => best.push((way.state, way.total)),
            }
        }
        let label = self.symbol(node).label;
        let with_merit = |(state, total)| match state {
            State::Growing(Growing { word, .. }) | State::Whole(word) => {
                (total + Event::of_word(None, label, word).map(|event| self.cost_of(event)).sum::<f32>(), state, total)
            }
            State::Top => (total, state, total),
        };
        let mut ranked = Vec::from_iter(best.into_iter().map(with_merit));
        ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
        let (first, worst) = (self.states.len() as u32, ranked[0].0 + BEAM);
        let kept =
            ranked.iter().take(MAX_ITEMS).enumerate().take_while(|(rank, (merit, ..))| *rank == 0 || *merit <= worst);
        for (_, &(_, state, total)) in kept {
            let own = ways.iter().filter(|way| way.state == state);
            self.expanded.origins.extend(own.clone().map(|way| way.origin));
            self.expanded.costs.extend(own.clone().map(|way| way.cost));
            self.expanded.forest.add(self.plain.nodes[node], own.map(|way| way.edge));
            self.states.push((state, total));
        }
        self.items.push(first..self.states.len() as u32);
    }
}

impl Expanded {
    /// The log10 probability of the derivation with these edges.
    pub fn log10_of(&self, edges: &[u32]) -> f64 {
        -edges.iter().map(|&edge| f64::from(self.costs[edge as usize])).sum::<f64>() * std::f64::consts::LOG10_E
    }

    /// The log10 probability of all derivations together.
    pub fn log10(&self) -> f64 {
        let mut inside = vec![0.0; self.forest.nodes.len()];
        for node in self.forest.upwards() {
            let terms = self.forest.edges_of(node).map(|at| {
                let Edge { head, dependent, .. } = self.forest.edges[at];
                inside[head as usize] + inside[dependent as usize] - f64::from(self.costs[at])
            });
            let top = terms.clone().fold(f64::MIN, f64::max);
            inside[node] = top + terms.map(|term| (term - top).exp()).sum::<f64>().ln();
        }
        inside[self.forest.root()] * std::f64::consts::LOG10_E
    }
}
