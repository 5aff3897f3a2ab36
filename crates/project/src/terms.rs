//! What a document's own use of a word says about it.

use foldhash::{HashMap, HashSet};
use sentval_check::{Finding, Verdict};
use sentval_text::{Sentence, TokenKind};

use crate::language::is_common;
use crate::review::token_range;
use crate::words::key;

/// A repeated word stays a misspelling if the checker is this sure of it on average, and it is near its fix.
pub(crate) const LIKELY_MISSPELLING: f32 = 0.9;
/// Nearly any word of up to so many letters is near another.
const SHORT_LETTERS: usize = 4;

/// The word whose spelling a finding doubts.
pub(crate) fn doubted_word<'a>(sentence: &'a Sentence, finding: &Finding) -> Option<&'a str> {
    let doubts = matches!(&*finding.kind, "spelling" | "word-boundary" | "dialect" | "capital" | "confused-word");
    match &sentence.tokens[token_range(sentence, finding)] {
        [token] if doubts && token.kind == TokenKind::Word => Some(token.text(&sentence.text)),
        _ => None,
    }
}

pub(crate) fn without_possessive(word: &str) -> &str {
    word.strip_suffix("'s").or(word.strip_suffix("’s")).unwrap_or(word)
}

fn bare(word: &str) -> &str {
    without_possessive(word).trim_end_matches('s')
}

/// One form for a term, its plural and its possessive.
fn stem(word: &str) -> String {
    key(bare(word))
}

/// How a document uses a word that the checker doubts.
#[derive(Default)]
struct Usage {
    uses: usize,
    /// How many of them have a capital, how many open a sentence without one, and how many are in code.
    capitalised: usize,
    opening_small: usize,
    in_code: usize,
    findings: usize,
    confidence: f32,
    is_near_its_fix: bool,
}

impl Usage {
    /// Whether the word is one of the document's own terms, and a finding of this kind on it a false alarm.
    fn clears(&self, word: &str, kind: &str) -> bool {
        let is_in_code_too = self.uses > 2 && self.in_code > 0;
        let is_likely_slip = self.is_near_its_fix && self.confidence >= LIKELY_MISSPELLING * self.findings as f32;
        match kind {
            "spelling" if is_in_code_too && word.chars().count() <= SHORT_LETTERS => true,
            "spelling" | "word-boundary" => self.uses > 1 && !is_likely_slip,
            "confused-word" => self.uses > 2 && !is_likely_slip,
            "capital" if word.starts_with(char::is_uppercase) => self.capitalised > 1 && is_in_code_too,
            // Some programs' names are written small even at the start of a sentence.
            "capital" => self.capitalised == 0 && self.opening_small > 0 && is_in_code_too,
            _ => false,
        }
    }
}

/// Drops the findings on the terms that a document repeats, unless they are likely misspellings.
pub(crate) fn pass_repeated(sentences: &[Sentence], verdicts: &mut [Verdict]) {
    let term = |sentence, finding: &Finding| doubted_word(sentence, finding).filter(|word| !is_common(&key(word)));
    let mut usages: HashMap<String, Usage> = HashMap::default();
    for (sentence, verdict) in sentences.iter().zip(&*verdicts) {
        for (finding, word) in verdict.findings.iter().filter_map(|one| Some((one, term(sentence, one)?))) {
            let usage = usages.entry(stem(word)).or_default();
            usage.findings += 1;
            usage.confidence += finding.confidence;
            usage.is_near_its_fix |= finding.fixes.first().is_some_and(|fix| strsim::osa_distance(word, fix) <= 2);
        }
    }
    count_uses(sentences, &mut usages);
    for (sentence, verdict) in sentences.iter().zip(verdicts) {
        verdict
            .findings
            .retain(|one| term(sentence, one).is_none_or(|word| !usages[&stem(word)].clears(word, &one.kind)));
    }
}

/// Counts each doubted word, in prose and as a part of code.
fn count_uses(sentences: &[Sentence], usages: &mut HashMap<String, Usage>) {
    // Most words are passed over by how they start and how long they are, with no key made.
    let outline = |stem: &str| stem.len() << 8 | usize::from(stem.as_bytes().first().map_or(0, u8::to_ascii_lowercase));
    let outlines: HashSet<usize> = usages.keys().map(|stem| outline(stem)).collect();
    for sentence in sentences.iter().filter(|_| !outlines.is_empty()) {
        for token in &sentence.tokens {
            let parts =
                token.text(&sentence.text).split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic() && c != '\'');
            for part in parts.filter(|part| !part.is_ascii() || outlines.contains(&outline(bare(part)))) {
                let Some(usage) = usages.get_mut(&stem(part)) else { continue };
                usage.uses += 1;
                match token.kind {
                    TokenKind::Opaque => usage.in_code += 1,
                    _ if part.starts_with(char::is_uppercase) => usage.capitalised += 1,
                    _ => usage.opening_small += usize::from(token.start == 0),
                }
            }
        }
    }
}
