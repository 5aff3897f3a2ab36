//! Every model's opinion of a sentence, each placed among its opinions of good sentences.

pub(crate) mod analysis;
pub(crate) mod chunked;
pub(crate) mod expectation;
pub(crate) mod neighbours;
pub(crate) mod pairs;
pub(crate) mod panel;
pub(crate) mod percentiles;
pub(crate) mod relation;
pub(crate) mod signal;

use std::collections::BTreeMap;

use rayon::prelude::*;
use sentval_lm::Batch;
use sentval_store::Store;
use sentval_text::{MAX_SENTENCE_TOKENS, Sentence};
use serde::Serialize;

use crate::reading::Reading;
use crate::{Checker, Error, Result, Settings, Verdict};
use analysis::Analysis;
pub use analysis::NAME_COLUMN;
pub use chunked::PREFIX as CHUNKED_PREFIX;
pub use expectation::{Neighbour, ParseGap, WeakPhrase};
pub use pairs::Relation;
use panel::Panel;
use percentiles::Percentiles;
pub use relation::{ListedPair, Relations};
pub use signal::Signal;

/// An explanation names this many words, at most, of those that the n-grams find less likely than this log10.
const SURPRISING_WORDS: usize = 5;
const SURPRISING_LOG10: f32 = -3.5;

/// Scores sentences with several models. Threads may share it.
///
/// ```
/// use sentval_check::{Settings, score::{Scorer, Signal}};
///
/// let scorer = Scorer::new(&sentval_store::Store::from_static(sentval_english::ALL)?, &[Signal::Relation])?;
/// let sentences = ["Mary eats.", "Paris eats."].map(sentval_text::Sentence::new);
/// let [mary, paris] = &scorer.score(&sentences, &Settings::default())[..] else { panic!() };
/// assert!(mary.signals[&Signal::Relation].value > paris.signals[&Signal::Relation].value);
/// # Ok::<(), sentval_check::Error>(())
/// ```
pub struct Scorer {
    examiner: Examiner,
    percentiles: BTreeMap<Signal, Percentiles>,
}

/// What all the models make of a sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The checker's verdict. Unless the encoder is among the signals, it is that of [`Checker::fast`].
    pub verdict: Verdict,
    /// The number of words, numbers and marks.
    pub tokens: usize,
    /// Each signal that was asked for.
    pub signals: BTreeMap<Signal, Measure>,
    /// What lies behind the values, if it was asked for.
    pub explanation: Option<Explanation>,
}

/// A score as `sentval score --format json` writes it.
#[derive(Serialize)]
pub struct Record<'a> {
    text: &'a str,
    valid: bool,
    probability: f64,
    signals: &'a BTreeMap<Signal, Measure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'a Explanation>,
}

impl Score {
    /// The form to serialise, given the text of the sentence.
    pub fn record<'a>(&'a self, text: &'a str) -> Record<'a> {
        let (valid, probability) = (self.verdict.findings.is_empty(), self.verdict.probability);
        Record { text, valid, probability, signals: &self.signals, explanation: self.explanation.as_ref() }
    }
}

/// One signal of one sentence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measure {
    /// Higher is better; [`Signal`] says what each is.
    pub value: f32,
    /// The percentage of held-out good sentences of like length that have a lower value.
    pub percentile: f32,
    /// The value that 5% of those fall below.
    pub threshold: f32,
}

/// What lies behind a sentence's signals. Each part is there only if its signal was asked for.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Explanation {
    /// The words that the n-grams find least likely, worst first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub surprising: Option<Vec<Surprise>>,
    /// The sentence with its names replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chunked: Option<String>,
    /// The probability of each category.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub categories: Option<BTreeMap<String, f32>>,
    /// The subject–verb and verb–object pairs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs: Option<Vec<ScoredPair>>,
    /// The best parse and its nearest neighbours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parse: Option<ParseGap>,
}

/// A word that is unlikely where it stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Surprise {
    /// As it is written.
    pub word: String,
    /// Its log10 probability after the words before it.
    pub log10: f32,
}

/// A noun and its verb.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScoredPair {
    /// How the noun stands to the verb.
    pub relation: Relation,
    /// The noun's lemma, or the last word of a name.
    pub noun: String,
    /// The kind of name that it is.
    pub kind: Option<String>,
    /// The verb's lemma.
    pub verb: String,
    /// The log10 of how much likelier the pair is than chance.
    pub plausibility: f32,
}

impl Scorer {
    /// Opens only the models that `signals` need. [`Signal::all_in`] tells which a model has.
    pub fn new(store: &Store, signals: &[Signal]) -> Result<Self> {
        let examiner = Examiner::new(store, signals)?;
        let read = |&signal: &Signal| {
            let section = signal.percentiles_section();
            let percentiles = Some(store.json::<Percentiles>(&section)?).filter(Percentiles::is_sound);
            Ok((signal, percentiles.ok_or_else(|| store.corrupt(&section, "is incomplete"))?))
        };
        Ok(Self { examiner, percentiles: signals.iter().map(read).collect::<Result<_>>()? })
    }

    /// The signals that it gives, in order.
    pub fn signals(&self) -> impl Iterator<Item = Signal> {
        self.percentiles.keys().copied()
    }

    /// A score for each sentence, on all of rayon's threads. No score depends on another sentence.
    pub fn score(&self, sentences: &[Sentence], settings: &Settings) -> Vec<Score> {
        self.place(sentences, settings, false)
    }

    /// The same with explanations.
    pub fn explain(&self, sentences: &[Sentence], settings: &Settings) -> Vec<Score> {
        self.place(sentences, settings, true)
    }

    fn place(&self, sentences: &[Sentence], settings: &Settings, explains: bool) -> Vec<Score> {
        let score = |((verdict, Values { values, explanation }), sentence): (_, &Sentence)| {
            let tokens = sentence.tokens.len();
            let measure = |(signal, value): (Signal, f32)| {
                let among = &self.percentiles[&signal];
                let (percentile, threshold) =
                    (among.percentile(signal, tokens, value), among.threshold(signal, tokens));
                (signal, Measure { value, percentile, threshold })
            };
            let signals = values.into_iter().map(measure).collect();
            Score { verdict, tokens, signals, explanation: explains.then_some(explanation) }
        };
        self.examiner.examine(sentences, settings, explains).into_iter().zip(sentences).map(score).collect()
    }
}

/// Gives the signals' bare values.
pub(crate) struct Examiner {
    checker: Checker,
    panel: Panel,
    signals: Vec<Signal>,
}

#[derive(Default)]
pub(crate) struct Values {
    pub values: BTreeMap<Signal, f32>,
    explanation: Explanation,
}

impl Examiner {
    pub fn new(store: &Store, signals: &[Signal]) -> Result<Self> {
        let checker = if signals.contains(&Signal::Encoder) { Checker::new(store)? } else { Checker::fast(store)? };
        match signals.iter().find(|signal| !signal.is_in(store)) {
            Some(&signal) => Err(Error::NoSignal { model: store.name().into(), signal }),
            None => Ok(Self { checker, panel: Panel::read(store, signals)?, signals: signals.into() }),
        }
    }

    pub fn examine(&self, sentences: &[Sentence], settings: &Settings, explains: bool) -> Vec<(Verdict, Values)> {
        let values = |((verdict, odds), sentence): ((Verdict, f32), &Sentence)| {
            let mut all = self.values(sentence, explains);
            if self.signals.contains(&Signal::Encoder) {
                all.values.insert(Signal::Encoder, odds);
            }
            (verdict, all)
        };
        self.checker.check_with_odds(sentences, settings).into_par_iter().zip(sentences).map(values).collect()
    }

    /// An overlong sentence is taken as running text. Its values are the sums, and its start is explained.
    fn values(&self, sentence: &Sentence, explains: bool) -> Values {
        if sentence.tokens.len() <= MAX_SENTENCE_TOKENS {
            return self.values_of_one(sentence, explains);
        }
        let parts = sentval_text::sentences(&sentence.text);
        let mut whole = self.values_of_one(&parts[0], explains);
        for part in parts[1..].par_iter().map(|part| self.values_of_one(part, false).values).collect::<Vec<_>>() {
            part.into_iter().for_each(|(signal, value)| *whole.values.entry(signal).or_default() += value);
        }
        whole
    }

    fn values_of_one(&self, sentence: &Sentence, explains: bool) -> Values {
        let (lexicon, panel) = (&self.checker.models.lexicon, &self.panel);
        let sentence = lexicon.scope.narrowed(sentence);
        let reading = Reading::new(lexicon, &sentence);
        let analysis = panel.analyse(&reading);
        let Values { mut values, mut explanation } = Values::default();
        if self.signals.contains(&Signal::Ngram) {
            let (log10, surprising) = self.ngrams(&reading);
            values.insert(Signal::Ngram, log10);
            explanation.surprising = Some(surprising);
        }
        if let Some(chunked) = &panel.chunked {
            let (log10, text) = chunked.score(lexicon, &analysis, &panel.taggers.kinds);
            values.insert(Signal::Chunked, log10);
            explanation.chunked = Some(text);
        }
        if let Some((log10, categories)) = panel.category(&reading) {
            values.insert(Signal::Category, log10);
            explanation.categories = Some(categories.into_iter().map(|(name, share)| (name.into(), share)).collect());
        }
        if let Some(relations) = &panel.relations {
            let pairs = self.pairs(relations, &analysis);
            values.insert(Signal::Relation, pairs.iter().fold(0.0, |sum, pair| sum + pair.plausibility));
            explanation.pairs = Some(pairs);
        }
        if let Some(expectation) = &panel.expectation {
            let gap = expectation.gap(&analysis, explains);
            values.insert(Signal::Parse, gap.actual - gap.expected);
            explanation.parse = Some(gap);
        }
        Values { values, explanation }
    }

    fn ngrams(&self, reading: &Reading<'_>) -> (f32, Vec<Surprise>) {
        let (ngrams, mut batch) = (&self.checker.models.ngrams, Batch::default());
        ngrams.push_sentence(&mut batch, &reading.words);
        ngrams.model.score_batch(&mut batch);
        let within_terms = reading.words.iter().map(|word| word.log10_as_word());
        let of_words = batch.scores(0).iter().zip(within_terms.clone()).map(|(score, within)| score.log10 + within);
        let surprise = |(at, log10)| Surprise { word: reading.written(at).into(), log10 };
        let mut surprising: Vec<_> =
            of_words.enumerate().filter(|&(_, log10)| log10 < SURPRISING_LOG10).map(surprise).collect();
        surprising.sort_by(|a, b| a.log10.total_cmp(&b.log10));
        surprising.truncate(SURPRISING_WORDS);
        (batch.log10(0) + within_terms.sum::<f32>(), surprising)
    }

    fn pairs(&self, relations: &Relations, analysis: &Analysis<'_>) -> Vec<ScoredPair> {
        let grammar = &relations.grammar;
        let pairs = grammar.pairs(&self.checker.models.lexicon, analysis, &grammar.chunks(analysis));
        let scored = |pair: &pairs::Pair<'_>| ScoredPair {
            relation: pair.relation,
            noun: pair.noun.to_string(),
            kind: pair.kind.map(Into::into),
            verb: pair.verb.to_string(),
            plausibility: relations.plausibility(pair, self.panel.taggers.classes()),
        };
        pairs.iter().map(scored).collect()
    }
}
