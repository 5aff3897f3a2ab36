//! What the network and the judge learn from, and in what order.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use sentval_text::Sentence;

use super::corpus::{Corpus, Stretch};
use super::generator::Generator;
use super::judge::{self, Case};
use super::network::{Learner, Schedule};
use super::sampler::Sampler;
use super::seeded;
use crate::change::Change;
use crate::evidence::Signals;
use crate::judge::Judge;
use crate::labels::Labels;
use crate::lexicon::Lexicon;
use crate::marked::{Example, Marked};
use crate::network::{Network, Shape};
use crate::ngrams::Ngrams;
use crate::patterns::Patterns;
use crate::{Error, Result};

/// The marked texts are cut into this many folds, besides the tenth that calibrates.
const FOLDS: usize = 3;
/// Tuning sees this many times as many tokens as the marked texts have.
const TUNING_LENGTH: usize = 8;
/// Of every ten of its sentences, this many are marked, generated and given one slip; the rest are clean.
const TUNING_MIX: [u32; 3] = [3, 3, 2];
/// What a sentence with generated errors counts for in the judge's training, beside a marked or a clean one.
const GENERATED_WEIGHT: f32 = 0.3;
/// Only sentences shorter than this get a lone slip: it is there that a slip leaves the least evidence.
const SHORT_BYTES: usize = 90;
/// With fewer marked sentences than this to calibrate on, generated errors stand in.
const MIN_CALIBRATION: usize = 200;

pub struct School<'a> {
    lexicon: &'a Lexicon,
    without_jargon: Lexicon,
    /// Each marked sentence and its fold, or `None` if it is kept for calibration.
    marked: Vec<(Example, Option<usize>)>,
    generator: Generator<'a>,
    sampler: Sampler<'a>,
    held_out: &'a [Stretch],
    log: &'a (dyn Fn(&str) + Sync),
}

impl<'a> School<'a> {
    pub fn new(
        lexicon: &'a Lexicon,
        without_jargon: Lexicon,
        corpus: &'a Corpus,
        texts: &[Vec<Marked>],
        log: &'a (dyn Fn(&str) + Sync),
    ) -> Result<Self> {
        let fold = |text: usize| (text % 10).checked_sub(1).map(|rest| rest % FOLDS);
        let all =
            || texts.iter().enumerate().flat_map(|(index, text)| text.iter().map(move |marked| (marked, fold(index))));
        let training = || all().filter(|(_, fold)| fold.is_some()).map(|(marked, _)| marked);
        let sampler = Sampler::new(lexicon, &corpus.training, training());
        Ok(Self {
            lexicon,
            without_jargon,
            marked: all().map(|(marked, fold)| (Example::new(lexicon, marked), fold)).collect(),
            generator: Generator::new(lexicon, training()),
            sampler: sampler
                .ok_or_else(|| Error::content("the corpus", None, "it has no sentences of ordinary length"))?,
            held_out: &corpus.held_out,
            log,
        })
    }

    /// Trains the network on generated errors alone.
    pub fn pretrain(&self, tokens: usize) -> Network {
        let mut random = seeded(1, 0);
        let generated: Vec<_> = (0..5000).map(|_| self.generated(&mut random)).collect();
        let labels =
            Labels::learn(self.lexicon, &[self.marked(|fold| fold.is_some()), generated.iter().collect()].concat());
        let shape = Shape {
            words: self.lexicon.entries.len().min(24_000),
            width: 64,
            local: 64,
            running: 16,
            blocks: 3,
            labels: labels.count(),
            insertions: labels.range(true).end,
        };
        let mut learner = Learner::new(shape, labels);
        let report = |done: f32, [places, fixes]: [f32; 2]| {
            (self.log)(&format!("network: {:3.0}%, loss {places:.4} on places and {fixes:.4} on fixes", 100.0 * done));
        };
        let schedule = Schedule { tokens, rate: 0.003, seed: 2 };
        learner.learn(&[self.lexicon, &self.without_jargon], &schedule, |random| self.generated(random), report);
        learner.export()
    }

    /// Tunes the network, and trains the judge on what it says of sentences that it has not seen.
    pub fn finish(&self, base: &Network, ngrams: &Ngrams, false_alarms: f32) -> Result<(Signals, Judge)> {
        let mut sheets = Vec::new();
        for fold in 0..FOLDS {
            let signals = self.tuned(base, ngrams, &self.marked(|own| own.is_some_and(|own| own != fold)));
            let marked = Sheet::new(self.marked(|own| own == Some(fold)).into_iter().cloned(), 1.0);
            let generated = Sheet::new(self.held_out_with_errors(Some(fold)), GENERATED_WEIGHT);
            let short = self.held_out(Some(fold)).filter(|text| text.len() < SHORT_BYTES).flat_map(|text| [text; 2]);
            let slipped = Sheet::new(
                short.enumerate().map(|(index, text)| self.slipped(text, &mut seeded(5, index))),
                GENERATED_WEIGHT,
            );
            let [clean, foreign] =
                [0, 1].map(|half| Sheet::new(self.held_out(Some(fold)).skip(half).step_by(2).map(clean), 1.0));
            sheets.push((Signals { lexicon: self.without_jargon.clone(), ..signals.clone() }, vec![foreign]));
            sheets.push((signals, vec![marked, generated, slipped, clean]));
            (self.log)(&format!("network: tuned for fold {} of {FOLDS}", fold + 1));
        }
        let cases = sheets.iter().flat_map(|(signals, sheets)| sheets.iter().flat_map(|sheet| sheet.cases(signals)));
        let mut judge = judge::fit(&cases.collect::<Vec<_>>())?;
        (self.log)("judge: fitted");

        let signals = self.tuned(base, ngrams, &self.marked(|fold| fold.is_some()));
        let mut marked = Sheet::new(self.marked(|fold| fold.is_none()).into_iter().cloned(), 1.0);
        if marked.sentences.len() < MIN_CALIBRATION {
            marked = Sheet::new(self.held_out_with_errors(None), 1.0);
        }
        let clean = Sheet::new(self.held_out(None).map(clean), 1.0);
        let flagged = judge::calibrate(&mut judge, &marked.cases(&signals), &clean.cases(&signals), false_alarms);
        let threshold = judge.calibration.threshold;
        (self.log)(&format!(
            "judge: a threshold of {threshold:.3} flags {:.1}% of held-out clean sentences",
            100.0 * flagged
        ));
        Ok((signals, judge))
    }

    /// The signals after learning from some marked sentences, among generated errors and clean text.
    fn tuned(&self, base: &Network, ngrams: &Ngrams, examples: &[&Example]) -> Signals {
        let mut learner = Learner::resume(base);
        let marked_tokens: usize = examples.iter().map(|example| example.sentence.tokens.len()).sum();
        let [marked, generated, slipped] = TUNING_MIX;
        let draw = |random: &mut Pcg64Mcg| match random.random_range(0..10) {
            tenth if tenth < marked => Example::clone(examples.choose(random).expect("there are tokens, so sentences")),
            tenth if tenth < marked + generated => self.generated(random),
            tenth if tenth < marked + generated + slipped => {
                let shortest =
                    (0..3).map(|_| self.sampler.draw(random)).min_by_key(String::len).expect("there are three");
                self.slipped(&shortest, random)
            }
            _ => clean(&self.sampler.draw(random)),
        };
        let schedule = Schedule { tokens: TUNING_LENGTH * marked_tokens, rate: 0.001, seed: 3 };
        learner.learn(&[self.lexicon, &self.without_jargon], &schedule, draw, |_, _| ());
        let patterns = Patterns::learn(self.lexicon, examples, 2);
        Signals { lexicon: self.lexicon.clone(), ngrams: ngrams.clone(), network: learner.export(), patterns }
    }

    fn marked(&self, in_fold: impl Fn(Option<usize>) -> bool) -> Vec<&Example> {
        self.marked.iter().filter(|(_, fold)| in_fold(*fold)).map(|(example, _)| example).collect()
    }

    fn generated(&self, random: &mut Pcg64Mcg) -> Example {
        Example::new(self.lexicon, &self.generator.corrupt(&self.sampler.draw(random), random))
    }

    fn slipped(&self, text: &str, random: &mut Pcg64Mcg) -> Example {
        Example::new(self.lexicon, &self.generator.slip_once(text, random))
    }

    /// The held-out sentences that go with a fold, or with calibration.
    fn held_out(&self, fold: Option<usize>) -> impl Iterator<Item = &str> {
        let stretches = self.held_out.iter().skip(fold.map_or(0, |fold| fold + 1)).step_by(FOLDS + 1);
        stretches.flat_map(Stretch::lines).map(str::trim_start)
    }

    fn held_out_with_errors(&self, fold: Option<usize>) -> impl Iterator<Item = Example> {
        let corrupt = |(index, text)| Example::new(self.lexicon, &self.generator.corrupt(text, &mut seeded(4, index)));
        self.held_out(fold).enumerate().map(corrupt)
    }
}

fn clean(text: &str) -> Example {
    Example { sentence: Sentence::new(text), changes: Vec::new() }
}

/// Sentences with their answers.
struct Sheet {
    sentences: Vec<Sentence>,
    changes: Vec<Vec<Change>>,
    weight: f32,
}

impl Sheet {
    fn new(examples: impl Iterator<Item = Example>, weight: f32) -> Self {
        let (sentences, changes) = examples.map(|example| (example.sentence, example.changes)).unzip();
        Self { sentences, changes, weight }
    }

    fn cases<'a>(&'a self, signals: &'a Signals) -> Vec<Case<'a>> {
        let evidence = signals.map(&self.sentences, |evidence| evidence).into_iter().zip(&self.changes);
        evidence.map(|(evidence, changes)| Case { evidence, changes, weight: self.weight }).collect()
    }
}
