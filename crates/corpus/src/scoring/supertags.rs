//! The figures of a tagger and chunker, and of the word grouper before it.

use crate::formats::chunked::supertag_parts;
use crate::{AttachmentScores, BLANK, Matches, Problem, Sentence, column};

/// Labels such as `k1//cb` against gold ones. A word counts only if it was grouped rightly, so with the gold groups
/// each [`f1`](Matches::f1) is an accuracy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct SupertagScores {
    /// Words and groups with the right members.
    pub groups: Matches,
    pub tags: Matches,
    pub chunks: Matches,
    pub both: Matches,
}

impl SupertagScores {
    /// Scores the last columns of two annotations of one text; in CoNLL-U, the `supertag` of `misc`.
    pub fn new(gold: &[Sentence], predicted: &[Sentence]) -> Result<Self, Problem> {
        let in_two_columns = |sentence: &Sentence| {
            let last = sentence.columns().last().filter(|_| !sentence.is_conllu());
            let last = last.map(|column| column.values.iter().map(AsRef::as_ref).collect());
            let labels: Vec<&str> =
                last.or_else(|| sentence.annotation(column::SUPERTAG)).unwrap_or(vec![BLANK; sentence.len()]);
            let (tags, chunks): (Vec<_>, Vec<_>) =
                labels.into_iter().map(|label| supertag_parts(label).unwrap_or((label, BLANK))).unzip();
            let mut parted = Sentence::new(sentence.words()).with(column::XPOS, tags).with(column::UPOS, chunks);
            parted.line = sentence.line;
            parted
        };
        let [gold, predicted] =
            [gold, predicted].map(|sentences| sentences.iter().map(in_two_columns).collect::<Vec<_>>());
        let scores = AttachmentScores::new(&gold, &predicted)?;
        Ok(Self { groups: scores.words, tags: scores.xpos, chunks: scores.upos, both: scores.all_tags })
    }
}
