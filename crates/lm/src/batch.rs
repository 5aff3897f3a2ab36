//! Scoring many sequences at once. All words are looked up at one order before any at the next, so that their waits
//! for memory overlap.

use std::ops::Range;

use crate::layout::{Lookup, Node, Work, with_lookup};
use crate::{BEGIN, END, Model, WordId};

/// How many words are looked up together: enough to keep the memory busy, few enough to stay in the nearest caches.
const STRIDE: usize = 256;

/// A word's score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    /// The log10 of its probability after the words before it.
    pub log10: f32,
    /// The length of the longest n-gram of the model that ends with it.
    pub order: u8,
}

/// Sequences of word ids and their scores. Keep one for each thread and [`clear`](Self::clear) it: once it has grown,
/// it never allocates. A few hundred words at a time reach full speed.
#[derive(Default)]
pub struct Batch {
    words: Vec<WordId>,
    /// Whether each word has one before it in its sequence.
    continues: Vec<bool>,
    /// The scored words of each sequence.
    sequences: Vec<Range<usize>>,
    scores: Vec<Score>,
    /// For each word, its log10 probability under each cap.
    capped: Vec<f32>,
    caps: usize,
    /// For each word, the place in each order of the n-gram that ends with it.
    places: Vec<u32>,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    shorter: Vec<Node>,
    longer: Vec<Node>,
    scores: Vec<Score>,
    /// The places at which an n-gram of the last order ends.
    found: Vec<u32>,
    work: Work,
}

impl Batch {
    /// Forgets the sequences and keeps the memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.continues.clear();
        self.sequences.clear();
    }

    /// Adds a sequence exactly as it is, and returns its number. Its first word is scored with no context; that may
    /// be [`BEGIN`], whose score means nothing.
    pub fn push(&mut self, words: impl IntoIterator<Item = WordId>) -> usize {
        let start = self.words.len();
        self.words.extend(words);
        self.end_sequence(start, start)
    }

    /// Adds a sentence and returns its number. Its words follow `<s>`, and [`END`] is scored after them.
    pub fn push_sentence(&mut self, words: impl IntoIterator<Item = WordId>) -> usize {
        let start = self.words.len();
        self.words.push(BEGIN);
        self.words.extend(words);
        self.words.push(END);
        self.end_sequence(start, start + 1)
    }

    fn end_sequence(&mut self, start: usize, first_scored: usize) -> usize {
        self.continues.resize(self.words.len(), true);
        if let Some(first) = self.continues.get_mut(start) {
            *first = false;
        }
        self.sequences.push(first_scored..self.words.len());
        self.sequences.len() - 1
    }

    /// How many sequences there are.
    pub fn len(&self) -> usize {
        self.sequences.len()
    }

    /// Whether there are no sequences.
    pub fn is_empty(&self) -> bool {
        self.sequences.is_empty()
    }

    /// The scored words of a sequence.
    pub fn words(&self, sequence: usize) -> &[WordId] {
        &self.words[self.sequences[sequence].clone()]
    }

    /// The score of each of those words, once the batch has been scored.
    pub fn scores(&self, sequence: usize) -> &[Score] {
        &self.scores[self.sequences[sequence].clone()]
    }

    /// The sum of those scores.
    pub fn log10(&self, sequence: usize) -> f32 {
        self.scores(sequence).iter().fold(0.0, |total, score| total + score.log10)
    }

    /// After [`Model::score_batch_by_order`], a row for each of those words: its log10 probability if the model
    /// stopped at unigrams, at bigrams, and so on. The last is its score.
    pub fn log10_by_order(&self, sequence: usize) -> std::slice::ChunksExact<'_, f32> {
        let words = &self.sequences[sequence];
        self.capped[words.start * self.caps..words.end * self.caps].chunks_exact(self.caps)
    }

    /// Gives each word a score of zero.
    pub(crate) fn clear_scores(&mut self) {
        self.scores.clear();
        self.scores.resize(self.words.len(), Score::default());
    }

    /// After [`Model::score_batch_with_places`], a row of places for each word; `u32::MAX` where there is no n-gram.
    pub(crate) fn places_mut(&mut self) -> &mut [u32] {
        &mut self.places
    }

    /// A sequence's scores, the row of its `<s>` if it has one, and the rows from its first scored word on.
    pub(crate) fn scores_and_places(&mut self, sequence: usize, order: usize) -> (&mut [Score], &[u32], &[u32]) {
        let words = self.sequences[sequence].clone();
        let has_context = !words.is_empty() && self.continues[words.start];
        let (before, places) = self.places.split_at(words.start * order);
        (&mut self.scores[words], &before[before.len() - order * usize::from(has_context)..], places)
    }

    #[inline(always)]
    fn score(&mut self, lookup: &impl Lookup, order: usize, caps: usize, with_places: bool) {
        self.places.clear();
        self.places.resize(if with_places { self.words.len() * order } else { 0 }, u32::MAX);
        self.caps = caps;
        self.capped.resize(self.words.len() * caps, 0.0);
        self.scores.clear();
        for first_new in (0..self.words.len()).step_by(STRIDE) {
            // The words just before the stride are looked up again, as its context.
            let range = first_new.saturating_sub(order - 1)..self.words.len().min(first_new + STRIDE);
            let known = first_new - range.start;
            self.scratch.start(lookup, &self.words[range.clone()]);
            for level in 0..order {
                if level > 0 {
                    self.scratch.extend(lookup, level, &self.continues[range.clone()]);
                }
                if with_places {
                    for at in self.scratch.found.iter().map(|&at| at as usize) {
                        self.places[(range.start + at) * order + level] = self.scratch.shorter[at].index;
                    }
                }
                if caps > 0 {
                    let rows = self.capped[first_new * caps..].chunks_exact_mut(caps);
                    rows.zip(&self.scratch.scores[known..]).for_each(|(row, score)| row[level] = score.log10);
                }
            }
            self.scores.extend_from_slice(&self.scratch.scores[known..]);
        }
    }
}

impl Scratch {
    #[inline(always)]
    fn start(&mut self, lookup: &impl Lookup, words: &[WordId]) {
        self.shorter.resize(words.len(), Node::default());
        words.iter().for_each(|&word| lookup.prefetch_unigram(word));
        for (node, &word) in self.shorter.iter_mut().zip(words) {
            *node = lookup.unigram(word);
        }
        self.longer.resize(words.len(), Node::default());
        self.scores.clear();
        self.scores.extend(self.shorter.iter().map(|node| Score { log10: node.log10, order: 1 }));
        self.found.clear();
        self.found.extend(0..words.len() as u32);
    }

    /// Goes from the n-grams of `level` words to those of one more.
    #[inline(always)]
    fn extend(&mut self, lookup: &impl Lookup, level: usize, continues: &[bool]) {
        self.work.positions.resize(self.found.len(), 0);
        let (positions, scores, shorter) = (&mut self.work.positions[..], &mut self.scores[..], &self.shorter[..]);
        let mut count = 0;
        for &context_end in self.found.strip_suffix(&[scores.len() as u32 - 1]).unwrap_or(&self.found) {
            let (context, at) = (&shorter[context_end as usize], context_end as usize + 1);
            let (score, continues) = (&mut scores[at], continues[at]);
            // The word backs off from this context, unless the longer n-gram is found and replaces the score.
            score.log10 += f32::from_bits(context.backoff.to_bits() * u32::from(continues));
            positions[count] = at as u32;
            count += usize::from(continues & (usize::from(score.order) == level) & lookup.has_children(context));
        }
        self.work.positions.truncate(count);
        lookup.find_all(level, &self.shorter, &mut self.work, &mut self.longer);
        let longer = &self.longer[..];
        for &at in &self.work.positions {
            scores[at as usize] = Score { log10: longer[at as usize].log10, order: level as u8 + 1 };
        }
        std::mem::swap(&mut self.found, &mut self.work.positions);
        std::mem::swap(&mut self.shorter, &mut self.longer);
    }
}

impl Model {
    /// Scores every word of a batch; read the results with [`Batch::scores`].
    ///
    /// # Panics
    /// May panic if an id is not from this model's vocabulary.
    pub fn score_batch(&self, batch: &mut Batch) {
        self.score_with(batch, 0, false);
    }

    /// Does the same and also fills in [`Batch::log10_by_order`], with no further look-ups.
    pub fn score_batch_by_order(&self, batch: &mut Batch) {
        self.score_with(batch, self.order(), false);
    }

    pub(crate) fn score_batch_with_places(&self, batch: &mut Batch) {
        self.score_with(batch, 0, true);
    }

    fn score_with(&self, batch: &mut Batch, caps: usize, with_places: bool) {
        with_lookup!(&*self.ngrams, lookup => batch.score(lookup, self.order(), caps, with_places));
    }
}
