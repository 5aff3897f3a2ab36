//! Finds errors in sentences, offers fixes, and learns to do so from text.
//!
//! ```
//! use sentval_check::{Checker, Settings};
//!
//! let checker = Checker::new(&sentval_store::Store::from_static(sentval_english::ALL)?)?;
//! let sentences = sentval_text::sentences("She have two cats.");
//! let finding = &checker.check(&sentences, &Settings::default())[0].findings[0];
//! assert_eq!(&sentences[0].text[finding.span.clone()], "have");
//! assert_eq!(finding.fixes[0], "has");
//! # Ok::<(), sentval_check::Error>(())
//! ```

mod advice;
mod candidates;
mod change;
mod checker;
mod corrected;
mod encoder;
mod error;
pub mod eval;
mod evidence;
mod evident;
mod explain;
mod fluency;
mod forest;
mod judge;
mod labels;
mod language;
mod lexicon;
mod marked;
mod network;
mod ngrams;
mod patterns;
mod reading;
mod realize;
mod records;
mod render;
mod scope;
pub mod score;
mod spelling;
mod suspicions;
mod tables;
pub mod train;
mod typos;
mod verdict;
mod witness;

pub use advice::Advice;
pub use checker::{Checker, Dialect, Settings};
pub use encoder::has_encoder;
pub use error::{Error, Result};
pub use marked::Marked;
pub use records::mean_probabilities;
pub use render::Edit;
pub use verdict::{Finding, Verdict};
