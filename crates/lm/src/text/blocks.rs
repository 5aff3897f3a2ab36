//! Reading many whole lines at a time, as bytes.

use std::io::{self, BufRead, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};
use sentval_text::{Input, Problem};

use crate::{Error, Result};

/// Keeps offsets within a block to 32 bits, whatever a tokenizer adds.
pub(super) const MAX_LINE_BYTES: usize = 256 << 20;

/// Whole lines, each ended by LF.
#[derive(Clone, Copy)]
pub(crate) struct Lines<'a> {
    pub bytes: &'a [u8],
    /// The number of the first, from 1.
    pub first: u64,
}

impl<'a> Lines<'a> {
    /// Takes lines from the front until at least `bytes` bytes are taken, or all.
    pub fn split_off(&mut self, bytes: usize) -> Self {
        let from = bytes.saturating_sub(1).min(self.bytes.len());
        let (front, back) = self.bytes.split_at(memchr(b'\n', &self.bytes[from..]).map_or(from, |at| from + at + 1));
        let taken = Self { bytes: front, first: self.first };
        *self = Self { bytes: back, first: self.first + memchr_iter(b'\n', front).count() as u64 };
        taken
    }

    /// Cuts the lines into `count` runs of about equal size.
    pub fn share(mut self, count: usize) -> Vec<Self> {
        (1..=count).rev().map(|left| self.split_off(self.bytes.len() / left)).collect()
    }

    /// Each line's number and its bytes without the LF.
    pub fn numbered(self) -> impl Iterator<Item = (u64, &'a [u8])> + Clone {
        let mut start = 0;
        let line = move |end: usize| &self.bytes[std::mem::replace(&mut start, end + 1)..end];
        (self.first..).zip(memchr_iter(b'\n', self.bytes).map(line))
    }
}

/// A buffer of [`Lines`].
#[derive(Default)]
struct Block {
    /// Its spare part stays initialised from one use to the next.
    buffer: Vec<u8>,
    length: usize,
    first: u64,
}

impl Block {
    fn lines(&self) -> Lines<'_> {
        Lines { bytes: &self.buffer[..self.length], first: self.first }
    }
}

/// An input, block by block.
pub(crate) struct Blocks {
    name: String,
    reader: Box<dyn Read + Send>,
    /// The start of a line whose end has not been read.
    partial: Vec<u8>,
    next_line: u64,
}

impl Blocks {
    pub fn open(input: &Input) -> Result<Self> {
        Self::new(input.name(), input.bytes()?)
    }

    pub fn new(name: &str, mut reader: Box<dyn BufRead + Send>) -> Result<Self> {
        let first_byte = reader.fill_buf().map_err(|error| input_error(name, None, error.into()))?.first();
        // Only what may have a byte-order mark goes through the decoder, which waits for three bytes.
        let reader: Box<dyn Read + Send> = match first_byte {
            Some(0xEF | 0xFE | 0xFF) => {
                Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader))
            }
            _ => reader,
        };
        Ok(Self { name: name.into(), reader, partial: Vec::new(), next_line: 1 })
    }

    /// Gives `visit` blocks of about `bytes` bytes, and reads the next meanwhile.
    pub fn for_each(mut self, bytes: usize, mut visit: impl FnMut(Lines) -> Result<()> + Send) -> Result<()> {
        let (mut current, mut next) = (Block::default(), Block::default());
        while self.read_during(&mut next, bytes, || visit(current.lines()))? {
            std::mem::swap(&mut current, &mut next);
        }
        Ok(())
    }

    fn read_during(
        &mut self,
        block: &mut Block,
        bytes: usize,
        work: impl FnOnce() -> Result<()> + Send,
    ) -> Result<bool> {
        let (done, has_more) = rayon::join(work, || self.read(block, bytes, bytes));
        done.and(has_more)
    }

    /// Gives `visit` lines as soon as they arrive, so that another program can send one and wait for the answer.
    pub fn for_each_promptly<E: From<Error>>(
        mut self,
        bytes: usize,
        mut visit: impl FnMut(Lines) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut block = Block::default();
        while self.read(&mut block, 0, bytes)? {
            visit(block.lines())?;
        }
        Ok(())
    }

    /// Reads at least a line and, unless the input ends, `least` bytes. False if there is nothing left.
    fn read(&mut self, block: &mut Block, least: usize, usual: usize) -> Result<bool> {
        let Block { buffer, length, first } = block;
        let mut filled = self.partial.len();
        buffer.resize(buffer.len().max(filled + 1), 0);
        buffer[..filled].copy_from_slice(&self.partial);
        *length = 0;
        while *length == 0 || filled < least {
            if filled - *length > MAX_LINE_BYTES {
                let problem = Problem::TooLarge { what: "line", limit: MAX_LINE_BYTES };
                return Err(input_error(&self.name, Some(self.next_line), problem));
            }
            let end = if filled < usual { usual } else { filled + usual };
            buffer.resize(buffer.len().max(end), 0);
            let count = match self.reader.read(&mut buffer[filled..end]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(input_error(&self.name, None, error.into())),
                Ok(0) if filled == *length => break,
                Ok(0) if self.next_line == 1 && *length == 0 && buffer[..filled].trim_ascii().contains(&b'\r') => {
                    return Err(Error::malformed(
                        &self.name,
                        None,
                        "its lines end in CR alone; save it with LF or CRLF",
                    ));
                }
                Ok(0) => {
                    buffer[filled] = b'\n';
                    1
                }
                Ok(count) => count,
            };
            *length = memrchr(b'\n', &buffer[filled..filled + count]).map_or(*length, |at| filled + at + 1);
            filled += count;
        }
        self.partial.clear();
        self.partial.extend_from_slice(&buffer[*length..filled]);
        *first = self.next_line;
        self.next_line += memchr_iter(b'\n', &buffer[..*length]).count() as u64;
        Ok(*length > 0)
    }
}

pub(super) fn input_error(name: &str, line: Option<u64>, problem: Problem) -> Error {
    sentval_text::Error { name: name.into(), line, problem }.into()
}
