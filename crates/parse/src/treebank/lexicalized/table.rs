//! Conditional distributions, each smoothed by those of ever shorter contexts as Witten and Bell do it.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use sentval_store::{Error, Store, Writer};
use sentval_tag::table::Rows;

/// Each different outcome of a context leaves so many occurrences to the shorter contexts.
const DIVERSITY: f32 = 5.0;
/// Rarer contexts are dropped.
const LEAST_SEEN: f32 = 2.0;

/// An outcome's part of its context's probability. A context's last is the part that it leaves to shorter ones.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Share {
    outcome: u32,
    probability: f32,
}

/// The keys of an event's contexts, the shortest first.
pub(super) type Contexts = [u64; 4];

#[derive(Default)]
pub(super) struct Counts(HashMap<u64, BTreeMap<u32, f32>>);

impl Counts {
    pub fn add(&mut self, contexts: Contexts, outcome: u32) {
        contexts.into_iter().for_each(|context| *self.0.entry(context).or_default().entry(outcome).or_default() += 1.0);
    }
}

pub(super) struct Table(Rows<Share>);

impl Table {
    pub fn new(counts: Counts) -> Self {
        let row = |(context, counts): (u64, BTreeMap<u32, f32>)| {
            let (seen, reserved) = (counts.values().sum::<f32>(), DIVERSITY * counts.len() as f32);
            let parts = counts.into_iter().chain([(u32::MAX, reserved)]);
            let shares = parts.map(|(outcome, count)| Share { outcome, probability: count / (seen + reserved) });
            (seen >= LEAST_SEEN).then(|| (context, shares.collect()))
        };
        Self(Rows::new(counts.0.into_iter().filter_map(row).collect()))
    }

    /// The probability of an outcome, which is `base` where no context has been seen.
    pub fn probability(&self, contexts: Contexts, outcome: u32, base: f32) -> f32 {
        let mut probability = base;
        for context in contexts {
            let Some((rest, seen)) = self.0.get(context).split_last() else { break };
            let own = seen.binary_search_by_key(&outcome, |share| share.outcome).map_or(0.0, |at| seen[at].probability);
            probability = own + rest.probability * probability;
        }
        probability
    }

    pub fn save(&self, writer: &mut Writer, name: &str) -> Result<(), Error> {
        self.0.save(writer, name)
    }

    pub fn load(store: &Store, name: &str) -> Result<Self, Error> {
        Rows::load(store, name).map(Self)
    }
}
