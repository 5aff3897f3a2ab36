//! How often each n-gram occurred, in the order of the trie. Most occurred once, which Elias's gamma code writes in
//! one bit. Queries never read them.

use rayon::prelude::*;
use sentval_store::{Bytes, Store, Writer};

use super::packed::{BitWriter, bits_from, low_bits};
use crate::Result;
use crate::error::Spilled;
use crate::trie::Trie;

pub(crate) fn section(prefix: &str, order: usize) -> String {
    format!("{prefix}.{order}.counts")
}

/// Only a unigram can have occurred no times, so those are stored one higher.
fn bias(order: usize) -> u64 {
    u64::from(order == 1)
}

pub(super) fn write(trie: &Trie, writer: &mut Writer, prefix: &str) -> Result<()> {
    let encode = |level: usize| -> Spilled<_> {
        let mut bits = BitWriter::new(&trie.workspace);
        for part in &trie.parts {
            part[level].entries.clone().try_for_each(|entry| {
                let value = (u64::from(entry.count) + bias(level + 1)).clamp(1, u32::MAX.into());
                let length = value.ilog2();
                bits.push((value - (1 << length)) << (length + 1) | 1 << length, 2 * length + 1)
            })?;
        }
        bits.finish()
    };
    let levels = (0..trie.order()).into_par_iter().map(encode).collect::<Spilled<Vec<_>>>()?;
    (1..).zip(levels).try_for_each(|(order, bits)| bits.write(writer, &section(prefix, order)))
}

/// The counts of one order.
pub(crate) struct Counts {
    bits: Bytes,
    at: usize,
    bias: u32,
}

impl Counts {
    pub fn open(store: &Store, prefix: &str, order: usize) -> Result<Self> {
        Ok(Self { bits: store.bytes(&section(prefix, order))?, at: 0, bias: bias(order) as u32 })
    }

    pub fn read(&mut self) -> u32 {
        let length = bits_from(&self.bits, self.at).trailing_zeros().min(31);
        let rest = low_bits(bits_from(&self.bits, self.at + length as usize + 1), length);
        self.at += 2 * length as usize + 1;
        (1 << length | rest) - self.bias
    }
}
