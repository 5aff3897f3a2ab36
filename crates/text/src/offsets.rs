//! Offsets as other programs count them.

use std::ops::Range;

/// Turns byte offsets into code points or UTF-16 units. Offsets that come nearly in order take linear time in all.
pub struct Offsets<'a> {
    text: &'a str,
    count: fn(&str) -> usize,
    bytes: usize,
    units: usize,
}

impl<'a> Offsets<'a> {
    /// Counts as Python and our JSON do.
    pub fn in_code_points(text: &'a str) -> Self {
        Self { text, count: |text| text.chars().count(), bytes: 0, units: 0 }
    }

    /// Counts as Java, JavaScript and most editors do.
    pub fn in_utf16(text: &'a str) -> Self {
        Self { text, count: |text| text.encode_utf16().count(), bytes: 0, units: 0 }
    }

    /// How many units come before the byte `offset`.
    pub fn before(&mut self, offset: usize) -> usize {
        let between = (self.count)(&self.text[self.bytes.min(offset)..self.bytes.max(offset)]);
        self.units = if offset < self.bytes { self.units - between } else { self.units + between };
        self.bytes = offset;
        self.units
    }

    /// The units of a span of bytes.
    pub fn span(&mut self, bytes: Range<usize>) -> Range<usize> {
        self.before(bytes.start)..self.before(bytes.end)
    }
}
