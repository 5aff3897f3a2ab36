//! A model in memory, in a form that can be changed.

mod builder;
mod mix;
mod prune;
mod sorted;

use std::io::Write;

pub(crate) use builder::Builder;
pub use mix::fit_weights;
use sentval_store::Writer;

use crate::numbering::Numbering;
use crate::{BEGIN, Layout, Model, Ngram, Result, Tokenizer, Vocabulary, WordId, arpa};

/// How many n-grams are looked up together while a table is built.
const BATCH_NGRAMS: usize = 4096;

/// Every n-gram of a model, ready to be pruned, mixed or written in another format. It takes 24 bytes for each, and
/// about twice that while it is made or written.
#[derive(Clone)]
pub struct Table {
    vocabulary: Vocabulary,
    /// The n-grams of each order, in no order but that unigrams go by id.
    levels: Vec<Vec<Gram>>,
    has_counts: bool,
    /// How the model's text is split into words.
    pub tokenizer: Tokenizer,
}

#[derive(Clone, Copy)]
struct Gram {
    /// The places in the level below of the n-gram without its last word, and without its first.
    context: u32,
    suffix: u32,
    word: WordId,
    values: Values,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Values {
    pub log10: f32,
    pub backoff: f32,
    pub count: u32,
}

impl From<Ngram<'_>> for Values {
    fn from(Ngram { log10, backoff, count, .. }: Ngram) -> Self {
        Self { log10, backoff, count: count.unwrap_or(0) }
    }
}

impl Gram {
    fn unigram(word: WordId, values: Values) -> Self {
        Self { context: 0, suffix: 0, word, values }
    }

    fn probability(&self) -> f64 {
        power_of_ten(self.values.log10)
    }
}

fn power_of_ten(log10: f32) -> f64 {
    (f64::from(log10) * std::f64::consts::LN_10).exp()
}

impl Builder {
    /// Adds every n-gram of a model.
    fn add_model(&mut self, model: &Model) -> Result<()> {
        let mut unigrams = vec![Values::default(); model.vocabulary().len()];
        model.for_each_ngram(1, |ngram| -> Result<()> {
            unigrams[ngram.words[0] as usize] = ngram.into();
            Ok(())
        })?;
        let add = |(word, values)| self.add_unigram(word, values);
        let ids = model.vocabulary().words().zip(unigrams).map(add).collect::<Result<Vec<_>>>()?;
        for order in 2..=model.order() {
            let (mut words, mut values) = (Vec::new(), Vec::new());
            model.for_each_ngram(order, |ngram| -> Result<()> {
                words.extend(ngram.words.iter().map(|&word| ids[word as usize]));
                values.push(ngram.into());
                if values.len() == BATCH_NGRAMS {
                    self.add_all(order, &mut words, &mut values);
                }
                Ok(())
            })?;
            self.add_all(order, &mut words, &mut values);
        }
        Ok(())
    }

    fn add_all(&mut self, order: usize, words: &mut Vec<WordId>, values: &mut Vec<Values>) {
        for ((ngram, places), values) in
            words.chunks_exact(order).zip(self.locate_all(words, order)).zip(values.drain(..))
        {
            self.add(ngram, places, values);
        }
        words.clear();
    }
}

impl Table {
    /// Lists a model's n-grams, which all but KenLM's probing files and those without words can do.
    pub fn from_model(model: &Model) -> Result<Self> {
        let mut builder = Builder::new();
        builder.add_model(model)?;
        Ok(Self {
            has_counts: model.has_counts(),
            tokenizer: model.tokenizer().clone(),
            ..builder.finish(model.order())
        })
    }

    /// How many n-grams each order has, from unigrams up.
    pub fn sizes(&self) -> Vec<u64> {
        self.levels.iter().map(|level| level.len() as u64).collect()
    }

    /// Adds the model to a model file, in sections whose names start with `prefix` and a dot.
    pub fn write(self, layout: Layout, writer: &mut Writer, prefix: &str) -> Result<()> {
        self.tokenizer.write(writer, prefix)?;
        layout.write(self.into_trie(layout.numbering()?), writer, prefix)
    }

    /// Writes the model as ARPA.
    pub fn write_arpa(self, out: &mut (dyn Write + Send)) -> Result<()> {
        arpa::write(self.into_trie(Numbering::Unchanged), false, out)
    }

    /// Makes the model ready for queries, in memory.
    pub fn into_model(self, layout: Layout) -> Result<Model> {
        Model::from_writing(|writer, prefix| self.write(layout, writer, prefix))
    }

    /// Folds the back-offs into the probabilities, which leaves the total of a sentence that ends in `</s>` the same
    /// but for a constant (Heafield and others, 2012).
    pub(crate) fn collapse_backoffs(&mut self) {
        // For each n-gram of the level below, the sum of the back-offs of all its suffixes, itself included.
        let mut sums: Vec<f32> = Vec::new();
        for level in &mut self.levels {
            let sum = |place: u32| sums.get(place as usize).copied().unwrap_or(0.0);
            let collapse = |gram: &mut Gram| {
                let own = std::mem::take(&mut gram.values.backoff) + sum(gram.suffix);
                gram.values.log10 += own - sum(gram.context);
                own
            };
            sums = level.iter_mut().map(collapse).collect();
        }
    }

    /// For each n-gram of a level as a context, the probability that its children leave over, and that their
    /// suffixes leave over.
    fn leftovers(&self, level: usize) -> Vec<(f64, f64)> {
        let mut leftovers = vec![(1.0, 1.0); self.levels[level].len()];
        for child in self.levels[level + 1].iter().filter(|child| child.word != BEGIN) {
            let (own, shorter) = &mut leftovers[child.context as usize];
            *own -= child.probability();
            *shorter -= self.levels[level][child.suffix as usize].probability();
        }
        leftovers
    }

    /// Sets each back-off so that its context's probabilities sum to one. Where rounding has left nothing over, the
    /// back-off stays.
    fn normalize_backoffs(&mut self) {
        for level in 0..self.levels.len() - 1 {
            for ((own, shorter), gram) in self.leftovers(level).into_iter().zip(&mut self.levels[level]) {
                if own > 0.0 && shorter > 0.0 {
                    gram.values.backoff = (own / shorter).log10() as f32;
                }
            }
        }
    }
}
