//! Runs the models on batches of sentences, and gathers what they say.

use std::sync::Arc;

use rayon::prelude::*;
use sentval_lm::Batch;
use sentval_text::{Sentence, TokenKind};

use crate::candidates::{Candidate, Proposer};
use crate::encoder::Encoder;
use crate::fluency::Fluency;
use crate::forest::ROW;
use crate::lexicon::{Lexicon, class};
use crate::network::{Network, Pass};
use crate::ngrams::{Ngrams, ORDER, Scored};
use crate::patterns::Patterns;
use crate::reading::{Case, Reading, Word};
use crate::suspicions::Suspicions;
use crate::witness::{Window, Witness};

/// About how many tokens go through the models together: enough for quick matrix products, few enough for the cache.
const BATCH_TOKENS: usize = 384;

/// The models that candidates and evidence come from.
#[derive(Clone)]
pub struct Models {
    pub lexicon: Lexicon,
    pub ngrams: Ngrams,
    pub network: Network,
    pub patterns: Patterns,
    pub encoder: Option<Arc<Encoder>>,
}

/// Buffers that one thread uses again and again.
#[derive(Default)]
struct Scratch {
    pass: Pass,
    sentences: Batch,
    windows: Batch,
}

/// A sentence with its candidates, and a row of features for each.
pub struct Evidence<'a> {
    pub lexicon: &'a Lexicon,
    ngrams: &'a Ngrams,
    pub reading: Reading<'a>,
    pub overview: Overview,
    pub fluency: Option<Fluency>,
    pub candidates: Vec<Candidate>,
    pub rows: Vec<[f32; ROW]>,
}

/// Facts about a sentence as a whole.
#[derive(Clone, Copy, Default)]
pub struct Overview {
    pub tokens: f32,
    /// How many errors the network and the encoder expect.
    pub suspicions: [f32; 2],
    /// The encoder's log-odds that it has any.
    pub wrong: f32,
    /// Its log10 probability, and that of its words taken one by one.
    pub log10: f32,
    pub unigram_log10: f32,
    /// What its rare words lose besides, each among those that its term stands for.
    pub within_terms: f32,
    /// The shares of its tokens that are unknown, that have a capital, and that are code or symbols.
    pub unknown: f32,
    pub capitals: f32,
    pub code: f32,
}

impl Models {
    /// Gathers the evidence on each sentence, in parallel batches, and hands it to `judge`.
    pub fn map<'a, T: Send>(&'a self, sentences: &'a [Sentence], judge: impl Fn(Evidence<'a>) -> T + Sync) -> Vec<T> {
        let mut tokens = 0;
        let mut same_batch = |sentence: &Sentence| {
            tokens += sentence.tokens.len() + 1;
            let is_full = tokens >= BATCH_TOKENS;
            tokens *= usize::from(!is_full);
            !is_full
        };
        let batches: Vec<&[Sentence]> = sentences.split_inclusive(|sentence| !same_batch(sentence)).collect();
        let judge_batch =
            |scratch: &mut Scratch, batch| self.gather(batch, scratch).into_iter().map(&judge).collect::<Vec<_>>();
        batches.into_par_iter().map_init(Scratch::default, judge_batch).flatten_iter().collect()
    }

    fn gather<'a>(&'a self, sentences: &'a [Sentence], scratch: &mut Scratch) -> Vec<Evidence<'a>> {
        let Self { lexicon, ngrams, network, patterns, encoder } = self;
        let readings: Vec<_> = sentences.iter().map(|sentence| Reading::new(lexicon, sentence)).collect();
        let mut encoded = encoder.iter().flat_map(|encoder| encoder.run(&readings));
        let with_encoder = |of_network| match encoded.next() {
            Some((of_encoder, wrong)) => (vec![of_network, of_encoder], wrong),
            None => (vec![of_network], 0.0),
        };
        let opinions: Vec<_> = network.run(&readings, &mut scratch.pass).into_iter().map(with_encoder).collect();
        scratch.sentences.clear();
        readings.iter().for_each(|reading| _ = ngrams.push_sentence(&mut scratch.sentences, &reading.words));
        ngrams.model.score_batch_by_order(&mut scratch.sentences);

        scratch.windows.clear();
        let (mut proposals, mut windows) = (Vec::new(), Vec::new());
        for (index, (reading, (suspicions, _))) in readings.iter().zip(&opinions).enumerate() {
            let scores: Vec<Scored> = Scored::all(&scratch.sentences, index).collect();
            let proposer = Proposer { lexicon, patterns, reading, suspicions, scores: &scores };
            let candidates = proposer.candidates();
            for Candidate { change, new, .. } in &candidates {
                let (before, after) = (&reading.words[..change.span.start], &reading.words[change.span.end..]);
                let new = if change.action.changes_only_case() { &reading.words[change.span.clone()] } else { new };
                windows.push(ngrams.push_window(&mut scratch.windows, before, new, after));
            }
            proposals.push((scores, candidates));
        }
        ngrams.model.score_batch_by_order(&mut scratch.windows);

        let mut windows = windows.into_iter();
        let mut all = Vec::with_capacity(readings.len());
        for ((reading, (suspicions, wrong)), (scores, mut candidates)) in
            readings.into_iter().zip(opinions).zip(proposals)
        {
            let overview = Overview::new(&reading, &suspicions, wrong, &scores);
            let witness = Witness { lexicon, reading: &reading, suspicions: &suspicions, overview };
            let mut rows = Vec::with_capacity(candidates.len());
            candidates.retain(|candidate| {
                let (window, context) = windows.next().expect("each candidate has a window");
                let span = &candidate.change.span;
                let old = Window::new(scores[span.start..].iter().take(span.len() + ORDER - 1).copied(), span.len());
                let new = Window::new(Scored::all(&scratch.windows, window).skip(context), candidate.new.len());
                let has_chance = witness.has_chance(candidate, witness.gain(candidate, &old, &new));
                rows.extend(has_chance.then(|| witness.row(candidate, &old, &new)));
                has_chance
            });
            let fluency = Fluency::new(&reading, &overview, &suspicions, &scores);
            all.push(Evidence { lexicon, ngrams, reading, overview, fluency, candidates, rows });
        }
        all
    }
}

impl Evidence<'_> {
    /// How much more the n-grams gain from making both of two nearby edits than from each alone. It is well below
    /// zero where they are two ways to mend one error.
    pub fn synergy(&self, one: usize, other: usize) -> f32 {
        let mut pair = [one, other].map(|index| &self.candidates[index]);
        pair.sort_by_key(|candidate| (candidate.change.span.start, candidate.change.span.end));
        let ([first, second], words) = (pair.map(|candidate| candidate.change.span.clone()), &self.reading.words);
        let mut batch = Batch::default();
        let windows = [[false, false], [true, true], [true, false], [false, true]].map(|made| {
            let [left, right] =
                [0, 1].map(|at| if made[at] { &pair[at].new } else { &words[pair[at].change.span.clone()] });
            let middle = [left, &words[first.end..second.start], right].concat();
            self.ngrams.push_window(&mut batch, &words[..first.start], &middle, &words[second.end..]).0
        });
        self.ngrams.model.score_batch(&mut batch);
        let [neither, both, left, right] = windows.map(|window| batch.log10(window));
        both + neither - left - right
    }
}

impl Overview {
    fn new(reading: &Reading<'_>, suspicions: &[Suspicions<'_>], wrong: f32, scores: &[Scored]) -> Self {
        let tokens = reading.words.len() as f32;
        let share =
            |test: fn(&Word) -> bool| reading.words.iter().filter(|word| test(word)).count() as f32 / tokens.max(1.0);
        Self {
            tokens,
            suspicions: [0, 1].map(|tagger| suspicions.get(tagger).map_or(0.0, Suspicions::total)),
            wrong,
            log10: scores.iter().map(Scored::log10).sum(),
            unigram_log10: scores.iter().map(|score| score.by_order[0]).sum(),
            within_terms: reading.words.iter().map(Word::log10_within_term).sum(),
            unknown: share(Word::is_unknown),
            capitals: share(|word| word.case != Case::Lower && !word.opens && !word.is_common()),
            code: share(|word| word.entry.term == class::CODE || word.kind == TokenKind::Symbol),
        }
    }
}
