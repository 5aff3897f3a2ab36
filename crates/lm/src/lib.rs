//! N-gram language models: interpolated modified Kneser-Ney of any order, stored so that they are queried in place.
//!
//! A [`Trainer`] takes sentences and writes a model in one of two [`Layout`]s. A [`Model`] scores word ids: many
//! sequences at once in a [`Batch`], which is quickest, or one word at a time from a [`State`]. All scores are log10.
//! [`Model::open`] also reads ARPA and KenLM files, [`Model::score_text`] scores whole files, and a [`Predictor`] gives
//! the likeliest next words. A [`Table`] is a model in a form that can be pruned, mixed and converted.
//! [`Categories`] adds a model for each kind of text.
//!
//! ```
//! use sentval_lm::{Batch, Layout, Model, Options, State, Trainer};
//! use sentval_store::{Store, Writer};
//!
//! // `prune: vec![0, 0, 1]` would drop the trigrams that occur once.
//! let mut trainer = Trainer::new(Options { order: 3, ..Options::default() })?;
//! for sentence in ["the cat sat", "the dog sat", "a dog ran"] {
//!     trainer.add_sentence(sentence.split(' '))?;
//! }
//! let mut writer = Writer::in_memory();
//! trainer.write(Layout::COMPACT, &mut writer, "words")?;
//! let model = Model::from_store(&Store::from_bytes(writer.finish()?)?, "words")?;
//!
//! let id = |word| model.vocabulary().id(word);
//! let mut batch = Batch::default();
//! let sentence = batch.push_sentence(["the", "dog", "sat"].map(id));
//! let window = batch.push(["dog", "sat"].map(id));
//! model.score_batch_by_order(&mut batch);
//!
//! let orders: Vec<u8> = batch.scores(sentence).iter().map(|score| score.order).collect();
//! assert_eq!(orders, [2, 3, 3, 3]); // The last is for `</s>`.
//! let sat = batch.log10_by_order(window).last().unwrap();
//! assert!(sat[1] > sat[0]); // "sat" is likelier after "dog" than alone.
//!
//! let mut state: State = model.begin();
//! assert_eq!(model.advance(&mut state, id("the")), batch.scores(sentence)[0]);
//! # Ok::<(), sentval_lm::Error>(())
//! ```

mod arpa;
mod batch;
mod category;
mod compare;
mod documents;
mod error;
mod external;
mod kenlm;
mod layout;
mod list;
mod model;
mod numbering;
mod open;
mod predict;
pub mod rescore;
mod score;
#[cfg(feature = "sqlite")]
mod sqlite;
mod state;
mod table;
mod text;
mod train;
mod trie;
mod vocabulary;

pub use arpa::ArpaOptions;
pub use batch::{Batch, Score};
pub use category::{
    CATEGORIES_PREFIX, Categories, Category, CategoryOptions, CategoryTrainer, Classified, Clustering, Mode, Reader,
    Scoring,
};
pub use compare::{Bin, Compared, Comparison, Differing, Line, Quantile, Side};
pub use error::{Error, Result, SpillError};
pub use external::Budget;
pub use layout::{Bits, Layout};
pub use list::Ngram;
pub use model::{Model, PREFIX};
pub use open::ModelFile;
pub use predict::{Next, Prediction, Predictor};
pub use score::{Markers, Scored, ScoredWord, TextScorer, Totals};
#[cfg(feature = "sqlite")]
pub use sqlite::Database;
pub use state::State;
pub use table::{Table, fit_weights};
pub use text::{Corpus, Normalization, SentencePiece, Tokenizer, split_words};
pub use train::{ArpaStyle, Discounts, Options, OrderReport, Report, Trainer};
pub use vocabulary::{BEGIN, END, SYMBOLS, UNKNOWN, Vocabulary, WordId};

/// The highest order.
pub const MAX_ORDER: usize = 24;

/// An integer that sorts as the float does.
fn ordered(value: f32) -> u32 {
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 31 }
}
