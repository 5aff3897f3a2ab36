//! Fields of bits, end to end, low bit first.

use std::sync::Arc;

use crate::error::Spilled;
use crate::external::{Spool, SpoolWriter, Workspace};

/// How many bits it takes to write `value`.
pub(crate) fn bit_width(value: u32) -> u32 {
    u32::BITS - value.leading_zeros()
}

/// The bits from bit `at` on, at least 57 of them; zero unless eight bytes can be read from there.
#[inline(always)]
pub(crate) fn bits_from(bytes: &[u8], at: usize) -> u64 {
    bytes.get(at / 8..at / 8 + 8).map_or(0, bytemuck::pod_read_unaligned::<u64>) >> (at % 8)
}

/// The lowest `width` bits, at most 32.
#[inline(always)]
pub(crate) fn low_bits(bits: u64, width: u32) -> u32 {
    (bits & ((1 << width) - 1)) as u32
}

/// Writes fields of bits.
pub(super) struct BitWriter {
    words: SpoolWriter<u64>,
    pending: u64,
    length: u64,
}

impl BitWriter {
    pub fn new(workspace: &Arc<Workspace>) -> Self {
        Self { words: SpoolWriter::new(workspace), pending: 0, length: 0 }
    }

    /// How many bits have been written.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// Adds a value that fits in `width` bits, which is less than 64.
    #[inline(always)]
    pub fn push(&mut self, value: u64, width: u32) -> Spilled {
        let filled = (self.length % 64) as u32;
        self.length += u64::from(width);
        self.pending |= value << filled;
        if filled + width >= 64 {
            self.words.push(self.pending)?;
            self.pending = value >> (64 - filled);
        }
        Ok(())
    }

    /// Ends with a spare word, so that [`bits_from`] can reach every field.
    pub fn finish(mut self) -> Spilled<Spool<u64>> {
        self.words.extend(&[self.pending, 0])?;
        self.words.take()
    }
}
