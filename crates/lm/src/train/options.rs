//! The settings of training.

use crate::{Budget, Discounts, Error, MAX_ORDER, Result, Tokenizer};

/// What to estimate. The defaults give an unpruned trigram model.
#[derive(Clone, Debug)]
pub struct Options {
    /// The longest n-grams, from 1 to [`MAX_ORDER`].
    pub order: usize,
    /// For each order, drop the n-grams that occur at most this often. The last value repeats; none may decrease.
    pub prune: Vec<u64>,
    /// Drop every n-gram that holds a word outside this list.
    pub limit_vocabulary: Option<Vec<Vec<u8>>>,
    /// The discounts of an order whose own cannot be estimated; `None` makes that an error.
    pub fallback: Option<Discounts>,
    /// Share the unigrams' discounted mass among all words. If false, `<unk>` gets it all, as in SRILM.
    pub interpolate_unigrams: bool,
    /// Share that mass as if there were at least this many words, to make models' perplexities comparable.
    pub vocabulary_pad: u64,
    /// Drop `<s>`, `</s>` and `<unk>` from the text. If false they are errors.
    pub skip_symbols: bool,
    /// Count `<unk>` in the text as a word, for text whose rare words have been replaced.
    pub count_unknown: bool,
    /// How [`add_text`](crate::Trainer::add_text) splits text, which the model remembers.
    pub tokenizer: Tokenizer,
    /// The memory to use.
    pub budget: Budget,
}

/// The variations of an ARPA file that `lmplz` offers.
#[derive(Clone, Debug, Default)]
pub struct ArpaStyle {
    /// Start with comments that name this input and count its words.
    pub input_name: Option<String>,
    /// Sort by the ids of KenLM's trie, not by first appearance.
    pub renumber: bool,
    /// Fold the back-offs into the probabilities. This needs the whole model in memory, whatever the budget.
    pub collapse_values: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            order: 3,
            prune: Vec::new(),
            limit_vocabulary: None,
            fallback: Some(Discounts::FALLBACK),
            interpolate_unigrams: true,
            vocabulary_pad: 0,
            skip_symbols: false,
            count_unknown: false,
            tokenizer: Tokenizer::Whitespace,
            budget: Budget::default(),
        }
    }
}

impl Options {
    pub(super) fn validate(&self) -> Result<()> {
        let problem = if !(1..=MAX_ORDER).contains(&self.order) {
            format!("the order must be from 1 to {MAX_ORDER}, not {}", self.order)
        } else if self.prune.len() > self.order {
            format!("there are {} pruning thresholds for a model of order {}", self.prune.len(), self.order)
        } else if !self.prune.is_sorted() {
            "pruning thresholds must not decrease from one order to the next".into()
        } else if self.fallback.is_some_and(|discounts| !discounts.are_in_range()) {
            "fallback discounts must be from 0 to 1, 2 and 3 in turn".into()
        } else if self.vocabulary_pad > 0 && !self.interpolate_unigrams {
            "padding the vocabulary needs interpolated unigrams".into()
        } else {
            return Ok(());
        };
        Err(Error::InvalidOption(problem))
    }

    /// The pruning threshold of n-grams of `level + 1` words.
    pub(super) fn threshold(&self, level: usize) -> u64 {
        self.prune.get(level).or(self.prune.last()).copied().unwrap_or(0)
    }
}
