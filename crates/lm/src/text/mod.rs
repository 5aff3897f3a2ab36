//! From files to word ids, on all threads.

mod blocks;
mod corpus;
mod encoder;
mod normalization;
mod pieces;
mod sentencepiece;
mod split;
mod tokenizer;

pub(crate) use blocks::{Blocks, Lines};
pub use corpus::Corpus;
pub(crate) use corpus::Portion;
pub(crate) use encoder::{Encoder, Encoders};
pub use normalization::Normalization;
pub use sentencepiece::SentencePiece;
pub use split::split_words;
pub use tokenizer::Tokenizer;
