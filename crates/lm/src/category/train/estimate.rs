//! Estimating the general model and each category's own.
//!
//! That is done twice: on most of the text, to fit the weights on the rest, and then on all of it.

use sentval_store::{Store, Writer};

use super::tally::{self, Tally};
use super::{CategoryTrainer, Piece, sentences};
use crate::category::{Category, Header, pure_prefix, section};
use crate::model::in_memory;
use crate::{Error, Layout, Model, Options, Result, Tokenizer, Trainer, WordId};

impl CategoryTrainer {
    /// Estimates the models and adds them to a model file, in sections whose names start with `prefix` and a dot.
    /// [`Model::from_store`] reads the general one from the same prefix.
    pub fn write(&self, layout: Layout, writer: &mut Writer, prefix: &str) -> Result<Vec<Category>> {
        if self.pieces.is_empty() {
            return Err(Error::NoText);
        }
        if self.pieces.iter().any(|piece| piece.category.is_none()) {
            return Err(Error::InvalidOption("some text has no category; label it all, or cluster it".into()));
        }
        layout.numbering()?;
        let header = Header { field: self.options.field.clone(), categories: self.categories() };
        let sentences: u64 = header.categories.iter().map(|category| category.sentences).sum();
        let prior: Vec<f64> = header.categories.iter().map(|own| own.sentences as f64 / sentences as f64).collect();
        let (weights, affinities) = self.fit(&prior)?;

        let all: Vec<&Piece> = self.pieces.iter().collect();
        let (general, exact) = self.store(&all, self.options.ngrams.clone(), Some((layout, writer)), prefix)?;
        let keep = |category, pieces: &[&Piece], options| {
            let destination = self.options.pure.then_some((layout, &mut *writer));
            Ok(self.store(pieces, options, destination, &pure_prefix(prefix, category))?.1)
        };
        let mixture = self.tally(&all, general, &exact, keep)?.mixture(&weights)?;
        mixture.write(writer, prefix)?;
        let padded = |row: &Vec<f64>| -> Vec<f32> {
            (0..mixture.width()).map(|category| row.get(category).map_or(0.0, |&share| share as f32)).collect()
        };
        writer
            .add(&section(prefix, "priors"), &affinities.iter().chain([&prior]).flat_map(padded).collect::<Vec<_>>())?;
        writer.add_json(&section(prefix, "header"), &header)?;
        Ok(header.categories)
    }

    /// Estimates a model, and perhaps writes it. Returns it as it was written, and with exact values and counts.
    pub(super) fn store(
        &self,
        pieces: &[&Piece],
        options: Options,
        destination: Option<(Layout, &mut Writer)>,
        prefix: &str,
    ) -> Result<(Model, Model)> {
        let estimate = |layout| -> Result<Store> {
            let mut trainer = Trainer::new(options.clone())?;
            for sentence in pieces.iter().flat_map(|piece| sentences(self.text_of(piece))) {
                trainer.add_sentence(sentence[..sentence.len() - 1].iter().map(|&word| self.words.word(word)))?;
            }
            in_memory(|writer| trainer.write(layout, writer, prefix).map(drop))
        };
        let exact = estimate(Layout::Fast)?;
        let mut stored = exact.clone();
        if let Some((layout, writer)) = destination {
            stored = if layout == Layout::Fast { stored } else { estimate(layout)? };
            writer.copy_all(&stored)?;
        }
        Ok((Model::from_store(&stored, prefix)?, Model::from_store(&exact, prefix)?))
    }

    /// Gathers each category's n-grams, which `estimate` makes a model of, at their places in `general`.
    pub(super) fn tally(
        &self,
        pieces: &[&Piece],
        general: Model,
        exact: &Model,
        mut estimate: impl FnMut(usize, &[&Piece], Options) -> Result<Model>,
    ) -> Result<Tally> {
        let vocabulary_pad = self.options.ngrams.vocabulary_pad.max(general.vocabulary().len() as u64 - 1);
        let options = Options { vocabulary_pad, tokenizer: Tokenizer::Whitespace, ..self.options.ngrams.clone() };
        let ids = self.ids_in(&general);
        let mut builder = tally::Builder::new(general, exact, self.names.len())?;
        for category in 0..self.names.len() {
            let own: Vec<&Piece> = pieces.iter().copied().filter(|piece| piece.category == Some(category)).collect();
            if !own.is_empty() {
                let words = own.iter().flat_map(|piece| self.text_of(piece)).map(|&word| ids[word as usize]);
                builder.add(category, &estimate(category, &own, options.clone())?, words)?;
            }
        }
        Ok(builder.finish())
    }

    pub(super) fn ids_in(&self, model: &Model) -> Vec<WordId> {
        (0..self.words.len() as WordId).map(|word| model.vocabulary().id(self.words.word(word))).collect()
    }
}
