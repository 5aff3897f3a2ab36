//! Writing the fast layout.

use bytemuck::Zeroable;
use sentval_store::Writer;

use super::fast::{GAP_LOG10, Inner, Leaf, Spread};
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
