//! The row of features that the judge is told about each candidate.

use crate::candidates::Candidate;
use crate::change::Action;
use crate::evidence::Overview;
use crate::forest::ROW;
use crate::lexicon::{Lexicon, flag};
use crate::ngrams::{ORDER, Scored};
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

/// The n-gram model's view of one reading of a place: its own words and the ones whose scores they affect.
#[derive(Default)]
pub struct Window {
    log10: [f32; ORDER],
    /// The orders matched at its first word and at the first after its own, and their mean over all.
    first_order: f32,
    next_order: f32,
    mean_order: f32,
    first_fit: f32,
    next_fit: f32,
}

impl Window {
    pub fn new(scores: impl Iterator<Item = Scored>, own: usize) -> Self {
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

pub struct Witness<'a> {
    pub lexicon: &'a Lexicon,
    pub reading: &'a Reading<'a>,
    pub suspicions: &'a [Suspicions<'a>],
    pub overview: Overview,
}

impl Witness<'_> {
    /// How much likelier the edit makes the sentence, as a log10.
    pub fn gain(&self, candidate: &Candidate, old: &Window, new: &Window) -> f32 {
        let within_terms = |words: &[Word]| words.iter().map(Word::log10_within_term).sum::<f32>();
        let of_words = within_terms(&candidate.new) - within_terms(&self.reading.words[candidate.change.span.clone()]);
        new.log10[ORDER - 1] - old.log10[ORDER - 1] + of_words
    }

    /// Whether the taggers, a pattern and the n-grams' `gain` together leave a candidate worth the judge's time.
    pub fn has_chance(&self, candidate: &Candidate, gain: f32) -> bool {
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

    pub fn row(&self, candidate: &Candidate, old: &Window, new: &Window) -> [f32; ROW] {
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
