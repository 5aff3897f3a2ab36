//! Lines and columns from byte offsets.

/// A place in a source file, as an editor shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The line, from 1.
    pub line: u64,
    /// The column in code points, from 1.
    pub column: u64,
}

impl Position {
    /// The start of a file.
    pub const START: Self = Self { line: 1, column: 1 };
}

/// Turns offsets into positions. Each takes time for its distance from the last, and on an earlier line for its column.
#[derive(Clone)]
pub struct Locator<'a> {
    source: &'a str,
    start: Position,
    offset: usize,
    position: Position,
}

impl<'a> Locator<'a> {
    /// For a `source` that begins at `start` of its file.
    pub fn new(source: &'a str, start: Position) -> Self {
        Self { source, start, offset: 0, position: start }
    }

    /// The position of the byte at `offset` of the source.
    pub fn locate(&mut self, offset: usize) -> Position {
        let bytes = self.source.as_bytes();
        let starts_character = |byte: u8| byte & 0xC0 != 0x80;
        if let Some(between) = bytes.get(offset..self.offset) {
            let lines = memchr::memchr_iter(b'\n', between).count() as u64;
            if lines == 0 {
                self.position.column -= between.iter().filter(|&&byte| starts_character(byte)).count() as u64;
                self.offset = offset;
            } else {
                self.offset = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |at| at + 1);
                let column = if self.offset == 0 { self.start.column } else { 1 };
                self.position = Position { line: self.position.line - lines, column };
            }
        }
        for &byte in &bytes[self.offset..offset] {
            if byte == b'\n' {
                self.position = Position { line: self.position.line + 1, column: 1 };
            } else {
                self.position.column += u64::from(starts_character(byte));
            }
        }
        self.offset = offset;
        self.position
    }
}
