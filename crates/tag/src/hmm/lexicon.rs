//! The probability of a word, known or not, given its state and the state before.
//!
//! By Bayes' rule that is `P(state | word) / P(state)`, up to a factor that every path shares. `P(state | word)` is
//! refined step by step: from rare words of the same shape, through those with ever longer suffixes, to the word in
//! any letter case and at last the word as written. Each step's counts are smoothed by the step before.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use sentval_corpus::Cell;
use sentval_store::{Array, Error, Store, Writer};
use xxhash_rust::xxh3::xxh3_64;

use crate::features::{mix, plain, shape, suffix};
use crate::states::States;
use crate::table::Rows;

/// Unknown words are like those that occur at most this often.
const RARE_COUNT: u32 = 25;
const SUFFIX_LETTERS: usize = 6;
/// How many counts the step before is worth at a suffix, at the word in any case, and at the word as written.
const SUFFIX_SMOOTHING: f32 = 5.0;
const ANY_CASE_SMOOTHING: f32 = 1.0;
const WORD_SMOOTHING: f32 = 1.5;
/// What the guess by shape and suffix keeps against the word in any case, so that "Bush" may differ from "bush".
const CASED_SHARE: f32 = 0.3;
/// How many counts each distinct word of a pair of states gives to the second state alone.
const PAIR_BACKOFF: f32 = 2.5;
/// A state is tried only if it is at least this likely for the word, relative to the likeliest.
const BEAM: f32 = 1e-3;
/// And if it is among this many of the likeliest, since the time for a word is cubic in its states.
const MAX_LIKELY: usize = 32;

/// Kinds of key. That of a suffix is its word's shape.
const WORD: u64 = 1;
const ANY_CASE: u64 = 2;

/// How often a key had `state` after `before`. Only words as written tell states before apart.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Count {
    state: u16,
    before: u16,
    count: u32,
}

pub(super) struct Lexicon {
    counts: Rows<Count>,
    /// For each state.
    priors: Array<f32>,
    /// For each state before and each state: the share left to the state alone, and the worth of one count.
    pairs: Array<[f32; 2]>,
}

/// The keys of a word from the most general to the most particular, without the word as written.
fn guessing_keys(word: &str) -> (impl Iterator<Item = u64>, u64) {
    let (shape, lower) = (shape(word), word.to_lowercase());
    let any_case = key(ANY_CASE, &lower);
    let lengths = 0..=SUFFIX_LETTERS.min(lower.chars().count());
    let suffixes = lengths.map(move |letters| key(shape, suffix(&lower, letters)));
    ([0].into_iter().chain(suffixes), any_case)
}

/// XXH3's own seed would not do: a short text under one seed collides with another text under the next.
fn key(kind: u64, text: &str) -> u64 {
    mix(xxh3_64(text.as_bytes()), kind)
}

impl Lexicon {
    pub fn count<'a>(sequences: impl Iterator<Item = (&'a [Cell], &'a [u16])>, states: usize) -> Self {
        let mut words = HashMap::<_, HashMap<(u16, u16), u32>>::default();
        for (own_words, own_states) in sequences {
            let before = [states as u16].into_iter().chain(own_states.iter().copied());
            for ((word, &state), before) in own_words.iter().zip(own_states).zip(before) {
                *words.entry(plain(word)).or_default().entry((state, before)).or_default() += 1;
            }
        }
        let mut rows = HashMap::<u64, BTreeMap<(u16, u16), u32>>::default();
        let (mut totals, mut pairs) = (vec![1u64; states], vec![(0u64, 0u64); (states + 1) * states]);
        for (word, counts) in &words {
            let (suffixes, any_case) = guessing_keys(word);
            let is_rare = counts.values().sum::<u32>() <= RARE_COUNT;
            for key in suffixes.filter(|_| is_rare).chain([any_case]) {
                let row = rows.entry(key).or_default();
                counts.iter().for_each(|(&(state, _), count)| *row.entry((state, 0)).or_default() += count);
            }
            rows.entry(key(WORD, word)).or_default().extend(counts);
            for (&(state, before), &count) in counts {
                totals[usize::from(state)] += u64::from(count);
                let (tokens, types) = &mut pairs[usize::from(before) * states + usize::from(state)];
                (*tokens, *types) = (*tokens + u64::from(count), *types + 1);
            }
        }
        let all = totals.iter().sum::<u64>() as f32;
        let pairs = pairs.into_iter().map(|(tokens, types)| {
            let backoff = PAIR_BACKOFF * types.max(1) as f32;
            [backoff, all].map(|part| part / (tokens as f32 + backoff))
        });
        let row = |counts: BTreeMap<_, _>| {
            counts.into_iter().map(|((state, before), count)| Count { state, before, count }).collect()
        };
        Self {
            counts: Rows::new(rows.into_iter().map(|(key, counts)| (key, row(counts))).collect()),
            priors: totals.iter().map(|&total| total as f32 / all).collect::<Vec<_>>().into(),
            pairs: pairs.collect::<Vec<_>>().into(),
        }
    }

    pub fn emissions(&self, word: &str, states: &States) -> Emissions<'_> {
        let word = plain(word);
        let (own, (suffixes, any_case)) = (self.counts.get(key(WORD, &word)), guessing_keys(&word));
        let mut shares = self.priors.to_vec();
        for counts in suffixes.map(|key| self.counts.get(key)) {
            refine(&mut shares, counts, SUFFIX_SMOOTHING);
        }
        let cased = shares.clone();
        refine(&mut shares, self.counts.get(any_case), ANY_CASE_SMOOTHING);
        shares
            .iter_mut()
            .zip(cased)
            .for_each(|(share, cased)| *share = (1.0 - CASED_SHARE) * *share + CASED_SHARE * cased);
        let total = refine(&mut shares, own, WORD_SMOOTHING);
        let floor = BEAM * crate::simd::max(&shares);
        shares.iter_mut().for_each(|share| *share = share.max(floor * BEAM));
        let mut likely: Vec<usize> = (0..states.len()).filter(|&state| shares[state] >= floor).collect();
        likely.sort_by(|&left, &right| shares[right].total_cmp(&shares[left]));
        likely.truncate(MAX_LIKELY);
        // With `O` and every role of a likely kind of span, there is always a well-formed way on.
        let kind_of = |state| states.in_span(state).map(|(kind, ..)| kind);
        let is_candidate = |&state: &usize| match states.inventory.scheme {
            Some(_) => kind_of(state).is_none() || likely.iter().any(|&other| kind_of(other) == kind_of(state)),
            None => shares[state] >= floor && likely.contains(&state),
        };
        let candidates = (0..states.len()).filter(is_candidate).map(|state| state as u16).collect();
        Emissions { lexicon: self, candidates, shares, own, total }
    }

    pub fn save(&self, writer: &mut Writer, name: &str) -> Result<(), Error> {
        self.counts.save(writer, &format!("{name}.words"))?;
        writer.add(&format!("{name}.priors"), &self.priors)?;
        writer.add(&format!("{name}.pairs"), &self.pairs)
    }

    pub fn load(store: &Store, name: &str, states: usize) -> Result<Self, Error> {
        let counts = Rows::<Count>::load(store, &format!("{name}.words"))?;
        let has_other_states = counts.values().iter().any(|count| usize::from(count.state) >= states);
        let (priors, pairs) = (store.array(&format!("{name}.priors"))?, store.array(&format!("{name}.pairs"))?);
        let is_share = |prior: &f32| (f32::MIN_POSITIVE..=1.0).contains(prior);
        let has_priors = priors.len() == states && priors.iter().all(is_share);
        if has_other_states || !has_priors || pairs.len() != (states + 1) * states {
            return Err(store.corrupt(name, "has a lexicon that does not fit its labels"));
        }
        Ok(Self { counts, priors, pairs })
    }
}

/// Moves a distribution towards some counts, and returns their sum.
fn refine(shares: &mut [f32], counts: &[Count], smoothing: f32) -> f32 {
    let total: f32 = counts.iter().map(|count| count.count as f32).sum();
    shares.iter_mut().for_each(|share| *share *= smoothing / (total + smoothing));
    counts.iter().for_each(|count| shares[usize::from(count.state)] += count.count as f32 / (total + smoothing));
    total
}

/// What the lexicon says of one word.
pub(super) struct Emissions<'a> {
    lexicon: &'a Lexicon,
    /// The states worth trying.
    pub candidates: Vec<u16>,
    shares: Vec<f32>,
    own: &'a [Count],
    total: f32,
}

impl Emissions<'_> {
    /// The log probability of the word, up to a constant.
    pub fn score(&self, before: u16, state: u16) -> f32 {
        let Lexicon { priors, pairs, .. } = self.lexicon;
        let [backoff, worth] = pairs[usize::from(before) * priors.len() + usize::from(state)];
        let seen = self.own.binary_search_by_key(&(state, before), |count| (count.state, count.before));
        let seen = seen.map_or(0.0, |index| worth * self.own[index].count as f32 / self.total);
        (seen + backoff * self.shares[usize::from(state)] / priors[usize::from(state)]).ln()
    }
}
