//! Every sentence up to a length.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::forest::{Edge, Forest, Label};
use super::graph::reach;
use super::tabled::{Tabled, Text};
use super::term::Name;
use super::{Error, Grammar};

/// The sentences of one length: a forest of them all, walked a word at a time.
struct OfLength<'a> {
    grammar: &'a Grammar,
    length: usize,
    forest: Forest,
    /// The position and the word of each [`Label::Word`].
    words: Vec<(u32, Name)>,
    /// The starts of sentences that are still to be finished, last first.
    prefixes: Vec<Vec<Name>>,
}

impl Grammar {
    /// Each sentence of at most `max_words` once, however many parses it has: the shorter first, then in the order of
    /// the alphabet. A variable among words takes each constant of the grammar.
    pub fn sentences(&self, max_words: usize) -> impl Iterator<Item = Result<Vec<&str>, Error>> {
        (0..=max_words.min(self.most_words())).flat_map(|length| {
            let (sentences, error) = match OfLength::new(self, length) {
                Ok(sentences) => (Some(sentences), None),
                Err(error) => (None, Some(Err(error))),
            };
            sentences.into_iter().flatten().map(Ok).chain(error)
        })
    }

    /// A bound on the length of sentences, which is exact if nothing recurs and nothing has arguments.
    fn most_words(&self) -> usize {
        let components = self.components();
        if !components.cycles.is_empty() {
            return usize::MAX;
        }
        let mut most = vec![0usize; self.rules.symbols.len()];
        for symbol in components.order {
            let lengths = self.usable_rules(symbol).map(|rule| {
                let parts = rule.body.iter().map(|element| element.symbol().map_or(1, |part| most[part as usize]));
                parts.fold(0, usize::saturating_add)
            });
            most[symbol as usize] = lengths.max().unwrap_or(0);
        }
        most[self.rules.start.symbol as usize]
    }
}

impl<'a> OfLength<'a> {
    fn new(grammar: &'a Grammar, length: usize) -> Result<Self, Error> {
        let mut parser = Tabled::run(grammar, Text::Length(length), grammar.settings(grammar.rules.steps))?;
        let prefixes = if parser.accepts() { vec![Vec::new()] } else { Vec::new() };
        Ok(Self { grammar, length, words: std::mem::take(&mut parser.words), forest: parser.into_forest(), prefixes })
    }

    /// The words that follow `prefix` in some sentence.
    fn next_words(&self, prefix: &[Name]) -> BTreeSet<(&'a str, Name)> {
        let word =
            |edge: &Edge| if let Label::Word(word) = edge.label { Some(self.words[word as usize]) } else { None };
        let fits = |edge: &Edge, alive: &[bool]| {
            let is_chosen =
                |(position, word): (u32, Name)| prefix.get(position as usize).is_none_or(|&chosen| chosen == word);
            edge.parts.iter().all(|&part| alive[part as usize]) && word(edge).is_none_or(is_chosen)
        };
        let mut alive = vec![false; self.forest.nodes()];
        alive[0] = true;
        self.forest.settle(|node| {
            let is_new = !alive[node] && self.forest.edges(node).iter().any(|edge| fits(edge, &alive));
            alive[node] |= is_new;
            is_new
        });
        let live_edges = |node: u32| self.forest.edges(node as usize).iter().filter(|edge| fits(edge, &alive));
        let mut marked = FixedBitSet::with_capacity(alive.len());
        let root = self.forest.root().map(|root| root as u32);
        let used = reach(&mut marked, root, |node| live_edges(node).flat_map(|edge| edge.parts));
        let words = used.into_iter().filter_map(|node| word(self.forest.edges(node as usize).first()?));
        let next = words.filter(|&(position, _)| position as usize == prefix.len());
        next.map(|(_, word)| (self.grammar.rules.names.text(word), word)).collect()
    }
}

impl<'a> Iterator for OfLength<'a> {
    type Item = Vec<&'a str>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let prefix = self.prefixes.pop()?;
            if prefix.len() == self.length {
                return Some(prefix.iter().map(|&word| self.grammar.rules.names.text(word)).collect());
            }
            let next_words = self.next_words(&prefix);
            self.prefixes.extend(next_words.into_iter().rev().map(|(_, word)| [&prefix[..], &[word]].concat()));
        }
    }
}
