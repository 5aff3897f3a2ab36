//! The labelled stretches of running text.

use std::ops::Range;

use sentval_corpus::{Problem, Sentence, runs, spans};

use crate::{Decoding, Pipeline};

/// A stretch of a document with one label.
#[derive(Clone, Debug, PartialEq)]
pub struct Extract {
    /// The kind of span, or the label of a run of equal labels.
    pub label: String,
    /// Its bytes in the document; without a [`Sentence::source`], in the words joined together.
    pub bytes: Range<usize>,
    /// The probability of the least likely of its tokens' labels.
    pub confidence: f32,
}

impl Pipeline {
    /// What the last tagger finds in a sentence.
    pub fn extract(&self, mut sentence: Sentence, decoding: Decoding) -> Result<Vec<Extract>, Problem> {
        let (last, earlier) = self.taggers().split_last().expect("a pipeline has a tagger");
        earlier.iter().try_for_each(|tagger| tagger.annotate(&mut sentence))?;
        let marginals = last.marginals(&last.inputs_of(&sentence)?, decoding);
        let source = sentence.source_or_joined("");
        let spans = if last.scheme().is_some() { spans(&marginals.best) } else { runs(&marginals.best) };
        let extracts = spans.into_iter().map(|span| {
            let (first, last) = (&source.tokens[span.tokens.start], &source.tokens[span.tokens.end - 1]);
            let confidence = marginals.confidences[span.tokens].iter().copied().fold(1.0, f32::min);
            Extract {
                label: span.kind.into(),
                bytes: source.offset + first.start..source.offset + last.end,
                confidence,
            }
        });
        Ok(extracts.collect())
    }
}
