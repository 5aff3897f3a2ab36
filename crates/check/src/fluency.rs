//! How much a whole sentence is like language at all. This catches what is too garbled for any one edit to mend.

use std::ops::Range;

use sentval_text::TokenKind;

use crate::evidence::Overview;
use crate::forest::ROW;
use crate::ngrams::Scored;
use crate::reading::{Reading, Word};
use crate::suspicions::Suspicions;

pub const FEATURES: usize = 16;
/// With fewer words than this, an odd sentence cannot be told from a terse one.
pub const MIN_WORDS: usize = 5;
/// With a larger share of unknown words or of code, the models are at a loss whether or not the sentence is good.
const MAX_FOREIGN_SHARE: f32 = 0.25;
/// The most tokens in the weakest span.
const SPAN: usize = 3;
/// What a tagger's certainty of an error counts for, in log10s of the n-grams' surprise.
const SUSPICION_WEIGHT: f32 = 4.0;

pub struct Fluency {
    features: [f32; FEATURES],
    /// The tokens that fit worst; never empty.
    pub weakest: Range<usize>,
}

impl Fluency {
    /// `None` for a sentence that cannot be judged as a whole.
    pub fn new(
        reading: &Reading<'_>,
        overview: &Overview,
        suspicions: &[Suspicions<'_>],
        scores: &[Scored],
    ) -> Option<Self> {
        let (words, tokens) = (&reading.words, overview.tokens);
        let count = |test: fn(&Word) -> bool| words.iter().filter(|word| test(word)).count();
        // Good sentences with figures are often as abrupt as a table's rows.
        let has_figures = count(|word| word.kind == TokenKind::Number) > 0;
        let is_foreign = has_figures || overview.unknown + overview.code > MAX_FOREIGN_SHARE;
        if count(|word| word.kind == TokenKind::Word) < MIN_WORDS || reading.is_fragment() || is_foreign {
            return None;
        }
        let weakness = |at: usize| {
            let suspicion =
                suspicions.iter().map(|tagger| tagger.of(at, false) + tagger.of(at, true)).fold(0.0, f32::max);
            SUSPICION_WEIGHT * suspicion - scores[at].fit()
        };
        let weaknesses: Vec<f32> = (0..words.len()).map(weakness).collect();
        let windows = weaknesses.windows(SPAN).map(|window| window.iter().sum::<f32>()).enumerate();
        let (start, worst) = windows.max_by(|first, second| first.1.total_cmp(&second.1))?;
        let mut inner = (start..start + SPAN).filter(|&at| !words[at].is_punctuation());
        let first = inner.next().unwrap_or(start);
        let share = |test: fn(&Scored) -> bool| scores.iter().filter(|score| test(score)).count() as f32 / tokens;
        let features = [
            tokens,
            overview.log10 / tokens,
            overview.log10 - overview.unigram_log10,
            (overview.log10 - overview.unigram_log10) / tokens,
            share(|score| score.order == 1),
            share(|score| score.order > 2),
            share(|score| score.fit() < -0.5),
            worst,
            overview.suspicions[0] / tokens,
            overview.suspicions[1] / tokens,
            overview.wrong,
            overview.unknown + overview.code,
            overview.capitals,
            count(Word::is_common) as f32 / tokens,
            count(|word| word.kind != TokenKind::Word) as f32 / tokens,
            f32::from(words[words.len() - 1].is_punctuation()),
        ];
        Some(Self { features, weakest: first..inner.next_back().unwrap_or(first) + 1 })
    }

    pub fn row(&self) -> [f32; ROW] {
        std::array::from_fn(|at| self.features.get(at).copied().unwrap_or(0.0))
    }
}
