//! What can go wrong in training or loading a tagger.

/// Why a tagger could not be trained, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] sentval_store::Error),
    #[error(transparent)]
    Text(#[from] sentval_text::Error),
    #[error(transparent)]
    Corpus(#[from] sentval_corpus::Problem),
    /// A fault in a file of templates or of head words.
    #[error("{file}:{line}: {cause}")]
    Rule { file: String, line: usize, cause: String },
    #[error("there is nothing to train on")]
    NoSentences,
    #[error("the column `{0}` has no labels")]
    BlankLabels(String),
    #[error("the words cannot be the column to learn")]
    WordsAsLabels,
    #[error("the labels need {0} states, but the limit is {max}; is this the right column?", max = crate::MAX_STATES)]
    TooManyStates(usize),
    #[error("training would need {0} weights, but the limit is {1}; raise the minimum count or use fewer templates")]
    TooManyWeights(usize, usize),
    #[error("the text has {found} distinct words that are common enough, but word classes need {needed}")]
    TooLittleText { found: usize, needed: usize },
    #[error("{0} holds no tagger")]
    NoTagger(String),
    #[error("{0} holds no word classes")]
    NoClasses(String),
    #[error("the taggers of one model must share their word classes")]
    MixedClasses,
    #[error("the model has no tagger for `{name}`; it has {known}")]
    UnknownTagger { name: String, known: String },
    #[error("head words are given for `{0}`, but no span of the training data has that kind")]
    UnknownKind(String),
}
