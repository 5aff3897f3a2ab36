//! How the network and the judges are taught.

use rand::Rng;
use rand::seq::IndexedRandom;
use rand_pcg::Pcg64Mcg;
use sentval_store::Store;

use super::ablation::ablate;
use super::exam::MIN_MARKED;
use super::network::{Learner, Schedule};
use super::school::{School, Share, clean};
use crate::Result;
use crate::advice::{Advice, Advisers};
use crate::eval::Set;
use crate::evidence::Models;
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

    /// Trains a judge on what `models` say of sentences that they have not seen. `model` gives the advice.
    pub fn judge(
        &self,
        models: &Models,
        model: &Store,
        advice: &[Advice],
        ablation: &[Set],
        false_alarms: f32,
    ) -> Result<Judge> {
        let advisers = Advisers::read(model, advice)?;
        let (mut judge, flagged) = self.exam(models, |exam| {
            if !ablation.is_empty() {
                ablate(exam, models, model, ablation, false_alarms, self.log)?;
            }
            exam.sitting(&advisers, 1).judge(advice, false_alarms)
        })?;
        if self.school.marked(Share::Calibration).len() < MIN_MARKED {
            judge.calibration.sentence = super::ranking::weights(&self.school, models, &advisers, &judge);
        }
        let (threshold, percent) = (judge.calibration.threshold, 100.0 * flagged);
        (self.log)(&format!("judge: a threshold of {threshold:.3} flags {percent:.1}% of held-out clean sentences"));
        Ok(judge)
    }
}
