//! The fast layout: exact values in a trie whose lists of children are ordered hash tables.
//!
//! Words are numbered by their hashes, so a sorted list of children is evenly spread, and a word's place in it can be
//! worked out from its id. Longer lists have gaps that keep each child near that place. A look-up reads about one
//! cache line, and an n-gram is known by its context's slot and its word, so there are no false matches.

use bytemuck::Zeroable;
use sentval_store::{Array, Store, Writer};

use super::{Children, Lookup, Node, prefetch};
use crate::error::Spilled;
use crate::external::{Spool, SpoolWriter, pipeline};
use crate::trie::{Context, Level, Trie};
use crate::{Error, Result, WordId};

/// An n-gram is two words, [`WORD`] and [`LOG10`]; below the highest order, [`BACKOFF`] and [`BEGIN`] follow.
const WORD: usize = 0;
const LOG10: usize = 1;
const BACKOFF: usize = 2;
/// Where its children start in the next level. They end where the next slot's start.
const BEGIN: usize = 3;

type Inner = [u32; 4];
type Leaf = [u32; 2];

/// Marks a gap, which repeats the next child's word, so that the list stays in order.
const GAP_LOG10: u32 = u32::MAX;

/// How many slots a list of children has.
fn slots_for(children: u32) -> u64 {
    u64::from(children) + if children < 8 { 0 } else { u64::from(children) / 4 }
}

/// Maps a word to its likely place in a list.
#[derive(Clone, Copy)]
struct Spread(u64);

impl Spread {
    fn new(words: u64) -> Self {
        Self(u64::MAX / words)
    }

    #[inline(always)]
    fn place(self, word: WordId, slots: u32) -> u32 {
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

    /// The slot of `word` among a context's children. A gap is never mistaken for it, since the gaps that repeat a
    /// word lie before the place where the search for it starts.
    #[inline(always)]
    fn search<const WIDTH: usize>(&self, slots: &[[u32; WIDTH]], context: &Node, word: WordId) -> Option<u32> {
        let children = &slots[context.begin as usize..context.end as usize];
        let mut at = self.spread.place(word, children.len() as u32) as usize;
        if children.get(at)?[WORD] > word {
            at = children[..at].iter().rposition(|slot| slot[WORD] <= word)?;
        } else {
            at += children[at..].iter().position(|slot| slot[WORD] >= word)?;
        }
        (children[at][WORD] == word).then_some(context.begin + at as u32)
    }
}

impl Children for Fast {
    #[inline(always)]
    fn node(&self, level: usize, index: u32) -> Node {
        match self.inner.get(level) {
            Some(slots) => {
                let (end, slot) = (slots[index as usize + 1][BEGIN], slots[index as usize]);
                let (log10, backoff) = (f32::from_bits(slot[LOG10]), f32::from_bits(slot[BACKOFF]));
                Node { log10, backoff, begin: slot[BEGIN], end, index, key: slot[WORD] }
            }
            None => {
                let slot = self.leaves[index as usize];
                Node { log10: f32::from_bits(slot[LOG10]), index, key: slot[WORD], ..Node::default() }
            }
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
    fn find(&self, level: usize, context: &Node, suffix: &Node) -> Option<Node> {
        let index = match self.inner.get(level) {
            Some(slots) => self.search(slots, context, suffix.key),
            None => self.search(&self.leaves, context, suffix.key),
        };
        Some(self.node(level, index?))
    }

    #[inline(always)]
    fn prefetch(&self, level: usize, context: &Node, suffix: &Node) {
        let at = (context.begin + self.spread.place(suffix.key, context.end - context.begin)) as usize;
        match self.inner.get(level) {
            Some(slots) => [at, at + 3].into_iter().for_each(|at| prefetch(slots, at)),
            None => [at, at + 3].into_iter().for_each(|at| prefetch(&self.leaves, at)),
        }
    }

    #[inline(always)]
    fn resume(&self, level: usize, handle: u32, _shorter: &Node) -> Node {
        self.node(level, handle)
    }
}

/// One part of a level, with what its encoding needs to know of the others.
struct Task {
    /// The contexts whose children these are; unigrams have none.
    parents: Option<Spool<Context>>,
    ngrams: Level,
    first_child: u32,
}

pub(super) fn write(mut trie: Trie, writer: &mut Writer, prefix: &str) -> Result<()> {
    let (highest, workspace) = (trie.order(), trie.workspace.clone());
    let spread = Spread::new(trie.vocabulary.len() as u64);
    let lanes = workspace.plan(trie.vocabulary.len(), 0).lanes;
    let mut parents = vec![None; trie.parts.len()];
    for order in 1..=highest {
        let (mut tasks, mut child_slots) = (Vec::new(), 0);
        for (ngrams, parents) in trie.take_level(order - 1).into_iter().zip(&mut parents) {
            let first_child = child_slots as u32;
            ngrams.contexts.clone().for_each(|context| child_slots += slots_for(context.children))?;
            tasks.push(Ok(Task { parents: parents.replace(ngrams.contexts.clone()), ngrams, first_child }));
        }
        let too_large = |_| Error::TooLarge("the fast layout holds about 3.5 billion n-grams of each order");
        let closing: Inner = [0, 0, 0, u32::try_from(child_slots).map_err(too_large)?];
        let encode = |task| -> Result<_> {
            let mut slots = SpoolWriter::new(&workspace);
            if order < highest {
                encode::<4>(task, spread, &mut slots)
            } else {
                encode::<2>(task, spread, &mut slots)
            }?;
            Ok(slots.take()?)
        };
        let mut section = writer.section(&format!("{prefix}.{order}.slots"))?;
        pipeline(tasks.into_iter(), lanes, encode, |slots| {
            slots.chunks().try_for_each(|chunk| Ok(section.extend(&chunk?)?))
        })?;
        if order < highest {
            section.extend(&closing)?;
        }
    }
    Ok(())
}

/// Lays out slots of `WIDTH` words, as pairs.
fn encode<const WIDTH: usize>(task: Task, spread: Spread, out: &mut SpoolWriter<Leaf>) -> Spilled {
    let size = task.ngrams.entries.len() as u32;
    let (mut entries, mut contexts) = (task.ngrams.entries.reader(), task.ngrams.contexts.reader());
    let mut begin = task.first_child;
    let mut encode_list = |children: u32, slots: u32| {
        let mut push = |word: WordId, log10: u32, context: Context| -> Spilled {
            out.push([word, log10])?;
            if WIDTH > 2 {
                out.push([context.backoff.to_bits(), begin])?;
                begin += slots_for(context.children) as u32;
            }
            Ok(())
        };
        let mut gaps = 0;
        for child in 0..children {
            let entry = entries.read()?;
            while children + gaps < slots && child + gaps < spread.place(entry.word, slots) {
                push(entry.word, GAP_LOG10, Context::zeroed())?;
                gaps += 1;
            }
            push(entry.word, entry.log10.to_bits(), if WIDTH > 2 { contexts.read()? } else { Context::zeroed() })?;
        }
        (children + gaps..slots).try_for_each(|_| push(WordId::MAX, GAP_LOG10, Context::zeroed()))
    };
    match task.parents {
        Some(parents) => parents.try_for_each(|parent| encode_list(parent.children, slots_for(parent.children) as u32)),
        None => encode_list(size, size),
    }
}
