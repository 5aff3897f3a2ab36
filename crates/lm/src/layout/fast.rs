//! The fast layout: exact values in a trie whose lists of children are ordered hash tables.
//!
//! A list is sorted by its words' keys, which are evenly spread, so a word's place in it follows from its key.
//! Longer lists have gaps that keep each child near that place. A look-up reads about one cache line, and an n-gram
//! is known by its context's slot and its word, so there are no false matches.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use sentval_store::{Array, Store};

use super::{Children, LOOK_AHEAD, Lookup, Node, Work, prefetch};
use crate::{END, MAX_ORDER, Result, WordId};

/// A slot is [`KEY`] and [`LOG10`]; below the highest order, [`BACKOFF`] and [`BEGIN`] follow.
const KEY: usize = 0;
const LOG10: usize = 1;
const BACKOFF: usize = 2;
/// Where its children start in the next level. They end where the next slot's start.
const BEGIN: usize = 3;

pub(super) type Inner = [u32; 4];
pub(super) type Leaf = [u32; 2];

/// Unigrams go by id, so that the common ones share cache lines, and so each has its own end.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Unigram {
    pub log10: f32,
    pub backoff: f32,
    pub begin: u32,
    pub end: u32,
}

/// Marks a gap, which repeats the next child's key, so that the list stays in order.
pub(super) const GAP_LOG10: u32 = u32::MAX;

/// 2³² over the golden ratio, and its inverse. Only ids beyond any vocabulary's would get a symbol's key or a gap's.
const SCATTER: u32 = 0x9E37_79B9;
const GATHER: u32 = 0x144C_BC89;

/// The symbols keep their ids, since estimation needs them first.
#[inline(always)]
fn times_unless_symbol(value: u32, factor: u32) -> u32 {
    select_unpredictable(value <= END, value, value.wrapping_mul(factor))
}

/// What a word is sorted by.
#[inline(always)]
pub(crate) fn key_of(word: WordId) -> u32 {
    times_unless_symbol(word, SCATTER)
}

/// A key's likely place in a list.
#[inline(always)]
pub(super) fn place_of(key: u32, slots: u32) -> u32 {
    ((u64::from(key) * u64::from(slots)) >> 32) as u32
}

pub(crate) struct Fast {
    unigrams: Array<Unigram>,
    /// From bigrams up. Each ends with a slot that only closes the children of the one before.
    inner: Vec<Array<Inner>>,
    leaves: Array<Leaf>,
    /// For each level, how many slots the next has. No range of children goes past that, whatever the file says.
    child_slots: [u32; MAX_ORDER],
}

impl Fast {
    pub(super) fn open(store: &Store, prefix: &str, sizes: &[u64]) -> Result<Self> {
        let name = |order| format!("{prefix}.{order}.slots");
        let unigrams: Array<Unigram> = store.array(&name(1))?;
        let inner: Vec<Array<Inner>> =
            (2..sizes.len()).map(|order| store.array(&name(order))).collect::<Result<_, _>>()?;
        let leaves = if sizes.len() > 1 { store.array(&name(sizes.len()))? } else { Array::default() };
        let lengths = inner.iter().map(|slots| slots.len().saturating_sub(1)).chain([leaves.len()]);
        let mut child_slots = [0; MAX_ORDER];
        child_slots.iter_mut().zip(lengths).for_each(|(slots, length)| *slots = length as u32);
        let closes = |(slots, &next): (&Array<Inner>, &u32)| slots.last().is_some_and(|last| last[BEGIN] == next);
        if unigrams.len() as u64 != sizes[0] || !inner.iter().zip(&child_slots[1..]).all(closes) {
            return Err(store.corrupt(&name(1), "does not fit the other orders").into());
        }
        Ok(Self { unigrams, inner, leaves, child_slots })
    }

    fn search_all<const WIDTH: usize>(
        slots: &[[u32; WIDTH]],
        child_slots: u32,
        shorter: &[Node],
        work: &mut Work,
        found: &mut [Node],
    ) {
        let Work { positions, probes, .. } = work;
        probes.clear();
        probes.extend(positions.iter().map(|&at| Probe::new(&shorter[at as usize - 1], &shorter[at as usize])));
        probes.iter().take(LOOK_AHEAD).for_each(|probe| probe.prefetch(slots));
        let (hits, mut count) = (&mut positions[..], 0);
        for (number, probe) in probes.iter().enumerate() {
            if let Some(later) = probes.get(number + LOOK_AHEAD) {
                later.prefetch(slots);
            }
            let node = node_in(slots, probe.leap(slots).walk(slots)).within(child_slots);
            (found[hits[number] as usize], hits[count]) = (node, hits[number]);
            count += usize::from(node.key == probe.key);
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
    key: u32,
}

impl Probe {
    #[inline(always)]
    fn new(&Node { begin, end, .. }: &Node, suffix: &Node) -> Self {
        Self { at: begin + place_of(suffix.key, end - begin), begin, end, key: suffix.key }
    }

    #[inline(always)]
    fn prefetch<const WIDTH: usize>(&self, slots: &[[u32; WIDTH]]) {
        prefetch(slots, self.at as usize);
        prefetch(slots, (self.at as usize + 3).min(self.end as usize));
    }

    /// Goes up to three slots on or one back, without a branch. That is where most words are.
    #[inline(always)]
    fn leap<const WIDTH: usize>(self, slots: &[[u32; WIDTH]]) -> Self {
        let last = self.end - 1;
        let keys = [0, 1, 2].map(|offset| slots[(self.at + offset).min(last) as usize][KEY]);
        let (passed, is_past) = (keys.iter().map(|&key| u32::from(key < self.key)).sum::<u32>(), keys[0] > self.key);
        let at = (self.at + passed).saturating_sub(is_past.into()).min(last).max(self.begin);
        let (begin, end) =
            (select_unpredictable(passed > 0, at, self.begin), select_unpredictable(is_past, self.at, self.end));
        Self { at, begin, end, ..self }
    }

    /// The word's slot, or if it is absent one with another word. There must be a slot at `at`.
    #[inline(always)]
    fn walk<const WIDTH: usize>(mut self, slots: &[[u32; WIDTH]]) -> u32 {
        loop {
            let key = slots[self.at as usize][KEY];
            self.begin = select_unpredictable(key < self.key, self.at + 1, self.begin);
            self.end = select_unpredictable(key > self.key, self.at, self.end);
            if (key == self.key) | (self.begin >= self.end) {
                return self.at;
            }
            self.at = select_unpredictable(key < self.key, self.begin, self.end - 1);
        }
    }

    /// For a search on its own, branches are better: the processor runs on to the next word's look-ups meanwhile.
    #[inline(always)]
    fn find<const WIDTH: usize>(self, slots: &[[u32; WIDTH]]) -> Option<Node> {
        let (children, mut at) = (&slots[self.begin as usize..self.end as usize], (self.at - self.begin) as usize);
        if children.get(at)?[KEY] > self.key {
            at = children[..at].iter().rposition(|slot| slot[KEY] <= self.key)?;
        } else {
            at += children[at..].iter().position(|slot| slot[KEY] >= self.key)?;
        }
        (children[at][KEY] == self.key).then(|| node_in(slots, self.begin + at as u32))
    }
}

/// The n-gram in a slot.
#[inline(always)]
fn node_in<const WIDTH: usize>(slots: &[[u32; WIDTH]], index: u32) -> Node {
    let slot = &slots[index as usize][..];
    let leaf = Node { log10: f32::from_bits(slot[LOG10]), index, key: slot[KEY], ..Node::default() };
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
        if level == 0 {
            let Unigram { log10, backoff, begin, end } = self.unigrams[index as usize];
            return Node { log10, backoff, begin, end, index, key: key_of(index) }.within(self.child_slots[0]);
        }
        match self.inner.get(level - 1) {
            Some(slots) => node_in(slots, index).within(self.child_slots[level]),
            None => node_in(&self.leaves, index),
        }
    }

    #[inline(always)]
    fn last_word(&self, contexts: &[Node], index: u32, _suffixes: &mut [u32]) -> Option<WordId> {
        let node = self.node(contexts.len(), index);
        let word = times_unless_symbol(node.key, GATHER);
        (node.log10.to_bits() != GAP_LOG10 && (word as usize) < self.unigrams.len()).then_some(word)
    }

    fn sort_key(&self) -> fn(WordId) -> u32 {
        key_of
    }
}

impl Lookup for Fast {
    #[inline(always)]
    fn unigram(&self, word: WordId) -> Node {
        self.node(0, word)
    }

    #[inline(always)]
    fn prefetch_unigram(&self, word: WordId) {
        prefetch(&self.unigrams, word as usize);
    }

    #[inline(always)]
    fn find(&self, level: usize, context: &Node, suffix: &Node) -> Option<Node> {
        match self.inner.get(level - 1) {
            Some(slots) => Probe::new(context, suffix).find(slots).map(|node| node.within(self.child_slots[level])),
            None => Probe::new(context, suffix).find(&self.leaves),
        }
    }

    #[inline(always)]
    fn prefetch(&self, level: usize, context: &Node, suffix: &Node) {
        match self.inner.get(level - 1) {
            Some(slots) => Probe::new(context, suffix).prefetch(slots),
            None => Probe::new(context, suffix).prefetch(&self.leaves),
        }
    }

    fn find_all(&self, level: usize, shorter: &[Node], work: &mut Work, found: &mut [Node]) {
        match self.inner.get(level - 1) {
            Some(slots) => Self::search_all(slots, self.child_slots[level], shorter, work, found),
            None => Self::search_all(&self.leaves, 0, shorter, work, found),
        }
    }

    #[inline(always)]
    fn resume(&self, level: usize, handle: u32, _shorter: &Node) -> Node {
        self.node(level, handle)
    }
}
