//! The chance that a random derivation succeeds, by which the probabilities of a grammar with arguments are divided.

use super::forest::Forest;
use super::sample::Sampler;
use super::tabled::{Tabled, Text};
use super::{Error, Grammar, limits};

const SAMPLES: usize = 100_000;
/// A sampled derivation with more rules than this is taken never to end.
const SAMPLE_RULES: usize = 500;

/// The summed probability of the derivations that unify and end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Success {
    /// It is one for a grammar without arguments that can clash.
    pub probability: f64,
    /// Where terms can grow without end there is no finite sum to take, and it is estimated from seeded samples.
    pub is_estimate: bool,
}

impl Grammar {
    /// What the probabilities of sentences and parses are divided by, so that those of all sentences sum to one.
    pub fn success(&self) -> Result<Success, Error> {
        let compute = || Ok(self.expect_success(&self.probabilities())?.0);
        self.success.get_or_init(compute).clone()
    }

    /// The chance of success under some probabilities, and how often a successful derivation uses each rule.
    pub(super) fn expect_success(&self, probabilities: &[f64]) -> Result<(Success, Vec<f64>), Error> {
        let mut uses = vec![0.0; probabilities.len()];
        let success = if !self.deciding.any() {
            Success { probability: 1.0, is_estimate: false }
        } else if let Some(forest) = self.whole_language() {
            let weights: Vec<f64> = probabilities.iter().map(|probability| probability.ln()).collect();
            Success { probability: forest.expect_uses(&weights, &mut uses)?.exp(), is_estimate: false }
        } else {
            let (mut sampler, mut total, mut samples) = (Sampler::new(self, probabilities, 0), 0.0, 0);
            while samples < SAMPLES && !sampler.is_spent() {
                samples += 1;
                let Some(weight) = sampler.derive(limits::WORDS, SAMPLE_RULES) else { continue };
                sampler.rules.iter().for_each(|&rule| uses[rule as usize] += weight);
                total += weight;
            }
            uses.iter_mut().for_each(|uses| *uses /= total);
            Success { probability: total / samples as f64, is_estimate: true }
        };
        if success.probability > 0.0 { Ok((success, uses)) } else { Err(Error::NoSuccess) }
    }

    /// The derivations of all sentences at once, if they pass through few enough different terms.
    fn whole_language(&self) -> Option<&Forest> {
        let build =
            || Tabled::run(self, Text::Anything, self.settings(self.trial_steps())).ok().map(Tabled::into_forest);
        self.whole_language.get_or_init(build).as_ref()
    }
}
