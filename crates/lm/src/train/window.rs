//! The window at each place in the text: the next N words, and the word before them.

use crate::error::Spilled;
use crate::external::{Key, Mailbag, Spool};
use crate::layout::bit_width;
use crate::{BEGIN, END, WordId};

/// How a window is packed: first word highest, zeros after `</s>`, and the word before the window lowest.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub order: usize,
    pub word_bits: u32,
}

impl Shape {
    pub fn new(order: usize, words: usize) -> Self {
        Self { order, word_bits: bit_width(words as u32 - 1) }
    }

    pub fn bits(self) -> u32 {
        (self.order as u32 + 1) * self.word_bits
    }

    #[inline(always)]
    pub fn word<K: Key>(self, window: K, place: usize) -> WordId {
        window.field((self.order - place) as u32 * self.word_bits, self.word_bits)
    }

    #[inline(always)]
    pub fn word_before<K: Key>(self, window: K) -> WordId {
        window.field(0, self.word_bits)
    }

    /// Posts every window of `text`, which is whole sentences that each end in `</s>`, to its first word.
    pub fn post_windows<K: Key>(self, text: Spool<WordId>, new_ids: &[WordId], bag: &mut Mailbag<K>) -> Spilled {
        let bits = self.word_bits;
        let mask = (0..self.order).fold(K::zeroed(), |mask, _| mask.push(bits, u32::MAX >> (32 - bits)));
        let (mut words, mut length) = (K::zeroed(), 0);
        let mut shift_in = |word: WordId, length: usize| {
            let before = self.word(words, 1);
            words = words.push(bits, word).and(mask);
            if length < self.order { Ok(()) } else { bag.post(self.word(words, 1), words.push(bits, before)) }
        };
        text.try_for_each(|word| {
            if length == 0 {
                length = 1;
                shift_in(BEGIN, length)?;
            }
            length += 1;
            shift_in(new_ids[word as usize], length)?;
            if word == END {
                (1..self.order).try_for_each(|padding| shift_in(0, length + padding))?;
                length = 0;
            }
            Ok(())
        })
    }
}

/// The greatest n-gram that ends in the text's newest word, comparing from the right; newest word first.
///
/// KenLM estimates discounts from the raw counts of this n-gram's suffixes, where all others give their adjusted
/// counts. That matters only for closed vocabularies, but equal models need the same slip.
pub(super) fn last_ngram(text: Spool<WordId>, newest: WordId, order: usize) -> Spilled<Vec<WordId>> {
    let (mut greatest, mut recent) = (Vec::new(), vec![END]);
    for chunk in text.chunks() {
        let chunk = chunk?;
        recent.drain(..recent.len().saturating_sub(order));
        let known = recent.len();
        recent.extend_from_slice(&chunk);
        for end in (known..recent.len()).filter(|&end| recent[end] == newest) {
            let before = recent[..end].iter().rev().copied().take_while(|&word| word != END);
            let ngram = [newest].into_iter().chain(before).chain([BEGIN]).take(order);
            if ngram.clone().gt(greatest.iter().copied()) {
                greatest = ngram.collect();
            }
        }
    }
    Ok(greatest)
}
