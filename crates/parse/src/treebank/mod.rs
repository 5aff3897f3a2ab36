//! Statistical parsers that learn from a treebank.
//!
//! ```
//! use sentval_corpus::{ReadOptions, Reader};
//! use sentval_parse::treebank::{Parser, Search, Training};
//! use sentval_text::Input;
//!
//! let trees = Input::memory("trees", "(S (NP (N owls)) (VP (V hunt) (NP (N mice))))\n(S (NP (N mice)) (VP (V hide)))");
//! let sentences: Vec<_> = Reader::open(&trees, &ReadOptions::default())?.collect::<Result<_, _>>()?;
//! let parser = Parser::train(&sentences, &Training::default())?;
//! let parses = parser.parse(&["owls", "hide"], &Search::default());
//! assert_eq!(parses.best[0].tree()?.to_string(), "(S (NP (N owls)) (VP (V hide)))");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analysis;
mod chart;
mod error;
mod forest;
mod headed;
mod heads;
mod hyphens;
mod lexicalized;
mod lexicon;
mod parser;
mod parses;
mod pcfg;
mod rules;
mod scale;
mod states;
mod symbols;

pub use analysis::{Analysis, Phrase, Word};
pub use error::Error;
pub use headed::FALLBACK;
pub use heads::HeadRules;
pub use lexicon::Stemming;
pub use parser::{Method, Parser, Training};
pub use parses::{Parse, Parses, Search};
pub use pcfg::{MAX_WORDS, Pcfg, PcfgOptions};
