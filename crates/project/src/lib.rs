//! Documents on disk: configuration, word lists, ignore comments, baselines and applying fixes.
//!
//! ```
//! use sentval_check::Checker;
//! use sentval_project::{Config, Memo};
//! use sentval_text::Format;
//!
//! let checker = Checker::new(&sentval_store::Store::from_static(sentval_english::ALL)?)?;
//! let (config, memo) = (Config::default(), Memo::default());
//! let source = "It is *beutiful*.\n\nIt is wrnog. <!-- sentval: ignore -->\n";
//! let review = config.review(config.parse(source, Format::Markdown), |sentences| {
//!     memo.check(sentences, &config.settings, |unseen| checker.check(unseen, &config.settings))
//! });
//! let found: Vec<_> = review.findings().map(|found| &source[found.span]).collect();
//! assert_eq!(found, ["beutiful"]);
//! # Ok::<(), sentval_check::Error>(())
//! ```

mod baseline;
mod clipped;
mod config;
mod directives;
mod draft;
mod error;
mod kinds;
mod language;
mod memo;
mod names;
mod ornaments;
mod quotations;
mod record;
mod review;
mod safe;
mod settings;
mod terms;
mod walk;
mod words;

pub use baseline::{BASELINE_FILE, Baseline};
pub use config::{CONFIG_FILE, Config, Configs, Overrides, WORDS_FILE};
pub use directives::{Warning, ignore_comment};
pub use draft::Draft;
pub use error::{Error, Result};
pub use kinds::KINDS;
pub use memo::{Fingerprint, Memo};
pub use record::SentenceRecord;
pub use review::{Found, Review, Selection};
pub use settings::{confidence, dialect_named};
pub use words::{Words, add_word, user_words_path};
