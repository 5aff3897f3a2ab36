//! From files to word ids, on all threads.

mod blocks;
mod encoder;
mod normalization;
mod pieces;
mod sentencepiece;
mod split;
mod tokenizer;

pub(crate) use blocks::{Blocks, Lines};
pub(crate) use encoder::{Encoder, Encoders};
pub use normalization::Normalization;
pub use sentencepiece::SentencePiece;
use sentval_text::Input;
pub use split::split_words;
pub use tokenizer::Tokenizer;

/// Text to train on or to score: a sentence on each line, or on each line of one field of JSON Lines records.
///
/// It may be compressed. Only LF ends a line, as does the end of the input; a leading byte-order mark is dropped, and
/// one for UTF-16 is obeyed.
#[derive(Clone, Debug)]
pub struct Corpus {
    /// Where it comes from.
    pub input: Input,
    /// The field that holds the text, if it is JSON Lines.
    pub field: Option<String>,
}

impl Corpus {
    /// Gives `visit` the bytes of each line of the input, without its LF.
    pub fn for_each_line(&self, mut visit: impl FnMut(&[u8])) -> crate::Result<()> {
        Blocks::open(&self.input)?.for_each_promptly(1 << 16, |lines| {
            lines.numbered().for_each(|(_, line)| visit(line));
            Ok(())
        })
    }

    /// Gives `visit` those lines with their numbers, about `bytes` bytes at a time or as many as have arrived.
    pub fn for_each_block<E: From<crate::Error>>(
        &self,
        bytes: usize,
        mut visit: impl FnMut(&[(u64, &[u8])]) -> Result<(), E>,
    ) -> Result<(), E> {
        Blocks::open(&self.input)?.for_each_promptly(bytes, |lines| visit(&lines.numbered().collect::<Vec<_>>()))
    }
}

impl From<Input> for Corpus {
    fn from(input: Input) -> Self {
        Self { input, field: None }
    }
}
