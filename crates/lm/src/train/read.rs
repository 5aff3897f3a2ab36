//! Reading training text: threads look up the words that are known, and one numbers the new ones in order.

use super::Trainer;
use crate::text::{Blocks, Encoder, Encoders};
use crate::{Corpus, Error, Records, Result, WordId};

const SHARE_BYTES: usize = 256 << 10;
/// About how much memory a thread's share takes as text, ids and offsets, for each of its bytes.
const GROWTH: usize = 8;
const SKIPPED: WordId = WordId::MAX;

impl Trainer {
    /// Adds every line of a text as a sentence, split by the options' tokenizer.
    pub fn add_text(&mut self, corpus: &Corpus) -> Result<()> {
        let affordable = self.options.budget.memory / 4 / (GROWTH * SHARE_BYTES);
        let mut encoders = Encoders::<()>::new(affordable.clamp(1, rayon::current_num_threads()));
        Blocks::open(&corpus.input)?.for_each(SHARE_BYTES * encoders.0.len(), |lines| {
            encoders.encode(lines, (corpus, &self.options.tokenizer, &self.words), |_, ()| {})?;
            encoders.0.iter().try_for_each(|(encoder, ())| self.add_encoded(encoder, corpus))
        })
    }

    /// The same, and it reads CSV too. Labels are ignored.
    pub fn add_records(&mut self, records: &Records) -> Result<()> {
        if !records.is_table() {
            return self.add_text(&records.corpus);
        }
        records.for_each(|record| {
            record.text.split(|&byte| byte == b'\n').try_for_each(|sentence| {
                let words = self
                    .options
                    .tokenizer
                    .words(sentence)
                    .map_err(|problem| records.malformed(record.line, problem))?;
                self.add_sentence(words).map_err(|error| records.located(record.line, error))
            })
        })
    }

    fn add_encoded(&mut self, encoder: &Encoder, corpus: &Corpus) -> Result<()> {
        let (start, skipped_before) = (self.piece.len(), self.skipped_symbols);
        self.piece.extend_from_slice(&encoder.ids);
        for place in encoder.unusual.iter().map(|&place| place as usize) {
            let located =
                |word| Error::ReservedWordAt { file: corpus.input.name().into(), line: encoder.line_of(place), word };
            let id = self.words.intern(encoder.word(place))?;
            self.piece[start + place] = if self.admits(id).map_err(located)? { id } else { SKIPPED };
        }
        if self.skipped_symbols > skipped_before {
            self.piece.retain(|&id| id != SKIPPED);
        }
        self.end_piece_if_long()
    }
}
