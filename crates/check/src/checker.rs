//! The checker: sentences in, findings out.

use std::sync::Arc;

use sentval_store::Store;
use sentval_text::{MAX_SENTENCE_TOKENS, Sentence};

use crate::advice::Advisers;
use crate::encoder::{Encoder, has_encoder};
use crate::evidence::{Evidence, Models};
use crate::judge::{FAST_JUDGE, FULL_JUDGE, Judge};
use crate::language::Messages;
use crate::lexicon::Lexicon;
use crate::network::Network;
use crate::ngrams::Ngrams;
use crate::patterns::Patterns;
use crate::{Error, Finding, Result, Verdict};

/// Which spellings pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Both US and British.
    #[default]
    Any,
    /// Only US spellings.
    Us,
    /// Only British spellings, with *-ise* or *-ize*.
    Gb,
}

/// How to check.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Which spellings pass.
    pub dialect: Dialect,
    /// The least confidence to report, in place of the model's own threshold.
    pub min_confidence: Option<f32>,
}

/// A trained model, read in place. Threads may share it.
#[derive(Clone)]
pub struct Checker {
    pub(crate) models: Models,
    pub(crate) advisers: Arc<Advisers>,
    pub(crate) judge: Judge,
    pub(crate) messages: Messages,
}

impl Checker {
    /// Opens the checker in a model file, with its encoder if it has one.
    pub fn new(store: &Store) -> Result<Self> {
        Self::open(store, has_encoder(store))
    }

    /// Opens the checker without its encoder. It is many times as fast, and finds fewer errors.
    pub fn fast(store: &Store) -> Result<Self> {
        Self::open(store, false)
    }

    fn open(store: &Store, with_encoder: bool) -> Result<Self> {
        if !store.contains("judge.fixes") {
            return Err(Error::NotAChecker(store.name().into()));
        }
        let models = Models {
            lexicon: Lexicon::read(store)?,
            ngrams: Ngrams::read(store)?,
            network: Network::read(store)?,
            patterns: Patterns::read(store)?,
            encoder: with_encoder.then(|| Encoder::read(store)).transpose()?.map(Arc::new),
        };
        let judge = Judge::read(store, if with_encoder { FULL_JUDGE } else { FAST_JUDGE })?;
        let advisers = Advisers::read(store, &judge.calibration.advice)?.into();
        Ok(Self { models, advisers, judge, messages: store.json("judge.messages")? })
    }

    /// The least confidence that is reported unless [`Settings`] name another.
    pub fn threshold(&self) -> f32 {
        self.judge.calibration.threshold
    }

    /// A verdict on each sentence, on all of rayon's threads. No verdict depends on another sentence.
    pub fn check(&self, sentences: &[Sentence], settings: &Settings) -> Vec<Verdict> {
        self.check_with_odds(sentences, settings).into_iter().map(|(verdict, _)| verdict).collect()
    }

    /// The same, each with the encoder's log-odds that the sentence has no error.
    pub(crate) fn check_with_odds(&self, sentences: &[Sentence], settings: &Settings) -> Vec<(Verdict, f32)> {
        let mut odds = Vec::new();
        let verdicts = self.models.lexicon.scope.check(sentences, |narrowed| {
            let verdicts;
            (verdicts, odds) = self.check_narrowed(narrowed, settings).into_iter().unzip();
            verdicts
        });
        verdicts.into_iter().zip(odds).collect()
    }

    fn check_narrowed(&self, sentences: &[Sentence], settings: &Settings) -> Vec<(Verdict, f32)> {
        let is_long = |sentence: &Sentence| sentence.tokens.len() > MAX_SENTENCE_TOKENS;
        let judge = |evidence: Evidence<'_>| {
            let mut contenders = self.judge.contenders(&evidence);
            self.advisers.advise(&evidence, &mut contenders);
            (self.verdict(&evidence, &contenders, settings), -evidence.overview.wrong)
        };
        let check_run = |run: &[Sentence]| match run {
            [long] if is_long(long) => vec![self.check_in_parts(long, settings)],
            _ => self.models.map(run, judge),
        };
        sentences.chunk_by(|first, second| !is_long(first) && !is_long(second)).flat_map(check_run).collect()
    }

    /// Checks an overlong sentence as running text, so that the models' memory does not grow with it.
    fn check_in_parts(&self, sentence: &Sentence, settings: &Settings) -> (Verdict, f32) {
        let parts = sentval_text::sentences(&sentence.text);
        let (mut whole, mut least_odds) = (Verdict { probability: 1.0, findings: Vec::new() }, f32::MAX);
        for (part, (Verdict { probability, findings }, odds)) in parts.iter().zip(self.check_narrowed(&parts, settings))
        {
            (whole.probability, least_odds) = (whole.probability.min(probability), least_odds.min(odds));
            whole
                .findings
                .extend(findings.into_iter().map(|found| Finding { span: part.source_span(found.span), ..found }));
        }
        (whole, least_odds)
    }
}
