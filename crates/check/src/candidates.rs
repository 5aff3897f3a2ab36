//! The edits that are worth judging in a sentence.

use std::ops::Range;

use sentval_text::TokenKind;

use crate::change::{Action, Change};
use crate::labels::Labels;
use crate::language::Form;
use crate::lexicon::{Lexicon, flag};
use crate::network::Suspicions;
use crate::ngrams::Scored;
use crate::patterns::{Context, Patterns};
use crate::reading::{Case, Reading, Word, ends_sentence, phrase};
use crate::realize::realize;
use crate::spelling::Suggestion;

/// The probability of an edit at a place that the network did not suspect enough to rate its edits.
const UNRATED: f32 = 0.1;
/// An edit is tried if the network gives it this probability, or if its pattern's rate times the suspicion is this.
const MIN_PROBABILITY: f32 = 0.025;
const MIN_PATTERN_PROBABILITY: f32 = 0.008;
/// A word's look-alikes are tried if the n-gram model finds that context adds less than this to the log10
/// probability of it and the next two. The network knows the commonest words well enough to need less help.
const MISFIT: f32 = 1.2;
const COMMON_MISFIT: f32 = -0.7;
const SUGGESTIONS: usize = 5;

/// An edit, and what its sources say for it.
#[derive(Clone)]
pub struct Candidate {
    pub change: Change,
    /// The words of its fix.
    pub new: Vec<Word>,
    /// The network's probability for it, given an error at its place.
    pub probability: f32,
    /// The highest rate of a pattern that has it: with no context, with some before, with some after, by class alone.
    pub rates: [f32; 4],
    /// How often the marked texts have this very edit.
    pub count: u16,
    pub suggestion: Option<Suggestion>,
}

pub struct Proposer<'a> {
    pub lexicon: &'a Lexicon,
    pub patterns: &'a Patterns,
    pub labels: &'a Labels,
    pub reading: &'a Reading<'a>,
    pub suspicions: &'a Suspicions,
    pub scores: &'a [Scored],
}

impl Proposer<'_> {
    /// The candidates, in order of their first token.
    pub fn candidates(&self) -> Vec<Candidate> {
        let (mut all, mut found) = (Vec::new(), Vec::new());
        for at in 0..self.reading.words.len() {
            [false, true].into_iter().for_each(|gap| self.labelled(at, gap, &mut found));
            self.spellings(at, &mut found);
            if !found.is_empty() || [false, true].into_iter().any(|gap| !self.suspicions.labels(at, gap).is_empty()) {
                self.patterned(at, &mut found);
            }
            for candidate in &mut found {
                let (gap, label) =
                    (candidate.change.span.is_empty(), self.labels.of(self.lexicon, self.reading, &candidate.change));
                let probability = self.suspicions.labels(at, gap).get(label - self.labels.range(gap).start);
                candidate.probability = probability.copied().unwrap_or(UNRATED);
            }
            all.append(&mut found);
        }
        all
    }

    /// Adds the edits that the network expects.
    fn labelled(&self, at: usize, gap: bool, found: &mut Vec<Candidate>) {
        let least = MIN_PROBABILITY / self.suspicions.of(at, gap);
        for (&probability, label) in self.suspicions.labels(at, gap).iter().zip(self.labels.range(gap)) {
            if probability >= least {
                self.labels
                    .realize(self.lexicon, self.reading, at, label)
                    .into_iter()
                    .for_each(|change| _ = self.add(change, found));
            }
        }
    }

    /// Adds what a non-word, or a word that fits badly, may have been meant as.
    fn spellings(&self, at: usize, found: &mut Vec<Candidate>) {
        let word = &self.reading.words[at];
        let mut add_all = |action| {
            realize(self.lexicon, self.reading, at, action).into_iter().for_each(|change| _ = self.add(change, found))
        };
        if !word.is_doubtful() {
            let fit: f32 = self.scores[at..].iter().take(3).map(Scored::fit).sum();
            if fit + word.log10_within_term() < if word.is_common() { COMMON_MISFIT } else { MISFIT } {
                add_all(Action::Confuse);
                // Comparisons are too few for the network to learn, and plain to the n-grams.
                add_all(Action::Inflect(Form::Comparative));
            }
            return;
        }
        if word.case == Case::Upper || word.key.chars().nth(1).is_none() {
            return;
        }
        if !word.is_name() {
            add_all(Action::Split);
            add_all(Action::Apostrophe);
        }
        let possessive = self.lexicon.orthography.possessive.as_deref().filter(|&ending| word.key.ends_with(ending));
        let (owner, ending) = word.key.split_at(word.key.len() - possessive.map_or(0, str::len));
        for suggestion in self.lexicon.suggestions(owner, SUGGESTIONS, word.is_name()) {
            let fix = [self.lexicon.text(suggestion.id), ending].into_iter().collect();
            let change = Change { span: at..at + 1, fix, action: Action::Respell };
            if let Some(index) = self.add(change, found) {
                found[index].suggestion = Some(suggestion);
            }
        }
    }

    /// Adds the edits that marked texts make at such a place, and notes the rates of those already found.
    fn patterned(&self, at: usize, found: &mut Vec<Candidate>) {
        let mut by_class = [0.0f32; Action::COUNT];
        self.patterns.visit(self.reading, at, |place, rule| {
            let Some(width) = place.width else {
                by_class[rule.action().code()] = by_class[rule.action().code()].max(rule.rate);
                return;
            };
            let (span, fix, action) = (at..at + width, self.patterns.fix(&rule), rule.action());
            let suspicion = span.clone().map(|at| self.suspicions.of(at, false)).reduce(f32::max);
            let likely = rule.rate * suspicion.unwrap_or(self.suspicions.of(at, true)) >= MIN_PATTERN_PROBABILITY;
            let index = position(found, &span, fix, action);
            let added = || likely.then(|| self.add(Change { span, fix: fix.into(), action }, found))?;
            let Some(index) = index.or_else(added) else { return };
            let candidate = &mut found[index];
            let slot = match place.context {
                Context::None => 0,
                Context::ClassBefore | Context::WordBefore => 1,
                Context::ClassAfter | Context::WordAfter => 2,
            };
            candidate.rates[slot] = candidate.rates[slot].max(rule.rate);
            candidate.count = candidate.count.max(rule.count);
        });
        for candidate in found {
            candidate.rates[3] = by_class[candidate.change.action.code()];
        }
    }

    /// Adds a change unless it is there already, and returns its index; `None` if it may not be made.
    fn add(&self, mut change: Change, found: &mut Vec<Candidate>) -> Option<usize> {
        let (lexicon, reading, span) = (self.lexicon, self.reading, change.span.clone());
        let old = reading.words.get(span.clone())?;
        if lexicon.is_article(&change.fix) && !change.action.changes_only_case() {
            let is_only_sound = matches!(old, [word] if lexicon.is_article(&word.key));
            match reading.words[span.end..]
                .iter()
                .take(2)
                .find(|next| !next.is_punctuation())
                .and_then(|next| lexicon.article_before(next))
            {
                Some(article) => change.fix = article.into(),
                None if is_only_sound => return None,
                None => {}
            }
        }
        if let Some(index) = position(found, &span, &change.fix, change.action) {
            return Some(index);
        }
        let new = lexicon.words_of(&change.fix);
        if matches!(change.action, Action::Put | Action::Respell | Action::Confuse) {
            change = Change::new(lexicon, reading, span, &new);
        }
        if !self.is_allowed(&change, old, &new) {
            return None;
        }
        found.push(Candidate { change, new, probability: 0.0, rates: [0.0; 4], count: 0, suggestion: None });
        Some(found.len() - 1)
    }

    /// Code, numbers and names stay as they are, and a fragment is not held to the rules for sentences.
    fn is_allowed(&self, change: &Change, old: &[Word], new: &[Word]) -> bool {
        let (reading, Range { start, end }) = (self.reading, change.span.clone());
        let is_fixed = |word: &Word| matches!(word.kind, TokenKind::Opaque | TokenKind::Number | TokenKind::Symbol);
        let telegraphic = reading.is_fragment() && !reading.words.last().is_some_and(Word::ends_sentence);
        let same_terms = old.iter().map(|word| word.entry.term).eq(new.iter().map(|word| word.entry.term));
        let is_respelled_dialect = same_terms && old.iter().chain(new).any(|word| word.entry.has(flag::ONLY_GB));
        let inside_compound = |at: usize| {
            let hyphen = |word: &Word| word.key == "-";
            reading.words.get(at).is_some_and(|word| !word.spaced && (!word.is_punctuation() || hyphen(word)))
        };
        match change.action {
            _ if old.iter().any(is_fixed) => false,
            Action::Capitalize | Action::Lowercase if reading.shouts => false,
            Action::Capitalize if old[0].opens && !(start == 0 && reading.is_fragment()) => true,
            Action::Capitalize if old[0].entry.capitals == 0 => false,
            Action::Capitalize => {
                (old[0].entry.has(flag::NAME) || !old[0].entry.has(flag::WORD))
                    && (start > 0 || old[0].entry.is_proper())
            }
            Action::Lowercase => !reading.is_fragment() && !old[0].opens && old[0].entry.has(flag::WORD),
            Action::Respace => change.fix != phrase(old),
            Action::Respell => !new.iter().any(Word::is_unknown),
            _ if old.iter().any(Word::is_name)
                || new.iter().any(Word::is_unknown) && change.action != Action::Hyphenate =>
            {
                false
            }
            _ if end == reading.words.len() && ends_sentence(&change.fix) && !old[0].ends_sentence() => false,
            _ if start == end => !(telegraphic || inside_compound(start) || start == 0 && new[0].is_punctuation()),
            _ => !is_respelled_dialect && change.fix != phrase(old) && old.len() < reading.words.len() + new.len(),
        }
    }
}

/// Where the same edit is among `found`, whichever action led to it.
fn position(found: &[Candidate], span: &Range<usize>, fix: &str, action: Action) -> Option<usize> {
    let same_case = |other: Action| other == action || !other.changes_only_case() && !action.changes_only_case();
    found
        .iter()
        .position(|Candidate { change, .. }| change.span == *span && change.fix == fix && same_case(change.action))
}
