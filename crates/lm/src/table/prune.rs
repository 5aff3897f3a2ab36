//! Making a finished model smaller.

use rayon::prelude::*;
use sentval_store::Writer;

use super::{Gram, Table, power_of_ten};
use crate::numbering::Numbering;
use crate::{BEGIN, END, Error, Layout, PREFIX, Result, SYMBOLS, UNKNOWN, WordId};

/// How many sizes to try on the way to a number of bytes, and how near is near enough.
const ATTEMPTS: usize = 8;
const NEAR_ENOUGH: f64 = 0.99;
/// Keeps the logarithms finite where rounding leaves a context nothing over.
const LEAST_MASS: f64 = 1e-9;

/// How much each n-gram above the unigrams is worth, level by level.
type Worth = Vec<Vec<f32>>;

impl Table {
    /// Drops the n-grams that hold a word outside `words`. The dropped words' unigram probability goes to `<unk>`.
    pub fn keep_words(&mut self, words: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        let mut is_kept: Vec<bool> = (0..self.vocabulary.len()).map(|id| id < SYMBOLS.len()).collect();
        words.into_iter().for_each(|word| is_kept[self.vocabulary.id(word) as usize] = true);
        let unknown = self.levels[0].iter().filter(|gram| gram.word == UNKNOWN || !is_kept[gram.word as usize]);
        self.levels[0][UNKNOWN as usize].values.log10 =
            unknown.map(Gram::probability).sum::<f64>().log10().min(0.0) as f32;
        let keep = |id: WordId| is_kept[id as usize].then_some(0);
        let renumbered = Numbering::Unchanged.apply(is_kept.len(), |id| self.vocabulary.word(id), keep);
        self.vocabulary = renumbered.vocabulary;
        self.levels.iter_mut().flatten().for_each(|gram| gram.word = renumbered.new_ids[gram.word as usize]);
        self.retain(|level, place| level > 0 || is_kept[place]);
    }

    /// Keeps the `count` n-grams, all the unigrams among them, whose loss would change the model most.
    pub fn prune_to_ngrams(&mut self, count: u64) -> Result<()> {
        let words = self.vocabulary.len() as u64;
        let too_few =
            || Error::InvalidOption(format!("the model's words alone are {words} n-grams; prune the vocabulary too"));
        self.keep_worthiest(&self.worth(), count.checked_sub(words).ok_or_else(too_few)? as usize);
        Ok(())
    }

    /// Drops the n-grams whose loss alone would raise the model's perplexity by less than this share, such as `1e-8`.
    pub fn prune_below(&mut self, threshold: f64) {
        let worth = self.worth();
        self.retain(|level, place| level == 0 || f64::from(worth[level][place]) >= threshold.ln_1p());
    }

    /// Keeps the most useful n-grams that fit in about `bytes` bytes of `layout`, and never more.
    pub fn prune_to_bytes(&mut self, bytes: u64, layout: Layout) -> Result<()> {
        let worth = self.worth();
        let size_with = |count: usize| -> Result<(usize, u64)> {
            let (mut table, mut writer) = (self.clone(), Writer::in_memory());
            table.keep_worthiest(&worth, count);
            table.write(layout, &mut writer, PREFIX)?;
            Ok((count, writer.finish()?.len() as u64))
        };
        let (mut fits, mut too_large) = (size_with(0)?, size_with(worth.iter().map(Vec::len).sum())?);
        if too_large.1 <= bytes {
            return Ok(());
        } else if fits.1 > bytes {
            return Err(Error::InvalidOption(format!(
                "the model's words alone take {} bytes; prune the vocabulary too",
                fits.1
            )));
        }
        for _ in 0..ATTEMPTS {
            let target = bytes as f64 * NEAR_ENOUGH.midpoint(1.0);
            if fits.1 as f64 >= bytes as f64 * NEAR_ENOUGH {
                break;
            }
            let share = (target - fits.1 as f64) / (too_large.1 - fits.1) as f64;
            let tried = size_with(fits.0 + (share * (too_large.0 - fits.0) as f64) as usize)?;
            *(if tried.1 <= bytes { &mut fits } else { &mut too_large }) = tried;
        }
        self.keep_worthiest(&worth, fits.0);
        Ok(())
    }

    /// The relative entropy between the model with and without each n-gram (Stolcke, 1998), raised to that of the
    /// worthiest n-gram that needs it as its context or suffix.
    fn worth(&self) -> Worth {
        let mut worth: Worth = vec![Vec::new()];
        let mut chances = Vec::new();
        for level in 1..self.levels.len() {
            chances = self.chances(level - 1, &chances);
            let (leftovers, shorter) = (self.leftovers(level - 1), &self.levels[level - 1]);
            let loss = |gram: &Gram| {
                let (own, lower) = (gram.probability(), shorter[gram.suffix as usize].probability());
                let (left, left_below) = leftovers[gram.context as usize];
                let (left, left_below) = (left.max(LEAST_MASS), left_below.max(LEAST_MASS));
                let backoff = (left + own) / (left_below + lower);
                let gain = own * (lower * backoff / own).ln() + left * (backoff * left_below / left).ln();
                (-chances[gram.context as usize] * gain).max(0.0) as f32
            };
            worth.push(self.levels[level].par_iter().map(loss).collect());
        }
        for level in (2..self.levels.len()).rev() {
            let (below, above) = worth.split_at_mut(level);
            for (gram, &own) in self.levels[level].iter().zip(&above[0]) {
                for part in [gram.context, gram.suffix] {
                    below[level - 1][part as usize] = below[level - 1][part as usize].max(own);
                }
            }
        }
        worth
    }

    /// How likely each n-gram of a level is to be the context, given the same for the level below. Counts tell this
    /// better than Kneser-Ney's lower orders do, which are not frequencies.
    fn chances(&self, level: usize, shorter: &[f64]) -> Vec<f64> {
        let unigrams = &self.levels[0];
        let tokens: f64 =
            unigrams.iter().filter(|gram| gram.word != END).map(|gram| f64::from(gram.values.count)).sum();
        let chance = |gram: &Gram| match level {
            _ if self.has_counts => f64::from(gram.values.count) / tokens,
            0 if gram.word == BEGIN => power_of_ten(unigrams[END as usize].values.log10),
            0 => gram.probability(),
            _ => shorter[gram.context as usize] * gram.probability(),
        };
        self.levels[level].par_iter().map(chance).collect()
    }

    /// Keeps the unigrams and `count` more. Among equals the shorter stay, since the longer may need them.
    fn keep_worthiest(&mut self, worth: &Worth, count: usize) {
        let mut all = worth.concat();
        if count >= all.len() {
            return;
        }
        let (better, &mut cut, _) = all.select_nth_unstable_by(count, |one, other| other.total_cmp(one));
        let mut equals = better.iter().filter(|&&worth| worth == cut).count();
        self.retain(|level, place| match worth[level].get(place) {
            Some(&worth) if worth == cut => equals.checked_sub(1).map(|left| equals = left).is_some(),
            worth => worth.is_none_or(|&worth| worth > cut),
        });
    }

    /// Keeps the n-grams that `keep` chooses by level and place, if their contexts and suffixes are kept too.
    fn retain(&mut self, mut keep: impl FnMut(usize, usize) -> bool) {
        let mut new_places = vec![Some(0)];
        for (level, grams) in self.levels.iter_mut().enumerate() {
            let (below, mut kept) = (std::mem::take(&mut new_places), 0);
            grams.retain_mut(|gram| {
                let parts = below[gram.context as usize].zip(below[gram.suffix as usize]);
                let parts = parts.filter(|_| keep(level, new_places.len()));
                new_places.push(parts.map(|_| kept));
                kept += u32::from(parts.is_some());
                parts.map(|parts| (gram.context, gram.suffix) = parts).is_some()
            });
        }
        self.normalize_backoffs();
    }
}
