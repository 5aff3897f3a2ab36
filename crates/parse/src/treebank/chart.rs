//! CKY over the grammar whose symbols are not split, which finds the forest that finer models then weigh.
//!
//! The rules that share a parent, a side and a head make one *slot*. A cell keeps, for each slot, what it offers as the
//! head and as the dependent, so joining two cells is one vector product and the rules are visited only once a cell.
//! Posteriors are then passed down from the root along the likely edges alone.

use std::ops::Range;

use sentval_tag::simd::{self, LANES};

use super::forest::{Edge, Forest, NOTHING, Node};
use super::lexicon::Token;
use super::rules::{NOWHERE, ON_LEFT, ON_RIGHT, Rule, Rules, Shape};
use super::scale::{exponent_of, power_of_two};
use super::symbols::{Kind, Symbols};

const SIDES: [u16; 2] = [ON_LEFT, ON_RIGHT];
/// The exponent of a cell with nothing in it.
const EMPTY: i32 = i32::MIN / 4;
/// Scores so far below their cell's best are dropped, before they turn denormal and slow.
const NEGLIGIBLE: f32 = 1e-18;

#[derive(Clone, Default)]
struct Slot {
    parent: u16,
    head: u16,
    rules: Range<u32>,
}

/// A symbol's rules, by the way that they are matched.
#[derive(Clone, Default)]
struct Expansions {
    slots: [Range<usize>; 2],
    /// The rules whose head is a tag, which fit only one split of a span and so need no room in a cell.
    tagged: [Vec<Slot>; 2],
    unary: Range<usize>,
}

/// The rules, arranged for the chart.
pub(super) struct Index {
    tags: usize,
    slots: Vec<Slot>,
    /// The slots of each side, padded to whole vectors.
    sides: [Range<usize>; 2],
    /// For each symbol, the slots that it is a dependent in, and how probably.
    as_dependent: Vec<Vec<(u32, f32)>>,
    /// For each side and tag, the rules that it heads; the third side has its unary rules.
    as_head: [Vec<Vec<Rule>>; 3],
    /// The other unary rules, in an order in which each one's child is complete.
    unary: Vec<Rule>,
    expansions: Vec<Expansions>,
}

fn extend(range: &mut Range<usize>, item: usize) {
    *range = if range.start == range.end { item } else { range.start }..item + 1;
}

/// Adds a rule to the last slot if it belongs there and that is not before `first`, and else to a new one.
fn add_to_slots(slots: &mut Vec<Slot>, first: usize, shape: Shape, rule: usize) {
    match slots[first..].last_mut() {
        Some(slot) if (slot.parent, slot.head) == (shape.parent, shape.head) => slot.rules.end += 1,
        _ => slots.push(Slot { parent: shape.parent, head: shape.head, rules: rule as u32..rule as u32 + 1 }),
    }
}

impl Index {
    pub fn new(rules: &Rules, symbols: &Symbols) -> Self {
        let mut index = Self {
            tags: symbols.tags,
            slots: Vec::new(),
            sides: Default::default(),
            as_dependent: vec![Vec::new(); symbols.all.len()],
            as_head: std::array::from_fn(|_| vec![Vec::new(); symbols.tags]),
            unary: Vec::new(),
            expansions: vec![Expansions::default(); symbols.all.len()],
        };
        let on = |side| rules.phrasal().iter().enumerate().filter(move |(_, rule)| rule.shape.side == side);
        for side in SIDES {
            let first = index.slots.len();
            on(side).for_each(|(number, rule)| index.add_binary(number, rule, first));
            index.slots.resize(index.slots.len().next_multiple_of(LANES), Slot::default());
            index.sides[usize::from(side)] = first..index.slots.len();
        }
        for (number, rule) in on(NOWHERE) {
            extend(&mut index.expansions[usize::from(rule.shape.parent)].unary, number);
            let over_tag = index.as_head[usize::from(NOWHERE)].get_mut(usize::from(rule.shape.head));
            over_tag.unwrap_or(&mut index.unary).push(*rule);
        }
        // Neighbours that add to the same parent would wait for each other.
        index.as_head.iter_mut().flatten().for_each(|rules| rules.sort_by_key(|rule| rule.shape.dependent));
        index.unary.sort_by_key(|rule| rule.shape.head);
        index
    }

    fn add_binary(&mut self, number: usize, rule: &Rule, first_slot: usize) {
        let (shape, side) = (rule.shape, usize::from(rule.shape.side));
        let expansions = &mut self.expansions[usize::from(shape.parent)];
        if let Some(headed) = self.as_head[side].get_mut(usize::from(shape.head)) {
            headed.push(*rule);
            return add_to_slots(&mut expansions.tagged[side], 0, shape, number);
        }
        add_to_slots(&mut self.slots, first_slot, shape, number);
        extend(&mut expansions.slots[side], self.slots.len() - 1);
        self.as_dependent[usize::from(shape.dependent)].push((self.slots.len() as u32 - 1, rule.probability));
    }

    /// What a cell of the chart takes.
    pub fn cell_bytes(&self) -> usize {
        size_of::<f32>() * (2 * self.slots.len() + 3 * self.expansions.len())
    }
}

/// The memory of a chart, which one sentence after another uses.
#[derive(Default)]
pub(super) struct Cells {
    /// Each cell's inside probabilities are those here times two to its exponent.
    exponents: Vec<i32>,
    inside: Vec<f32>,
    /// Each slot's score as the child on the left, and as the child on the right.
    offers: [Vec<f32>; 2],
    posteriors: Vec<f32>,
    numbers: Vec<u32>,
}

pub(super) struct Chart<'a> {
    index: &'a Index,
    rules: &'a Rules,
    tokens: &'a [Token],
    cells: &'a mut Cells,
    symbols: usize,
}

/// Cells with one end are neighbours.
#[inline(always)]
fn cell(start: usize, end: usize) -> usize {
    end * (end - 1) / 2 + start
}

impl<'a> Chart<'a> {
    /// Finds the inside probabilities over at least one token.
    pub fn fill(index: &'a Index, rules: &'a Rules, tokens: &'a [Token], cells: &'a mut Cells) -> Self {
        let (count, symbols) = (cell(0, tokens.len() + 1), index.expansions.len());
        let grow = |items: &mut Vec<f32>, length: usize| items.resize(items.len().max(length), 0.0);
        cells.exponents.resize(count, EMPTY);
        grow(&mut cells.inside, count * symbols);
        grow(&mut cells.posteriors, count * symbols);
        cells.numbers.resize(cells.posteriors.len(), NOTHING);
        cells.offers.iter_mut().for_each(|offers| grow(offers, count * index.slots.len()));
        let mut chart = Self { index, rules, tokens, cells, symbols };
        let (mut joined, mut inside) = (vec![0.0; index.slots.len()], vec![0.0; symbols]);
        simd::vectorized(
            #[inline(always)]
            || {
                for end in 1..=tokens.len() {
                    for start in (0..end).rev() {
                        inside.fill(0.0);
                        let exponent = chart.join(start, end, &mut joined, &mut inside);
                        chart.close(cell(start, end), exponent, &mut inside, &mut joined);
                    }
                }
            },
        );
        chart
    }

    #[inline(always)]
    fn inside(&self, cell: usize) -> &[f32] {
        &self.cells.inside[cell * self.symbols..][..self.symbols]
    }

    #[inline(always)]
    fn offers(&self, side: usize, cell: usize) -> &[f32] {
        &self.cells.offers[side][cell * self.index.slots.len()..][..self.index.slots.len()]
    }

    #[inline(always)]
    fn exponent(&self, start: usize, split: usize, end: usize) -> i32 {
        self.cells.exponents[cell(start, split)] + self.cells.exponents[cell(split, end)]
    }

    /// Where a span splits if its head is one word, with the cells of that word and of the dependent on `side`.
    #[inline(always)]
    fn beside_tag(side: usize, start: usize, end: usize) -> (usize, [Range<usize>; 2]) {
        if side == usize::from(ON_LEFT) {
            (end - 1, [end - 1..end, start..end - 1])
        } else {
            (start + 1, [start..start + 1, start + 1..end])
        }
    }

    /// Applies the lexical or the binary rules over a span, and returns the exponent of the result.
    #[inline(always)]
    fn join(&self, start: usize, end: usize, joined: &mut [f32], inside: &mut [f32]) -> i32 {
        let Some(top) = (start + 1..end).map(|split| self.exponent(start, split, end)).max() else {
            for reading in &self.tokens[start].readings {
                inside[usize::from(reading.tag)] = reading.probability;
                for Rule { shape, probability } in &self.index.as_head[usize::from(NOWHERE)][usize::from(reading.tag)] {
                    inside[usize::from(shape.parent)] += probability * reading.probability;
                }
            }
            return 0;
        };
        joined.fill(0.0);
        for split in start + 1..end {
            let factor = power_of_two(self.exponent(start, split, end) - top);
            if factor > NEGLIGIBLE {
                let (left, right) = (self.offers(0, cell(start, split)), self.offers(1, cell(split, end)));
                simd::update_by_two(joined, left, right, |sum, left, right| sum + left * right * factor);
            }
        }
        for (side, tagged) in self.index.as_head[..SIDES.len()].iter().enumerate() {
            for (parent, expansions) in self.index.expansions.iter().enumerate().skip(self.index.tags) {
                inside[parent] += joined[expansions.slots[side].clone()].iter().sum::<f32>();
            }
            let (split, [word, rest]) = Self::beside_tag(side, start, end);
            let factor = power_of_two(self.exponent(start, split, end) - top);
            let (heads, dependents) =
                (self.inside(cell(word.start, word.end)), self.inside(cell(rest.start, rest.end)));
            for tag in self.tokens[word.start].readings.iter().map(|reading| usize::from(reading.tag)) {
                let head = heads[tag] * factor;
                for Rule { shape, probability } in &tagged[tag] {
                    inside[usize::from(shape.parent)] += head * probability * dependents[usize::from(shape.dependent)];
                }
            }
        }
        top
    }

    /// Applies the unary rules, scales the cell, and works out its offers.
    #[inline(always)]
    fn close(&mut self, cell: usize, exponent: i32, inside: &mut [f32], as_dependent: &mut [f32]) {
        let index = self.index;
        for Rule { shape, probability } in &index.unary {
            inside[usize::from(shape.parent)] += probability * inside[usize::from(shape.head)];
        }
        let best = simd::max(inside);
        let (shift, is_empty) = (exponent_of(best), best < f32::MIN_POSITIVE || exponent < EMPTY / 2);
        let factor = if is_empty { 0.0 } else { power_of_two(-shift) };
        inside.iter_mut().for_each(|score| *score = if *score * factor > NEGLIGIBLE { *score * factor } else { 0.0 });
        self.cells.exponents[cell] = if is_empty { EMPTY } else { exponent + shift };
        self.cells.inside[cell * self.symbols..][..self.symbols].copy_from_slice(inside);
        as_dependent.fill(0.0);
        for (&score, slots) in inside.iter().zip(&index.as_dependent).filter(|(score, _)| **score > 0.0) {
            slots.iter().for_each(|&(slot, probability)| as_dependent[slot as usize] += probability * score);
        }
        for (side, offers) in self.cells.offers.iter_mut().enumerate() {
            let offers = &mut offers[cell * index.slots.len()..][..index.slots.len()];
            let (own, other) = (index.sides[side].clone(), index.sides[1 - side].clone());
            offers[own.clone()].copy_from_slice(&as_dependent[own]);
            for (offer, slot) in offers[other.clone()].iter_mut().zip(&index.slots[other]) {
                *offer = inside[usize::from(slot.head)];
            }
        }
    }

    /// The root over all tokens, if they have a parse.
    pub fn root(&self) -> Option<Node> {
        let (symbol, end) = (self.symbols - 1, self.tokens.len());
        (self.inside(cell(0, end))[symbol] > 0.0).then_some(Node { symbol: symbol as u16, start: 0, end: end as u32 })
    }

    /// The likeliest of the longest phrases that start at a token, or else its likeliest tag.
    pub fn longest_phrase(&self, start: usize, symbols: &Symbols) -> Node {
        let likeliest = |end: usize| {
            let scores =
                self.inside(cell(start, end)).iter().zip(&*self.rules.shares).map(|(inside, share)| inside * share);
            let phrases =
                scores.enumerate().filter(|&(symbol, score)| score > 0.0 && symbols.all[symbol].kind == Kind::Phrase);
            phrases.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(symbol, _)| (symbol as u16, end))
        };
        let tag = (self.tokens[start].readings[0].tag, start + 1);
        let (symbol, end) = (start + 1..=self.tokens.len()).rev().find_map(likeliest).unwrap_or(tag);
        Node { symbol, start: start as u32, end: end as u32 }
    }

    /// The derivations of a node whose edges all have a posterior above `beam`, or above less if that leaves none.
    pub fn forest(&mut self, top: Node, beam: f32) -> Option<Forest> {
        [beam, beam / 30.0, beam / 1000.0].into_iter().find_map(|beam| self.likely_edges(top, beam).retained(|_| true))
    }

    fn place(&self, symbol: u16, words: Range<usize>) -> usize {
        cell(words.start, words.end) * self.symbols + usize::from(symbol)
    }

    fn likely_edges(&mut self, top: Node, beam: f32) -> Forest {
        let (first, last) = (top.start as usize, top.end as usize);
        // Every posterior is zero again once its node has been visited.
        let mut posteriors = std::mem::take(&mut self.cells.posteriors);
        posteriors[self.place(top.symbol, first..last)] = 1.0;
        let mut descent = Descent { chart: self, beam, posteriors: &mut posteriors, edges: Vec::new() };
        let mut nodes = Vec::new();
        for end in (first + 1..=last).rev() {
            for start in first..end {
                let row = cell(start, end) * self.symbols;
                // Most cells have nothing, which this finds faster than the search below.
                let is_used =
                    descent.posteriors[row..][..self.symbols].iter().fold(0, |bits, one| bits | one.to_bits()) != 0;
                let mut above = if is_used { self.symbols } else { 0 };
                while let Some(symbol) =
                    descent.posteriors[row..row + above].iter().rposition(|&posterior| posterior > 0.0)
                {
                    let first_edge = descent.edges.len();
                    let posterior = std::mem::take(&mut descent.posteriors[row + symbol]);
                    descent.expand(symbol, start, end, posterior / self.cells.inside[row + symbol]);
                    let node = Node { symbol: symbol as u16, start: start as u32, end: end as u32 };
                    nodes.push((node, row + symbol, first_edge..descent.edges.len()));
                    above = symbol;
                }
            }
        }
        let (edges, mut forest) = (descent.edges, Forest::new());
        self.cells.posteriors = posteriors;
        let numbers = &mut self.cells.numbers;
        for (node, place, own) in nodes.into_iter().rev() {
            let number = |child: u32| child.checked_sub(1).map_or(NOTHING, |place| numbers[place as usize]);
            let renumbered = |edge: &Edge| Edge { head: number(edge.head), dependent: number(edge.dependent), ..*edge };
            numbers[place] = forest.add(node, edges[own].iter().map(renumbered));
        }
        forest
    }
}

/// The way down from a root.
struct Descent<'a> {
    chart: &'a Chart<'a>,
    beam: f32,
    posteriors: &'a mut [f32],
    /// Their children are places in the chart, counted from 1.
    edges: Vec<Edge>,
}

impl Descent<'_> {
    /// Adds a node's likely edges. `outside` is its posterior over its inside score.
    fn expand(&mut self, symbol: usize, start: usize, end: usize, outside: f32) {
        let chart = self.chart;
        if symbol < chart.index.tags {
            return self
                .edges
                .extend(chart.tokens[start].reading(symbol as u16).map(|reading| chart.rules.edge_of(reading)));
        }
        let (expansions, here) = (&chart.index.expansions[symbol], cell(start, end));
        for rule in expansions.unary.clone() {
            let Rule { shape, probability } = chart.rules.all[rule];
            let head = chart.place(shape.head, start..end);
            self.add(rule, outside * probability * chart.cells.inside[head], head, None);
        }
        if end - start == 1 {
            return;
        }
        let outside_at =
            |split| outside * power_of_two(chart.exponent(start, split, end) - chart.cells.exponents[here]);
        for side in 0..SIDES.len() {
            let (split, [word, rest]) = Chart::beside_tag(side, start, end);
            let (word, rest) = (cell(word.start, word.end), cell(rest.start, rest.end));
            for slot in expansions.tagged[side].iter().filter(|slot| chart.inside(word)[usize::from(slot.head)] > 0.0) {
                self.add_binary(slot, outside_at(split), word, rest);
            }
        }
        for split in start + 1..end {
            let (outside, children) = (outside_at(split), [cell(start, split), cell(split, end)]);
            let (left, right) = (chart.offers(0, children[0]), chart.offers(1, children[1]));
            for (side, slots) in expansions.slots.iter().enumerate() {
                for (slot, (left, right)) in slots.clone().zip(left[slots.clone()].iter().zip(&right[slots.clone()])) {
                    if outside * left * right > self.beam {
                        self.add_binary(&chart.index.slots[slot], outside, children[1 - side], children[side]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add_binary(&mut self, slot: &Slot, outside: f32, head_cell: usize, dependent_cell: usize) {
        let (chart, rules) = (self.chart, slot.rules.start as usize..slot.rules.end as usize);
        let head = head_cell * chart.symbols + usize::from(slot.head);
        let (outside, dependents) = (outside * chart.cells.inside[head], chart.inside(dependent_cell));
        for (rule, Rule { shape, probability }) in rules.clone().zip(&chart.rules.all[rules]) {
            let dependent = usize::from(shape.dependent);
            self.add(
                rule,
                outside * probability * dependents[dependent],
                head,
                Some(dependent_cell * chart.symbols + dependent),
            );
        }
    }

    #[inline(always)]
    fn add(&mut self, rule: usize, posterior: f32, head: usize, dependent: Option<usize>) {
        if posterior > self.beam {
            self.posteriors[head] += posterior;
            if let Some(dependent) = dependent {
                self.posteriors[dependent] += posterior;
            }
            let dependent = dependent.map_or(NOTHING, |place| place as u32 + 1);
            self.edges.push(Edge { rule: rule as u32, head: head as u32 + 1, dependent, weight: 1.0 });
        }
    }
}
