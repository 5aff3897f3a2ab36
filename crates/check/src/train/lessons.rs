//! How the network and the judges are taught.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use sentval_text::Sentence;

use super::judge::{self, Case};
use super::network::{Learner, Schedule};
use super::school::{School, Share, clean};
use super::seeded;
use crate::Result;
use crate::change::Change;
use crate::evidence::Signals;
use crate::judge::Judge;
use crate::lexicon::Lexicon;
use crate::marked::Example;
use crate::network::{Network, Shape};

/// The network has a label for each edit that is made this often.
const MIN_LABEL_COUNT: usize = 5;
/// Tuning sees this many times as many tokens as the marked texts have.
const TUNING_LENGTH: usize = 8;
/// Of every ten of its sentences, this many are marked, generated and given one slip; the rest are clean.
const TUNING_MIX: [u32; 3] = [4, 2, 2];
/// What a sentence with generated errors counts for in a judge's training, beside a marked one. The generator
/// makes far more slips than careful writers do, and a judge that believed it would doubt every rare word.
const GENERATED_WEIGHT: f32 = 0.17;
/// Only sentences shorter than this get a lone slip.
const SHORT_BYTES: usize = 90;
/// With fewer marked sentences than this to learn from or to calibrate on, generated errors stand in.
const MIN_MARKED: usize = 200;

pub struct Lessons<'a> {
    pub school: School<'a>,
    /// The lexicon without the words that only the corpus vouches for, which shows how unknown jargon looks.
    pub without_jargon: Lexicon,
    pub log: &'a (dyn Fn(&str) + Sync),
}

impl Lessons<'_> {
    /// Trains the network on generated errors alone.
    pub fn pretrain(&self, tokens: usize) -> Network {
        let (school, labels) = (&self.school, self.school.labels(MIN_LABEL_COUNT));
        let shape = Shape {
            words: school.lexicon.entries.len().min(24_000),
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
        learner.learn(&[school.lexicon, &self.without_jargon], &schedule, |random| school.generated(random), report);
        learner.export()
    }

    /// The network after learning from the marked sentences, among generated errors and clean text.
    pub fn tune(&self, base: &Network) -> Network {
        let (school, mut learner) = (&self.school, Learner::resume(base));
        let examples = school.marked(Share::Taggers);
        let marked_tokens: usize = examples.iter().map(|example| example.sentence.tokens.len()).sum();
        let [marked, generated, slipped] = TUNING_MIX;
        let draw = |random: &mut Pcg64Mcg| match random.random_range(0..10) {
            tenth if tenth < marked => Example::clone(examples.choose(random).expect("there are tokens, so sentences")),
            tenth if tenth < marked + generated => school.generated(random),
            tenth if tenth < marked + generated + slipped => school.slipped(&school.short(random), random),
            _ => clean(&school.sampler.draw(random)),
        };
        let schedule = Schedule { tokens: TUNING_LENGTH * marked_tokens, rate: 0.001, seed: 3 };
        learner.learn(&[school.lexicon, &self.without_jargon], &schedule, draw, |_, _| ());
        learner.export()
    }

    /// Trains a judge on what `signals` say of sentences that they have not seen.
    pub fn judge(&self, signals: &Signals, false_alarms: f32) -> Result<Judge> {
        let school = &self.school;
        // The encoder is slow, so its judge gets a sample of the held-out text, in which each sentence counts for more.
        let [erring_step, clean_step] = if signals.encoder.is_some() { [8, 3] } else { [1, 1] };
        let held_out = |step| school.held_out(Share::Judges).step_by(step);
        let with_errors = |(index, text)| school.corrupted(text, &mut seeded(4, index));
        let with_slip = |(index, text)| school.slipped(text, &mut seeded(5, index));
        let short = held_out(clean_step).filter(|text| text.len() < SHORT_BYTES).flat_map(|text| [text; 2]);
        let [own, foreign] = [0, 1]
            .map(|half| Sheet::new(held_out(clean_step).skip(half).step_by(2).map(clean), (clean_step as f32).sqrt()));
        let marked = Sheet::new(school.marked(Share::Judges).into_iter().cloned(), 1.0);
        let weight = if marked.sentences.len() < MIN_MARKED { 1.0 } else { GENERATED_WEIGHT };
        let sheets = [
            marked,
            Sheet::new(held_out(erring_step).enumerate().map(with_errors), weight),
            Sheet::new(short.enumerate().map(with_slip), weight),
            own,
        ];
        let without_jargon = Signals { lexicon: self.without_jargon.clone(), ..signals.clone() };
        let cases = sheets.iter().flat_map(|sheet| sheet.cases(signals)).chain(foreign.cases(&without_jargon));
        let mut judge = judge::fit(&cases.collect::<Vec<_>>())?;

        let mut marked = Sheet::new(school.marked(Share::Calibration).into_iter().cloned(), 1.0);
        if marked.sentences.len() < MIN_MARKED {
            marked = Sheet::new(school.held_out(Share::Calibration).enumerate().map(with_errors), 1.0);
        }
        let clean = Sheet::new(school.held_out(Share::Calibration).map(clean), 1.0);
        let flagged = judge::calibrate(&mut judge, &marked.cases(signals), &clean.cases(signals), false_alarms);
        if school.marked(Share::Calibration).len() < MIN_MARKED {
            judge.calibration.sentence = super::ranking::weights(school, signals, &judge);
        }
        let (threshold, percent) = (judge.calibration.threshold, 100.0 * flagged);
        (self.log)(&format!("judge: a threshold of {threshold:.3} flags {percent:.1}% of held-out clean sentences"));
        Ok(judge)
    }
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
