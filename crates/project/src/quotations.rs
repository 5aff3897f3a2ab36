//! Which parts of a paragraph are somebody else's words. In doubt, a part is.

use std::ops::Range;

use sentval_text::{Sentence, TokenKind, normalize};

/// The bytes of source that are quoted in one paragraph.
pub(crate) struct Quotations {
    /// The places of the double marks, which open and close in turn.
    doubles: Vec<usize>,
    /// What is quoted in another way.
    other: Range<usize>,
}

impl Quotations {
    pub fn overlap(&self, span: &Range<usize>) -> bool {
        let marks_before = self.doubles.partition_point(|&mark| mark <= span.start);
        marks_before % 2 == 1
            || self.doubles.get(marks_before).is_some_and(|&mark| mark < span.end)
            || self.other.start < span.end && span.start < self.other.end
    }

    pub fn of(paragraph: &[Sentence]) -> Self {
        let (mut doubles, mut first_single, mut last_single) = (Vec::new(), None, None);
        for sentence in paragraph {
            for token in sentence.tokens.iter().filter(|token| token.kind == TokenKind::Punctuation) {
                let place = || sentence.source_span(token.span()).start;
                let opens =
                    || !sentence.text[..token.start].ends_with(|c: char| c.is_alphanumeric() || ".,!?".contains(c));
                match &*normalize(token.text(&sentence.text)) {
                    "\"" | "‹" | "›" => doubles.push(place()),
                    "'" if opens() => (first_single, last_single) = (first_single.or(Some(place())), None),
                    "'" => last_single = Some(place()),
                    _ => {}
                }
            }
        }
        let is_all_quoted = doubles.len() % 2 == 1 || paragraph.iter().any(|sentence| sentence.block.is_quoted());
        // A single mark may be an apostrophe, so all from the first that opens to the last that closes counts.
        let singles = first_single.map_or(0..0, |first| first..last_single.unwrap_or(usize::MAX));
        Self { doubles, other: if is_all_quoted { 0..usize::MAX } else { singles } }
    }
}
