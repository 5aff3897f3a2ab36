//! Raw text, cut a few paragraphs at a time.

use super::Parse;
use crate::lines::Lines;
use crate::{Cut, Error, Sentence};

/// Past this, a passage ends at the next blank line; past 16 times this, at the next line.
const PASSAGE_BYTES: usize = 1 << 16;

pub(crate) struct Parser {
    cut: Cut,
    ready: std::vec::IntoIter<Sentence>,
    bytes_read: usize,
}

impl Parser {
    pub fn new(cut: Cut) -> Self {
        Self { cut, ready: Vec::new().into_iter(), bytes_read: 0 }
    }
}

impl Parse for Parser {
    fn parse(&mut self, lines: &mut Lines) -> Result<Option<Sentence>, Error> {
        while self.ready.len() == 0 {
            let (mut passage, lines_before) = (String::new(), lines.number());
            while lines.advance()? {
                passage.extend([lines.raw(), "\n"]);
                let limit = if lines.line().is_empty() { PASSAGE_BYTES } else { 16 * PASSAGE_BYTES };
                if passage.len() > limit && self.cut != Cut::Document {
                    break;
                }
            }
            if passage.is_empty() {
                break;
            }
            let mut sentences = self.cut.apply(&passage);
            for sentence in &mut sentences {
                sentence.line += lines_before;
                sentence.source.iter_mut().for_each(|source| source.offset += self.bytes_read);
            }
            self.bytes_read += passage.len();
            self.ready = sentences.into_iter();
        }
        Ok(self.ready.next())
    }
}
