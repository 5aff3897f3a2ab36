//! Annotated sentences and trees, their file formats and their metrics.
//!
//! ```
//! use sentval_corpus::{Format, ReadOptions, Reader, Writer, spans};
//! use sentval_text::Input;
//!
//! let input = Input::memory("names", "Ada B-PER\nLovelace I-PER\nwrote O\n");
//! let sentences: Vec<_> = Reader::open(&input, &ReadOptions::default())?.collect::<Result<_, _>>()?;
//! assert_eq!(spans(sentences[0].column("2").unwrap())[0].tokens, 0..2);
//!
//! let mut text = String::new();
//! Writer::new(Format::Inline).write(&sentences[0], &mut text)?;
//! assert_eq!(text, "<PER>Ada Lovelace</PER> wrote\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chunks;
mod cut;
mod detect;
mod error;
mod folds;
mod formats;
mod groups;
mod headed;
mod key;
mod labels;
mod lines;
mod lint;
mod metrics;
mod reader;
mod scoring;
mod script;
mod sentence;
mod spans;
mod split;
mod statistics;
mod tree;
mod writer;

pub use chunks::chunks;
pub use cut::Cut;
pub use error::{Error, Problem};
pub use folds::{Spread, folds};
pub use formats::Format;
pub use formats::brackets::{WrittenTree, forests_by_line, written_trees};
pub use groups::group_members;
pub use key::{GROUP_JOINER, match_key};
pub use lint::{Fault, Finding, TagSet, lint, mends};
pub use metrics::{Evaluation, Matches};
pub use reader::{ReadOptions, Reader};
pub use scoring::attachment::AttachmentScores;
pub use scoring::brackets::{BracketScorer, BracketStatus, BracketTotals, Malformed, SentenceScore};
pub use scoring::parameters::BracketParameters;
pub use scoring::supertags::SupertagScores;
pub use script::Script;
pub use sentence::{BLANK, Cell, Column, ExtraRow, Sentence, Source, column};
pub use spans::{OUTSIDE, Role, Scheme, Span, is_span_label, renamed, runs, spans};
pub use split::Split;
pub use statistics::Statistics;
pub use tree::Tree;
pub use writer::Writer;
