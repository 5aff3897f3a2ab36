//! Splitting bytes at white space, 64 at a time.

/// What separates words, as in KenLM's `lmplz`. Other white space, such as a form feed, is part of a word.
const SEPARATORS: [u8; 5] = *b" \t\r\n\0";

/// The words of a text: what lies between spaces, tabs, line ends and NULs.
pub fn split_words(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    const IS_SEPARATOR: u64 = {
        let [a, b, c, d, e] = SEPARATORS;
        1 << a | 1 << b | 1 << c | 1 << d | 1 << e
    };
    text.split(|&byte| byte < 64 && IS_SEPARATOR >> byte & 1 == 1).filter(|word| !word.is_empty())
}

/// Finds where each word of `text` starts and ends. Each LF counts as a word too.
pub(super) fn find_words(text: &[u8], starts: &mut Vec<u32>, ends: &mut Vec<u32>) {
    starts.clear();
    ends.clear();
    let (chunks, rest) = text.as_chunks::<64>();
    let mut last = [b' '; 64];
    last[..rest.len()].copy_from_slice(rest);
    let (mut was_letter, mut was_line_end) = (0, 0);
    for (offset, chunk) in (0..).step_by(64).zip(chunks.iter().chain([&last])) {
        let (letters, line_ends) = (!matching(chunk, &SEPARATORS), matching(chunk, b"\n"));
        let after_letter = letters << 1 | was_letter;
        push_set_bits(starts, offset, letters & !after_letter | line_ends);
        push_set_bits(ends, offset, !letters & after_letter | line_ends << 1 | was_line_end);
        (was_letter, was_line_end) = (letters >> 63, line_ends >> 63);
    }
}

#[inline(always)]
fn push_set_bits(positions: &mut Vec<u32>, offset: u32, mut bits: u64) {
    positions.extend((0..bits.count_ones()).map(|_| {
        let lowest = bits.trailing_zeros();
        bits &= bits - 1;
        offset + lowest
    }));
}

/// A bit for each byte that is one of `wanted`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn matching(chunk: &[u8; 64], wanted: &[u8]) -> u64 {
    use std::arch::x86_64::{__m128i, _mm_cmpeq_epi8, _mm_movemask_epi8, _mm_set1_epi8};
    let quarters: [__m128i; 4] = bytemuck::cast(*chunk);
    // SAFETY: every x86-64 processor has SSE2.
    let equal = |bytes, byte: u8| unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte as i8))) };
    let any = |bytes| wanted.iter().fold(0, |bits, &byte| bits | equal(bytes, byte)) as u64;
    quarters.into_iter().rfold(0, |bits, bytes| bits << 16 | any(bytes))
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn matching(chunk: &[u8; 64], wanted: &[u8]) -> u64 {
    // Comparing vectorises, and a multiplication gathers eight one-byte flags into eight bits.
    let flags: [u64; 8] =
        bytemuck::cast(chunk.map(|byte| wanted.iter().fold(0, |any, &one| any | u8::from(byte == one))));
    flags.into_iter().rfold(0, |bits, flags| bits << 8 | flags.wrapping_mul(0x0102_0408_1020_4080) >> 56)
}
