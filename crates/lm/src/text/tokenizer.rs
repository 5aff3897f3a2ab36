//! The ways to split a sentence into words.

use std::sync::Arc;

use sentval_store::{Store, Writer};
use sentval_text::{Problem, normalize, tokenize};

use super::SentencePiece;
use crate::Result;

/// How text becomes words. A model file remembers its tokenizer; ARPA and KenLM files cannot.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Tokenizer {
    /// The text is tokenized already: see [`split_words`](crate::split_words). It need not be UTF-8.
    #[default]
    Whitespace,
    /// The checker's tokens, with straight quotes and composed accents.
    Sentval,
    /// The same in lower case, as the checker's own n-grams have them.
    SentvalLower,
    /// The pieces of a SentencePiece model.
    SentencePiece(Arc<SentencePiece>),
}

impl Tokenizer {
    /// `whitespace`, `sentval`, `sentval-lower` or `sentencepiece`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Whitespace => "whitespace",
            Self::Sentval => "sentval",
            Self::SentvalLower => "sentval-lower",
            Self::SentencePiece(_) => "sentencepiece",
        }
    }

    /// The words of one sentence.
    pub fn words(&self, sentence: &[u8]) -> Result<Vec<Vec<u8>>, Problem> {
        let mut spaced = Vec::new();
        self.write_sentence(sentence, &mut spaced)?;
        Ok(crate::split_words(&spaced).map(Vec::from).collect())
    }

    /// Words as a sentence: with spaces between them, or for pieces where they mark one.
    pub fn join(&self, words: &[&[u8]]) -> Vec<u8> {
        match self {
            Self::SentencePiece(_) => String::from_utf8_lossy(&words.concat()).replace('▁', " ").trim().into(),
            _ => words.join(&b' '),
        }
    }

    /// Appends a sentence's words, with spaces between them and LF after.
    pub(super) fn write_sentence(&self, sentence: &[u8], out: &mut Vec<u8>) -> Result<(), Problem> {
        let mut write = |word: &str| {
            out.extend_from_slice(word.as_bytes());
            out.push(b' ');
        };
        match self {
            Self::Whitespace => out.extend_from_slice(sentence),
            Self::Sentval | Self::SentvalLower => {
                let text = utf8(sentence)?;
                for word in tokenize(text).iter().map(|token| normalize(token.text(text))) {
                    write(&if *self == Self::Sentval { word } else { word.to_lowercase().into() });
                }
            }
            Self::SentencePiece(model) => model.split(utf8(sentence)?, write),
        }
        out.push(b'\n');
        Ok(())
    }

    pub(crate) fn open(store: &Store, prefix: &str) -> Result<Self> {
        let name = format!("{prefix}.tokenizer");
        if !store.contains(&name) {
            return Ok(Self::Whitespace);
        }
        match store.json::<String>(&name)?.as_str() {
            "sentval" => Ok(Self::Sentval),
            "sentval-lower" => Ok(Self::SentvalLower),
            "sentencepiece" => {
                let bytes = store.bytes(&format!("{prefix}.sentencepiece"))?;
                Ok(Self::SentencePiece(SentencePiece::from_bytes(bytes.to_vec(), store.name())?.into()))
            }
            _ => Err(store.corrupt(&name, "names an unknown tokenizer").into()),
        }
    }

    pub(crate) fn write(&self, writer: &mut Writer, prefix: &str) -> Result<()> {
        if *self != Self::Whitespace {
            writer.add_json(&format!("{prefix}.tokenizer"), self.name())?;
        }
        if let Self::SentencePiece(model) = self {
            writer.add(&format!("{prefix}.sentencepiece"), model.bytes())?;
        }
        Ok(())
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, Problem> {
    str::from_utf8(bytes).map_err(|error| Problem::Encoding(bytes[error.valid_up_to()]))
}
