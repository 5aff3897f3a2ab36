//! Turns a change to a sentence's prose into a change to its source that leaves the markup alone.

use std::ops::Range;

use crate::Sentence;
use crate::token::OBJECT;

/// Characters that mean something in one format or another, and so are never written or removed.
const MARKUP: [char; 18] =
    ['<', '>', '&', '\\', '{', '}', '$', '%', '#', '_', '*', '`', '[', ']', '|', '~', '^', OBJECT];

impl Sentence {
    /// The bytes of `source` to replace, and their replacement, so that `span` of the text reads as `fix`.
    /// `None` if that cannot be done without harm to markup, as when two words to be swapped lie across a tag.
    pub fn source_edit<'a>(&self, source: &str, span: Range<usize>, fix: &'a str) -> Option<(Range<usize>, &'a str)> {
        let old = &self.text[span.clone()];
        let trimmed = |start: usize, end: usize| (span.start + start..span.end - end, &fix[start..fix.len() - end]);
        let (start, end) = (shared_start(old, fix), shared_end(old, fix));
        let mut ways = vec![
            trimmed(0, 0),
            trimmed(start, shared_end(&old[start..], &fix[start..])),
            trimmed(shared_start(&old[..old.len() - end], &fix[..fix.len() - end]), end),
        ];
        if let (cut, "") = ways[1].clone() {
            ways.extend(self.like_cuts(cut).map(|cut| (cut, "")));
        }
        ways.retain(|(span, fix)| !fix.contains(MARKUP) && !self.text[span.clone()].contains(MARKUP));
        let placed = || ways.iter().filter_map(|(span, fix)| Some((span, self.unbroken(source, span)?, *fix)));
        // A way that leaves line breaks and entities as they are is better.
        let exact = placed().find(|(span, place, _)| source[place.clone()] == self.text[(*span).clone()]);
        exact.or_else(|| placed().next()).map(|(_, place, fix)| (place, fix))
    }

    /// The spans near `cut` whose removal leaves the same text, as that of either word of a pair does.
    fn like_cuts(&self, cut: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (text, length) = (&self.text, cut.len());
        let back = shared_end(&text[..cut.start], &text[..cut.end]).min(2 * length);
        let ahead = shared_start(&text[cut.start..], &text[cut.end..]).min(2 * length);
        (cut.start - back..=cut.start + ahead)
            .map(move |at| at..at + length)
            .filter(|cut| text.get(cut.clone()).is_some())
    }

    /// The source of `span`, if there is nothing in it but prose and white space, and it may be changed.
    fn unbroken(&self, source: &str, span: &Range<usize>) -> Option<Range<usize>> {
        let first = self.pieces.partition_point(|piece| piece.prose.end < span.end.min(span.start + 1));
        let pieces = &self.pieces[first..=self.pieces.partition_point(|piece| piece.prose.end < span.end)];
        let is_blank = |gap: Range<usize>| source.get(gap).is_some_and(|gap| gap.trim().is_empty());
        let is_plain = pieces.iter().all(|piece| {
            let is_space = &self.text[piece.prose.clone()] == " " && !span.is_empty();
            let is_cut = [span.start, span.end].iter().any(|&at| piece.prose.start < at && at < piece.prose.end);
            !piece.locked && (piece.aligned || !is_cut) && (!is_space || is_blank(piece.source.clone()))
        });
        let is_joined = pieces.windows(2).all(|pair| is_blank(pair[0].source.end..pair[1].source.start));
        let place =
            if span.end == 0 { pieces[0].source.start..pieces[0].source.start } else { self.source_span(span.clone()) };
        (is_plain && is_joined && source.get(place.clone()).is_some()).then_some(place)
    }
}

/// The bytes of the characters with which both texts start.
fn shared_start(first: &str, second: &str) -> usize {
    first.chars().zip(second.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

fn shared_end(first: &str, second: &str) -> usize {
    first.chars().rev().zip(second.chars().rev()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}
