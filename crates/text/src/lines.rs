//! Decoded lines.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::input::BUFFER_BYTES;
use crate::{Error, Input, Problem};

/// The longest line that [`Lines::next_line`] takes.
const MAX_LINE_BYTES: usize = 64 << 20;

/// An input's lines, which LF, CRLF or CR ends.
pub struct Lines {
    input: Input,
    reader: BufReader<Box<dyn Read + Send>>,
    piece: Vec<u8>,
    number: u64,
    after_carriage_return: bool,
    inside_line: bool,
}

impl Lines {
    pub(crate) fn new(input: Input) -> Result<Self, Error> {
        let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input.bytes()?);
        let reader = BufReader::with_capacity(BUFFER_BYTES, Box::new(decoded) as Box<dyn Read + Send>);
        Ok(Self { input, reader, piece: Vec::new(), number: 0, after_carriage_return: false, inside_line: false })
    }

    /// The next line without its ending, or `None` after the last. One of over 64 MiB is an error.
    pub fn next_line(&mut self) -> Result<Option<&str>, Error> {
        if !self.read_piece(MAX_LINE_BYTES)? {
            return Ok(None);
        }
        if self.inside_line {
            self.decoded()?;
            return Err(self.error(Problem::TooLarge { what: "line", limit: MAX_LINE_BYTES }));
        }
        self.decoded().map(Some)
    }

    /// The number, from 1, of the line last read.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// What messages call the input.
    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// An error at the line last read.
    pub fn error(&self, problem: Problem) -> Error {
        self.input.error(Some(self.number), problem)
    }

    /// Whether another line can be read without waiting for the writer.
    pub fn has_line_ready(&self) -> bool {
        let buffer = self.reader.buffer();
        let unread = if self.after_carriage_return { buffer.strip_prefix(b"\n").unwrap_or(buffer) } else { buffer };
        memchr::memchr2(b'\n', b'\r', unread).is_some()
    }

    /// Appends the next line and `\n`, or about `limit` bytes of a longer line. False at the end of the input.
    pub(crate) fn append_piece(&mut self, text: &mut String, limit: usize) -> Result<bool, Error> {
        if !self.read_piece(limit)? {
            return Ok(false);
        }
        text.push_str(self.decoded()?);
        if !self.inside_line {
            text.push('\n');
        }
        Ok(true)
    }

    fn read_piece(&mut self, limit: usize) -> Result<bool, Error> {
        self.piece.clear();
        let continued = std::mem::take(&mut self.inside_line);
        loop {
            let buffer = self.reader.fill_buf().map_err(|error| self.input.error(None, error.into()))?;
            if buffer.is_empty() {
                if self.piece.is_empty() {
                    return Ok(false);
                }
                break;
            }
            if std::mem::take(&mut self.after_carriage_return) && buffer[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let line_end = memchr::memchr2(b'\n', b'\r', buffer);
            let mut length = line_end.unwrap_or(buffer.len());
            // Past the limit, stop before the next byte that starts a character; none has more than three others.
            let room = limit.saturating_sub(self.piece.len());
            let cut = (room..length).find(|&at| buffer[at] & 0xC0 != 0x80 || self.piece.len() + at > limit + 3);
            length = cut.unwrap_or(length);
            self.piece.extend_from_slice(&buffer[..length]);
            self.inside_line = cut.is_some();
            let ended = cut.is_none() && line_end.is_some();
            self.after_carriage_return = ended && buffer[length] == b'\r';
            self.reader.consume(length + usize::from(ended));
            if ended || self.inside_line {
                break;
            }
        }
        self.number += u64::from(!continued);
        Ok(true)
    }

    fn decoded(&mut self) -> Result<&str, Error> {
        let problem = match str::from_utf8(&self.piece) {
            _ if memchr::memchr(0, &self.piece).is_some() => Problem::Binary,
            Ok(text) => return Ok(text),
            Err(_) if self.reader.by_ref().take(1024).bytes().any(|byte| matches!(byte, Ok(0))) => Problem::Binary,
            Err(error) => Problem::Encoding(self.piece[error.valid_up_to()]),
        };
        Err(self.error(problem))
    }
}

impl Iterator for Lines {
    type Item = Result<String, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_line().map(|line| line.map(String::from)).transpose()
    }
}
