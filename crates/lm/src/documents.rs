//! The perplexity of whole documents, as corpus filters take it.

use rayon::prelude::*;
use sentval_text::Problem;

use crate::{Markers, Model, Normalization, Scored, TextScorer};

/// About how much text is scored together.
const GROUP_BYTES: usize = 32 << 10;

impl Model {
    /// Each document's perplexity, on all threads. Every line that its normalisation leaves is a sentence. CCNet and
    /// datatrove round to one decimal, so the result is rounded under their normalisations.
    pub fn perplexities(
        &self,
        documents: &[impl AsRef<str> + Sync],
        normalization: Normalization,
    ) -> Result<Vec<f64>, Problem> {
        let perplexity = |document: Scored| match document.totals().perplexity() {
            exact if normalization == Normalization::None => exact,
            exact => format!("{exact:.1}").parse().unwrap_or(exact),
        };
        let mut bytes = 0;
        let fills_group = |document: &_| {
            bytes = bytes % GROUP_BYTES + AsRef::<str>::as_ref(document).len() + 1;
            bytes >= GROUP_BYTES
        };
        let groups: Vec<_> = documents.split_inclusive(fills_group).collect();
        let scores = groups.into_par_iter().map_init(
            || TextScorer::new(self),
            |scorer, group| {
                let texts: Vec<_> = group.iter().map(|document| normalization.apply(document.as_ref())).collect();
                Ok(scorer.score(texts.iter().map(|text| text.as_bytes()), Markers::Sentence)?.map(perplexity).collect())
            },
        );
        Ok(scores.collect::<Result<Vec<Vec<f64>>, Problem>>()?.concat())
    }
}
