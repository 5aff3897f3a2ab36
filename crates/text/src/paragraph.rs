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

/// What a paragraph is in its document's markup.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Block {
    /// Running text.
    #[default]
    Text,
    /// A heading or a caption.
    Heading,
    /// An item of a list.
    Item,
    /// A cell of a table.
    Cell,
    /// A quotation that is set apart.
    Quotation,
    /// A heading, an item or a cell inside one.
    QuotedFragment,
}

impl Block {
    /// Whether it is somebody else's words.
    pub fn is_quoted(self) -> bool {
        matches!(self, Self::Quotation | Self::QuotedFragment)
    }

    pub(crate) fn holds_fragments(self) -> bool {
        !matches!(self, Self::Text | Self::Quotation)
    }

    /// What a block of this kind is when it lies inside `outer`.
    pub(crate) fn within(self, outer: Self) -> Self {
        match (self.is_quoted() || outer.is_quoted(), self.holds_fragments() || outer.holds_fragments()) {
            (true, true) => Self::QuotedFragment,
            (true, false) => Self::Quotation,
            _ if self == Self::Text => outer,
            _ => self,
        }
    }
}

/// Bytes of prose and the bytes of source that they stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Piece {
    pub prose: Range<usize>,
    pub source: Range<usize>,
    /// Whether each character lies at the same offset in both. Any other piece is placed, and changed, only as a whole.
    pub aligned: bool,
    /// Whether a change to it would break the markup.
    pub locked: bool,
}

#[derive(Default)]
pub(crate) struct Paragraph {
    pub text: String,
    pub role: Role,
    pub block: Block,
    pub pieces: Vec<Piece>,
}

impl Paragraph {
    /// Adds text that is a copy of its source, or one character that stands for it.
    pub fn push(&mut self, text: &str, source: Range<usize>) {
        self.push_piece(text, source, true, false);
    }

    /// Adds text that is a copy or not, and locked or not. No piece starts in the source before the last has ended.
    pub fn push_piece(&mut self, text: &str, source: Range<usize>, is_copy: bool, locked: bool) {
        let prose = self.text.len()..self.text.len() + text.len();
        self.text.push_str(text);
        let done = self.pieces.last().map_or(0, |last| last.source.end);
        let source = source.start.max(done)..source.end.max(done);
        let aligned = is_copy && prose.len() == source.len();
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if source.start == done && last.locked == locked && last.aligned && aligned => {
                (last.prose.end, last.source.end) = (prose.end, source.end);
            }
            _ => self.pieces.push(Piece { prose, source, aligned, locked }),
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
                aligned: piece.aligned,
                locked: piece.locked || !piece.aligned && (start..end) != piece.prose,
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
        self.aligned.then(|| self.source.start + (at - self.prose.start))
    }
}
