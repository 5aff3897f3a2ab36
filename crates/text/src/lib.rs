//! Input, prose, sentences and tokens, each with its place in the source.
//!
//! ```
//! use sentval_text::{Format, Passage};
//!
//! let passage = Passage::new("Dr. Okafor *doesn't* mind. Run `make`.", Format::Markdown);
//! let [first, second] = &passage.sentences[..] else { panic!() };
//! assert_eq!(first.words().collect::<Vec<_>>(), ["Dr.", "Okafor", "doesn't", "mind", "."]);
//! assert_eq!(&passage.source[first.source_span(first.tokens[2].span())], "doesn't");
//! assert_eq!(second.text, "Run `make`.");
//! ```

mod abbreviations;
mod document;
mod edit;
mod encoding;
mod error;
mod format;
mod input;
mod lines;
mod markup;
mod normal;
mod offsets;
mod paragraph;
mod plain;
mod position;
mod records;
mod sentence;
mod token;
mod treebank;

pub use document::{Document, MAX_MARKUP_BYTES, Passage};
pub use encoding::Encoding;
pub use error::{Error, Problem};
pub use format::Format;
pub use input::Input;
pub use lines::Lines;
pub use markup::docx::MAX_UNPACKED_BYTES;
pub use markup::{Comment, Fault, Macros};
pub use normal::normalize;
pub use offsets::Offsets;
pub use paragraph::{Block, Role};
pub use position::{Locator, Position};
pub use records::{Content, Fields, Record, Records};
pub use sentence::{MAX_SENTENCE_TOKENS, Sentence, sentences};
pub use token::{OBJECT, Token, TokenKind, tokenize};
pub use treebank::treebank_tokens;
