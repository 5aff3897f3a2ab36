//! Writing the compact layout.

use std::sync::Arc;

use sentval_store::Writer;

use super::Bits;
use super::compact::{BLOCK, BlockHeader, UsualContext};
use super::packed::{BitWriter, bit_width};
use super::quantize::{Histogram, Quantizer, cell_of, value_of};
use crate::Result;
use crate::error::Spilled;
use crate::external::{Spool, SpoolWriter, Workspace, pipeline};
use crate::trie::{Context, Entry, Level, Trie};

/// Unigrams are few and much used, so their codes get at least this many bits.
const UNIGRAM_BITS: u8 = 10;

/// Encodes one level.
struct Encoder {
    log10s: Quantizer,
    backoffs: Quantizer,
    /// `None` at the highest order.
    usual: Option<UsualContext>,
    first_child: u32,
    headers: SpoolWriter<u32>,
    blocks: BitWriter,
}

pub(super) fn write(mut trie: Trie, bits: Bits, writer: &mut Writer, prefix: &str) -> Result<()> {
    let (highest, workspace) = (trie.order(), trie.workspace.clone());
    let lanes = workspace.plan(trie.vocabulary.len(), 0).lanes;
    let levels = (1..=highest).map(|order| Ok((order, trie.take_level(order - 1))));
    let encode = |(order, parts): (usize, Vec<Level>)| -> Result<_> {
        let least = if order == 1 { UNIGRAM_BITS } else { 0 };
        let bits = Bits { probability: bits.probability.max(least), backoff: bits.backoff.max(least) };
        let level = Level::join(parts);
        let mut encoder = Encoder::new(&level, bits, order < highest, &workspace)?;
        encoder.encode(level)?;
        Ok((order, encoder))
    };
    pipeline(levels, lanes, encode, |(order, mut encoder)| {
        let name = |part| format!("{prefix}.{order}.{part}");
        if let Some(usual) = &encoder.usual {
            writer.add_json(&name("usual"), usual)?;
        }
        writer.add(&name("log10s"), &encoder.log10s.table)?;
        writer.add(&name("backoffs"), &encoder.backoffs.table)?;
        encoder.headers.take()?.write(writer, &name("headers"))?;
        encoder.blocks.finish()?.write(writer, &name("blocks"))
    })
}

impl UsualContext {
    /// The commonest context, and the back-offs of the others. It has one child, or in a pruned model none.
    fn among(contexts: Spool<Context>) -> Spilled<(Self, Histogram)> {
        let (mut all, mut by_children) = (Histogram::new(), [Histogram::new(), Histogram::new()]);
        contexts.for_each(|context| {
            all.add(context.backoff);
            if let Some(histogram) = by_children.get_mut(context.children as usize) {
                histogram.add(context.backoff);
            }
        })?;
        let modes = by_children.map(|histogram| histogram.mode());
        let children = u32::from(modes[1].1 > modes[0].1);
        let (cell, count) = modes[children as usize];
        all.remove(cell, count);
        Ok((Self { backoff: value_of(cell as f64), children }, all))
    }

    fn describes(self, context: &Context) -> bool {
        (context.children == self.children) & (cell_of(context.backoff) == cell_of(self.backoff))
    }
}

impl Encoder {
    fn new(level: &Level, bits: Bits, has_contexts: bool, workspace: &Arc<Workspace>) -> Spilled<Self> {
        let mut log10s = Histogram::new();
        level.entries.clone().for_each(|entry| log10s.add(entry.log10))?;
        let (usual, backoffs) = UsualContext::among(level.contexts.clone())?;
        Ok(Self {
            log10s: Quantizer::new(log10s, bits.probability),
            backoffs: Quantizer::new(backoffs, bits.backoff),
            usual: has_contexts.then_some(usual),
            first_child: 0,
            headers: SpoolWriter::new(workspace),
            blocks: BitWriter::new(workspace),
        })
    }

    fn encode(&mut self, level: Level) -> Spilled {
        let size = level.entries.len();
        let (mut all_entries, mut all_contexts) = (level.entries.reader(), level.contexts.reader());
        let (mut entries, mut contexts) = (Vec::new(), Vec::new());
        for first in (0..size).step_by(BLOCK as usize) {
            let length = (size - first).min(BLOCK as usize);
            all_entries.read_into(&mut entries, length)?;
            all_contexts.read_into(&mut contexts, if self.usual.is_some() { length } else { 0 })?;
            self.encode_block(&entries, &mut contexts)?;
        }
        self.headers.extend(&[0; BlockHeader::words(true)])
    }

    fn encode_block(&mut self, entries: &[Entry], contexts: &mut Vec<Context>) -> Spilled {
        let usual = self.usual.unwrap_or_default();
        let children = |contexts: &[Context]| contexts.iter().map(|context| context.children).sum::<u32>();
        let first_child = self.first_child;
        self.first_child += children(contexts);
        let exceptions = contexts.iter().rfold(0, |flags, context| flags << 1 | u64::from(!usual.describes(context)));
        contexts.retain(|context| !usual.describes(context));

        let (labels, first_label) = (entries.iter().map(|entry| entry.suffix_rank), entries[0].suffix_rank);
        let is_relative = labels.clone().all(|label| label >= first_label);
        let base = if is_relative { first_label } else { 0 };
        let label_bits = bit_width(labels.fold(base, u32::max) - base);
        let (children_bits, first_bit) = (bit_width(children(contexts)), self.blocks.length());
        let header =
            BlockHeader { first_label, first_bit, is_relative, label_bits, children_bits, first_child, exceptions };
        self.headers.extend(&header.pack()[..BlockHeader::words(self.usual.is_some())])?;

        let (entry_bits, backoff_bits) = (label_bits + self.log10s.bits(), self.backoffs.bits());
        for entry in entries {
            let code = self.log10s.code(entry.log10);
            self.blocks.push(u64::from(entry.suffix_rank - base) | code << label_bits, entry_bits)?;
        }
        (entries.len()..BLOCK as usize).try_for_each(|_| self.blocks.push(0, entry_bits))?;
        let mut children_so_far = 0;
        for context in contexts {
            children_so_far += u64::from(context.children);
            let code = self.backoffs.code(context.backoff);
            self.blocks.push(code | children_so_far << backoff_bits, backoff_bits + children_bits)?;
        }
        Ok(())
    }
}
