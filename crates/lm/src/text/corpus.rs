//! Text to train on or to score, a portion at a time.

use std::io::Read;

use sentval_text::{Fields, Input, Record, Records};

use super::blocks::input_error;
use super::{Blocks, Lines};
use crate::{Error, Result};

/// A sentence on each line of plain text, or on each line of the text of some [`Records`].
///
/// It may be compressed. Only LF ends a line, as does the end of the input; a leading byte-order mark is dropped, and
/// one for UTF-16 is obeyed.
#[derive(Clone, Debug)]
pub struct Corpus {
    /// Where it comes from.
    pub input: Input,
    /// Where a record's text is, and its category if it has one.
    pub fields: Fields,
    /// The category of all of it, if the records have none.
    pub category: Option<String>,
}

/// Some of a corpus. Plain lines are kept together, since they are quickest to split into words that way.
#[derive(Clone, Copy)]
pub(crate) enum Portion<'a> {
    Lines(Lines<'a>),
    Records(&'a Records, &'a [Record<'a>]),
}

impl From<Input> for Corpus {
    fn from(input: Input) -> Self {
        Self { input, fields: Fields::default(), category: None }
    }
}

impl Corpus {
    /// The same text in a form that can be read more than once: a pipe is read into memory.
    pub fn replayable(self) -> Result<Self> {
        if self.input.path().is_some_and(|path| path.is_file()) {
            return Ok(self);
        }
        let (name, mut bytes) = (self.input.name(), Vec::new());
        self.input.bytes()?.read_to_end(&mut bytes).map_err(|error| input_error(name, None, error.into()))?;
        Ok(Self { input: Input::memory(name, bytes), ..self })
    }

    /// Gives `visit` the records, about `bytes` bytes at a time or as many as have arrived, and what reads them.
    pub fn for_each_block<E: From<Error>>(
        &self,
        bytes: usize,
        mut visit: impl FnMut(&Records, &[Record]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut records = self.records();
        Blocks::open(&self.input)?.for_each_promptly(bytes, |lines| {
            let block = records.split(lines.numbered()).map_err(Error::from)?;
            visit(&records, &block)
        })?;
        Ok(records.finish().map_err(Error::from)?)
    }

    /// Gives `visit` portions of about `bytes` bytes, and reads the next meanwhile.
    pub(crate) fn for_each(&self, bytes: usize, mut visit: impl FnMut(Portion) -> Result<()> + Send) -> Result<()> {
        let mut records = self.records();
        Blocks::open(&self.input)?.for_each(bytes, |lines| Portion::of(lines, &mut records, &mut visit))?;
        Ok(records.finish()?)
    }

    /// Gives `visit` portions of up to about `bytes` bytes as soon as they arrive.
    pub(crate) fn for_each_promptly<E: From<Error>>(
        &self,
        bytes: usize,
        mut visit: impl FnMut(Portion) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut records = self.records();
        Blocks::open(&self.input)?.for_each_promptly(bytes, |lines| Portion::of(lines, &mut records, &mut visit))?;
        Ok(records.finish().map_err(Error::from)?)
    }

    /// An error in the text, with its line.
    pub(crate) fn located(&self, line: u64, error: Error) -> Error {
        match error {
            Error::ReservedWord(word) => Error::ReservedWordAt { file: self.input.name().into(), line, word },
            error => Error::malformed(self.input.name(), Some(line), &error.to_string()),
        }
    }

    fn records(&self) -> Records {
        Records::new(&self.input, self.fields.clone())
    }
}

impl Portion<'_> {
    fn of<E: From<Error>>(
        lines: Lines,
        records: &mut Records,
        visit: impl FnOnce(Portion) -> Result<(), E>,
    ) -> Result<(), E> {
        records.recognize(lines.numbered());
        if records.are_lines() {
            return visit(Portion::Lines(lines));
        }
        let block = records.split(lines.numbered()).map_err(Error::from)?;
        visit(Portion::Records(records, &block))
    }

    /// Cuts it into `count` runs of about equal size.
    pub fn share(self, count: usize) -> Vec<Self> {
        match self {
            Self::Lines(lines) => lines.share(count).into_iter().map(Self::Lines).collect(),
            Self::Records(records, block) => {
                let cut = |share: usize| share * block.len() / count;
                (0..count).map(|share| Self::Records(records, &block[cut(share)..cut(share + 1)])).collect()
            }
        }
    }
}
