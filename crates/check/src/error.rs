//! What can go wrong in loading, training or measuring a checker.

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a checker could not be loaded, trained or measured.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input could not be read.
    #[error(transparent)]
    Input(#[from] sentval_text::Error),
    /// A model file could not be read or written.
    #[error(transparent)]
    Store(#[from] sentval_store::Error),
    /// The n-gram model could not be estimated or opened.
    #[error(transparent)]
    Ngrams(#[from] sentval_lm::Error),
    /// An input does not hold what it should.
    #[error("{place}: {problem}")]
    Content {
        /// The input's name, and the line if there is one.
        place: String,
        /// What is wrong there.
        problem: String,
    },
    /// A tagger could not be opened or trained.
    #[error(transparent)]
    Tagger(#[from] sentval_tag::Error),
    /// A parser could not be opened or trained.
    #[error(transparent)]
    Parser(#[from] sentval_parse::treebank::Error),
    /// A signal was asked for that the model was not trained to give.
    #[error("{model} has no signal `{signal}`; training needs {} for it", signal.needs())]
    NoSignal {
        /// What the model is called.
        model: String,
        /// The signal.
        signal: crate::score::Signal,
    },
    /// A model file is sound, but is some other kind of model.
    #[error("{0} is not a checker's model; `sentval train` makes one")]
    NotAChecker(String),
    /// There is too little text to learn from.
    #[error("the corpus has {words} words, and training needs at least {needed}")]
    CorpusTooSmall {
        /// How many it has.
        words: usize,
        /// How many it needs.
        needed: usize,
    },
    /// The judge's trees could not be fitted.
    #[error("the judge could not be trained: {0}")]
    Judge(String),
}

impl Error {
    pub(crate) fn content(name: &str, line: Option<u64>, problem: impl ToString) -> Self {
        let place = line.map_or_else(|| name.into(), |line| format!("{name}:{line}"));
        Self::Content { place, problem: problem.to_string() }
    }
}
