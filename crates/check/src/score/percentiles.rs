//! Where a signal's value stands among those of good sentences of like length.

use serde::{Deserialize, Serialize};

use super::Signal;

/// Lengths are grouped until a group has this many sentences.
const MIN_GROUP: usize = 400;
/// Each group keeps this many steps between its least value and its greatest.
const STEPS: usize = 100;
/// A signal's threshold is the value that this percentage of good sentences fall below.
pub const THRESHOLD_PERCENTILE: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct Percentiles {
    /// Each group's greatest length, and its quantiles of the value over [`scale`].
    groups: Vec<(usize, Vec<f32>)>,
}

/// What takes the growth with length out of a value, so that nearby lengths can be compared.
fn scale(signal: Signal, tokens: usize) -> f32 {
    match signal {
        Signal::Ngram | Signal::Chunked | Signal::Category => tokens as f32 + 1.0,
        Signal::Relation | Signal::Parse => (tokens as f32 + 1.0).sqrt(),
        Signal::Encoder => 1.0,
    }
}

impl Percentiles {
    /// From the length and the value of each of some good sentences.
    pub fn new(signal: Signal, mut sentences: Vec<(usize, f32)>) -> Self {
        sentences.sort_by_key(|&(tokens, _)| tokens);
        let (mut groups, mut rest) = (Vec::new(), &sentences[..]);
        while !rest.is_empty() {
            let longest = rest[if rest.len() < 2 * MIN_GROUP { rest.len() } else { MIN_GROUP } - 1].0;
            let size = rest.partition_point(|&(tokens, _)| tokens <= longest);
            let group = rest.split_off(..size).expect("it is no longer than the rest");
            let mut values: Vec<f32> = group.iter().map(|&(tokens, value)| value / scale(signal, tokens)).collect();
            values.sort_by(f32::total_cmp);
            groups.push((longest, (0..=STEPS).map(|step| values[step * (size - 1) / STEPS]).collect()));
        }
        Self { groups }
    }

    pub fn is_sound(&self) -> bool {
        !self.groups.is_empty() && self.groups.iter().all(|(_, quantiles)| quantiles.len() == STEPS + 1)
    }

    fn quantiles(&self, tokens: usize) -> &[f32] {
        let group = self.groups.partition_point(|&(longest, _)| longest < tokens);
        &self.groups[group.min(self.groups.len() - 1)].1
    }

    /// From 0 to 100. A value that many sentences share is placed in their middle.
    pub fn percentile(&self, signal: Signal, tokens: usize, value: f32) -> f32 {
        let (quantiles, value) = (self.quantiles(tokens), value / scale(signal, tokens));
        let (below, through) = (quantiles.partition_point(|&q| q < value), quantiles.partition_point(|&q| q <= value));
        let step = if below < through {
            (below + through - 1) as f32 / 2.0
        } else if (1..=STEPS).contains(&below) {
            below as f32 - (quantiles[below] - value) / (quantiles[below] - quantiles[below - 1])
        } else {
            below.min(STEPS) as f32
        };
        step * 100.0 / STEPS as f32
    }

    pub fn threshold(&self, signal: Signal, tokens: usize) -> f32 {
        self.quantiles(tokens)[THRESHOLD_PERCENTILE * STEPS / 100] * scale(signal, tokens)
    }
}
