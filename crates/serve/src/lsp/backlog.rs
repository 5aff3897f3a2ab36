//! A document's verdicts, and the sentences that still lack one.
//!
//! The server has one thread, which looks for new messages between slices of checking. So a slice is as much as the
//! model can do in a moment, and a keystroke never waits longer than that.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use sentval_check::{Checker, Settings, Verdict};
use sentval_project::Fingerprint;
use sentval_text::Sentence;

/// Stands in for the verdict on a sentence that has not been checked.
const UNCHECKED: Verdict = Verdict { probability: 1.0, findings: Vec::new() };
const SLICE_TIME: Duration = Duration::from_millis(20);
/// How many tokens one thread may get in a slice.
const SLICE_TOKENS: Range<usize> = 64..4096;

pub(super) struct Backlog {
    verdicts: HashMap<Fingerprint, Verdict>,
    /// Nearest to the last edit first.
    waiting: VecDeque<Sentence>,
    /// For each thread; it follows the speed of the model and the machine.
    slice_tokens: usize,
}

impl Backlog {
    pub fn new() -> Self {
        Self { verdicts: HashMap::default(), waiting: VecDeque::new(), slice_tokens: SLICE_TOKENS.start }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Takes the document's sentences as they now are, and checks the new ones at the bytes that were `edited`.
    /// Returns the verdicts as far as they are known.
    pub fn update(
        &mut self,
        sentences: &[Sentence],
        edited: &Range<usize>,
        checker: &Checker,
        settings: &Settings,
    ) -> Vec<Verdict> {
        let distance = |sentence: &Sentence| {
            let span = sentence.source_span(0..sentence.text.len());
            span.start.saturating_sub(edited.end).max(edited.start.saturating_sub(span.end))
        };
        let fingerprints: Vec<_> = sentences.iter().map(|sentence| Fingerprint::of(sentence, settings)).collect();
        let present: HashSet<_> = fingerprints.iter().collect();
        self.verdicts.retain(|fingerprint, _| present.contains(fingerprint));
        let mut new: Vec<_> =
            sentences.iter().zip(&fingerprints).filter(|(_, own)| !self.verdicts.contains_key(own)).collect();
        new.sort_by_cached_key(|(sentence, _)| distance(sentence));
        let mut seen = HashSet::default();
        self.waiting = new.into_iter().filter(|(_, own)| seen.insert(*own)).map(|(new, _)| new.clone()).collect();

        // One key makes at most two new sentences, by splitting one.
        let urgent = match self.waiting.len() {
            count @ ..=2 => count,
            _ => self.waiting.iter().take_while(|sentence| distance(sentence) <= 1).count(),
        };
        self.check(urgent, checker, settings);
        fingerprints.iter().map(|fingerprint| self.known(fingerprint)).collect()
    }

    /// The verdicts that are known, with no checking.
    pub fn recall(&self, sentences: &[Sentence], settings: &Settings) -> Vec<Verdict> {
        sentences.iter().map(|sentence| self.known(&Fingerprint::of(sentence, settings))).collect()
    }

    fn known(&self, fingerprint: &Fingerprint) -> Verdict {
        self.verdicts.get(fingerprint).cloned().unwrap_or(UNCHECKED)
    }

    /// Checks one slice, and learns from its time how large the next may be.
    pub fn advance(&mut self, checker: &Checker, settings: &Settings) {
        let began = Instant::now();
        self.check(usize::MAX, checker, settings);
        let scale = (SLICE_TIME.as_secs_f64() / began.elapsed().as_secs_f64()).clamp(0.5, 2.0);
        self.slice_tokens = ((self.slice_tokens as f64 * scale) as usize).clamp(SLICE_TOKENS.start, SLICE_TOKENS.end);
    }

    /// Checks the first `most` sentences, or a slice if that is less.
    fn check(&mut self, most: usize, checker: &Checker, settings: &Settings) {
        let (threads, mut tokens) = (rayon::current_num_threads(), 0);
        let has_room = |sentence: &&Sentence| {
            let is_full = tokens >= threads * self.slice_tokens;
            tokens += sentence.tokens.len() + 1;
            !is_full
        };
        let count = self.waiting.iter().take(most).take_while(has_room).count();
        let slice: Vec<Sentence> = self.waiting.drain(..count).collect();
        let shares = slice.par_chunks(count.div_ceil(threads).max(1));
        let verdicts: Vec<Verdict> = shares.flat_map_iter(|share| checker.check(share, settings)).collect();
        self.verdicts.extend(slice.iter().map(|sentence| Fingerprint::of(sentence, settings)).zip(verdicts));
    }
}
