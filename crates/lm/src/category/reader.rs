//! Reading a text word by word, with a belief about its category.

use super::lists::{self, EMPTY, Mixture, Rows};
use super::path::Path;
use super::{Categories, Pure};
use crate::{BEGIN, Batch, END, Error, MAX_ORDER, Markers, Model, Next, Predictor, Result, Score, State, WordId};

/// How much of the belief at a sentence's end is kept for the next sentence of its document.
const PERSISTENCE: f32 = 0.9;
/// How many words ahead the lists are fetched.
const LOOK_AHEAD: usize = 8;

/// Which of the categories' models scores a text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mode {
    /// The number of the text's category if it is known. Otherwise it is inferred from the words so far.
    pub category: Option<usize>,
    /// Use one category's counts alone: the known one's, or the likeliest one's by Naive Bayes over words.
    pub pure: bool,
}

/// A place in a document. To try several words, clone it.
#[derive(Clone)]
pub struct Reader<'a> {
    model: &'a Categories,
    mode: Mode,
    /// Empty unless the mode is pure.
    pure_models: &'a [Pure],
    weights: Vec<f32>,
    path: Path,
    /// The last words, as many as can matter.
    recent: Vec<WordId>,
    /// The pure model that scored the last word, and its state.
    pure_state: Option<(usize, State)>,
    rows: Rows,
}

/// Where the lists of the n-grams on a path start.
pub(super) fn starts(mixture: &Mixture, path: &Path) -> [u32; MAX_ORDER] {
    let mut starts = [EMPTY; MAX_ORDER];
    for (level, node) in path.nodes().iter().enumerate() {
        starts[level] = mixture.start(level, node.index);
    }
    starts
}

impl Categories {
    /// A reader at the start of a document's first sentence.
    pub fn reader(&self, mode: Mode) -> Result<Reader<'_>> {
        let mut reader = Reader {
            model: self,
            mode,
            pure_models: if mode.pure { self.pure_models()? } else { &[] },
            weights: Vec::new(),
            path: Path::default(),
            recent: Vec::new(),
            pure_state: None,
            rows: Rows::default(),
        };
        if let Some(number) = mode.category.filter(|&number| number >= self.categories().len()) {
            return Err(Error::InvalidOption(format!("the model has no category number {number}")));
        }
        reader.begin_document(mode.category);
        reader.restart(Markers::Sentence);
        Ok(reader)
    }

    /// Makes a batch ready for [`Reader::rescore`].
    pub(super) fn locate(&self, batch: &mut Batch, pure: bool) {
        if pure {
            return batch.clear_scores();
        }
        self.general().score_batch_with_places(batch);
        for places in batch.places_mut().chunks_exact_mut(self.general().order()) {
            places.iter_mut().enumerate().for_each(|(level, place)| *place = self.0.mixture.start(level, *place));
        }
    }
}

impl Reader<'_> {
    /// Each category's probability after the words so far. With a known category they start at how well each
    /// category's model suits such text, or in the pure form stay with that category.
    pub fn posterior(&self) -> &[f32] {
        &self.weights[..self.model.categories().len()]
    }

    /// Forgets what was believed.
    pub(super) fn begin_document(&mut self, category: Option<usize>) {
        self.mode.category = category;
        self.weights.clear();
        self.weights.extend_from_slice(self.model.prior(category));
        if let Some(category) = category.filter(|_| self.mode.pure) {
            self.weights.fill(0.0);
            self.weights[category] = 1.0;
        }
    }

    /// Takes over another reader's belief.
    pub(super) fn believe_as(&mut self, other: &Self) {
        self.mode = other.mode;
        self.weights.clone_from(&other.weights);
    }

    /// Lets the belief fade a little, as it should between two sentences of a document.
    pub(super) fn carry(&mut self) {
        if !self.is_certain() {
            let weights = self.weights.iter_mut().zip(self.model.prior(self.mode.category));
            weights.for_each(|(weight, prior)| *weight = PERSISTENCE * *weight + (1.0 - PERSISTENCE) * prior);
        }
    }

    fn is_certain(&self) -> bool {
        self.mode.pure && self.mode.category.is_some()
    }

    /// Forgets the words, and keeps the belief.
    pub fn restart(&mut self, markers: Markers) {
        self.path.clear();
        self.recent.clear();
        self.pure_state = None;
        if markers == Markers::Sentence {
            self.remember(BEGIN);
        }
    }

    /// Goes on to the next sentence of the same document.
    pub fn next_sentence(&mut self, markers: Markers) {
        self.carry();
        self.restart(markers);
    }

    fn remember(&mut self, word: WordId) {
        if !self.mode.pure {
            self.path.advance(self.model.general(), word);
        }
        self.recent.push(word);
        if self.recent.len() >= self.model.general().order() {
            self.recent.remove(0);
        }
    }

    /// Scores the next word, which is an id of the general model, and then learns from it.
    pub fn advance(&mut self, word: WordId) -> Score {
        let (mixture, prior) = (&self.model.0.mixture, self.model.prior(self.mode.category));
        if self.mode.pure {
            let (category, mut state) = self.pure_state();
            let score = self.advance_pure(category, &mut state, word);
            self.pure_state = Some((category, state));
            self.remember(word);
            if !self.is_certain() {
                lists::mix(&mut self.weights, prior, mixture.likings(mixture.start(0, word), &mut self.rows));
            }
            return score;
        }
        let contexts = starts(mixture, &self.path);
        self.remember(word);
        let row = mixture.probabilities(mixture.width(), &contexts, &starts(mixture, &self.path), &mut self.rows);
        Score { log10: lists::mix(&mut self.weights, prior, row).log10(), order: self.path.nodes().len() as u8 }
    }

    /// The likeliest category, and the state of its pure model.
    fn pure_state(&self) -> (usize, State) {
        let likeliest = self.posterior().iter().enumerate().min_by(|one, other| other.1.total_cmp(one.1));
        let category = likeliest.map_or(0, |(category, _)| category);
        self.pure_state.filter(|&(last, _)| last == category).unwrap_or_else(|| {
            let mut state = State::default();
            for &word in &self.recent {
                self.advance_pure(category, &mut state, word);
            }
            (category, state)
        })
    }

    fn advance_pure(&self, category: usize, state: &mut State, word: WordId) -> Score {
        self.pure_models[category].advance(self.model.general(), state, word)
    }

    /// The distribution of the next word. The predictor must be the general model's.
    pub fn next<'p>(&self, predictor: &'p Predictor) -> Next<'p> {
        let (general, mixture) = (self.model.general(), &self.model.0.mixture);
        let words = END..general.vocabulary().len() as WordId;
        if self.mode.pure {
            let (category, state) = self.pure_state();
            return predictor.listing(words.map(|word| self.advance_pure(category, &mut { state }, word).log10));
        }
        let (contexts, mut rows, mut state) = (starts(mixture, &self.path), Rows::default(), State::default());
        let mut probabilities: Vec<f32> = mixture.backed_off(&contexts, &self.weights).collect();
        probabilities.resize(words.end as usize, 0.0);
        for &word in &self.recent {
            general.advance(&mut state, word);
        }
        for word in predictor.after(&state).seen_words() {
            let mut path = self.path.clone();
            path.advance(general, word);
            let row = mixture.probabilities(mixture.width(), &contexts, &starts(mixture, &path), &mut rows);
            probabilities[word as usize] = lists::dot(&self.weights, row);
        }
        predictor.listing(probabilities[END as usize..].iter().map(|probability| probability.log10()))
    }

    /// Scores a sequence of a batch that has been [located](Categories::locate).
    pub(super) fn rescore(&mut self, batch: &mut Batch, sequence: usize, markers: Markers) {
        if self.mode.pure {
            self.restart(markers);
            for place in 0..batch.words(sequence).len() {
                let score = self.advance(batch.words(sequence)[place]);
                batch.scores_and_places(sequence, 0).0[place] = score;
            }
            return;
        }
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn run(reader: &mut Reader, batch: &mut Batch, sequence: usize) {
                reader.mix_sequence(batch, sequence);
            }
            // SAFETY: the processor has the feature.
            return unsafe { run(self, batch, sequence) };
        }
        self.mix_sequence(batch, sequence);
    }

    /// The usual widths get loops of a fixed length.
    #[inline(always)]
    fn mix_sequence(&mut self, batch: &mut Batch, sequence: usize) {
        match self.weights.len() {
            8 => self.mix_in_rows_of(8, batch, sequence),
            16 => self.mix_in_rows_of(16, batch, sequence),
            width => self.mix_in_rows_of(width, batch, sequence),
        }
    }

    #[inline(always)]
    fn mix_in_rows_of(&mut self, width: usize, batch: &mut Batch, sequence: usize) {
        let (mixture, order) = (&self.model.0.mixture, self.model.general().order());
        let (weights, prior) = (&mut self.weights[..width], &self.model.prior(self.mode.category)[..width]);
        let (scores, mut contexts, lists) = batch.scores_and_places(sequence, order);
        for (place, (score, ngrams)) in scores.iter_mut().zip(lists.chunks_exact(order)).enumerate() {
            mixture.prefetch(lists.get((place + LOOK_AHEAD) * order..).unwrap_or_default());
            score.log10 = lists::mix(weights, prior, mixture.probabilities(width, contexts, ngrams, &mut self.rows));
            contexts = ngrams;
        }
        scores.iter_mut().for_each(|score| score.log10 = score.log10.log10());
    }
}

/// Adds the natural log of each category's probability of a sentence, which `words` ends with `</s>`.
pub(super) fn add_evidence(general: &Model, mixture: &Mixture, words: &[WordId], evidence: &mut [f64]) {
    /// This many probabilities can be multiplied without underflow.
    const FACTORS: usize = 6;
    let (mut path, mut rows) = (Path::at_start(general), Rows::default());
    let (mut contexts, mut products) = (starts(mixture, &path), vec![1.0; evidence.len()]);
    for words in words.chunks(FACTORS) {
        for &word in words {
            path.advance(general, word);
            let ngrams = starts(mixture, &path);
            let row = mixture.probabilities(mixture.width(), &contexts, &ngrams, &mut rows);
            let factors = row.iter().map(|factor| f64::from(factor.max(f32::MIN_POSITIVE)));
            products.iter_mut().zip(factors).for_each(|(product, factor)| *product *= factor);
            contexts = ngrams;
        }
        let products = products.iter_mut().map(|product| std::mem::replace(product, 1.0));
        evidence.iter_mut().zip(products).for_each(|(sum, product): (_, f64)| *sum += product.ln());
    }
}

/// Turns natural logs into probabilities that sum to one.
pub(super) fn normalize_logs(logs: &mut [f64]) {
    let highest = logs.iter().copied().fold(f64::MIN, f64::max);
    logs.iter_mut().for_each(|log| *log = (*log - highest).exp());
    let total: f64 = logs.iter().sum();
    logs.iter_mut().for_each(|share| *share /= total);
}
