//! The probability of a state after two others.

use std::collections::BTreeMap;

use sentval_store::{Array, Error, Store, Writer};

use crate::states::States;

/// How many counts each distinct outcome of a context gives to the shorter context.
const BACKOFF: f32 = 4.0;

pub(crate) struct Trigrams {
    /// The states and the edge.
    width: usize,
    /// For each pair of states, its row. A pair that was never seen has the row of its second state.
    contexts: Array<u32>,
    log_probabilities: Array<f32>,
}

/// Counts interpolated with a distribution from a shorter context.
fn interpolated(counts: &[f32], shorter: &[f32]) -> Vec<f32> {
    let backoff = BACKOFF * counts.iter().filter(|&&count| count > 0.0).count().max(1) as f32;
    let total = counts.iter().sum::<f32>() + backoff;
    counts.iter().zip(shorter).map(|(count, shorter)| (count + backoff * shorter) / total).collect()
}

impl Trigrams {
    pub fn count<'a>(sequences: impl Iterator<Item = &'a [u16]>, states: &States) -> Self {
        let (edge, width) = (states.len(), states.len() + 1);
        let (mut unigrams, mut bigrams, mut trigrams) =
            (vec![0.0; width], vec![vec![0.0; width]; width], BTreeMap::new());
        for sequence in sequences {
            let (mut first, mut second) = (edge, edge);
            for third in sequence.iter().map(|&state| usize::from(state)).chain([edge]) {
                unigrams[third] += 1.0;
                bigrams[second][third] += 1.0;
                trigrams.entry((first, second)).or_insert_with(|| vec![0.0; width])[third] += 1.0;
                (first, second) = (second, third);
            }
        }
        let unigrams = interpolated(&unigrams, &vec![1.0 / width as f32; width]);
        let mut rows: Vec<Vec<f32>> = Vec::new();
        for (second, counts) in bigrams.iter().enumerate() {
            let allowed = (0..width).map(|third| if states.allows(second, third) { unigrams[third] } else { 0.0 });
            let mass: f32 = allowed.clone().sum();
            rows.push(interpolated(counts, &allowed.map(|share| share / mass).collect::<Vec<_>>()));
        }
        let mut contexts: Vec<u32> = (0..width * width).map(|pair| (pair % width) as u32).collect();
        for ((first, second), counts) in trigrams {
            contexts[first * width + second] = rows.len() as u32;
            rows.push(interpolated(&counts, &rows[second]));
        }
        let log_probabilities: Vec<f32> = rows.iter().flatten().map(|probability| probability.ln()).collect();
        Self { width, contexts: contexts.into(), log_probabilities: log_probabilities.into() }
    }

    /// The state before and after a sequence.
    pub fn edge(&self) -> u16 {
        self.width as u16 - 1
    }

    /// The log probability of each state after these two.
    pub fn after(&self, first: u16, second: u16) -> &[f32] {
        let row = self.contexts[usize::from(first) * self.width + usize::from(second)];
        &self.log_probabilities[row as usize * self.width..][..self.width]
    }

    pub fn save(&self, writer: &mut Writer, name: &str) -> Result<(), Error> {
        writer.add(&format!("{name}.contexts"), &self.contexts)?;
        writer.add(&format!("{name}.trigrams"), &self.log_probabilities)
    }

    pub fn load(store: &Store, name: &str, states: usize) -> Result<Self, Error> {
        let (width, contexts) = (states + 1, store.array::<u32>(&format!("{name}.contexts"))?);
        let log_probabilities = store.array(&format!("{name}.trigrams"))?;
        if contexts.len() != width * width
            || contexts.iter().any(|&row| row as usize >= log_probabilities.len() / width)
        {
            return Err(store.corrupt(name, "has trigrams that do not fit its labels"));
        }
        Ok(Self { width, contexts, log_probabilities })
    }
}
