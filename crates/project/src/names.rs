//! Slips in names, which only the document's other names and the word lists can show.

use std::ops::{Range, RangeInclusive};

use foldhash::HashMap;
use sentval_check::{Finding, Verdict};
use sentval_text::{Sentence, TokenKind};

use crate::Words;
use crate::terms::without_possessive;

/// A name that a document uses this often is taken to be spelt right.
const SETTLED_USES: usize = 3;
const LETTERS: RangeInclusive<usize> = 5..=40;

/// Adds a finding for each name that is used once and is one slip from a listed or a settled name.
pub(crate) fn doubt(sentences: &[Sentence], listed: &Words, verdicts: &mut [Verdict]) {
    let mut uses: HashMap<&str, usize> = HashMap::default();
    sentences.iter().flat_map(names).for_each(|(name, _)| *uses.entry(name).or_default() += 1);
    let settled = uses.iter().filter(|&(_, &count)| count >= SETTLED_USES).map(|(&name, _)| name);
    let mut right: HashMap<[&str; 2], Vec<&str>> = HashMap::default();
    for name in settled.chain(listed.as_written().filter(|entry| is_name(entry))) {
        ends(name).into_iter().for_each(|end| right.entry(end).or_default().push(name));
    }
    for (sentence, Verdict { findings, .. }) in sentences.iter().zip(verdicts) {
        for (name, span) in names(sentence).filter(|(name, _)| uses[name] == 1) {
            let near = ends(name).into_iter().filter_map(|end| right.get(&end)).flatten();
            let Some(&meant) = near.filter(|other| is_slip_for(name, other)).min() else { continue };
            let at = findings.partition_point(|finding| finding.span.end <= span.start);
            if findings.get(at).is_none_or(|next| next.span.start >= span.end) {
                let message = format!("“{name}” looks like a misspelling of the name “{meant}”.");
                // The more often the other spelling is used, the likelier that this one is a slip.
                let confidence = 1.0 - 1.0 / (1 + uses.get(meant).map_or(0, |&count| count).max(SETTLED_USES)) as f32;
                let fixes = vec![meant.into()];
                findings.insert(at, Finding { span, kind: "spelling".into(), message, confidence, fixes });
            }
        }
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && LETTERS.contains(&word.chars().count())
}

/// The names in a sentence, with their bytes. Its first word would have a capital anyway.
fn names(sentence: &Sentence) -> impl Iterator<Item = (&str, Range<usize>)> {
    let words = sentence.tokens.iter().skip(1).filter(|token| token.kind == TokenKind::Word);
    let bare = words.map(|token| (without_possessive(token.text(&sentence.text)), token.start));
    bare.filter(|(word, _)| is_name(word)).map(|(name, start)| (name, start..start + name.len()))
}

/// The first two letters of a name and the last two, of which one slip cannot change both.
fn ends(name: &str) -> [[&str; 2]; 2] {
    let starts: Vec<usize> = name.char_indices().map(|(at, _)| at).collect();
    [[&name[..starts[2]], ""], ["", &name[starts[starts.len() - 2]..]]]
}

/// "American" is no slip for "America".
fn is_slip_for(name: &str, other: &str) -> bool {
    !name.starts_with(other) && !other.starts_with(name) && strsim::osa_distance(name, other) == 1
}
