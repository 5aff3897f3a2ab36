//! SentencePiece's model files and normalisation.
//!
//! Published n-gram models were trained on exactly the pieces that SentencePiece prints: normalised by the table in
//! the model file, and with the text of unknown pieces kept. The general tokenizer libraries give ids instead.

use std::fmt;
use std::path::Path;

use prost::Message;

use super::blocks::input_error;
use super::pieces::{Kind, Pieces};
use crate::{Error, Result};

const SPACE: &str = "▁";
const UNIGRAM: i32 = 1;
const BYTE_PAIR: i32 = 2;

/// The fields of `sentencepiece_model.proto` that matter for splitting.
#[derive(Message)]
struct ModelFile {
    #[prost(message, repeated, tag = "1")]
    pieces: Vec<PieceRecord>,
    #[prost(message, required, tag = "2")]
    trainer: TrainerSpec,
    #[prost(message, required, tag = "3")]
    normalizer: NormalizerSpec,
}

#[derive(Message)]
struct PieceRecord {
    #[prost(string, tag = "1")]
    text: String,
    #[prost(float, tag = "2")]
    score: f32,
    #[prost(int32, optional, tag = "3", default = "1")]
    kind: Option<i32>,
}

#[derive(Message)]
struct TrainerSpec {
    #[prost(int32, optional, tag = "3", default = "1")]
    model_type: Option<i32>,
    #[prost(bool, tag = "24")]
    space_is_suffix: bool,
    #[prost(bool, tag = "35")]
    byte_fallback: bool,
}

#[derive(Message)]
struct NormalizerSpec {
    #[prost(bytes = "vec", tag = "2")]
    character_map: Vec<u8>,
    #[prost(bool, optional, tag = "3", default = "true")]
    adds_space: Option<bool>,
    #[prost(bool, optional, tag = "4", default = "true")]
    squeezes_spaces: Option<bool>,
}

/// A SentencePiece model of the unigram or BPE type.
pub struct SentencePiece {
    bytes: Vec<u8>,
    trainer: TrainerSpec,
    normalizer: NormalizerSpec,
    pieces: Pieces,
    /// A double-array trie of the strings to replace, whose values are offsets into `replacements`.
    replaced: Vec<u32>,
    replacements: String,
    /// Whether each byte is ASCII that stays as it is when more ASCII follows it.
    is_plain: [bool; 256],
}

impl SentencePiece {
    /// Reads a `.model` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        Self::from_bytes(std::fs::read(path).map_err(|error| input_error(&name, None, error.into()))?, &name)
    }

    /// Reads the bytes of a `.model` file, which errors call `name`.
    pub fn from_bytes(bytes: Vec<u8>, name: &str) -> Result<Self> {
        let malformed = |problem: &str| Error::malformed(name, None, problem);
        let foreign = || malformed("this is not a SentencePiece model");
        let file = ModelFile::decode(&bytes[..]).ok().filter(|file| !file.pieces.is_empty()).ok_or_else(foreign)?;
        if ![UNIGRAM, BYTE_PAIR].contains(&file.trainer.model_type()) {
            return Err(malformed("only SentencePiece models of the unigram and BPE types can be read"));
        }
        let (replaced, replacements) = read_character_map(&file.normalizer.character_map).ok_or_else(foreign)?;
        let pieces = Pieces::new(file.pieces.iter().filter_map(|piece| match piece.kind() {
            1 => Some((piece.text.as_str(), Kind::Scored(piece.score))),
            4 => Some((piece.text.as_str(), Kind::UserDefined)),
            _ => None,
        }));
        let ModelFile { trainer, normalizer, .. } = file;
        let mut model = Self { bytes, trainer, normalizer, pieces, replaced, replacements, is_plain: [false; 256] };
        for byte in (b'!'..=b'~').filter(|_| !model.pieces.has_user_defined()) {
            let starts_nothing = |(node, is_replaced): (usize, bool)| {
                !is_replaced && (1..128).all(|next| model.step(node, next).is_none())
            };
            model.is_plain[usize::from(byte)] = model.step(model.root(), byte).is_none_or(starts_nothing);
        }
        Ok(model)
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Gives `visit` the pieces of `text`, as SentencePiece's `encode_as_pieces` does.
    pub fn split(&self, text: &str, mut visit: impl FnMut(&str)) {
        let text = self.normalize(text);
        let is_unigram = self.trainer.model_type() == UNIGRAM;
        let cuts = if is_unigram { self.pieces.likeliest(&text) } else { self.pieces.merged(&text) };
        let mut start = 0;
        for run in cuts.chunk_by(|one, next| !one.is_known && !next.is_known) {
            let last = &run[run.len() - 1];
            let piece = &text[std::mem::replace(&mut start, last.end)..last.end];
            if last.is_known || !self.trainer.byte_fallback {
                visit(piece);
            } else {
                piece.bytes().for_each(|byte| visit(&format!("<0x{byte:02X}>")));
            }
        }
    }

    fn normalize(&self, mut text: &str) -> String {
        let (squeezes, adds_space) =
            (self.normalizer.squeezes_spaces(), self.normalizer.adds_space() && !text.is_empty());
        let mut normal = String::with_capacity(2 * text.len());
        if adds_space && !self.trainer.space_is_suffix {
            normal.push_str(SPACE);
        }
        let mut is_after_space = squeezes;
        loop {
            let plain = text.bytes().take_while(|&byte| self.is_plain[usize::from(byte)]).count();
            // The last letter may take an accent.
            let plain =
                if text.as_bytes().get(plain).is_none_or(u8::is_ascii) { plain } else { plain.saturating_sub(1) };
            normal.push_str(&text[..plain]);
            is_after_space &= plain == 0;
            text = &text[plain..];
            let Some((length, replacement)) = self.next_replacement(text) else { break };
            let replacement = if is_after_space { replacement.trim_start_matches(' ') } else { replacement };
            for character in replacement.chars() {
                if character == ' ' {
                    normal.push_str(SPACE)
                } else {
                    normal.push(character)
                }
                is_after_space = squeezes && character == ' ';
            }
            text = &text[length..];
        }
        if squeezes {
            normal.truncate(normal.trim_end_matches(SPACE).len());
        }
        if adds_space && self.trainer.space_is_suffix && !normal.is_empty() {
            normal.push_str(SPACE);
        }
        normal
    }

    /// How many bytes at the start of `text` to replace, and by what.
    fn next_replacement<'a>(&'a self, text: &'a str) -> Option<(usize, &'a str)> {
        let kept = |length| (length, &text[..length]);
        let character = text.chars().next()?.len_utf8();
        let protected = self.pieces.user_defined_prefix(text).map(kept);
        Some(protected.or_else(|| self.longest_replaced(text)).unwrap_or(kept(character)))
    }

    fn longest_replaced(&self, text: &str) -> Option<(usize, &str)> {
        let (mut node, mut longest) = (self.root(), None);
        for (length, byte) in (1..).zip(text.bytes()) {
            let Some((next, is_replaced)) = self.step(node, byte) else { break };
            node = next;
            if is_replaced && text.is_char_boundary(length) {
                longest = Some((length, self.replaced.get(node)? & !(1 << 31)));
            }
        }
        let (length, start) = longest?;
        Some((length, self.replacements.get(start as usize..)?.split('\0').next()?))
    }

    fn root(&self) -> usize {
        self.replaced.first().map_or(0, |&unit| offset(unit))
    }

    /// The node of the trie that `byte` leads to, and whether a string to replace ends there.
    fn step(&self, node: usize, byte: u8) -> Option<(usize, bool)> {
        let node = node ^ usize::from(byte);
        let &unit = self.replaced.get(node).filter(|&unit| unit & (1 << 31 | 0xFF) == u32::from(byte))?;
        Some((node ^ offset(unit), unit & 1 << 8 != 0))
    }
}

fn offset(unit: u32) -> usize {
    ((unit >> 10) << ((unit & 1 << 9) >> 6)) as usize
}

fn read_character_map(bytes: &[u8]) -> Option<(Vec<u32>, String)> {
    let Some((length, rest)) = bytes.split_first_chunk() else { return Some(Default::default()) };
    let (trie, replacements) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((
        trie.as_chunks().0.iter().map(|&unit| u32::from_le_bytes(unit)).collect(),
        str::from_utf8(replacements).ok()?.into(),
    ))
}

impl PartialEq for SentencePiece {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl fmt::Debug for SentencePiece {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "SentencePiece({} bytes)", self.bytes.len())
    }
}
