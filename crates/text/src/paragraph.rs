//! A run of prose without its markup, and the way back to the source.

use std::ops::Range;

/// The part that a piece of prose plays in its document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Running text.
    #[default]
    Body,
    /// A heading, a list item, a table cell or the rest of a broken sentence, which needs no capital, verb or full stop.
    Fragment,
}

/// Bytes of prose and the bytes of source that they stand for. Where the lengths are equal, so are the offsets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub prose: Range<usize>,
    pub source: Range<usize>,
}

#[derive(Default)]
pub(crate) struct Paragraph {
    pub text: String,
    pub role: Role,
    pub pieces: Vec<Piece>,
}

impl Paragraph {
    pub fn push(&mut self, text: &str, source: Range<usize>) {
        if !text.is_empty() {
            self.pieces.push(Piece { prose: self.text.len()..self.text.len() + text.len(), source });
            self.text.push_str(text);
        }
    }

    /// The pieces that cover `span` of the prose, with prose offsets counted from its start.
    pub fn pieces_within(&self, span: Range<usize>) -> Vec<Piece> {
        let first = self.pieces.partition_point(|piece| piece.prose.end <= span.start);
        let clip = |piece: &Piece| {
            let (start, end) = (piece.prose.start.max(span.start), piece.prose.end.min(span.end));
            Piece {
                prose: start - span.start..end - span.start,
                source: piece.source_start(start)..piece.source_end(end),
            }
        };
        self.pieces[first..].iter().take_while(|piece| piece.prose.start < span.end).map(clip).collect()
    }
}

impl Piece {
    pub fn source_start(&self, at: usize) -> usize {
        self.same_offset(at).unwrap_or(self.source.start)
    }

    pub fn source_end(&self, at: usize) -> usize {
        self.same_offset(at).unwrap_or(self.source.end)
    }

    fn same_offset(&self, at: usize) -> Option<usize> {
        (self.prose.len() == self.source.len()).then(|| self.source.start + (at - self.prose.start))
    }
}
