//! Estimates the n-grams of the lexicon's terms.

use rayon::prelude::*;
use sentval_lm::{Layout, Model, PREFIX, Tokenizer, Trainer};
use sentval_store::{Store, Writer};
use sentval_text::Sentence;

use super::corpus::Stretch;
use super::{made, write_part};
use crate::Result;
use crate::lexicon::Lexicon;
use crate::ngrams::{IDS_SECTION, ORDER};
use crate::reading::Reading;

pub fn estimate(lexicon: &Lexicon, text: &[Stretch], writer: &mut Writer) -> Result<()> {
    let alone = made(|writer| Ok(trainer(lexicon, text)?.write(Layout::COMPACT, writer, PREFIX).map(drop)?))?;
    write_with_terms(&alone, lexicon, writer)
}

/// A trainer that has counted the text.
pub fn trainer(lexicon: &Lexicon, text: &[Stretch]) -> Result<Trainer> {
    // The larger the corpus, the more of its rare n-grams go. This finds more errors for the size than entropy pruning.
    let prune = match text.par_iter().map(Stretch::words).sum() {
        0..8_000_000usize => Vec::new(),
        8_000_000..40_000_000 => vec![0, 0, 1, 1],
        _ => vec![0, 1, 2, 4],
    };
    let mut trainer = Trainer::new(sentval_lm::Options {
        order: ORDER,
        prune,
        tokenizer: Tokenizer::SentvalLower,
        ..Default::default()
    })?;
    for stretches in text.chunks(1024) {
        let terms =
            |sentence: Sentence| Reading::new(lexicon, &sentence).words.iter().map(|word| word.entry.term).collect();
        let sentences: Vec<Vec<_>> =
            stretches.par_iter().flat_map_iter(|stretch| stretch.sentences().map(terms)).collect();
        for sentence in sentences {
            trainer.add_sentence(sentence.into_iter().map(|term| lexicon.texts.bytes(term)))?;
        }
    }
    Ok(trainer)
}

/// Writes the n-gram model in `store`, and its id for each term.
pub fn write_with_terms(store: &Store, lexicon: &Lexicon, writer: &mut Writer) -> Result<()> {
    let model = Model::from_store(store, PREFIX)?;
    let terms = lexicon.entries.iter().map(|entry| entry.term).max().unwrap_or(0);
    let ids: Vec<u32> = (0..=terms).map(|term| model.vocabulary().id(lexicon.texts.bytes(term))).collect();
    write_part(store, writer)?;
    Ok(writer.add(IDS_SECTION, &ids)?)
}
