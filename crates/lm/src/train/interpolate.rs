//! From counts to probabilities, one order at a time.
//!
//! The probability of "v g" needs that of its suffix "g". Each n-gram posts its probability to every word v that
//! comes before it. As the n-grams are sorted, what v receives is in the order of the n-grams that start with v, so
//! the orders are joined without a search or a second sort.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use sentval_store::Array;

use super::count::{Counted, CountedLevel, PRUNED};
use super::discount::Followers;
use super::{Discounts, Options};
use crate::error::Spilled;
use crate::external::{Mailbag, Partitions, Reader, Spool, SpoolWriter, Workspace};
use crate::trie::{Context, Entry, Level};
use crate::{BEGIN, UNKNOWN, WordId};

/// What ARPA files write for the logarithm of zero. An infinite back-off would make them unreadable.
const LOG_OF_ZERO: f32 = -99.0;

/// What an n-gram tells one that is a word longer on the left.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Suffix {
    first_word: WordId,
    probability: f32,
    rank: u32,
}

/// One partition on its way through the orders.
struct Part {
    first_words: Range<WordId>,
    counted: Vec<CountedLevel>,
    inbox: Spool<Suffix>,
    finished: Vec<Level>,
}

/// What interpolation needs to know.
pub(super) struct Interpolation<'a> {
    pub options: &'a Options,
    pub discounts: &'a [Discounts],
    pub partitions: &'a Partitions,
    pub lanes: usize,
    pub workspace: &'a Arc<Workspace>,
}

impl Interpolation<'_> {
    /// Turns each partition's counts into its part of the model.
    pub fn run(&self, counted: Vec<Vec<CountedLevel>>) -> Spilled<Vec<Vec<Level>>> {
        let mut words = Followers::default();
        for levels in &counted {
            levels[0].ngrams.clone().for_each(|word| words.add(word.adjusted, word.is_kept()))?;
        }
        let part =
            |(first_words, counted)| Part { first_words, counted, inbox: Spool::default(), finished: Vec::new() };
        let mut parts: Vec<Part> = self.partitions.ranges().iter().cloned().zip(counted).map(part).collect();
        for level in 0..self.options.order {
            let weight = |part: &Part| part.counted[level].ngrams.len();
            let work = |mut part: Part, bag: &mut Mailbag<Suffix>| {
                if level == 0 { self.unigrams(&mut part, &words, bag) } else { self.longer(&mut part, level, bag) }?;
                Ok(part)
            };
            let (done, inboxes) = self.partitions.distribute(self.workspace, self.lanes, parts, weight, work)?;
            parts = done.into_iter().zip(inboxes).map(|(part, inbox)| Part { inbox, ..part }).collect();
        }
        Ok(parts.into_iter().map(|part| part.finished).collect())
    }

    fn unigrams(&self, part: &mut Part, words: &Followers, bag: &mut Mailbag<Suffix>) -> Spilled {
        let discounts = self.discounts[0].by_count();
        let leftover = words.leftover(&discounts);
        let uniform = 1.0 / self.options.vocabulary_pad.max(u64::from(words.kept()) - 1) as f32;
        let mut output = self.output(part, 0, bag);
        std::mem::take(&mut part.counted[0].ngrams).try_for_each(|ngram| {
            let share = words.share(ngram.adjusted, &discounts);
            let probability = match ngram.word() {
                BEGIN => 1.0,
                _ if self.options.interpolate_unigrams => share + leftover * uniform,
                UNKNOWN => share + leftover,
                _ => share,
            };
            output.add(ngram, probability, ngram.word(), 0, ngram.word() == BEGIN)
        })?;
        part.finished.push(Level { entries: output.entries.take()?, contexts: Spool::default() });
        Ok(())
    }

    fn longer(&self, part: &mut Part, level: usize, bag: &mut Mailbag<Suffix>) -> Spilled {
        let discounts = self.discounts[level].by_count();
        let mut suffixes = by_first_word(std::mem::take(&mut part.inbox), &part.first_words)?.reader();
        let mut ngrams = std::mem::take(&mut part.counted[level].ngrams).reader();
        let mut output = self.output(part, level, bag);
        let mut contexts = SpoolWriter::new(self.workspace);
        // Most contexts leave over one of a few values, and a logarithm is dear.
        let (mut siblings, mut recent) = (Vec::new(), [(1.0, 0.0); 256]);
        std::mem::take(&mut part.counted[level - 1].children).try_for_each(|children| {
            let mut followers = Followers::default();
            ngrams.read_into(&mut siblings, (children & !PRUNED) as usize)?;
            siblings.iter().for_each(|ngram| followers.add(ngram.adjusted, ngram.is_kept()));
            let leftover = if followers.kept() == 0 { 1.0 } else { followers.leftover(&discounts) };
            if children & PRUNED == 0 {
                let known = &mut recent[(leftover.to_bits().wrapping_mul(0x9E37_79B9) >> 24) as usize];
                if known.0 != leftover {
                    *known = (leftover, log10(leftover));
                }
                contexts.push(Context { backoff: known.1, children: followers.kept() })?;
            }
            let mut rank = 0;
            for &ngram in &siblings {
                let suffix = suffixes.read()?;
                let probability = followers.share(ngram.adjusted, &discounts) + leftover * suffix.probability;
                output.add(ngram, probability, rank, suffix.rank, suffix.first_word == BEGIN)?;
                rank += u32::from(ngram.is_kept());
            }
            Ok(())
        })?;
        part.finished[level - 1].contexts = contexts.take()?;
        part.finished.push(Level { entries: output.entries.take()?, contexts: Spool::default() });
        Ok(())
    }

    fn output<'a, 'b>(&self, part: &mut Part, level: usize, bag: &'a mut Mailbag<'b, Suffix>) -> Output<'a, 'b> {
        Output {
            entries: SpoolWriter::new(self.workspace),
            words_before: std::mem::take(&mut part.counted[level].words_before).reader(),
            is_highest: level + 1 == self.options.order,
            bag,
        }
    }
}

/// Where an n-gram's probability goes: into the model, and to the n-grams that end with it.
struct Output<'a, 'b> {
    entries: SpoolWriter<Entry>,
    words_before: Reader<WordId>,
    is_highest: bool,
    bag: &'a mut Mailbag<'b, Suffix>,
}

impl Output<'_, '_> {
    #[inline(always)]
    fn add(&mut self, ngram: Counted, probability: f32, rank: u32, suffix_rank: u32, starts_sentence: bool) -> Spilled {
        if ngram.is_kept() {
            let log10 = log10(probability).min(0.0);
            self.entries.push(Entry { word: ngram.word(), suffix_rank, log10, count: ngram.raw })?;
        }
        if !self.is_highest && !starts_sentence {
            for _ in 0..ngram.adjusted {
                let first_word = self.words_before.read()?;
                self.bag.post(first_word, Suffix { first_word, probability, rank })?;
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn log10(probability: f32) -> f32 {
    probability.log10().max(LOG_OF_ZERO)
}

/// A stable counting sort. The partition of a single word, which may be of any size, is in order already.
fn by_first_word(inbox: Spool<Suffix>, words: &Range<WordId>) -> Spilled<Spool<Suffix>> {
    if words.len() == 1 {
        return Ok(inbox);
    }
    let mut places = vec![0; words.len()];
    inbox.clone().for_each(|suffix| places[(suffix.first_word - words.start) as usize] += 1)?;
    places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
    let mut sorted = vec![Suffix::zeroed(); inbox.len()];
    inbox.for_each(|suffix| {
        let place = &mut places[(suffix.first_word - words.start) as usize];
        sorted[*place] = suffix;
        *place += 1;
    })?;
    Ok(Array::from(sorted).into())
}
