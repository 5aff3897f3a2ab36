//! Writing a category model in another layout.

use sentval_store::Writer;

use super::path::Path;
use super::{Categories, pure_prefix, section};
use crate::{Error, Layout, Model, Result, Table, Tokenizer};

impl Categories {
    /// Adds the model to a model file in a layout, in sections whose names start with `prefix` and a dot. Only the pure
    /// and the general models are quantized, so the categories' mixed probabilities stay as they are.
    pub fn write(&self, layout: Layout, tokenizer: &Tokenizer, writer: &mut Writer, prefix: &str) -> Result<()> {
        let mut table = Table::from_model(self.general())?;
        table.tokenizer = tokenizer.clone();
        let store = crate::model::in_memory(|writer| table.write(layout, writer, prefix))?;
        writer.copy_all(&store)?;
        let places = new_places(self.general(), &Model::from_store(&store, prefix)?)?;
        self.0.mixture.moved(&places).write(writer, prefix)?;
        writer.add(&section(prefix, "priors"), &self.0.priors)?;
        writer.add_json(&section(prefix, "header"), &self.0.header)?;
        match self.pure_models() {
            Err(Error::NoPureForm { .. }) => Ok(()),
            models => models?.iter().enumerate().try_for_each(|(category, pure)| {
                Table::from_model(&pure.model)?.write(layout, writer, &pure_prefix(prefix, category))
            }),
        }
    }
}

/// For each order, the place of each n-gram in one model and in another that has the same n-grams.
fn new_places(old: &Model, new: &Model) -> Result<Vec<Vec<(u32, u32)>>> {
    let ids: Vec<_> = old.vocabulary().words().map(|word| new.vocabulary().id(word)).collect();
    let mut path = Path::default();
    let of_order = |order| {
        let mut places = Vec::new();
        old.for_each_ngram(order, |ngram| -> Result<()> {
            let from = path.place_of(old, ngram.words.iter().copied());
            places.extend(from.zip(path.place_of(new, ngram.words.iter().map(|&word| ids[word as usize]))));
            Ok(())
        })?;
        Ok(places)
    };
    (1..=old.order()).map(of_order).collect()
}
