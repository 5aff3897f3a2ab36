//! The editor's copy of a document, and places in it as the editor counts them.

use std::ops::Range;

use sentval_text::Offsets;

use super::protocol::{self, Change, Encoding, Position};
use crate::offsets::bytes_within;

pub(super) struct Text {
    pub content: String,
    line_starts: Vec<usize>,
    encoding: Encoding,
}

impl Text {
    pub fn new(content: String, encoding: Encoding) -> Self {
        Self { line_starts: line_starts(&content), content, encoding }
    }

    /// Makes a change, and returns the bytes that it put in.
    pub fn apply(&mut self, change: &Change) -> Range<usize> {
        let span = change.range.map_or(0..self.content.len(), |range| self.span(range));
        self.content.replace_range(span.clone(), &change.text);
        self.line_starts = line_starts(&self.content);
        span.start..span.start + change.text.len()
    }

    pub fn span(&self, range: protocol::Range) -> Range<usize> {
        let [start, end] = [range.start, range.end].map(|position| self.offset(position));
        start.min(end)..start.max(end)
    }

    /// A place past the end of its line, or inside a character, moves back.
    fn offset(&self, Position { line, character }: Position) -> usize {
        let line = self.line(line);
        let text = &self.content[line.clone()];
        line.start
            + match self.encoding {
                Encoding::Utf8 => text.floor_char_boundary(character),
                Encoding::Utf16 => bytes_within(text.chars(), character),
            }
    }

    /// The index of the line that holds a byte.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The bytes of a line, without its ending.
    pub fn line(&self, index: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts.get(index).copied().unwrap_or(self.content.len());
        let (start, end) = (start_of(index), start_of(index.saturating_add(1)));
        start..start + self.content[start..end].trim_end_matches(['\r', '\n']).len()
    }

    /// Gives the range of each span; quickly, if they come nearly in order.
    pub fn ranges(&self) -> impl FnMut(&Range<usize>) -> protocol::Range {
        let [mut to_line, mut to_place] = [(); 2].map(|()| Offsets::in_utf16(&self.content));
        let mut position = move |offset: usize| {
            let line = self.line_of(offset);
            let character = match self.encoding {
                Encoding::Utf8 => offset - self.line_starts[line],
                Encoding::Utf16 => to_place.before(offset) - to_line.before(self.line_starts[line]),
            };
            Position { line, character }
        };
        move |span| protocol::Range { start: position(span.start), end: position(span.end) }
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).filter(|&at| !text[at..].starts_with("\r\n"));
    [0].into_iter().chain(ends.map(|at| at + 1)).collect()
}
