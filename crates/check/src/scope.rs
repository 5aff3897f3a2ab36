//! What a checker leaves out of every sentence, because its corpus could not teach it.

use sentval_store::{Result, Store, Writer};
use sentval_text::{Sentence, TokenKind};
use serde::{Deserialize, Serialize};

use crate::render::capitalized;
use crate::{Finding, Verdict};

const SECTION: &str = "lexicon.scope";

/// Keeping quiet about marks would not be enough: to a model that has never seen one, the words around it look wrong.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub ignores_punctuation: bool,
    pub ignores_case: bool,
}

impl Scope {
    pub fn is_whole(self) -> bool {
        self == Self::default()
    }

    /// The sentence as the models know sentences. Its words keep their bytes' places.
    pub fn narrowed(self, sentence: &Sentence) -> Sentence {
        let mut narrowed = sentence.clone();
        if self.ignores_case {
            let small =
                |letter: char| letter.to_lowercase().next().filter(|small| small.len_utf8() == letter.len_utf8());
            narrowed.text = sentence.text.chars().map(|letter| small(letter).unwrap_or(letter)).collect();
        }
        if self.ignores_punctuation {
            for mark in narrowed.tokens.extract_if(.., |token| token.kind == TokenKind::Punctuation) {
                narrowed.text.replace_range(mark.span(), &" ".repeat(mark.span().len()));
            }
        }
        narrowed
    }

    /// The verdicts that `check` gives on the narrowed sentences, fitted to the sentences as they are written.
    pub fn check(self, sentences: &[Sentence], check: impl FnOnce(&[Sentence]) -> Vec<Verdict>) -> Vec<Verdict> {
        if self.is_whole() {
            return check(sentences);
        }
        let mut verdicts = check(&sentences.iter().map(|sentence| self.narrowed(sentence)).collect::<Vec<_>>());
        for (sentence, verdict) in sentences.iter().zip(&mut verdicts) {
            verdict.findings.retain_mut(|finding| self.fit(sentence, finding));
        }
        verdicts
    }

    /// Gives a finding's fixes the capital of its text. False if it is about, or would lose, what is ignored.
    fn fit(self, sentence: &Sentence, Finding { span, fixes, .. }: &mut Finding) -> bool {
        let (first, old) =
            (sentence.tokens.partition_point(|token| token.end <= span.start), &sentence.text[span.clone()]);
        let mut tokens = sentence.tokens[first..].iter().take_while(|token| token.start < span.end);
        if self.ignores_punctuation && tokens.any(|token| token.kind == TokenKind::Punctuation) {
            return false;
        }
        if !self.ignores_case {
            return true;
        }
        let opens = !sentence.text[..span.start].contains(char::is_alphanumeric);
        if old.starts_with(char::is_uppercase) {
            fixes.iter_mut().for_each(|fix| *fix = capitalized(fix));
        }
        let has_name = old.chars().skip(opens.into()).any(char::is_uppercase);
        !has_name && fixes.first().is_none_or(|fix| fix.to_lowercase() != old.to_lowercase())
    }

    pub fn read(store: &Store) -> Result<Self> {
        if store.contains(SECTION) { store.json(SECTION) } else { Ok(Self::default()) }
    }

    pub fn write(self, writer: &mut Writer) -> Result<()> {
        if self.is_whole() { Ok(()) } else { writer.add_json(SECTION, &self) }
    }
}
