//! Reading training text: threads look up the words that are known, and one numbers the new ones in order.

use super::Trainer;
use crate::text::{Encoder, Encoders};
use crate::{Corpus, Error, Result, WordId};

const SHARE_BYTES: usize = 256 << 10;
/// About how much memory a thread's share takes as text, ids and offsets, for each of its bytes.
const GROWTH: usize = 8;
const SKIPPED: WordId = WordId::MAX;

impl Trainer {
    /// Adds every line of a text as a sentence, split by the options' tokenizer.
    pub fn add_text(&mut self, corpus: &Corpus) -> Result<()> {
        let affordable = self.options.budget.memory / 4 / (GROWTH * SHARE_BYTES);
        let mut encoders = Encoders::new(vec![(); affordable.clamp(1, rayon::current_num_threads())]);
        corpus.for_each(SHARE_BYTES * encoders.0.len(), |portion| {
            encoders.encode(portion, (corpus, &self.options.tokenizer, &self.words), |_, ()| Ok(()))?;
            encoders.0.iter().try_for_each(|(encoder, ())| self.add_encoded(encoder, corpus))
        })
    }

    fn add_encoded(&mut self, encoder: &Encoder, corpus: &Corpus) -> Result<()> {
        let (start, skipped_before) = (self.piece.len(), self.skipped_symbols);
        self.piece.extend_from_slice(&encoder.ids);
        for place in encoder.unusual.iter().map(|&place| place as usize) {
            let located = |word| corpus.located(encoder.line_of(place), Error::ReservedWord(word));
            let id = self.words.intern(encoder.word(place))?;
            self.piece[start + place] = if self.admits(id).map_err(located)? { id } else { SKIPPED };
        }
        if self.skipped_symbols > skipped_before {
            self.piece.retain(|&id| id != SKIPPED);
        }
        self.end_piece_if_long()
    }
}
