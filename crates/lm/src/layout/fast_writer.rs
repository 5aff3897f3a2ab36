//! Writing the fast layout.

use bytemuck::Zeroable;
use rayon::slice::ParallelSliceMut;
use sentval_store::Writer;

use super::fast::{GAP_LOG10, Inner, Leaf, Unigram, key_of, place_of};
use crate::error::Spilled;
use crate::external::{Spool, SpoolWriter, pipeline};
use crate::trie::{Context, Level, Trie};
use crate::{Error, Result, WordId};

/// How many slots a list of children has.
fn slots_for(children: u32) -> u64 {
    u64::from(children) + if children < 8 { 0 } else { u64::from(children) / 4 }
}

/// One part of a level, with what its encoding needs to know of the others.
struct Task {
    /// The contexts whose children these are.
    parents: Spool<Context>,
    ngrams: Level,
    first_child: u32,
}

fn checked(slots: u64) -> Result<u32> {
    slots.try_into().map_err(|_| Error::TooLarge("the fast layout holds about 3.5 billion n-grams of each order"))
}

pub(super) fn write(mut trie: Trie, writer: &mut Writer, prefix: &str) -> Result<()> {
    let (highest, workspace) = (trie.order(), trie.workspace.clone());
    let lanes = workspace.plan(trie.vocabulary.len(), 0).lanes;
    let mut ids: Vec<WordId> = (0..trie.vocabulary.len() as WordId).collect();
    ids.par_sort_unstable_by_key(|&id| key_of(id));
    let unigrams = trie.take_level(0);
    let mut parents: Vec<_> = unigrams.iter().map(|part| part.contexts.clone()).collect();
    writer.add(&format!("{prefix}.1.slots"), &by_id(Level::join(unigrams), &ids)?)?;
    let keys: Vec<u32> = ids.into_iter().map(key_of).collect();
    for order in 2..=highest {
        let (mut tasks, mut child_slots) = (Vec::new(), 0);
        for (ngrams, parents) in trie.take_level(order - 1).into_iter().zip(&mut parents) {
            let (first_child, parents) = (child_slots as u32, std::mem::replace(parents, ngrams.contexts.clone()));
            ngrams.contexts.clone().for_each(|context| child_slots += slots_for(context.children))?;
            tasks.push(Ok(Task { parents, ngrams, first_child }));
        }
        let closing: Inner = [0, 0, 0, checked(child_slots)?];
        let encode = |task| -> Result<_> {
            let mut slots = SpoolWriter::new(&workspace);
            if order < highest {
                encode::<true>(task, &keys, &mut slots)
            } else {
                encode::<false>(task, &keys, &mut slots)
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

/// The unigrams, whose ids in the order of the trie are `ids`.
fn by_id(level: Level, ids: &[WordId]) -> Result<Vec<Unigram>> {
    let has_contexts = level.contexts.len() > 0;
    let (mut entries, mut contexts) = (level.entries.reader(), level.contexts.reader());
    let (mut unigrams, mut begin) = (vec![Unigram::zeroed(); ids.len()], 0);
    for &id in ids {
        let Context { backoff, children } = if has_contexts { contexts.read()? } else { Context::zeroed() };
        let end = checked(u64::from(begin) + slots_for(children))?;
        unigrams[id as usize] = Unigram { log10: entries.read()?.log10, backoff, begin, end };
        begin = end;
    }
    Ok(unigrams)
}

/// Lays out slots, as one pair each or, for [`Inner`] ones, two.
fn encode<const IS_INNER: bool>(task: Task, keys: &[u32], out: &mut SpoolWriter<Leaf>) -> Spilled {
    let (mut entries, mut contexts) = (task.ngrams.entries.reader(), task.ngrams.contexts.reader());
    let mut begin = task.first_child;
    let mut push = |key: u32, log10: u32, context: Context| -> Spilled {
        out.push([key, log10])?;
        if IS_INNER {
            out.push([context.backoff.to_bits(), begin])?;
            begin += slots_for(context.children) as u32;
        }
        Ok(())
    };
    task.parents.try_for_each(|Context { children, .. }| {
        let (slots, mut gaps) = (slots_for(children) as u32, 0);
        for child in 0..children {
            let entry = entries.read()?;
            let key = keys[entry.word as usize];
            while children + gaps < slots && child + gaps < place_of(key, slots) {
                push(key, GAP_LOG10, Context::zeroed())?;
                gaps += 1;
            }
            push(key, entry.log10.to_bits(), if IS_INNER { contexts.read()? } else { Context::zeroed() })?;
        }
        (children + gaps..slots).try_for_each(|_| push(u32::MAX, GAP_LOG10, Context::zeroed()))
    })
}
