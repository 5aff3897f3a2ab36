//! Linear mixtures, as one back-off model.
//!
//! A model gives nothing to a word that it lacks but another has, so that each model, and so the mixture, sums to one
//! over all their words.

use rayon::prelude::*;

use super::{BATCH_NGRAMS, Builder, Table, power_of_ten};
use crate::{BEGIN, Batch, Corpus, Error, MAX_ORDER, Markers, Model, Result, Scored, UNKNOWN, WordId};

const MAX_ITERATIONS: usize = 1000;
/// Fitting ends when no weight moves by more than this.
const TOLERANCE: f64 = 1e-6;

impl Table {
    /// Mixes models in proportion to their weights. The mixture has every n-gram of every model, each with exactly its
    /// mixed probability, and back-offs that make each context sum to one.
    pub fn mix(models: &[Model], weights: &[f64]) -> Result<Self> {
        let tokenizer = shared_tokenizer(models)?;
        let total: f64 = weights.iter().sum();
        if weights.len() != models.len() || !weights.iter().all(|&weight| weight >= 0.0) || !total.is_normal() {
            return Err(Error::InvalidOption("each model needs a weight; none may be negative, nor all zero".into()));
        }
        let parts: Vec<_> = models.iter().zip(weights).filter(|&(_, &weight)| weight > 0.0).collect();
        let mut builder = Builder::new();
        parts.iter().try_for_each(|(model, _)| builder.add_model(model))?;
        let order = parts.iter().map(|(model, _)| model.order()).max().unwrap_or(1);
        let mut table = Self { tokenizer, ..builder.finish(order) };

        let own_ids = |model: &Model| table.vocabulary.words().map(|word| model.vocabulary().id(word)).collect();
        let ids: Vec<Vec<WordId>> = parts.iter().map(|(model, _)| own_ids(model)).collect();
        for level in 0..order {
            let mut mixed = vec![0.0; table.levels[level].len()];
            for ((model, weight), ids) in parts.iter().zip(&ids) {
                let chunks = mixed.par_chunks_mut(BATCH_NGRAMS).enumerate();
                chunks.for_each_init(Batch::default, |batch, (chunk, mixed)| {
                    let probabilities = table.probabilities_in(model, ids, level, chunk * BATCH_NGRAMS, batch);
                    mixed
                        .iter_mut()
                        .zip(probabilities)
                        .for_each(|(sum, probability)| *sum += *weight / total * probability);
                });
            }
            for (gram, probability) in table.levels[level].iter_mut().zip(mixed) {
                gram.values.log10 = probability.log10().min(0.0) as f32;
            }
        }
        table.levels[0][BEGIN as usize].values.log10 = 0.0;
        table.normalize_backoffs();
        Ok(table)
    }

    /// What a model, whose ids for our words are `ids`, gives to a batch of our n-grams.
    fn probabilities_in(
        &self,
        model: &Model,
        ids: &[WordId],
        level: usize,
        first: usize,
        batch: &mut Batch,
    ) -> impl Iterator<Item = f64> {
        let grams = &self.levels[level][first..self.levels[level].len().min(first + BATCH_NGRAMS)];
        batch.clear();
        for place in first..first + grams.len() {
            let (mut words, mut place) = ([0; MAX_ORDER], place);
            for level in (0..=level).rev() {
                let gram = &self.levels[level][place];
                (words[level], place) = (ids[gram.word as usize], gram.context as usize);
            }
            batch.push(words[..=level].iter().copied());
        }
        model.score_batch(batch);
        grams.iter().enumerate().map(move |(number, gram)| {
            let is_lacking = gram.word != UNKNOWN && ids[gram.word as usize] == UNKNOWN;
            if is_lacking { 0.0 } else { power_of_ten(batch.scores(number)[level].log10) }
        })
    }
}

fn shared_tokenizer(models: &[Model]) -> Result<crate::Tokenizer> {
    let first = models.first().ok_or_else(|| Error::InvalidOption("there are no models to mix".into()))?.tokenizer();
    match models.iter().all(|model| model.tokenizer() == first) {
        true => Ok(first.clone()),
        false => Err(Error::InvalidOption("the models have different tokenizers, so their words do not match".into())),
    }
}

/// The weights with which the models' mixture gives held-out text the highest probability, found by expectation
/// maximisation.
pub fn fit_weights(models: &[Model], held_out: &Corpus) -> Result<Vec<f64>> {
    shared_tokenizer(models)?;
    let held_out = held_out.clone().replayable()?;
    let mut scores: Vec<Vec<(f32, bool)>> = vec![Vec::new(); models.len()];
    for (model, scores) in models.iter().zip(&mut scores) {
        let describe = |line: &Scored, words: &mut Vec<_>| {
            words.extend(line.sentences().flatten().map(|word| (word.score.log10, word.id != UNKNOWN)));
        };
        model.score_text(&held_out, Markers::Sentence, describe, |words| -> Result<()> {
            scores.extend_from_slice(words);
            Ok(())
        })?;
    }
    if scores[0].is_empty() || scores.iter().any(|other| other.len() != scores[0].len()) {
        return Err(Error::malformed(held_out.input.name(), None, "the text is empty, or changed while it was read"));
    }
    let row = |token: usize| {
        let is_known_to_any = scores.iter().any(|model| model[token].1);
        scores
            .iter()
            .map(move |model| if model[token].1 == is_known_to_any { power_of_ten(model[token].0) } else { 0.0 })
    };
    Ok(maximise(&(0..scores[0].len()).flat_map(row).collect::<Vec<_>>(), models.len()))
}

/// `probabilities` has a row for each token, with a column for each model.
fn maximise(probabilities: &[f64], models: usize) -> Vec<f64> {
    let mut weights = vec![1.0 / models as f64; models];
    for _ in 0..MAX_ITERATIONS {
        let mut shares = vec![0.0; models];
        for row in probabilities.chunks_exact(models) {
            let weighted = row.iter().zip(&weights).map(|(probability, weight)| probability * weight);
            let mixed = weighted.clone().sum::<f64>().max(f64::MIN_POSITIVE);
            shares.iter_mut().zip(weighted).for_each(|(share, part)| *share += part / mixed);
        }
        let total = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let old = std::mem::replace(&mut weights, shares.iter().map(|share| share / total).collect());
        if old.iter().zip(&weights).all(|(old, new)| (old - new).abs() < TOLERANCE) {
            break;
        }
    }
    weights
}
