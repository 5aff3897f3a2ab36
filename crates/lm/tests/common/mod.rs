//! Random corpora and small helpers.
#![allow(dead_code, reason = "each test file uses some")]

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sentval_lm::{Layout, Model, Options, State, Trainer, WordId};

pub type Corpus = Vec<Vec<String>>;

pub fn cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Sentences over a vocabulary of 2 to 300 words, some much commoner than others.
pub fn corpus(most_sentences: usize) -> impl Strategy<Value = Corpus> {
    prop_oneof![2.0..8.0, 8.0..300.0].prop_flat_map(move |words: f64| {
        let word = (0.0..1.0).prop_map(move |power| format!("w{}", words.powf(power) as u32));
        prop::collection::vec(prop::collection::vec(word, 0..14), 1..most_sentences)
    })
}

/// Any order up to `highest`, pruned half of the time.
pub fn options(highest: usize) -> impl Strategy<Value = Options> {
    let thresholds = prop_oneof![Just(Vec::new()), prop::collection::vec(0..3u64, 1..4)];
    (1..=highest, thresholds, any::<bool>()).prop_map(|(order, mut prune, interpolate_unigrams)| {
        prune.sort_unstable();
        prune.truncate(order);
        Options { order, prune, interpolate_unigrams, ..Options::default() }
    })
}

pub fn trainer(corpus: &Corpus, options: &Options) -> Trainer {
    let mut trainer = Trainer::new(options.clone()).unwrap();
    corpus.iter().for_each(|sentence| trainer.add_sentence(sentence).unwrap());
    trainer
}

pub fn train(corpus: &Corpus, options: &Options, layout: Layout) -> Model {
    trainer(corpus, options).into_model(layout).unwrap()
}

pub fn ids(model: &Model, sentence: &[impl AsRef<[u8]>]) -> Vec<WordId> {
    sentence.iter().map(|word| model.vocabulary().id(word)).collect()
}

/// Every state that scoring these sentences passes through, and the empty one.
pub fn states(model: &Model, sentences: &[Vec<String>]) -> Vec<State> {
    let mut states = vec![State::default(), model.begin()];
    for sentence in sentences {
        let mut state = model.begin();
        for word in ids(model, sentence) {
            model.advance(&mut state, word);
            states.push(state);
        }
    }
    states.sort_unstable();
    states.dedup();
    states
}

/// The probability of every word after a state, by id; zero for `<s>`, which is never predicted.
pub fn distribution(model: &Model, state: State) -> Vec<f64> {
    let probability = |word| 10f64.powf(model.advance(&mut { state }, word).log10.into());
    let words = 0..model.vocabulary().len() as WordId;
    words.map(|word| if word == sentval_lm::BEGIN { 0.0 } else { probability(word) }).collect()
}

pub fn assert_sums_to_one(model: &Model, sentences: &[Vec<String>]) {
    for state in states(model, sentences) {
        let mass: f64 = distribution(model, state).iter().sum();
        assert!((mass - 1.0).abs() < 1e-4, "the mass after {state:?} is {mass}");
    }
}
