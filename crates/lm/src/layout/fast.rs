//! The fast layout: exact values in a trie whose lists of children are ordered hash tables.
//!
//! Words are numbered by their hashes, so a sorted list of children is evenly spread, and a word's place in it can be
//! worked out from its id. Longer lists have gaps that keep each child near that place. A look-up reads about one
//! cache line, and an n-gram is known by its context's slot and its word, so there are no false matches.

use std::hint::select_unpredictable;

use sentval_store::{Array, Store};

use super::{Children, LOOK_AHEAD, Lookup, Node, Work, prefetch};
use crate::{Result, WordId};

/// An n-gram is two words, [`WORD`] and [`LOG10`]; below the highest order, [`BACKOFF`] and [`BEGIN`] follow.
const WORD: usize = 0;
const LOG10: usize = 1;
const BACKOFF: usize = 2;
/// Where its children start in the next level. They end where the next slot's start.
const BEGIN: usize = 3;

pub(super) type Inner = [u32; 4];
pub(super) type Leaf = [u32; 2];

/// Marks a gap, which repeats the next child's word, so that the list stays in order.
pub(super) const GAP_LOG10: u32 = u32::MAX;

/// Maps a word to its likely place in a list.
#[derive(Clone, Copy)]
pub(super) struct Spread(u64);

impl Spread {
    pub fn new(words: u64) -> Self {
        Self(u64::MAX / words)
    }

    #[inline(always)]
    pub fn place(self, word: WordId, slots: u32) -> u32 {
        let fraction = u64::from(word).wrapping_mul(self.0) >> 32;
        ((fraction * u64::from(slots)) >> 32) as u32
    }
}

pub(crate) struct Fast {
    /// Each ends with a slot that only closes the children of the one before.
    inner: Vec<Array<Inner>>,
    leaves: Array<Leaf>,
    spread: Spread,
}

impl Fast {
    pub(super) fn open(store: &Store, prefix: &str, sizes: &[u64]) -> Result<Self> {
        let name = |order| format!("{prefix}.{order}.slots");
        let inner =
            (1..sizes.len()).map(|order| store.array(&name(order))).collect::<Result<Vec<Array<Inner>>, _>>()?;
        let leaves: Array<Leaf> = store.array(&name(sizes.len()))?;
        let mut expected = Some(sizes[0] as usize);
        for (order, slots) in (1..).zip(&inner) {
            if slots.len().checked_sub(1) != expected {
                return Err(store.corrupt(&name(order), "has the wrong length").into());
            }
            expected = slots.last().map(|closing| closing[BEGIN] as usize);
        }
        if Some(leaves.len()) != expected {
            return Err(store.corrupt(&name(sizes.len()), "has the wrong length").into());
        }
        Ok(Self { inner, leaves, spread: Spread::new(sizes[0]) })
    }

    #[inline(always)]
    fn probe(&self, context: &Node, suffix: &Node) -> Probe {
        let Node { begin, end, .. } = *context;
        Probe { at: begin + self.spread.place(suffix.key, end - begin), begin, end, word: suffix.key }
    }

    fn search_all<const WIDTH: usize>(
        &self,
        slots: &[[u32; WIDTH]],
        shorter: &[Node],
        work: &mut Work,
        found: &mut [Node],
    ) {
        let Work { positions, probes, .. } = work;
        probes.clear();
        probes.extend(positions.iter().map(|&at| self.probe(&shorter[at as usize - 1], &shorter[at as usize])));
        probes.iter().take(LOOK_AHEAD).for_each(|probe| probe.prefetch(slots));
        let (hits, mut count) = (&mut positions[..], 0);
        for (number, probe) in probes.iter().enumerate() {
            if let Some(later) = probes.get(number + LOOK_AHEAD) {
                later.prefetch(slots);
            }
            let node = node_in(slots, probe.leap(slots).walk(slots));
            (found[hits[number] as usize], hits[count]) = (node, hits[number]);
            count += usize::from(node.key == probe.word);
        }
        positions.truncate(count);
    }
}

/// A search for a word, which is now at the slot `at` of those from `begin` to `end`. A gap is never mistaken for the
/// word, since the gaps that repeat a word lie before the place where the search for it starts.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    at: u32,
    begin: u32,
    end: u32,
    word: WordId,
}

impl Probe {
    #[inline(always)]
    fn prefetch<const WIDTH: usize>(&self, slots: &[[u32; WIDTH]]) {
        prefetch(slots, self.at as usize);
        prefetch(slots, (self.at as usize + 3).min(self.end as usize));
    }

    /// Goes up to three slots on or one back, without a branch. That is where most words are.
    #[inline(always)]
    fn leap<const WIDTH: usize>(self, slots: &[[u32; WIDTH]]) -> Self {
        let last = self.end - 1;
        let words = [0, 1, 2].map(|offset| slots[(self.at + offset).min(last) as usize][WORD]);
        let (passed, is_past) =
            (words.iter().map(|&word| u32::from(word < self.word)).sum::<u32>(), words[0] > self.word);
        let at = (self.at + passed).saturating_sub(is_past.into()).min(last).max(self.begin);
        let (begin, end) =
            (select_unpredictable(passed > 0, at, self.begin), select_unpredictable(is_past, self.at, self.end));
        Self { at, begin, end, ..self }
    }

    /// The word's slot, or if it is absent one with another word. There must be a slot at `at`.
    #[inline(always)]
    fn walk<const WIDTH: usize>(mut self, slots: &[[u32; WIDTH]]) -> u32 {
        loop {
            let word = slots[self.at as usize][WORD];
            self.begin = select_unpredictable(word < self.word, self.at + 1, self.begin);
            self.end = select_unpredictable(word > self.word, self.at, self.end);
            if (word == self.word) | (self.begin >= self.end) {
                return self.at;
            }
            self.at = select_unpredictable(word < self.word, self.begin, self.end - 1);
        }
    }

    /// For a search on its own, branches are better: the processor runs on to the next word's look-ups meanwhile.
    #[inline(always)]
    fn find<const WIDTH: usize>(self, slots: &[[u32; WIDTH]]) -> Option<Node> {
        let (children, mut at) = (&slots[self.begin as usize..self.end as usize], (self.at - self.begin) as usize);
        if children.get(at)?[WORD] > self.word {
            at = children[..at].iter().rposition(|slot| slot[WORD] <= self.word)?;
        } else {
            at += children[at..].iter().position(|slot| slot[WORD] >= self.word)?;
        }
        (children[at][WORD] == self.word).then(|| node_in(slots, self.begin + at as u32))
    }
}

/// The n-gram in a slot.
#[inline(always)]
fn node_in<const WIDTH: usize>(slots: &[[u32; WIDTH]], index: u32) -> Node {
    let slot = &slots[index as usize][..];
    let leaf = Node { log10: f32::from_bits(slot[LOG10]), index, key: slot[WORD], ..Node::default() };
    if WIDTH <= BEGIN {
        return leaf;
    }
    Node {
        backoff: f32::from_bits(slot[BACKOFF]),
        begin: slot[BEGIN],
        end: slots[index as usize + 1][..][BEGIN],
        ..leaf
    }
}

impl Children for Fast {
    #[inline(always)]
    fn node(&self, level: usize, index: u32) -> Node {
        match self.inner.get(level) {
            Some(slots) => node_in(slots, index),
            None => node_in(&self.leaves, index),
        }
    }

    #[inline(always)]
    fn last_word(&self, contexts: &[Node], index: u32, _suffixes: &mut [u32]) -> Option<WordId> {
        let node = self.node(contexts.len(), index);
        (node.log10.to_bits() != GAP_LOG10).then_some(node.key)
    }
}

impl Lookup for Fast {
    #[inline(always)]
    fn unigram(&self, word: WordId) -> Node {
        Node { key: word, ..self.node(0, word) }
    }

    #[inline(always)]
    fn prefetch_unigram(&self, word: WordId) {
        if let Some(slots) = self.inner.first() {
            prefetch(slots, word as usize);
        }
    }

    #[inline(always)]
    fn find(&self, level: usize, context: &Node, suffix: &Node) -> Option<Node> {
        match self.inner.get(level) {
            Some(slots) => self.probe(context, suffix).find(slots),
            None => self.probe(context, suffix).find(&self.leaves),
        }
    }

    #[inline(always)]
    fn prefetch(&self, level: usize, context: &Node, suffix: &Node) {
        match self.inner.get(level) {
            Some(slots) => self.probe(context, suffix).prefetch(slots),
            None => self.probe(context, suffix).prefetch(&self.leaves),
        }
    }

    fn find_all(&self, level: usize, shorter: &[Node], work: &mut Work, found: &mut [Node]) {
        match self.inner.get(level) {
            Some(slots) => self.search_all(slots, shorter, work, found),
            None => self.search_all(&self.leaves, shorter, work, found),
        }
    }

    #[inline(always)]
    fn resume(&self, level: usize, handle: u32, _shorter: &Node) -> Node {
        self.node(level, handle)
    }
}
