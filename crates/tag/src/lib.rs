//! Sequence labelling: a trigram HMM and a linear-chain CRF over one decoder.
//!
//! ```
//! use sentval_corpus::Sentence;
//! use sentval_tag::{Tagger, Training};
//!
//! let sentences = [
//!     Sentence::new(["dogs", "bark"]).with("tag", ["NOUN", "VERB"]),
//!     Sentence::new(["the", "cats", "sleep"]).with("tag", ["DET", "NOUN", "VERB"]),
//! ];
//! let tagger = Tagger::train(&sentences, &Training::default(), |_| {})?;
//! assert_eq!(tagger.tag(&[&["the", "dogs", "sleep"]]), ["DET", "NOUN", "VERB"]);
//! # Ok::<(), sentval_tag::Error>(())
//! ```

mod classes;
mod crf;
pub mod decode;
mod error;
mod extract;
mod features;
mod grouper;
mod hmm;
mod pipeline;
pub mod simd;
mod states;
mod subkinds;
pub mod table;
mod tagger;
mod training;

pub use classes::{ClassOptions, WordClasses};
pub use crf::{CrfOptions, Epoch};
pub use error::Error;
pub use extract::Extract;
pub use features::{Templates, mix, plain};
pub use grouper::Grouper;
pub use pipeline::Pipeline;
pub use states::MAX_STATES;
pub use subkinds::Subkinds;
pub use tagger::{Decoding, Labelling, Labels, Marginals, Tagger};
pub use training::{Method, Training};
