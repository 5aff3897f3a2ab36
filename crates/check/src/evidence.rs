//! What the judge is told about each candidate.

use std::sync::Arc;

use sentval_lm::Batch;
use sentval_text::{Sentence, TokenKind};

use crate::candidates::{Candidate, Proposer};
use crate::change::Action;
use crate::encoder::Encoder;
use crate::fluency::Fluency;
use crate::forest::ROW;
use crate::lexicon::{Lexicon, class, flag};
use crate::network::{Network, Pass};
use crate::ngrams::{Ngrams, ORDER, Scored};
use crate::patterns::Patterns;
use crate::reading::{Case, Reading, Word};
use crate::suspicions::Suspicions;

/// How many of a row's values are filled here; the judge adds some more.
pub const FEATURES: usize = OWN_FEATURES + 2 * TAGGER_FEATURES;
const OWN_FEATURES: usize = 66;
/// What the network says of a candidate comes after those, and then the same from the encoder.
const TAGGER_FEATURES: usize = 11;
/// The least n-gram gain for which a content word is replaced by another, or taken out.
const MIN_REWORDING_GAIN: f32 = 0.7;
/// An edit that the encoder finds this likely is judged whatever the n-grams say, since it sees further.
const MIN_ENCODER_CHANCE: f32 = 0.08;

/// The models that candidates and evidence come from.
#[derive(Clone)]
pub struct Signals {
    pub lexicon: Lexicon,
    pub ngrams: Ngrams,
    pub network: Network,
    pub patterns: Patterns,
    pub encoder: Option<Arc<Encoder>>,
}

/// Buffers that one thread uses again and again.
#[derive(Default)]
pub struct Scratch {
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

impl Signals {
    pub fn gather<'a>(&'a self, sentences: &'a [Sentence], scratch: &mut Scratch) -> Vec<Evidence<'a>> {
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

/// The n-gram model's view of one reading of a place: its own words and the ones whose scores they affect.
#[derive(Default)]
struct Window {
    log10: [f32; ORDER],
    /// The orders matched at its first word and at the first after its own, and their mean over all.
    first_order: f32,
    next_order: f32,
    mean_order: f32,
    first_fit: f32,
    next_fit: f32,
}

impl Window {
    fn new(scores: impl Iterator<Item = Scored>, own: usize) -> Self {
        let (mut window, mut count) = (Self::default(), 0);
        for score in scores {
            window.log10.iter_mut().zip(score.by_order).for_each(|(sum, log10)| *sum += log10);
            window.mean_order += f32::from(score.order);
            if count == 0 {
                (window.first_order, window.first_fit) = (score.order.into(), score.fit());
            }
            if count == own {
                (window.next_order, window.next_fit) = (score.order.into(), score.fit());
            }
            count += 1;
        }
        window.mean_order /= count as f32;
        window
    }

    fn fit(&self) -> f32 {
        self.log10[ORDER - 1] - self.log10[0]
    }
}

struct Witness<'a> {
    lexicon: &'a Lexicon,
    reading: &'a Reading<'a>,
    suspicions: &'a [Suspicions<'a>],
    overview: Overview,
}

impl Witness<'_> {
    /// How much likelier the edit makes the sentence, as a log10.
    fn gain(&self, candidate: &Candidate, old: &Window, new: &Window) -> f32 {
        let within_terms = |words: &[Word]| words.iter().map(Word::log10_within_term).sum::<f32>();
        let of_words = within_terms(&candidate.new) - within_terms(&self.reading.words[candidate.change.span.clone()]);
        new.log10[ORDER - 1] - old.log10[ORDER - 1] + of_words
    }

    /// Whether the taggers, a pattern and the n-grams' `gain` together leave a candidate worth the judge's time.
    fn has_chance(&self, candidate: &Candidate, gain: f32) -> bool {
        if candidate.is_blank {
            return true;
        }
        let (span, rate) = (&candidate.change.span, candidate.rates[..3].iter().copied().fold(0.0, f32::max));
        let [of_network, of_encoder] = [0, 1].map(|tagger| {
            let suspicion = self.suspicions.get(tagger).map_or(0.0, |own| own.of(span.start, span.is_empty()));
            suspicion * rate.max(candidate.probabilities[tagger])
        });
        if of_encoder >= MIN_ENCODER_CHANCE {
            return true;
        }
        // Whether a content word is the wrong one depends on meaning, of which the small network knows nothing.
        let old = &self.reading.words[span.clone()];
        let is_content = |word: &Word| !word.is_common() && word.entry.forms != 0;
        if candidate.change.action == Action::Put && old.iter().any(is_content) && gain < MIN_REWORDING_GAIN {
            return false;
        }
        let chance = of_network.max(of_encoder).max(1e-4).log10() + 0.5 * gain;
        chance > -2.0 || candidate.suggestion.is_some()
    }

    /// What the network or the encoder says of a candidate whose n-gram gain is `gain`.
    fn opinion(&self, tagger: usize, candidate: &Candidate, gain: f32) -> [f32; TAGGER_FEATURES] {
        let (suspicions, probability) = (&self.suspicions[tagger], candidate.probabilities[tagger]);
        let (start, end) = (candidate.change.span.start, candidate.change.span.end);
        let suspicion = suspicions.of(start, start == end);
        let around = |at: usize| suspicions.of(at, false).max(suspicions.of(at, true));
        let elsewhere = self.overview.suspicions[tagger] - (start..end.max(start + 1)).map(around).sum::<f32>();
        [
            suspicion,
            probability,
            suspicion * probability,
            (suspicion * probability + 1e-6).log10() + 0.5 * gain,
            suspicions.probabilities(start, start == end).iter().copied().fold(0.0, f32::max),
            suspicions.of(start, start < end),
            suspicions.of(start.wrapping_sub(1), false),
            around(end.max(start + 1)),
            (start + 1..end).map(around).fold(0.0, f32::max),
            elsewhere,
            elsewhere / self.overview.tokens,
        ]
    }

    fn row(&self, candidate: &Candidate, old: &Window, new: &Window) -> [f32; ROW] {
        let (change, words, overview) = (&candidate.change, &self.reading.words, &self.overview);
        let (start, end) = (change.span.start, change.span.end);
        let (wrong, fix) = (words[start..end].first(), candidate.new.first());
        let (before, after) = (self.reading.before(start), words.get(end));
        let gain = |order: usize| new.log10[order - 1] - old.log10[order - 1];
        let whole_gain = self.gain(candidate, old, new);
        let of = |word: Option<&Word>, value: fn(&Word) -> f32| word.map_or(-1.0, value);
        let term = |word: &Word| word.entry.term as f32;
        let frequency = |word: &Word| f32::from(word.entry.frequency);
        let forms = |word: &Word| f32::from(word.entry.forms);
        let oddness = |word: &Word| f32::from(word.is_unknown()) * 2.0 + f32::from(word.case != Case::Lower);
        let unknown = wrong.filter(|word| word.is_doubtful());
        let respelled = wrong.zip(fix).filter(|_| matches!(change.action, Action::Respell | Action::Confuse));
        let cost = candidate.suggestion.map(|suggestion| suggestion.cost);
        let cost = cost.or_else(|| respelled.and_then(|(wrong, fix)| self.lexicon.typo_cost(&fix.key, &wrong.key)));
        let features: [f32; OWN_FEATURES] = [
            // The edit.
            change.action.code() as f32,
            (end - start) as f32,
            candidate.new.len() as f32,
            of(wrong, term),
            of(fix, term),
            of(wrong, forms),
            of(fix, forms),
            f32::from(wrong.or(fix).is_some_and(Word::is_punctuation)),
            f32::from(candidate.is_blank),
            // The n-grams.
            gain(1),
            gain(2),
            gain(3),
            gain(4),
            whole_gain,
            gain(4) - gain(2),
            new.fit() - old.fit(),
            old.fit(),
            new.fit(),
            old.first_order,
            old.next_order,
            old.mean_order,
            old.first_fit,
            old.next_fit,
            new.first_order,
            new.next_order,
            new.mean_order,
            new.first_fit,
            new.next_fit,
            new.mean_order - old.mean_order,
            // The marked texts.
            candidate.rates[0],
            candidate.rates[1],
            candidate.rates[2],
            candidate.rates[3],
            candidate.count.into(),
            // Spelling.
            cost.unwrap_or(-1.0),
            cost.map_or(-20.0, |cost| whole_gain - cost),
            candidate.suggestion.map_or(-1.0, |found| f32::from(found.listed) * 2.0 + f32::from(found.sounds_alike)),
            unknown.map_or(-1.0, |word| self.lexicon.affixes(&word.key).map_or(3.0, f32::from)),
            f32::from(unknown.is_some_and(|word| word.entry.has(flag::RARE))),
            f32::from(unknown.is_some_and(|word| self.lexicon.is_compound(&word.key))),
            f32::from(wrong.zip(fix).is_some_and(|(wrong, fix)| wrong.key.chars().next() == fix.key.chars().next())),
            of(wrong, |word| word.key.len() as f32),
            of(wrong, frequency),
            of(wrong, |word| word.entry.spread.into()),
            of(wrong, |word| word.entry.capitals.into()),
            of(wrong, oddness),
            of(wrong, |word| word.entry.has(flag::NAME).into()),
            of(fix, frequency),
            of(fix, |word| word.entry.capitals.into()),
            // The neighbours.
            of(before, term),
            of(after, term),
            of(before, oddness),
            of(after, oddness),
            of(before, forms),
            of(after, forms),
            f32::from(
                [Some(&words[start]), after]
                    .into_iter()
                    .flatten()
                    .any(|word| !word.spaced && word.key != "," && !word.ends_sentence()),
            ),
            f32::from(words[start].opens),
            start as f32,
            (words.len() - end) as f32,
            // The sentence.
            overview.tokens,
            (overview.log10 - old.log10[ORDER - 1]) / overview.tokens,
            overview.wrong,
            overview.unknown,
            overview.capitals,
            overview.code,
            of(words.last(), |word| word.is_punctuation().into()),
        ];
        let mut row = [0.0; ROW];
        row[..OWN_FEATURES].copy_from_slice(&features);
        for (tagger, slots) in row[OWN_FEATURES..].as_chunks_mut().0.iter_mut().take(self.suspicions.len()).enumerate()
        {
            *slots = self.opinion(tagger, candidate, whole_gain);
        }
        row
    }
}
