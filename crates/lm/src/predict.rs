//! The whole distribution of the next word: its likeliest members, a word's rank in it, and samples from it.
//!
//! Only the words that have followed the last word are looked at. All others share the same back-offs, so they stand in
//! the order of their unigrams, which is worked out once.

use std::cmp::Reverse;
use std::f32::consts::LOG2_10;

use rand::Rng;
use rayon::slice::ParallelSliceMut;

use crate::layout::{Children, Ngrams};
use crate::{BEGIN, END, MAX_ORDER, Model, Result, State, UNKNOWN, WordId, ordered};

/// How many unigrams to draw in search of an unseen word. It takes more only if they have almost no probability.
const MAX_DRAWS: usize = 100_000;

/// A word that may come next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// Any word or `</s>`, but never `<s>` or `<unk>`.
    pub word: WordId,
    /// Exactly what [`Model::advance`] would give it.
    pub log10: f32,
}

impl Prediction {
    /// Likeliest first, and then by id.
    fn order(&self) -> (Reverse<u32>, WordId) {
        (Reverse(ordered(self.log10)), self.word)
    }
}

/// Predicts and samples from a model. KenLM's files cannot list a context's words, so with those it tries them all.
pub struct Predictor {
    model: Model,
    /// By id.
    unigrams: Vec<f32>,
    likeliest_unigrams: Vec<Prediction>,
    /// For each id and one more, the probability of the words before it.
    mass_before: Vec<f64>,
}

/// The distribution of the word after some state.
pub struct Next<'a> {
    predictor: &'a Predictor,
    /// The words that the context's last word has been seen with, in the order of `sort_key`.
    seen: Vec<Prediction>,
    sort_key: fn(WordId) -> u32,
    /// What the others add to their unigrams, in turn.
    backoffs: Vec<f32>,
}

fn is_predictable(word: WordId) -> bool {
    word != UNKNOWN && word != BEGIN
}

fn probability(log10: f32) -> f64 {
    (log10 * LOG2_10).exp2().into()
}

impl Predictor {
    /// Sorts the model's words, which takes some tens of milliseconds for a million.
    pub fn new(model: &Model) -> Result<Self> {
        model.require_spellings()?;
        let words = 0..model.vocabulary().len() as WordId;
        let unigrams: Vec<f32> = words.clone().map(|word| model.advance(&mut <State>::default(), word).log10).collect();
        let predictions = words.map(|word| Prediction { word, log10: unigrams[word as usize] });
        let mut likeliest_unigrams: Vec<_> = predictions.filter(|unigram| is_predictable(unigram.word)).collect();
        let mut mass_before = vec![0.0; END as usize + 1];
        for unigram in &likeliest_unigrams {
            mass_before.push(mass_before[unigram.word as usize] + probability(unigram.log10));
        }
        likeliest_unigrams.par_sort_unstable_by_key(Prediction::order);
        Ok(Self { model: model.clone(), unigrams, likeliest_unigrams, mass_before })
    }

    /// The distribution after a state, in time proportional to the number of words seen after its last word.
    pub fn after(&self, state: &State) -> Next<'_> {
        let mut next = Next { predictor: self, seen: Vec::new(), sort_key: |word| word, backoffs: Vec::new() };
        match &*self.model.ngrams {
            Ngrams::Fast(fast) => next.list(fast, state),
            Ngrams::Compact(compact) => next.list(compact, state),
            Ngrams::KenlmProbing(_) | Ngrams::KenlmTrie(_) => {
                let words = END..self.unigrams.len() as WordId;
                return self.listing(words.map(|word| self.model.advance(&mut { *state }, word).log10));
            }
        }
        next
    }

    /// The distribution with these scores for all the words from `</s>` on.
    pub(crate) fn listing(&self, log10s: impl Iterator<Item = f32>) -> Next<'_> {
        let seen = (END..).zip(log10s).map(|(word, log10)| Prediction { word, log10 }).collect();
        Next { predictor: self, seen, sort_key: |word| word, backoffs: Vec::new() }
    }

    /// Draws words after a state until `</s>`, which is left out, or until there are `most_words`.
    pub fn sample(&self, mut state: State, most_words: usize, random: &mut impl Rng) -> Vec<WordId> {
        let draw = || {
            let word = self.after(&state).sample(random);
            self.model.advance(&mut state, word);
            Some(word).filter(|&word| word != END)
        };
        std::iter::from_fn(draw).take(most_words).collect()
    }
}

impl Next<'_> {
    fn list(&mut self, trie: &impl Children, state: &State) {
        self.sort_key = trie.sort_key();
        let contexts: Vec<_> =
            state.contexts().iter().enumerate().map(|(level, &index)| trie.node(level, index)).collect();
        for (level, context) in contexts.iter().enumerate() {
            self.backoffs.push(context.backoff);
            self.seen.iter_mut().for_each(|seen| seen.log10 += context.backoff);
            for slot in context.begin..context.end {
                let word = trie.last_word(&contexts[..=level], slot, &mut [0; MAX_ORDER]);
                let Some(word) = word.filter(|&word| is_predictable(word)) else { continue };
                let log10 = trie.node(level + 1, slot).log10;
                if level == 0 {
                    self.seen.push(Prediction { word, log10 });
                } else if let Some(place) = self.place_of(word) {
                    self.seen[place].log10 = log10;
                }
            }
        }
    }

    pub(crate) fn seen_words(&self) -> impl Iterator<Item = WordId> {
        self.seen.iter().map(|seen| seen.word)
    }

    fn place_of(&self, word: WordId) -> Option<usize> {
        self.seen.binary_search_by_key(&(self.sort_key)(word), |seen| (self.sort_key)(seen.word)).ok()
    }

    fn backed_off(&self, unigram: f32) -> f32 {
        self.backoffs.iter().fold(unigram, |log10, backoff| log10 + backoff)
    }

    /// The `count` likeliest words, likeliest first.
    pub fn top(&self, count: usize) -> Vec<Prediction> {
        self.top_where(count, |_| true)
    }

    /// The `count` likeliest words that start with `prefix`.
    pub fn completions(&self, prefix: &[u8], count: usize) -> Vec<Prediction> {
        self.top_where(count, |word| word != END && self.predictor.model.vocabulary().word(word).starts_with(prefix))
    }

    fn top_where(&self, count: usize, is_wanted: impl Fn(WordId) -> bool) -> Vec<Prediction> {
        let has_unseen = self.seen.len() < self.predictor.likeliest_unigrams.len();
        let unigrams = self.predictor.likeliest_unigrams.iter().take_while(|_| has_unseen);
        let unseen = unigrams.filter(|unigram| is_wanted(unigram.word) && self.place_of(unigram.word).is_none());
        let unseen = unseen.take(count).map(|unigram| Prediction { log10: self.backed_off(unigram.log10), ..*unigram });
        let mut best: Vec<_> = self.seen.iter().copied().filter(|seen| is_wanted(seen.word)).chain(unseen).collect();
        if count < best.len() {
            best.select_nth_unstable_by_key(count, Prediction::order);
            best.truncate(count);
        }
        best.sort_unstable_by_key(Prediction::order);
        best
    }

    /// One more than the number of likelier words; `None` for `<unk>` and `<s>`.
    pub fn rank(&self, word: WordId) -> Option<usize> {
        let Predictor { unigrams, likeliest_unigrams, .. } = self.predictor;
        let if_unseen = |word: WordId| self.backed_off(unigrams[word as usize]);
        let own = self.place_of(word).map_or(if_unseen(word), |place| self.seen[place].log10);
        let if_all_unseen = likeliest_unigrams.partition_point(|unigram| self.backed_off(unigram.log10) > own);
        let correction = |seen: &Prediction| isize::from(seen.log10 > own) - isize::from(if_unseen(seen.word) > own);
        is_predictable(word).then(|| 1 + if_all_unseen.saturating_add_signed(self.seen.iter().map(correction).sum()))
    }

    /// Draws a word in proportion to its probability.
    pub fn sample(&self, random: &mut impl Rng) -> WordId {
        let mass_before = &self.predictor.mass_before;
        let (all_unigrams, mut seen_mass) = (mass_before[mass_before.len() - 1], 0.0);
        let unigram = |seen: &Prediction| mass_before[seen.word as usize + 1] - mass_before[seen.word as usize];
        let unseen_unigrams = (all_unigrams - self.seen.iter().map(unigram).sum::<f64>()).max(0.0);
        let add = |seen: &Prediction| {
            seen_mass += probability(seen.log10);
            seen_mass
        };
        let mass_through: Vec<f64> = self.seen.iter().map(add).collect();
        let drawn = random.random::<f64>() * (seen_mass + probability(self.backed_off(0.0)) * unseen_unigrams);
        if let Some(seen) = self.seen.get(mass_through.partition_point(|&mass| mass <= drawn)) {
            return seen.word;
        }
        let draw_unigram = || {
            let drawn = random.random::<f64>() * all_unigrams;
            mass_before[..mass_before.len() - 1].partition_point(|&mass| mass <= drawn).saturating_sub(1) as WordId
        };
        let mut unigrams = std::iter::repeat_with(draw_unigram).take(MAX_DRAWS);
        unigrams.find(|&word| is_predictable(word) && self.place_of(word).is_none()).unwrap_or(END)
    }
}
