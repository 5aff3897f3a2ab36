//! A document's findings, once the project has had its say.

use std::ops::Range;

use sentval_check::{Edit, Finding, Verdict};
use sentval_text::{Format, Passage, Sentence, Token};

use crate::directives::Silences;
use crate::{Config, Warning, clipped, language, names, ornaments, terms};

/// What there is to say about a passage.
#[derive(Debug)]
pub struct Review {
    /// The passage, with only the sentences that were checked.
    pub passage: Passage,
    /// The verdict on each of them, with only the findings to report.
    pub verdicts: Vec<Verdict>,
    /// The other sentences: those in another language, and those that comments turn off.
    pub skipped: Vec<Sentence>,
    /// How many paragraphs are in another language, wholly or in part.
    pub foreign_paragraphs: usize,
    /// The comments that are meant for sentval but are not understood.
    pub warnings: Vec<Warning>,
}

/// A passage that waits for its verdicts.
#[derive(Debug)]
pub struct Selection(Review);

impl Selection {
    /// The sentences to check.
    pub fn sentences(&self) -> &[Sentence] {
        &self.0.passage.sentences
    }
}

/// A finding in its place.
#[derive(Clone, Debug)]
pub struct Found<'a> {
    /// The passage's source.
    pub source: &'a str,
    /// The sentence that has it.
    pub sentence: &'a Sentence,
    /// What is wrong.
    pub finding: &'a Finding,
    /// Its bytes in the source.
    pub span: Range<usize>,
}

impl Config {
    /// Finds the prose of a document that is in memory.
    pub fn parse(&self, source: impl Into<String>, format: Format) -> Passage {
        Passage::with_macros(source, format, &self.macros)
    }

    /// Checks a passage. `check` gives a verdict on each sentence under [`Self::settings`], and is called once.
    /// Its verdicts depend on nothing else here, so they can be kept in a [`Memo`](crate::Memo).
    ///
    /// Under [`Format::Lines`] only the word lists and the kinds that are turned off apply.
    pub fn review(&self, passage: Passage, check: impl FnOnce(&[Sentence]) -> Vec<Verdict>) -> Review {
        let selection = self.select(passage);
        let verdicts = check(selection.sentences());
        self.conclude(selection, verdicts)
    }

    /// The same for several passages, each a document of its own. `check` is called once for them all, which is
    /// quicker if they are short.
    pub fn review_all(&self, passages: Vec<Passage>, check: impl FnOnce(&[Sentence]) -> Vec<Verdict>) -> Vec<Review> {
        let mut selections: Vec<_> = passages.into_iter().map(|passage| self.select(passage)).collect();
        let counts: Vec<usize> = selections.iter().map(|selection| selection.sentences().len()).collect();
        let sentences: Vec<_> = selections.iter_mut().flat_map(|one| one.0.passage.sentences.drain(..)).collect();
        let (mut verdicts, mut sentences) = (check(&sentences).into_iter(), sentences.into_iter());
        let conclude = |(mut selection, count): (Selection, usize)| {
            selection.0.passage.sentences.extend(sentences.by_ref().take(count));
            self.conclude(selection, verdicts.by_ref().take(count).collect())
        };
        selections.into_iter().zip(counts).map(conclude).collect()
    }

    fn expects_english(&self, passage: &Passage) -> bool {
        passage.format != Format::Lines && self.skip_other_languages.unwrap_or(self.model.is_none())
    }

    /// The first half of a [review](Self::review), for a caller that cannot wait for verdicts: picks what to check.
    pub fn select(&self, mut passage: Passage) -> Selection {
        let silences = Silences::new(&passage.source, passage.format, &passage.comments, self.model.is_none());
        let foreign = self.expects_english(&passage).then(|| language::foreign(&passage.sentences));
        let (mut foreign, mut foreign_paragraphs) = (foreign.into_iter().flatten(), Vec::new());
        let is_skipped = |sentence: &mut Sentence| {
            let is_foreign = foreign.next() == Some(true);
            foreign_paragraphs.extend(is_foreign.then_some(sentence.paragraph));
            is_foreign || silences.cover(&sentence.source_span(0..sentence.text.len()))
        };
        let skipped = passage.sentences.extract_if(.., is_skipped).collect();
        if passage.format != Format::Lines {
            passage.sentences.iter_mut().for_each(ornaments::set_aside);
        }
        foreign_paragraphs.dedup();
        let (warnings, foreign_paragraphs) = (silences.warnings, foreign_paragraphs.len());
        Selection(Review { passage, verdicts: Vec::new(), skipped, foreign_paragraphs, warnings })
    }

    /// The second half: given a verdict on each of those sentences, keeps the findings that are to be reported.
    pub fn conclude(&self, Selection(review): Selection, mut verdicts: Vec<Verdict>) -> Review {
        let passage = &review.passage;
        let (is_document, is_english) = (passage.format != Format::Lines, self.expects_english(passage));
        let silences = Silences::new(&passage.source, passage.format, &passage.comments, self.model.is_none());
        if is_document {
            terms::pass_repeated(&passage.sentences, &mut verdicts);
            if self.check_names {
                names::doubt(&passage.sentences, &self.words, &mut verdicts);
            }
        }
        for (sentence, verdict) in passage.sentences.iter().zip(&mut verdicts) {
            verdict.findings.retain(|finding| {
                let found = Found::new(&passage.source, sentence, finding);
                let touches_other_script = || language::has_other_script(&sentence.text[around(sentence, finding)]);
                !(self.disabled.contains(&finding.kind)
                    || silences.hide(&finding.kind, &found.span)
                    || self.vouches_for(sentence, finding)
                    || is_document && clipped::may_cause(&found)
                    || is_english && finding.kind != "spelling" && touches_other_script())
            });
        }
        Review { verdicts, ..review }
    }

    /// Whether a finding would change a listed word. Putting a word beside it, or removing its double, does not.
    fn vouches_for(&self, sentence: &Sentence, finding: &Finding) -> bool {
        let changed = changed_tokens(sentence, finding);
        let span = changed.first().zip(changed.last()).map(|(first, last)| first.start..last.end);
        finding.kind != "doubled-word" && span.is_some_and(|span| self.words.overlap(sentence, &span))
    }
}

/// The indices of the tokens that a finding's span overlaps.
pub(crate) fn token_range(sentence: &Sentence, finding: &Finding) -> Range<usize> {
    let tokens = &sentence.tokens;
    tokens.partition_point(|token| token.end <= finding.span.start)
        ..tokens.partition_point(|token| token.start < finding.span.end)
}

/// The tokens that a finding's first fix changes or removes; all that it covers if it has no fix.
fn changed_tokens<'a>(sentence: &'a Sentence, finding: &Finding) -> &'a [Token] {
    let old = &sentence.tokens[token_range(sentence, finding)];
    let Some(fix) = finding.fixes.first() else { return old };
    let new = sentval_text::tokenize(fix);
    let same = |(old, new): &(&Token, &Token)| old.text(&sentence.text) == new.text(fix);
    let start = old.iter().zip(&new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    &old[start..old.len() - end]
}

/// The bytes of a finding and of the token on each side of it.
fn around(sentence: &Sentence, finding: &Finding) -> Range<usize> {
    let (tokens, range) = (&sentence.tokens, token_range(sentence, finding));
    tokens[range.start.saturating_sub(1)].start..tokens[range.end.min(tokens.len() - 1)].end
}

impl Review {
    /// The findings, sentence by sentence.
    pub fn findings(&self) -> impl Iterator<Item = Found<'_>> {
        (0..self.verdicts.len()).flat_map(|index| self.findings_in(index))
    }

    /// The findings of one sentence of the passage.
    pub fn findings_in(&self, index: usize) -> impl Iterator<Item = Found<'_>> {
        let (source, sentence) = (&*self.passage.source, &self.passage.sentences[index]);
        self.verdicts[index].findings.iter().map(move |finding| Found::new(source, sentence, finding))
    }
}

impl<'a> Found<'a> {
    fn new(source: &'a str, sentence: &'a Sentence, finding: &'a Finding) -> Self {
        Self { source, sentence, finding, span: sentence.source_span(finding.span.clone()) }
    }

    /// Whether it is all that a link or a stretch of emphasis holds, as a term or an example is.
    pub(crate) fn is_set_apart(&self) -> bool {
        self.source[..self.span.start].ends_with(['*', '_', '>', '{', '['])
            && self.source[self.span.end..].starts_with(['*', '_', '<', '}', ']'])
    }

    /// The prose that is wrong, without markup.
    pub fn text(&self) -> &'a str {
        &self.sentence.text[self.finding.span.clone()]
    }

    /// The change to the source that makes one of the finding's fixes; `None` if it would harm the markup.
    pub fn edit(&self, fix: &str) -> Option<Edit> {
        let (span, fix) = self.sentence.source_edit(self.source, self.finding.span.clone(), fix)?;
        Some(Edit { span, fix: fix.into() })
    }

    /// The word to offer to a word list, if the finding is about how one word is written.
    pub fn word(&self) -> Option<&'a str> {
        terms::doubted_word(self.sentence, self.finding).map(terms::without_possessive)
    }
}
